//! `run.json`: everything known about a sweep that is not a search.

use std::collections::BTreeMap;

use cores::CoreSet;
use processes::Build;
use serde::{Deserialize, Serialize};

use super::{Duel, Sample, SweepSummary, analysis};
use crate::rig::{EngineInfo, Goal, Machine, Record, first_difference};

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

impl Record for Run {
    const KIND: &str = "sweep";
    type Sample = Sample;
    type Summary = SweepSummary;

    fn is_finished(&self) -> bool {
        self.finished
    }

    fn difference(&self, wanted: &Self) -> Option<&'static str> {
        let (old, new) = (&self.method, &wanted.method);
        let is_rebuilt = self.build.clone().merge(&wanted.build).is_err();
        first_difference(&[
            ("processor", self.machine.processor != wanted.machine.processor),
            ("options", self.engine.options != wanted.engine.options),
            ("engine, or is of another build", self.engine != wanted.engine || is_rebuilt),
            ("--threads", old.threads != new.threads),
            ("--core", (&old.cores, old.pinned) != (&new.cores, new.pinned)),
            ("--movetime", old.movetime_ms != new.movetime_ms),
            ("--repeats", old.repeats != new.repeats),
            ("--positions", old.positions != new.positions),
            (
                "--pick or --confirm",
                *old != Method { paired: old.paired, goal: old.goal, ..new.clone() },
            ),
        ])
    }

    /// A sweep ends by the method that it began with. Only when to stop may change.
    fn resume_as(&mut self, wanted: &Self) {
        _ = self.build.merge(&wanted.build);
        self.method.goal = wanted.method.goal.filter(|_| self.method.paired);
    }

    fn summarise(&self, samples: &[Sample]) -> SweepSummary {
        analysis::summarise(self, samples)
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
