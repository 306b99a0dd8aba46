//! The engines of a comparison, as real processes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use arbiter::{Launch, StartPosition};
use monitor::Watch;
use processes::Build;

use super::record::{Run, Sample};
use super::schedule::Engines;
use super::{Contender, Method, Plan, trial};
use crate::Error;
use crate::host::{Aside, Place, Probe, Stopwatch, milliseconds};
use crate::live::Seat;
use crate::live::examine::blame;

/// The host changes least between the shortest searches.
const SHORT_SEARCH_MS: u32 = 10;
/// As in a sweep.
const LONG_SEARCH_MS: u32 = 250;
/// The monitor's interval, so that a search bears one reading.
const WATCHED_SEARCH_MS: u32 = 90;
const WARM_UP: Duration = Duration::from_millis(10);

pub(super) struct LiveEngines {
    pub method: Method,
    pub contenders: Vec<Contender>,
    positions: Vec<StartPosition>,
    launches: Vec<Launch>,
    place: Place,
    probe_pause: Duration,
    stopwatch: Stopwatch,
    seats: Vec<Seat>,
    instruments: Option<(Option<Probe>, Aside)>,
}

impl LiveEngines {
    pub fn try_out(plan: Plan, place: Place, interrupt: &Arc<AtomicBool>) -> Result<Self, Error> {
        let (stopwatch, aside) = (Stopwatch::start(), place.step_aside()?);
        let (mut launches, mut trials) = (Vec::new(), Vec::new());
        for spec in &plan.engines {
            let mut launch = place.launch(&spec.command, plan.timeout, interrupt);
            launch.folder.clone_from(&spec.folder);
            launch.hold_to_build(Build::default());
            trials.push(trial::run(&launch, spec, &plan.positions).map_err(blame(&spec.command))?);
            launches.push(launch);
        }
        let depths = trial::common_depths(&trials);
        let names = trial::names(&plan.engines, &trials);
        let contender = |((name, trial), launch): ((String, &trial::Trial), &Launch)| Contender {
            name,
            engine: trial.info.clone(),
            watched: false,
            tree_nodes: (depths.as_ref().filter(|_| !plan.monitor_cost))
                .and_then(|depths| trial::tree_nodes(launch, &trial.info, &plan.positions, depths)),
            build: launch.build(),
        };
        let mut contenders: Vec<_> =
            names.into_iter().zip(&trials).zip(&launches).map(contender).collect();
        if interrupt.load(Ordering::Relaxed) {
            return Err(Error::Interrupted);
        }
        drop(aside);

        let fair_ms = if plan.monitor_cost {
            let name = format!("{} under the monitor", contenders[0].name);
            contenders.push(Contender { name, watched: true, ..contenders[0].clone() });
            launches.push(launches[0].clone());
            WATCHED_SEARCH_MS
        } else if trials.iter().all(|trial| trial.is_steady) {
            SHORT_SEARCH_MS
        } else {
            LONG_SEARCH_MS
        };
        let method = Method {
            cores: place.cores.clone(),
            pinned: place.is_pinned,
            movetime_ms: plan.movetime_ms.unwrap_or(fair_ms),
            positions: plan.positions.iter().map(StartPosition::to_string).collect(),
            goal: plan.goal,
            fail_below: plan.fail_below,
        };
        let is_short = fair_ms == SHORT_SEARCH_MS && method.movetime_ms < WATCHED_SEARCH_MS;
        let probe_pause = if is_short { Probe::SHORT_PAUSE } else { Probe::USUAL_PAUSE };
        let (positions, seats) = (plan.positions, Vec::new());
        Ok(Self {
            method,
            contenders,
            positions,
            launches,
            place,
            probe_pause,
            stopwatch,
            seats,
            instruments: None,
        })
    }

    /// Takes on a saved run's method, and the builds that it has seen.
    pub fn continue_run(&mut self, run: &Run) {
        self.method.clone_from(&run.method);
        for (launch, saved) in self.launches.iter_mut().zip(&run.engines) {
            launch.hold_to_build(saved.build.clone());
        }
    }
}

impl Engines for LiveEngines {
    fn start_afresh(&mut self, order: &[usize]) -> Result<(), Error> {
        self.seats.clear();
        if self.instruments.is_none() {
            self.instruments = Some((self.place.probe(self.probe_pause), self.place.step_aside()?));
        }
        let mut seats = Vec::new();
        for &index in order {
            let Contender { name, engine, .. } = &self.contenders[index];
            let seat =
                Seat::start(&self.launches[index], &engine.options, &self.positions[0], WARM_UP);
            seats.push((index, seat.map_err(blame(name))?));
        }
        seats.sort_by_key(|seat| seat.0);
        self.seats = seats.into_iter().map(|seat| seat.1).collect();
        Ok(())
    }

    fn search(&mut self, engine: usize, position: usize) -> Result<Sample, Error> {
        let Contender { name, watched, .. } = &self.contenders[engine];
        let probe = self.instruments.as_ref().and_then(|(probe, _)| probe.as_ref());
        let begin = |pid| watched.then(|| Watch::start(pid, &self.method.cores));
        let searched = self.seats[engine].search(
            &self.positions[position],
            self.method.movetime_ms,
            probe,
            begin,
        );
        let (timed, watch) = searched.map_err(blame(name))?;
        let unwatched = |cause: monitor::Error| Error::Unmeasurable {
            name: name.clone(),
            cause: cause.to_string(),
        };
        watch.map(|watch| watch.and_then(Watch::finish)).transpose().map_err(unwatched)?;
        Ok(Sample {
            nodes: timed.nodes().map_err(blame(name))?,
            nodes_ms: timed.nodes_ms(),
            elapsed_ms: timed.elapsed_ms(),
            cpu_ms: milliseconds(timed.spent.cpu_time()),
            run_queue_wait_ms: timed.spent.used.workers_wait.map(milliseconds),
            steal_ms: timed.spent.stolen.map(milliseconds),
            probe_rate: timed.probe_rate,
            standstill_ms: timed.standstill.map(milliseconds),
            ..Sample::default()
        })
    }

    fn step_was_undisturbed(&mut self) -> bool {
        self.stopwatch.step_was_undisturbed()
    }

    fn elapsed(&self) -> Duration {
        self.stopwatch.elapsed()
    }
}
