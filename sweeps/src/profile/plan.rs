//! What to profile, with its limits.

use std::time::Duration;

use arbiter::{EngineSpec, Opening};
use cores::CoreChoice;

use super::record::{Naming, Sampling};
use crate::Error;
use crate::rig::{MOST_POSITIONS, MOVETIME_MS, check_times, check_words, within};

/// More could not be told apart in a table.
const MOST_ENGINES: usize = 8;
/// The samples of a longer run would take more memory than they are worth.
const MOST_SECONDS: f64 = 3600.0;

/// What to profile.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The others are compared with the first.
    pub engines: Vec<EngineSpec>,
    /// What they search.
    pub positions: Vec<Opening>,
    /// Their cores; `None` is the lowest that this process may use.
    pub cores: Option<CoreChoice>,
    /// The length of one search; `None` suits the engines.
    pub movetime_ms: Option<u32>,
    /// A depth to search to, in place of a time.
    pub depth: Option<u32>,
    /// No round of searches begins after this.
    pub max_time: Duration,
    /// How long an answer may be overdue before an engine counts as hung.
    pub timeout: Duration,
    /// `None` is perf events where they are allowed and no engine is in Python.
    pub sampler: Option<Sampling>,
    /// What the names in a stack are.
    pub names: Naming,
    /// Ends the description of the searches.
    pub remark: String,
}

impl Plan {
    /// Refuses what cannot be profiled.
    pub fn check(&self) -> Result<(), Error> {
        within("the number of engines", self.engines.len(), (1, MOST_ENGINES))?;
        self.engines.iter().try_for_each(check_words)?;
        within("the number of positions", self.positions.len(), (1, MOST_POSITIONS))?;
        self.movetime_ms.map_or(Ok(()), |ms| within("--movetime", ms, MOVETIME_MS))?;
        self.depth.map_or(Ok(()), |depth| within("--depth", depth, (1, 100)))?;
        within("--max-time, in seconds,", self.max_time.as_secs_f64(), (0.1, MOST_SECONDS))?;
        check_times(None, self.timeout)
    }
}
