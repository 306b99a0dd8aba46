//! The engines of a comparison, as real processes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use arbiter::{Launch, StartPosition};
use monitor::Watch;

use super::record::{Run, Sample};
use super::{Contender, Method, Plan, trial};
use crate::Error;
use crate::rig::{Executor, Fault, Place, Probe, Rig, blame, milliseconds};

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
    rig: Rig,
}

impl LiveEngines {
    pub fn try_out(plan: Plan, place: Place, interrupt: &Arc<AtomicBool>) -> Result<Self, Error> {
        let mut rig = Rig::new(place);
        let aside = rig.place.step_aside()?;
        let (mut launches, mut trials) = (Vec::new(), Vec::new());
        for spec in &plan.engines {
            let launch = rig.place.launch(spec, plan.timeout, interrupt);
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
            cores: rig.place.cores.clone(),
            pinned: rig.place.is_pinned,
            movetime_ms: plan.movetime_ms.unwrap_or(fair_ms),
            positions: plan.positions.iter().map(StartPosition::to_string).collect(),
            goal: plan.goal,
            fail_below: plan.fail_below,
        };
        if fair_ms == SHORT_SEARCH_MS && method.movetime_ms < WATCHED_SEARCH_MS {
            rig.probe_pause = Probe::SHORT_PAUSE;
        }
        Ok(Self { method, contenders, positions: plan.positions, launches, rig })
    }

    /// Takes on a saved run's method, and the builds that it has seen.
    pub fn continue_run(&mut self, run: &Run) {
        self.method.clone_from(&run.method);
        for (launch, saved) in self.launches.iter_mut().zip(&run.engines) {
            launch.hold_to_build(saved.build.clone());
        }
    }

    fn measure(&mut self, engine: u32, position: usize) -> Result<Sample, Fault> {
        let is_watched = self.contenders[engine as usize].watched;
        let begin = |pid| is_watched.then(|| Watch::start(pid, &self.method.cores));
        let (timed, watch) =
            self.rig.search(engine, &self.positions[position], self.method.movetime_ms, begin)?;
        let watched = watch.map(|watch| watch.and_then(Watch::finish)).transpose();
        watched.map_err(|cause| Fault::Failed(cause.to_string()))?;
        Ok(Sample {
            nodes: timed.nodes()?,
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
}

impl Executor for LiveEngines {
    type Sample = Sample;

    fn launch(&mut self, engine: u32) -> Result<Option<f64>, Fault> {
        let index = engine as usize;
        let (launch, options) = (&self.launches[index], &self.contenders[index].engine.options);
        let started = self.rig.seat(engine, launch, options, &self.positions[0], WARM_UP);
        self.rig.unless_suspended(started.map_err(Fault::from))
    }

    fn search(&mut self, engine: u32, position: usize) -> Result<Sample, Fault> {
        let measured = self.measure(engine, position);
        self.rig.unless_suspended(measured)
    }

    fn shut_down(&mut self, engine: u32) {
        self.rig.shut_down(engine);
    }

    fn elapsed(&self) -> Duration {
        self.rig.stopwatch.elapsed()
    }
}
