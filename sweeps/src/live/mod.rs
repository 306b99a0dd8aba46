//! The executor that drives real engine processes.

mod duel;
pub(crate) mod examine;
mod seat;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use arbiter::{EngineError, Launch};
use monitor::Watch;
use processes::Build;

use crate::host::{Aside, Counters, Place, Probe, Stopwatch};
use crate::schedule::{Executor, Fault};
use crate::{Duel, EngineInfo, Error, Method, Plan, Sample};
pub(crate) use seat::{Seat, Timed};

/// A warm-up takes a millisecond for each thread, so that each faults its memory in, and no less.
const SHORTEST_WARM_UP_MS: u32 = 20;

pub(crate) struct LiveEngine {
    plan: Plan,
    launch: Launch,
    method: Method,
    info: EngineInfo,
    offered_threads: (u32, u32),
    place: Place,
    stopwatch: Stopwatch,
    unavailable: BTreeMap<String, String>,
    stage: Option<Stage>,
}

/// The running engines by count, and what measures them.
struct Stage {
    seats: BTreeMap<u32, Seat>,
    /// One set serves every engine, as only one of them runs at a time.
    counters: Counters,
    probe: Option<Probe>,
    _aside: Aside,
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

impl LiveEngine {
    /// Starts the engine once: one that cannot run at all is an error, not a column of failures.
    pub fn examine(
        plan: Plan,
        method: &Method,
        place: Place,
        interrupt: Arc<AtomicBool>,
    ) -> Result<(Self, EngineInfo), Error> {
        let stopwatch = Stopwatch::start();
        let mut launch = place.launch(&plan.command, plan.timeout, &interrupt);
        launch.hold_to_build(Build::default());
        let refusal = |cause: EngineError| match cause {
            EngineError::Interrupted => Error::Interrupted,
            _ => Error::Engine { command: plan.command.clone(), cause: examine::explain(&cause) },
        };
        let (info, offered_threads) = examine::examine(&launch, &plan).map_err(refusal)?;
        let engine = Self {
            plan,
            launch,
            method: method.clone(),
            info: info.clone(),
            offered_threads,
            place,
            stopwatch,
            unavailable: BTreeMap::new(),
            stage: None,
        };
        Ok((engine, info))
    }

    pub fn hold_to_build(&mut self, known: Build) {
        self.launch.hold_to_build(known);
    }

    fn options_at(&self, threads: u32) -> Vec<(String, String)> {
        let name = self.info.threads_option.as_deref().unwrap_or("Threads").to_owned();
        self.info.options.iter().cloned().chain([(name, threads.to_string())]).collect()
    }

    /// A step during which the lab was suspended says nothing about the engine, even if it failed.
    fn unless_suspended<T>(&mut self, step: Result<T, Fault>) -> Result<T, Fault> {
        match (self.stopwatch.step_was_undisturbed(), step) {
            (false, Ok(_) | Err(Fault::Failed(_))) => Err(Fault::Suspended),
            (_, step) => step,
        }
    }

    /// A program that is half written, or gone for the moment, must not pass for a failing count.
    fn unless_replaced(&self, fault: Fault) -> Fault {
        let checksum = || Build::checksum(&self.launch.program().ok()?);
        match fault {
            Fault::Failed(_) if checksum() != self.info.sha256 => {
                EngineError::Rebuilt(self.info.command[0].clone()).into()
            }
            _ => fault,
        }
    }

    fn start(&mut self, threads: u32) -> Result<Option<f64>, Fault> {
        let options = self.options_at(threads);
        let stage = match &mut self.stage {
            Some(stage) => stage,
            empty => empty.insert(Stage {
                probe: self.place.probe(Probe::USUAL_PAUSE),
                _aside: self.place.step_aside().map_err(EngineError::from)?,
                counters: Counters::for_next_child(),
                seats: BTreeMap::new(),
            }),
        };
        // A thread that gets no turn even in a longer search will get none in the timed ones.
        let warm_up_ms = threads.max(SHORTEST_WARM_UP_MS).min(self.method.movetime_ms * 3 / 2);
        let warm_up = Duration::from_millis(warm_up_ms.into());
        let mut seat = Seat::start(&self.launch, &options, &self.plan.positions[0], warm_up)?;
        let memory_mib = seat.memory_mib();
        stage.seats.insert(threads, seat);
        Ok(memory_mib)
    }

    fn measure(&mut self, threads: u32, position: usize) -> Result<Sample, Fault> {
        let Stage { seats, counters, probe, .. } = self.stage.as_mut().expect("a launch is first");
        let seat = seats.get_mut(&threads).expect("a launch is first");
        let begin = |pid| (counters.read(), Watch::start(pid, &self.method.cores));
        let position = &self.plan.positions[position];
        let (timed, (counted, watch)) =
            seat.search(position, self.method.movetime_ms, probe.as_ref(), begin)?;
        let seen =
            watch.and_then(Watch::finish).map_err(|cause| Fault::Failed(cause.to_string()))?;
        let mut sample = Sample {
            nodes: timed.nodes()?,
            elapsed_ms: timed.elapsed_ms(),
            nodes_ms: Some(timed.nodes_ms()),
            depth: timed.report.depth,
            os_threads: seen.most_threads as u32,
            affinity_checks: seen.complete_samples,
            stray_threads: seen.offending_threads as u32,
            memory_mib: seat.memory_mib(),
            probe_rate: timed.probe_rate,
            ..Sample::default()
        };
        counters.record_since(counted, &mut sample);
        timed.spent.record_in(&mut sample, threads);
        self.unavailable.append(&mut counters.unavailable);
        Ok(sample)
    }
}

impl Executor for LiveEngine {
    fn offered_threads(&self) -> (u32, u32) {
        self.offered_threads
    }

    fn launch(&mut self, threads: u32) -> Result<Option<f64>, Fault> {
        let started = self.start(threads).map_err(|fault| self.unless_replaced(fault));
        self.unless_suspended(started)
    }

    fn search(&mut self, threads: u32, position: usize) -> Result<Sample, Fault> {
        let measured = self.measure(threads, position);
        self.unless_suspended(measured)
    }

    fn shut_down(&mut self, threads: u32) {
        self.stage.iter_mut().for_each(|stage| drop(stage.seats.remove(&threads)));
        self.stage.take_if(|stage| stage.seats.is_empty());
    }

    fn elapsed(&self) -> Duration {
        self.stopwatch.elapsed()
    }

    fn build(&self) -> Build {
        self.launch.build()
    }

    fn unavailable(&self) -> BTreeMap<String, String> {
        self.unavailable.clone()
    }

    fn duel(
        &mut self,
        rival: u32,
        pick: u32,
        folder: &Path,
        on_game: &mut dyn FnMut(u32),
    ) -> Result<Duel, Fault> {
        // The games must be those of the build that was swept.
        drop(arbiter::UciEngine::start(&self.launch)?);
        duel::play(self, [rival, pick], folder, on_game)
    }
}
