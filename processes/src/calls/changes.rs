//! The changes of a tree's masks, as they were made.

use std::collections::HashSet;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use cores::CoreSet;
use serde::{Deserialize, Serialize};

use crate::{Entry, Identity, Masked};

/// While more than this wait to be taken, one that only repeats an earlier one is dropped.
const MOST_WAITING: usize = 8192;

/// How a tree's masks are known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Evidence {
    /// Each call that sets one is seen, and `/proc` is sampled too.
    Calls,
    /// Only `/proc` is sampled.
    Sampling {
        /// Why the calls are not seen.
        reason: String,
    },
}

impl fmt::Display for Evidence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Calls => out.write_str("every call that sets a mask, and samples of /proc"),
            Self::Sampling { reason } => write!(out, "samples of /proc alone, because {reason}"),
        }
    }
}

/// One call of `sched_setaffinity`. All but `by` describes its target, as it was just before.
#[derive(Clone, Debug)]
pub struct Change {
    /// When it was made.
    pub at: Instant,
    /// The thread that made it.
    pub by: u32,
    /// The process.
    pub pid: u32,
    /// The thread.
    pub thread: Identity,
    /// The thread's name.
    pub name: String,
    /// The core that it last ran on.
    pub last_cpu: usize,
    /// Its mask.
    pub before: CoreSet,
    /// What came of the call.
    pub outcome: Outcome,
    /// The process and then its ancestors, any of which may end before a sample sees it.
    pub line: Vec<Entry>,
    /// The command line of each of those.
    pub arguments: Vec<Vec<String>>,
}

/// What came of a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// The thread now has this mask.
    Set(CoreSet),
    /// It was refused, and changed nothing.
    Failed,
    /// The caller forbids the reading of its memory, or names a thread in another namespace. The
    /// kernel made the call, and only a sample can tell to what end.
    Unread,
}

impl Change {
    /// The thread and its new mask, if that allows a core outside `given`.
    pub fn escape_from(&self, given: &CoreSet) -> Option<Masked> {
        let (Outcome::Set(cores), Some(process)) = (&self.outcome, self.line.first()) else {
            return None;
        };
        let (pid, tid, program) = (self.pid, self.thread.id, process.name.clone());
        (!cores.is_subset(given)).then(|| Masked { pid, tid, program, cores: cores.clone() })
    }

    /// Whether the lab could not tell which mask it set.
    pub fn is_unread(&self) -> bool {
        self.outcome == Outcome::Unread
    }
}

/// A tree's changes. Clones share them, and outlast the tree.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    evidence: Arc<OnceLock<Evidence>>,
    waiting: Arc<Mutex<Waiting>>,
}

#[derive(Debug, Default)]
struct Waiting {
    changes: Vec<Change>,
    kinds: HashSet<(u32, CoreSet, Outcome)>,
}

impl Changes {
    /// Whether the calls are seen. If not, there are never any changes.
    pub fn evidence(&self) -> &Evidence {
        self.evidence.wait()
    }

    /// Those since the last taking, in order. A call is here before it returns.
    pub fn take(&self) -> Vec<Change> {
        std::mem::take(&mut *self.waiting.lock().expect("no holder panics")).changes
    }

    pub(super) fn rest_on(&self, evidence: Evidence) {
        _ = self.evidence.set(evidence);
    }

    pub(super) fn add(&self, change: Change) {
        let mut waiting = self.waiting.lock().expect("no holder panics");
        let kind = (change.pid, change.before.clone(), change.outcome.clone());
        if waiting.kinds.insert(kind) || waiting.changes.len() < MOST_WAITING {
            waiting.changes.push(change);
        }
    }
}
