//! What the schedule needs of an engine, so that it can be tested without one.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use processes::Build;

use crate::{Duel, Error, Sample};

/// Why a step gave no result.
#[derive(Debug)]
pub(crate) enum Fault {
    /// The user interrupted it.
    Interrupted,
    /// The count must not be tried.
    Skipped(String),
    /// The engine crashed, hung or answered nonsense.
    Failed(String),
    /// The lab was suspended meanwhile, so the step must be done again.
    Suspended,
    /// The sweep cannot go on.
    Fatal(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

/// Keeps at most one engine process for each count, of which one searches at a time.
pub(crate) trait Executor {
    /// The lowest and the highest count that the engine advertises.
    fn offered_threads(&self) -> (u32, u32);

    /// Starts a fresh engine, warms it up, and gives its memory in MiB.
    fn launch(&mut self, threads: u32) -> Result<Option<f64>, Fault>;

    /// Times a launched count on the plan's position of this index. The caller labels the sample.
    fn search(&mut self, threads: u32, position: usize) -> Result<Sample, Fault>;

    /// Ends the count's engine, if it has one.
    fn shut_down(&mut self, threads: u32);

    /// How long the sweep has been running.
    fn elapsed(&self) -> Duration;

    /// Every file of the engine that has been seen to run.
    fn build(&self) -> Build;

    /// Why a column of the samples stays empty.
    fn unavailable(&self) -> BTreeMap<String, String>;

    /// Plays or resumes a match in `folder`, and reports the number of games finished.
    fn duel(
        &mut self,
        rival: u32,
        pick: u32,
        folder: &Path,
        on_game: &mut dyn FnMut(u32),
    ) -> Result<Duel, Fault>;
}
