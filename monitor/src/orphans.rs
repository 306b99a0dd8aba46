//! Finds the processes that a judged one left behind between two samples, as `system("x &")` does.
//! The kernel keeps no record of an orphan's first parent.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use processes::{Entry, Identity, Table};

/// What a judged process hands down to its orphans.
struct Traits {
    group: u32,
    parent: u32,
    output: Option<PathBuf>,
}

#[derive(Default)]
pub struct Orphans {
    first_judged: Option<Identity>,
    /// Those of the previous sample stay for this one, since a process may leave an orphan as it ends.
    judged: HashMap<Identity, Traits>,
}

impl Orphans {
    /// Among a launch's processes, which the monitor adopts. Any may be an engine's that began
    /// after the first judged process, and doubt must not work in the engine's favour.
    pub fn adopted_by<'a>(
        &mut self,
        monitor_pid: u32,
        judged: &[&Entry],
        newcomers: &[&'a Entry],
    ) -> Vec<&'a Entry> {
        let all = judged.iter().map(|entry| entry.process).chain(self.first_judged);
        self.first_judged = all.min_by_key(|process| (process.start_ticks, process.id));
        let is_orphan = |entry: &&Entry| {
            entry.parent == monitor_pid
                && self.first_judged.is_some_and(|first| began_after(entry.process, first))
        };
        newcomers.iter().copied().filter(is_orphan).collect()
    }

    /// Among the machine's other processes: those that the system has adopted, and that still have
    /// a judged process's group and standard output. A client gives each engine its own output.
    pub fn at_large<'a>(
        &mut self,
        table: &Table,
        judged: &[&Entry],
        newcomers: &[&'a Entry],
    ) -> Vec<&'a Entry> {
        for entry in judged {
            self.judged.entry(entry.process).or_insert_with(|| Traits {
                group: entry.group,
                parent: entry.parent,
                output: output_of(entry),
            });
        }
        let is_orphan = |entry: &&Entry| {
            self.judged.iter().any(|(&process, traits)| {
                let is_adopted = || {
                    table.get(entry.parent).is_some_and(|parent| parent.session != entry.session)
                        || (entry.parent == 1 && traits.parent != 1)
                };
                entry.group == traits.group
                    && began_after(entry.process, process)
                    && is_adopted()
                    && traits.output.is_some()
                    && output_of(entry) == traits.output
            })
        };
        let orphans = newcomers.iter().copied().filter(is_orphan).collect();
        self.judged.retain(|process, _| judged.iter().any(|entry| entry.process == *process));
        orphans
    }
}

/// Within one tick of the clock, ids tell the order.
fn began_after(process: Identity, other: Identity) -> bool {
    (process.start_ticks, process.id) > (other.start_ticks, other.id)
}

fn output_of(entry: &Entry) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{}/fd/1", entry.process.id)).ok()
}
