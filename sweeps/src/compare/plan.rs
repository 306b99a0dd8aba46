//! What to compare, with its limits.

use std::time::Duration;

use arbiter::{EngineSpec, Opening};
use cores::CoreChoice;

use crate::rig::{MOST_POSITIONS, MOVETIME_MS, check_times, check_words, within};
use crate::{Error, Goal};

/// All of them are kept in memory at once.
const MOST_ENGINES: usize = 16;
const MOST_PLIES: u32 = 250;

/// What to compare.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The others are measured against the first. `Hash` is 16 unless they set it.
    pub engines: Vec<EngineSpec>,
    /// Measures the one engine against itself while the affinity monitor watches it.
    pub monitor_cost: bool,
    /// When to stop.
    pub goal: Goal,
    /// What they search.
    pub positions: Vec<Opening>,
    /// Their cores; `None` is the lowest that this process may use.
    pub cores: Option<CoreChoice>,
    /// The length of one search; `None` is the shortest that is fair to every engine.
    pub movetime_ms: Option<u32>,
    /// Compares the time that searches to this depth take, in place of nps.
    pub depth: Option<u32>,
    /// The least ratio that the others must reach.
    pub fail_below: Option<f64>,
    /// How long an answer may be overdue before an engine counts as hung.
    pub timeout: Duration,
}

impl Plan {
    pub(super) fn check(&self) -> Result<(), Error> {
        let refuse = |cause: &str| Err(Error::Setting(cause.to_owned()));
        match (self.engines.len(), self.monitor_cost) {
            (1, true) => {}
            (_, true) => return refuse("--monitor-cost takes one engine"),
            (..2, _) => {
                return refuse(
                    "there is nothing to compare; give --engine twice, or --vary Name=a,b",
                );
            }
            (count, _) => within("the number of engines", count, (2, MOST_ENGINES))?,
        }
        self.engines.iter().try_for_each(check_words)?;
        within("the number of positions", self.positions.len(), (1, MOST_POSITIONS))?;
        self.movetime_ms.map_or(Ok(()), |ms| within("--movetime", ms, MOVETIME_MS))?;
        self.depth.map_or(Ok(()), |plies| within("--depth", plies, (1, MOST_PLIES)))?;
        self.fail_below.map_or(Ok(()), |ratio| within("--fail-below", ratio, (0.001, 1000.0)))?;
        check_times(Some(self.goal), self.timeout)
    }
}
