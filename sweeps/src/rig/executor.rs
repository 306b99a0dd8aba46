//! Engines that take turns at searching, and what a schedule needs of them.

use std::collections::BTreeMap;
use std::time::Duration;

use arbiter::{EngineError, EngineSpec, Launch, Limit, Opening};

use super::placement::Aside;
use super::{Place, Probe, Seat, Stopwatch, Timed};
use crate::Error;

/// Why a step gave no result.
#[derive(Debug)]
pub(crate) enum Fault {
    /// The user interrupted it.
    Interrupted,
    /// The engine must not be tried.
    Skipped(String),
    /// The engine crashed, hung or answered nonsense.
    Failed(String),
    /// The lab was suspended meanwhile, so the step must be done again.
    Suspended,
    /// The run cannot go on.
    Fatal(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

impl From<EngineError> for Fault {
    fn from(error: EngineError) -> Self {
        match error {
            EngineError::Interrupted => Self::Interrupted,
            EngineError::Rebuilt(_) => Self::Fatal(Error::Rebuilt(error)),
            other => Self::Failed(other.to_string()),
        }
    }
}

/// What a schedule needs of its numbered engines, so that it can be tested without any.
pub(crate) trait Executor {
    type Sample;

    /// Starts the engine afresh, warms it up, and gives its memory in MiB.
    fn launch(&mut self, engine: u32) -> Result<Option<f64>, Fault>;

    /// Times a launched engine on the position of this index. The caller labels the sample.
    fn search(&mut self, engine: u32, position: usize) -> Result<Self::Sample, Fault>;

    /// Ends the engine's process, if it has one.
    fn shut_down(&mut self, engine: u32);

    /// How long the run has lasted.
    fn elapsed(&self) -> Duration;
}

/// Real engines, of which one searches at a time.
pub(crate) struct Rig {
    pub place: Place,
    pub stopwatch: Stopwatch,
    pub probe_pause: Duration,
    pub seats: BTreeMap<u32, Seat>,
    /// They are in place while any engine runs.
    instruments: Option<(Option<Probe>, Aside)>,
}

impl Rig {
    pub fn new(place: Place) -> Self {
        Self {
            place,
            stopwatch: Stopwatch::start(),
            probe_pause: Probe::USUAL_PAUSE,
            seats: BTreeMap::new(),
            instruments: None,
        }
    }

    /// Starts an engine as [`Seat::start`] does, and gives its memory in MiB.
    pub fn seat(
        &mut self,
        engine: u32,
        spec: &EngineSpec,
        launch: &Launch,
        position: &Opening,
        warm_up: Limit,
    ) -> Result<Option<f64>, EngineError> {
        if self.instruments.is_none() {
            self.instruments = Some((self.place.probe(self.probe_pause), self.place.step_aside()?));
        }
        let seat = Seat::start(spec, launch, position, warm_up)?;
        Ok(self.seats.entry(engine).insert_entry(seat).get_mut().memory_mib())
    }

    /// Times a seated engine as [`Seat::search`] does.
    pub fn search<T>(
        &mut self,
        engine: u32,
        position: &Opening,
        limit: Limit,
        begin: impl FnOnce(u32) -> T,
    ) -> Result<(Timed, T), EngineError> {
        let probe = self.instruments.as_ref().and_then(|(probe, _)| probe.as_ref());
        let seat = self.seats.get_mut(&engine).expect("a launch is first");
        seat.search(position, limit, probe, begin)
    }

    pub fn shut_down(&mut self, engine: u32) {
        self.seats.remove(&engine);
        self.instruments.take_if(|_| self.seats.is_empty());
    }

    /// A step during which the lab was suspended says nothing about the engine, even if it failed.
    pub fn unless_suspended<T>(&mut self, step: Result<T, Fault>) -> Result<T, Fault> {
        match (self.stopwatch.step_was_undisturbed(), step) {
            (false, Ok(_) | Err(Fault::Failed(_))) => Err(Fault::Suspended),
            (_, step) => step,
        }
    }
}

/// The order of round number `round`: the baseline in the middle, and the rivals moving on by one
/// place each round, so that none always comes first or follows the same engine.
pub(crate) fn round_order<T: Copy>(baseline: Option<T>, rivals: &[T], round: usize) -> Vec<T> {
    let mut order = rivals.to_vec();
    order.rotate_left(round % rivals.len().max(1));
    if let Some(baseline) = baseline {
        order.insert((rivals.len() + round % 2) / 2, baseline);
    }
    order
}
