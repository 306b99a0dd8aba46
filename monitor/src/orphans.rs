//! Finds the processes that a judged one left behind between two samples, as `system("x &")` does.
//! The kernel keeps no record of an orphan's first parent.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use processes::{Entry, Identity, KEEPER_NAME, Table};

const OUTPUT: u8 = 1;
const ERRORS: u8 = 2;

/// What a judged process hands down to its orphans.
struct Traits {
    group: u32,
    parent: u32,
    output: Option<PathBuf>,
}

#[derive(Default)]
pub struct Orphans {
    first_judged: Option<Identity>,
    /// Whether a judged process has had the monitor's own output; `None` until one has been read.
    shares_output: Option<bool>,
    /// Adopted, and with no output at the previous sample, as a process is while it ends.
    undecided: Vec<Identity>,
    /// Those of the previous sample stay for this one, since a process may leave an orphan as it ends.
    judged: HashMap<Identity, Traits>,
}

impl Orphans {
    /// Among a launch's processes, which its keeper adopts. Any may be an engine's that began
    /// after the first judged process, and doubt must not work in the engine's favour. But one that
    /// has an output which only wrappers had is theirs, as XBoard's sound players are.
    pub fn adopted_by<'a>(
        &mut self,
        keeper_pid: u32,
        monitor_pid: u32,
        table: &'a Table,
        judged: &[&Entry],
        newcomers: &[&'a Entry],
    ) -> Vec<&'a Entry> {
        let all = judged.iter().map(|entry| entry.process).chain(self.first_judged);
        self.first_judged = all.min_by_key(|process| (process.start_ticks, process.id));
        let own = stream_of(monitor_pid, OUTPUT).filter(|path| path.as_os_str() != "/dev/null");
        let streams = |entry: &&Entry| [OUTPUT, ERRORS].map(|it| stream_of(entry.process.id, it));
        let shared = judged.iter().flat_map(streams).flatten().map(|it| own == Some(it));
        self.shares_output = self.shares_output.max(shared.max());
        let wrappers_only = own.filter(|_| self.shares_output == Some(false));

        let earlier = std::mem::take(&mut self.undecided);
        let again = table.entries().iter().filter(|entry| earlier.contains(&entry.process));
        let is_orphan = |entry: &&Entry| {
            if entry.parent != keeper_pid
                || !self.first_judged.is_some_and(|first| began_after(entry.process, first))
            {
                return false;
            }
            let Some(theirs) = &wrappers_only else { return true };
            let output = output_of(entry);
            if output.is_none() && !entry.has_ended && !earlier.contains(&entry.process) {
                self.undecided.push(entry.process);
                return false;
            }
            output.as_ref() != Some(theirs)
        };
        newcomers.iter().copied().chain(again).filter(is_orphan).collect()
    }

    /// Among the machine's other processes: those that the system or a lab has adopted, and that still have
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
                    table.get(entry.parent).is_some_and(|parent| {
                        parent.session != entry.session || parent.name == KEEPER_NAME
                    }) || (entry.parent == 1 && traits.parent != 1)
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
    stream_of(entry.process.id, OUTPUT)
}

fn stream_of(pid: u32, descriptor: u8) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/fd/{descriptor}")).ok()
}
