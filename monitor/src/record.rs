//! The lines of the log. Times named `_ms` count from the start of the watch.

use cores::CoreSet;
use jiff::Timestamp;
use processes::{Evidence, Host};
use serde::{Deserialize, Serialize};

use crate::{Ran, WatchUsage};

/// One line of the log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The wall clock.
    pub time: Timestamp,
    /// The monotonic clock.
    pub at_ms: u64,
    /// What happened.
    #[serde(flatten)]
    pub event: Event,
}

/// What a line says. The changes that a sample found come before its [`Event::Sample`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// The first line.
    Start {
        /// The version of the log.
        format: u32,
        /// What is watched, and how.
        #[serde(flatten)]
        setup: Setup,
    },
    /// A process was found, or changed its name or role.
    Process {
        /// Its id.
        pid: u32,
        /// Its parent's id.
        parent: u32,
        /// Its name, as `ps` shows it.
        name: String,
        /// Whether it counts for the verdict.
        role: Role,
    },
    /// A process ended.
    Exit {
        /// Its id.
        pid: u32,
    },
    /// A new process was seen unpinned, within its grace.
    GraceBegan {
        /// Its id.
        pid: u32,
    },
    /// That process pinned itself in time, or ran out of grace.
    GraceEnded {
        /// Its id.
        pid: u32,
        /// Whether it pinned itself.
        pinned: bool,
    },
    /// A sample found these threads for the first time, or with another mask than before.
    Threads {
        /// Their process.
        pid: u32,
        /// Their ids.
        tids: Vec<u32>,
        /// The mask that each has.
        allowed: CoreSet,
    },
    /// A launched thread called `sched_setaffinity`.
    Change(Change),
    /// A thread began to offend.
    Stray(Stray),
    /// That thread is pinned again, or gone.
    StrayEnded {
        /// Its id.
        tid: u32,
        /// When a call pinned it. Without one, the time is the line's.
        #[serde(default, skip_serializing_if = "is_default")]
        until_ms: Option<u64>,
    },
    /// A judged process runs something that none before it did.
    Ran(Ran),
    /// What the judged processes have used so far.
    Usage(WatchUsage),
    /// The totals of one pass over every thread.
    Sample(Sample),
    /// The last line, unless the monitor was killed.
    End {
        /// Why the watch ended.
        ending: Ending,
        /// What it cost.
        cost: Cost,
    },
}

/// What is watched, with all its descendants.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// A running process.
    Pid(u32),
    /// Every process of this name, now or later.
    Name(String),
    /// A command that the monitor starts, and finally ends.
    Command(Vec<String>),
}

impl Default for Target {
    fn default() -> Self {
        Self::Command(Vec::new())
    }
}

/// What a watch was asked to do, and where it ran.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// What is watched.
    pub target: Target,
    /// If not empty, only processes with these names, and their descendants, are judged.
    pub only: Vec<String>,
    /// The cores that every judged thread must stay on.
    pub cores: CoreSet,
    /// How long a new process may take to pin itself.
    pub grace_ms: u64,
    /// The planned time between samples.
    pub interval_ms: u64,
    /// The cores that the monitor ran on.
    pub monitor_cores: CoreSet,
    /// The cores of the machine.
    pub online_cores: CoreSet,
    /// The processor, where the system names it.
    #[serde(default)]
    pub processor: Option<String>,
    /// The machine; `None` in a log from an earlier release.
    #[serde(default)]
    pub host: Option<Host>,
    /// How the masks are known; `None` in a log from an earlier release, which only sampled them.
    #[serde(default)]
    pub evidence: Option<Evidence>,
}

/// One call of `sched_setaffinity`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// When it was made, in microseconds from the start of the watch.
    pub at_us: u64,
    /// The thread that made it.
    pub by: u32,
    /// The process whose thread it names.
    pub pid: u32,
    /// That thread.
    pub tid: u32,
    /// Its mask before the call.
    pub before: CoreSet,
    /// Its mask after it; `None` if the call failed, or could not be read.
    pub allowed: Option<CoreSet>,
    /// Whether the caller kept the monitor from reading it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unread: bool,
    /// Whether it leaves the thread in violation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offends: bool,
}

/// Whether a process counts for the verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Every thread is checked.
    #[default]
    Judged,
    /// Left out by [`Setup::only`]; its children are still followed.
    Excluded,
    /// A lab command that merely shares the engine's name.
    Lab,
}

/// A thread outside the expected cores.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stray {
    /// Its process.
    pub pid: u32,
    /// Its id.
    pub tid: u32,
    /// Its name.
    pub name: String,
    /// When it was first seen so; earlier than the line if its grace ran out.
    pub since_ms: u64,
    /// The evidence.
    pub cause: Cause,
    /// Its mask.
    pub allowed: CoreSet,
    /// The CPU that it last ran on.
    pub last_cpu: usize,
    /// Whether the same thread offended earlier.
    pub again: bool,
}

/// The evidence against a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// Its mask allows another core, whether or not it runs.
    Mask,
    /// Its mask was right at two samples, yet it ran on another core between them.
    RanOutside,
    /// A call gave it a mask that allows another core, for however short a time.
    Change,
}

/// The totals of one pass. `threads` is `pinned + in_grace + offending`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sample {
    /// Live threads of judged processes.
    pub threads: usize,
    /// Those confined to the expected cores.
    pub pinned: usize,
    /// Those not pinned yet, in a process that is starting up.
    #[serde(skip_serializing_if = "is_default")]
    pub in_grace: usize,
    /// Those in violation.
    #[serde(skip_serializing_if = "is_default")]
    pub offending: usize,
    /// Threads seen pinned for the first time.
    #[serde(skip_serializing_if = "is_default")]
    pub newly_confirmed: usize,
    /// Whether fewer threads were read than the kernel counts.
    #[serde(skip_serializing_if = "is_default")]
    pub incomplete: bool,
    /// Pairs of a CPU and the number of threads that last ran on it.
    pub last_cpus: Vec<(usize, usize)>,
    /// The processor time of the judged processes so far, where it is measured.
    #[serde(skip_serializing_if = "is_default")]
    pub cpu_ms: Option<u64>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Why a watch ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The time asked for passed.
    Duration,
    /// A signal or the caller stopped it.
    Stopped,
    /// Every watched process ended.
    Exited,
    /// The same, and the launched command failed with this code (128 + a signal's number).
    CommandFailed(i32),
}

/// What the monitor itself used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost {
    /// Processor time of the sampling thread.
    pub cpu_ms: u64,
    /// The peak resident memory of its process, where the kernel tells.
    pub peak_memory_kib: Option<u64>,
}
