//! `run.json`: everything known about a sweep that is not a search.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use cores::CoreSet;
use processes::Build;
use serde::{Deserialize, Serialize};

use super::FORMAT;
use stats::Interval;

pub(crate) const FILE: &str = "run.json";

/// The setting and the state of a sweep.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The version of this file and of the samples beside it.
    pub format: u32,
    /// When the sweep began, in RFC 3339.
    pub started: String,
    /// Whether nothing is left to do.
    pub finished: bool,
    /// What was asked for.
    pub method: Method,
    /// What was measured.
    pub engine: EngineInfo,
    /// Where it was measured.
    pub machine: Machine,
    /// Counts that were skipped or that failed.
    pub gaps: Vec<Gap>,
    /// Why a counter could not be read, by its column in the samples.
    pub unavailable: BTreeMap<String, String>,
    /// The matches that checked the pick.
    pub duels: Vec<Duel>,
    /// Every file of the engine that has been seen to run.
    #[serde(default)]
    pub(crate) build: Build,
    /// Steps that were done again, because the sweep was suspended during them.
    #[serde(default)]
    pub(crate) suspensions: u32,
}

impl Run {
    /// Reads `run.json` in `folder`.
    pub fn load(folder: &Path) -> Result<Self, store::Error> {
        store::read_json(&folder.join(FILE), FORMAT)
    }

    pub(crate) fn save(&self, folder: &Path) -> Result<(), store::Error> {
        store::write_json(&folder.join(FILE), self)
    }
}

/// The design of a sweep. A run resumes only under the same one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Method {
    /// The thread counts, ascending.
    pub threads: Vec<u32>,
    /// The cores that the engine may use.
    pub cores: CoreSet,
    /// False under `--core none`, where `cores` is the inherited mask.
    pub pinned: bool,
    /// The length of one search.
    pub movetime_ms: u32,
    /// How often, at least, each count is started afresh to search every position.
    pub repeats: u32,
    /// The positions, as FENs.
    pub positions: Vec<String>,
    /// Which pick is recommended.
    pub pick: PickRule,
    /// Games against each rival; 0 plays none.
    pub confirm_games: u32,
    /// The time control of those games.
    pub confirm_tc: String,
    /// Counts that the pick must meet besides 1 and the nps peak.
    pub rivals: Vec<u32>,
    /// Whether those games restrict an ordinary chess engine to the legal moves.
    #[serde(default)]
    pub root_filter: bool,
    /// Whether each count searches next to the smallest. Otherwise each searches alone, and is
    /// paired with the smallest count's search of the same pass.
    #[serde(default)]
    pub paired: bool,
    /// What to measure on for, once the repeats are done.
    #[serde(default)]
    pub goal: Option<Goal>,
}

/// Measure until every ratio is precise enough, or the time is up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    /// Half the width of a ratio's 95% interval, as a share of the ratio.
    pub precision: f64,
    /// The time for the whole run.
    pub max_seconds: f64,
}

impl Goal {
    /// `precision` is a share, such as 0.01.
    pub fn new(precision: f64, max_time: Duration) -> Self {
        Self { precision, max_seconds: max_time.as_secs_f64() }
    }
}

/// Beyond this many threads a core, a search may end before each thread has had a turn.
const CROWD_PER_CORE: usize = 32;

impl Method {
    /// How many cores `threads` can keep busy.
    pub(crate) fn cores_in_use(&self, threads: u32) -> f64 {
        self.cores.len().min(threads as usize).max(1) as f64
    }

    /// The most threads that are no crowd.
    pub(crate) fn crowd(&self) -> u32 {
        (CROWD_PER_CORE * self.cores.len()) as u32
    }
}

/// How the recommended count is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PickRule {
    /// The smallest count with no veto that is as fast as any such count.
    #[default]
    Safe,
    /// The bare peak of the nps curve.
    Nps,
}

/// The engine under test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EngineInfo {
    /// Its `id name`.
    pub name: String,
    /// The program's file name, then its arguments.
    pub command: Vec<String>,
    /// The options sent besides `Threads`, in order.
    pub options: Vec<(String, String)>,
    /// The SHA-256 of the program file, if it could be read.
    pub sha256: Option<String>,
    /// The option that sets the count, unless it is `Threads`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threads_option: Option<String>,
}

/// The computer. `None` means that the system does not say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    /// The processor's brand name.
    pub processor: String,
    /// Hardware threads.
    pub logical_cores: usize,
    /// Cores, not counting hyper-threads.
    pub physical_cores: Option<usize>,
    /// The caches of the engine's first core, such as "L2 512K".
    pub caches: Vec<String>,
    /// Installed memory, or the container's limit.
    pub memory_mib: u64,
    /// The distribution.
    pub system: Option<String>,
    /// The kernel release.
    pub kernel: Option<String>,
    /// The frequency governor of the engine's first core.
    pub governor: Option<String>,
    /// The hypervisor, if there is one.
    pub virtualisation: Option<String>,
    /// The control group's CPU limit, if there is one.
    pub cpu_quota_cores: Option<f64>,
    /// Whether the sweep had no core of its own.
    pub lab_shares_cores: bool,
}

/// A count that was not measured, or not to the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    /// The count.
    pub threads: u32,
    /// Whether it was tried.
    pub cause: GapCause,
    /// Why, as a clause.
    pub reason: String,
}

/// Whether a missing count was tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GapCause {
    /// It would not fit in memory, or the engine does not offer it.
    Skipped,
    /// The engine crashed, hung or gave no usable answer.
    Failed,
}

impl GapCause {
    /// "skipped" or "failed".
    pub fn label(self) -> &'static str {
        match self {
            Self::Skipped => "skipped",
            Self::Failed => "failed",
        }
    }
}

/// A match between two thread counts, from the side of `threads`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Duel {
    /// The rival.
    pub threads: u32,
    /// The count that the measurements picked.
    pub against_threads: u32,
    /// Games played.
    pub games: u32,
    /// The rival's Elo over the pick; after a clean sweep, a bound.
    pub elo: f64,
    /// Its 95% interval, where both ends are finite.
    pub elo_interval: Option<Interval>,
    /// Whether the rival is significantly stronger.
    pub rival_wins: bool,
    /// Games forfeited by an illegal move. With any, the match says nothing about threads.
    #[serde(default)]
    pub illegal_games: usize,
    /// The match's folder, inside the sweep's.
    pub folder: String,
}
