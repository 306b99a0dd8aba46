//! A command that the monitor starts, and the calls by which it sets masks.

use std::collections::HashMap;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::Instant;

use cores::CoreSet;
use processes::{Entry, Identity, Outcome, Table, Tree};

use crate::{Change, Ending, Error};

/// The command inherits the standard streams and, without a `pin`, the calling thread's mask.
pub fn start(words: &[String], pin: Option<&CoreSet>) -> Result<Tree, Error> {
    let program = words.first().cloned().unwrap_or_default();
    let mut command = Command::new(&program);
    // Left alone, Slopfish would narrow any mask to one core. Others ignore this.
    command.args(words.iter().skip(1)).envs(pin.map(|cores| ("SLOPFISH_CORE", cores.to_string())));
    Tree::start_in_foreground(&mut command, pin)
        .map_err(|cause| Error::Start { program, cause: cause.into() })
}

/// How the command ended, once nothing is left of it.
pub fn ending(tree: &mut Tree) -> Option<Ending> {
    let status = tree.has_ended().then(|| tree.exit_status())??;
    Some(match status.code().or(status.signal().map(|signal| 128 + signal))? {
        0 => Ending::Exited,
        code => Ending::CommandFailed(code),
    })
}

/// The processes that some changes concern, with their ancestors. A scan may have missed any.
pub struct Concerned<'a>(HashMap<Identity, (&'a Entry, &'a [String])>);

impl<'a> Concerned<'a> {
    pub fn by(changes: &'a [processes::Change]) -> Self {
        let all = changes.iter().flat_map(|change| change.line.iter().zip(&change.arguments));
        Self(all.map(|(entry, words)| (entry.process, (entry, words.as_slice()))).collect())
    }

    pub fn contains(&self, process: Identity) -> bool {
        self.0.contains_key(&process)
    }

    /// `table` with those that it lacks, as if they had just ended; `None` if it has them all.
    pub fn added_to(&self, table: &Table) -> Option<Table> {
        let missing = self.0.values().filter(|(entry, _)| table.get(entry.process.id).is_none());
        let mut entries: Vec<Entry> = missing.map(|&(entry, _)| entry.clone()).collect();
        entries.iter_mut().for_each(|entry| entry.has_ended = true);
        (!entries.is_empty()).then(|| Table::of([table.entries(), &entries].concat()))
    }

    /// A process's arguments now or, if it is gone, at its last call.
    pub fn arguments(&self, pid: u32) -> Option<Vec<String>> {
        let now = processes::arguments(pid);
        let then = self.0.values().find(|(entry, _)| entry.process.id == pid);
        now.clone().filter(|words| !words.is_empty()).or(then.map(|it| it.1.to_vec())).or(now)
    }
}

impl Change {
    pub(crate) fn of(change: &processes::Change, started: Instant) -> Self {
        Self {
            at_us: change.at.saturating_duration_since(started).as_micros() as u64,
            by: change.by,
            pid: change.pid,
            tid: change.thread.id,
            before: change.before.clone(),
            allowed: match &change.outcome {
                Outcome::Set(cores) => Some(cores.clone()),
                Outcome::Failed | Outcome::Unread => None,
            },
            unread: change.is_unread(),
            offends: false,
        }
    }
}
