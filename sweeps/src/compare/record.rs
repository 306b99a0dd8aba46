//! A comparison's `run.json` and `samples.csv`.

use cores::CoreSet;
use processes::Build;
use serde::{Deserialize, Serialize};

use super::{ComparisonSummary, analysis};
use crate::rig::{EngineInfo, Goal, Machine, Record, Row, first_difference};

/// Everything known about a comparison that is not a search.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Run {
    pub format: u32,
    pub kind: String,
    pub started: String,
    pub finished: bool,
    pub method: Method,
    pub engines: Vec<Contender>,
    pub machine: Machine,
    /// The time spent so far, without suspensions.
    pub seconds: f64,
    /// Rounds that were done again, because the lab was suspended during them.
    pub suspensions: u32,
}

impl Record for Run {
    const KIND: &str = "comparison";
    type Sample = Sample;
    type Summary = ComparisonSummary;

    fn is_finished(&self) -> bool {
        self.finished
    }

    fn difference(&self, wanted: &Self) -> Option<&'static str> {
        let (old, new) = (&self.method, &wanted.method);
        let is_same = |(old, new): (&Contender, &Contender)| {
            (&old.engine, old.watched) == (&new.engine, new.watched)
                && old.build.clone().merge(&new.build).is_ok()
        };
        let same_engines = self.engines.len() == wanted.engines.len()
            && self.engines.iter().zip(&wanted.engines).all(is_same);
        first_difference(&[
            ("processor", self.machine.processor != wanted.machine.processor),
            ("engines, their builds or their options", !same_engines),
            ("--core", (&old.cores, old.pinned) != (&new.cores, new.pinned)),
            ("--movetime", old.movetime_ms != new.movetime_ms),
            ("--positions", old.positions != new.positions),
        ])
    }

    fn resume_as(&mut self, wanted: &Self) {
        self.method = wanted.method.clone();
    }

    fn summarise(&self, samples: &[Sample]) -> ComparisonSummary {
        analysis::summarise(self, samples)
    }
}

/// The design of a comparison.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Method {
    /// The cores that the engines may use.
    pub cores: CoreSet,
    /// False under `--core none`, where `cores` is the inherited mask.
    pub pinned: bool,
    /// The length of one search.
    pub movetime_ms: u32,
    /// The positions, as FENs.
    pub positions: Vec<String>,
    /// When to stop.
    pub goal: Goal,
    /// The least ratio that the others must reach.
    pub fail_below: Option<f64>,
}

/// One of the engines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contender {
    /// What tells it from the others.
    pub name: String,
    /// Who it is, and its options.
    pub engine: EngineInfo,
    /// Whether the affinity monitor watched its searches.
    pub watched: bool,
    /// Its nodes at a fixed depth in each of the first positions; `None` if it could not be asked.
    pub tree_nodes: Option<Vec<u64>>,
    pub(super) build: Build,
}

/// One timed search.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Sample {
    pub format: u32,
    /// From 1, as are the next three. Each sitting starts every engine afresh.
    pub engine: u32,
    pub sitting: u32,
    pub round: u32,
    pub position: u32,
    pub nodes: u64,
    /// From `go` to the line that gave `nodes`.
    pub nodes_ms: f64,
    /// From `go` to `bestmove`.
    pub elapsed_ms: f64,
    pub cpu_ms: f64,
    /// Of the threads that did the work.
    pub run_queue_wait_ms: Option<f64>,
    /// What the hypervisor took from the cores, to the kernel's tick.
    pub steal_ms: Option<f64>,
    pub probe_rate: Option<f64>,
    /// How long neither the engine nor the probe got on.
    #[serde(default)]
    pub standstill_ms: Option<f64>,
}

impl Row for Sample {
    fn format(&self) -> u32 {
        self.format
    }

    fn times_ms(&self) -> [Option<f64>; 2] {
        [Some(self.elapsed_ms), Some(self.nodes_ms)]
    }
}
