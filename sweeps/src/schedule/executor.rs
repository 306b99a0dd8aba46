//! What the schedule needs of an engine, so that it can be tested without one.

use std::collections::BTreeMap;
use std::path::Path;

use crate::{Duel, Sample};

/// Why a step gave no result.
#[derive(Debug)]
pub(crate) enum Fault {
    /// The user interrupted it.
    Interrupted,
    /// The count must not be tried.
    Skipped(String),
    /// The engine crashed, hung or answered nonsense.
    Failed(String),
}

/// Runs at most one engine process at a time.
pub(crate) trait Executor {
    /// The lowest and the highest count that the engine advertises.
    fn offered_threads(&self) -> (u32, u32);

    /// Starts a fresh engine, warms it up, and gives its memory in MiB.
    fn launch(&mut self, threads: u32) -> Result<Option<f64>, Fault>;

    /// Times the running engine on the plan's position of this index. The caller labels the sample.
    fn search(&mut self, position: usize) -> Result<Sample, Fault>;

    /// Ends the running engine, if there is one.
    fn shut_down(&mut self);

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
