//! The engines of a comparison, as real processes.

use std::time::Duration;

use arbiter::{EngineSpec, Launch, Limit, Opening};
use monitor::Watch;

use super::record::{Run, Sample, in_digits};
use super::{Contender, Method, work};
use crate::rig::{Executor, Fault, Rig, milliseconds};

const WARM_UP: Duration = Duration::from_millis(10);

pub(super) struct LiveEngines {
    pub method: Method,
    pub contenders: Vec<Contender>,
    /// How each is started.
    pub starts: Vec<(EngineSpec, Launch)>,
    pub positions: Vec<Opening>,
    pub rig: Rig,
}

impl LiveEngines {
    /// Takes on a saved run's method, and the builds that it has seen.
    pub fn continue_run(&mut self, run: &Run) {
        self.method.clone_from(&run.method);
        for ((_, launch), saved) in self.starts.iter_mut().zip(&run.engines) {
            launch.hold_to_build(saved.build.clone());
        }
    }

    fn measure(&mut self, engine: u32, position: usize) -> Result<Sample, Fault> {
        let clock = self.starts[engine as usize].1.patience;
        let limit = match self.method.movetime_ms {
            Some(ms) => Limit::MoveTime(Duration::from_millis(ms.into())),
            None => Limit::Work { depth: self.method.depth, clock },
        };
        let is_watched = self.contenders[engine as usize].watched;
        let begin = |pid| is_watched.then(|| Watch::start(pid, &self.method.cores));
        let (timed, watch) = self.rig.search(engine, &self.positions[position], limit, begin)?;
        let watched = watch.map(|watch| watch.and_then(Watch::finish)).transpose();
        watched.map_err(|cause| Fault::Failed(cause.to_string()))?;
        if self.method.movetime_ms.is_none() && work::ran_out(&timed, clock) {
            let (number, seconds) = (position + 1, clock.as_secs_f64());
            return Err(Fault::Failed(format!(
                "it used up its {seconds} s in position {number}; lower --depth, or raise --timeout"
            )));
        }
        Ok(Sample {
            nodes: timed.report.nodes,
            nodes_ms: timed.nodes_ms(),
            elapsed_ms: timed.elapsed_ms(),
            cpu_ms: milliseconds(timed.spent.cpu_time()),
            run_queue_wait_ms: timed.spent.workers_wait().map(milliseconds),
            steal_ms: timed.spent.stolen.map(milliseconds),
            probe_rate: timed.probe_rate,
            standstill_ms: timed.standstill.map(milliseconds),
            busy_share: timed.spent.shares.map(|shares| (shares.others * 1000.0).round() / 1000.0),
            best_move: in_digits(&timed.report.best_move),
            ..Sample::default()
        })
    }
}

impl Executor for LiveEngines {
    type Sample = Sample;

    fn launch(&mut self, engine: u32) -> Result<Option<f64>, Fault> {
        let (spec, launch) = &self.starts[engine as usize];
        let can_be_hurried =
            self.method.movetime_ms.is_some() && self.contenders[engine as usize].pace_ms.is_none();
        let (position, warm_up) = match can_be_hurried {
            true => (self.positions[0].clone(), Limit::MoveTime(WARM_UP)),
            false => work::warm_up(self.method.depth),
        };
        let started = self.rig.seat(engine, spec, launch, &position, warm_up);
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
