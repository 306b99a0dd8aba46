//! The verdict and its evidence: `summary.json`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Cost, Ending, Ran, Role, Setup, Stray, WatchUsage};

/// The answer of a watch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Threads were seen, and all stayed on the expected cores.
    Pass,
    /// A thread did not, or the memory limit was broken.
    Violation,
    /// No violation, but too little was seen to pass.
    #[default]
    Inconclusive,
}

/// Everything that a watch found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WatchSummary {
    /// The version of this record.
    pub format: u32,
    /// Always `monitor`.
    pub kind: String,
    /// The answer.
    pub verdict: Verdict,
    /// Why, as a clause such as "no thread was seen".
    pub reason: String,
    /// What was watched, and how.
    #[serde(flatten)]
    pub setup: Setup,
    /// When the watch began.
    pub started: Timestamp,
    /// How long it lasted.
    pub duration_ms: u64,
    /// Why it ended; `None` if it has not, or was killed.
    pub ending: Option<Ending>,
    /// Passes over `/proc`.
    pub samples: u64,
    /// Passes that read at least one thread, and as many as the kernel's `Threads` counts.
    pub complete_samples: u64,
    /// Passes that read fewer.
    pub incomplete_samples: u64,
    /// The longest time between two passes.
    pub longest_gap_ms: u64,
    /// The calls that set a judged thread's mask, or tried to.
    #[serde(default)]
    pub changes: u64,
    /// Those among them that could not be read.
    #[serde(default)]
    pub unread_changes: u64,
    /// The most threads in one pass.
    pub most_threads: usize,
    /// Distinct threads seen pinned at least once.
    pub confirmed_threads: u64,
    /// Distinct threads seen in violation.
    pub offending_threads: u64,
    /// The first 4096 offences, in order. The log has all.
    pub offences: Vec<Offence>,
    /// Offences past that limit.
    pub unlisted_offences: u64,
    /// Processes that were seen unpinned and pinned themselves within the grace.
    pub graced_processes: u64,
    /// The longest that one of them was seen unpinned.
    pub longest_grace_ms: u64,
    /// The processes found, by name and role.
    pub programs: Vec<Program>,
    /// What the judged ones used; `None` if that was not measured.
    #[serde(default)]
    pub usage: Option<WatchUsage>,
    /// The first 64 different things that they ran.
    #[serde(default)]
    pub ran: Vec<Ran>,
    /// What the monitor used; `None` until the watch ends.
    pub cost: Option<Cost>,
}

/// One stretch that one thread spent in violation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offence {
    /// The thread, when it began, and the evidence.
    #[serde(flatten)]
    pub stray: Stray,
    /// The name of its process.
    pub program: String,
    /// Until the call that pinned it, the first sample that found it pinned or gone, or the end of the watch.
    pub duration_ms: u64,
}

/// The processes that share a name and a role.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Program {
    /// The last name that they had.
    pub name: String,
    /// Whether they count for the verdict.
    pub role: Role,
    /// How many there were, restarts included.
    pub processes: u64,
    /// How many had an offending thread.
    pub offending: u64,
    /// How many were last seen unpinned, still within their grace.
    pub unconfirmed: u64,
    /// Whether one started another, as a wrapper does.
    pub has_children: bool,
}
