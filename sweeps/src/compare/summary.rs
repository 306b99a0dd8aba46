//! A comparison's `summary.json`.

use std::path::Path;

use serde::{Deserialize, Serialize};
use stats::{Estimate, Finding};

use super::record::Run;
use super::{Contender, Method};
use crate::rig::{FORMAT, Machine, Record, SUMMARY_FILE};

/// What a comparison found. It follows from the folder's `run.json` and `samples.csv` alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComparisonSummary {
    /// The version of this file.
    pub format: u32,
    /// Always "comparison".
    pub kind: String,
    /// When it began, in RFC 3339.
    pub started: String,
    /// False while it can still be resumed.
    pub finished: bool,
    /// The answer, with its warnings.
    pub finding: Finding,
    /// The answer to `--fail-below`, if it was asked.
    pub threshold: Option<Threshold>,
    /// Whether all the engines searched the same tree; `None` if one could not be asked.
    pub same_tree: Option<bool>,
    /// Whether they chose the same moves after the same work; `None` in a comparison of nps.
    #[serde(default)]
    pub same_moves: Option<bool>,
    /// In the order given. The first is the baseline.
    pub engines: Vec<Standing>,
    /// How often the engines were started afresh.
    pub sittings: u32,
    /// How long it took.
    pub seconds: f64,
    /// Where it was measured.
    pub machine: Machine,
    /// How it was measured.
    pub method: Method,
}

/// One engine's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// Who it is.
    #[serde(flatten)]
    pub contender: Contender,
    /// Its nps, or its speed at the same work, over the first engine's; `None` if either gave no
    /// usable search.
    pub ratio: Option<Estimate>,
    /// The first engine's nodes per second, times `ratio`; `None` at the same work.
    pub nps: Option<f64>,
    /// The first engine's mean time for that work, over `ratio`; `None` in a comparison of nps.
    #[serde(default)]
    pub search_ms: Option<f64>,
    /// Its usable searches.
    pub searches: usize,
}

/// Whether the engines reach the least ratio that was asked of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Threshold {
    /// Every interval lies at or above it.
    Met,
    /// An interval lies below it.
    Missed,
    /// The data cannot say.
    Undecided,
}

impl ComparisonSummary {
    /// Reads `summary.json` in `folder`.
    pub fn load(folder: &Path) -> Result<Self, store::Error> {
        store::read_json(&folder.join(SUMMARY_FILE), FORMAT)
    }

    /// Works the summary out again from `run.json` and `samples.csv` in `folder`.
    pub fn rebuild(folder: &Path) -> Result<Self, store::Error> {
        Run::rebuild(folder)
    }

    /// The widest margin of a ratio, as a share of it; `None` while one has no interval.
    pub fn margin(&self) -> Option<f64> {
        let margins = self.engines.iter().map(|engine| engine.ratio?.relative_margin());
        margins.collect::<Option<Vec<f64>>>()?.into_iter().reduce(f64::max)
    }

    /// A sentence on whether the engines did the same work.
    pub fn tree_remark(&self) -> &'static str {
        match (self.same_moves, self.same_tree) {
            (Some(true), Some(true)) => {
                "They chose the same moves and searched the same tree: their nodes are equal."
            }
            (Some(true), Some(false)) => {
                "They chose the same moves, but searched different trees: their nodes differ."
            }
            (Some(true), None) => {
                "They chose the same moves. Without node counts, their trees cannot be compared."
            }
            (Some(false), Some(true)) => {
                "They chose different moves, though their nodes are equal, so their work may differ."
            }
            (Some(false), _) => {
                "They chose different moves, so they searched different trees or chose at random, \
                 and more speed need not mean more strength."
            }
            (None, Some(true)) => {
                "They searched the same tree: their nodes at a fixed depth are equal."
            }
            (None, Some(false)) => {
                "They searched different trees, so their nodes are not the same work, and more \
                 nps need not mean more strength."
            }
            (None, None) => "Whether they searched the same tree was not established.",
        }
    }
}
