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
            ("--depth", old.depth != new.depth),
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
    /// The length of one search; `None` if the time for the same work is compared, and not nps.
    pub movetime_ms: Option<u32>,
    /// The depth of that work; `None` if the engines do a fixed amount by themselves.
    #[serde(default)]
    pub depth: Option<u32>,
    /// The positions, as FENs.
    pub positions: Vec<String>,
    /// When to stop.
    pub goal: Goal,
    /// The least ratio that the others must reach.
    pub fail_below: Option<f64>,
}

impl Method {
    /// What the ratios are of: "nps" or "speed".
    pub fn quantity(&self) -> &'static str {
        if self.movetime_ms.is_some() { "nps" } else { "speed" }
    }

    /// What follows "searches": "of 10 ms" or "to depth 5".
    pub fn limit_in_words(&self) -> String {
        match (self.movetime_ms, self.depth) {
            (Some(ms), _) => format!("of {ms} ms"),
            (None, Some(plies)) => format!("to depth {plies}"),
            (None, None) => "of each engine’s own fixed work".to_owned(),
        }
    }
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
    /// How long it takes when it is given a second, if it cannot be held to less.
    #[serde(default)]
    pub(super) pace_ms: Option<f64>,
    /// Whether it does the same work whatever `--depth` says.
    #[serde(default)]
    pub(super) ignores_depth: bool,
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
    pub nodes: Option<u64>,
    /// From `go` to the line that gave `nodes`.
    pub nodes_ms: f64,
    /// From `go` to `bestmove`.
    pub elapsed_ms: f64,
    pub cpu_ms: f64,
    /// Of the threads that did the work; `None` if they ended with the search.
    pub run_queue_wait_ms: Option<f64>,
    /// What the hypervisor took from the cores, to the kernel's tick.
    pub steal_ms: Option<f64>,
    pub probe_rate: Option<f64>,
    /// How long neither the engine nor the probe got on.
    #[serde(default)]
    pub standstill_ms: Option<f64>,
    /// The share of the cores' time that went to other programs, to the kernel's tick.
    #[serde(default)]
    pub busy_share: Option<f64>,
    /// In numeric notation, since a row holds only numbers.
    #[serde(default)]
    pub best_move: Option<u32>,
}

/// A move of UCI in correspondence chess's digits: e2e4 is 5254, and e7e8q is 57581.
pub(super) fn in_digits(best_move: &str) -> Option<u32> {
    let digit = |(place, letter): (usize, char)| {
        let alphabet = ["abcdefgh", "12345678", "abcdefgh", "12345678", "qrbn"].get(place)?;
        char::from_digit(alphabet.find(letter)? as u32 + 1, 10)
    };
    let digits: String = best_move.chars().enumerate().map(digit).collect::<Option<_>>()?;
    digits.parse().ok().filter(|_| digits.len() >= 4)
}

impl Row for Sample {
    fn format(&self) -> u32 {
        self.format
    }

    fn times_ms(&self) -> [Option<f64>; 2] {
        [Some(self.elapsed_ms), Some(self.nodes_ms)]
    }
}
