//! One running engine among several that take turns on the same cores.

use std::thread;
use std::time::{Duration, Instant};

use arbiter::{EngineError, EngineSpec, Launch, Limit, Opening, SearchReport, Searcher};
use cores::CoreSet;
use processes::{CoreTimes, Usage};

use super::spent::Spent;
use super::{Probe, milliseconds};

/// An engine that is still running this long after its move spins while it is idle.
const TIME_TO_REST: Duration = Duration::from_millis(100);
/// The longest wait for an engine that cannot say when it is ready.
const TIME_TO_PREPARE: Duration = Duration::from_secs(2);
const LOOK_INTERVAL: Duration = Duration::from_micros(200);
/// A search that took less of its time than this found a mate or had no choice.
const EARLY_SHARE: f64 = 1.0 / 3.0;

pub(crate) struct Seat {
    pub engine: Searcher,
    cores: CoreSet,
    /// Its processes, as last listed.
    known: Usage,
    is_restless: bool,
    /// Whether they are listed anew after each search, which takes a few milliseconds.
    pub finds_new_processes: bool,
}

/// One search, and what was measured around it.
pub(crate) struct Timed {
    pub report: SearchReport,
    pub spent: Spent,
    pub probe_rate: Option<f64>,
    /// The time in which neither the engine nor the probe got on: the host had taken the core.
    pub standstill: Option<Duration>,
}

impl Seat {
    /// Starts the engine and warms it up: its first search faults its code and its tables in.
    pub fn start(
        spec: &EngineSpec,
        launch: &Launch,
        position: &Opening,
        warm_up: Limit,
    ) -> Result<Self, EngineError> {
        let mut engine = Searcher::start(spec, launch)?;
        engine.prepare(position, warm_up)?;
        engine.go()?;
        engine.finish()?;
        Ok(Self::of(engine, launch))
    }

    /// Seats an engine as it is.
    pub fn of(engine: Searcher, launch: &Launch) -> Self {
        let (known, cores) = (Usage::read(engine.pid()), launch.cores.clone().unwrap_or_default());
        let mut seat =
            Self { engine, cores, known, is_restless: false, finds_new_processes: false };
        seat.rest();
        seat
    }

    pub fn changes(&self) -> processes::Changes {
        self.engine.changes()
    }

    /// Lists its processes anew, and gives their peak memory.
    pub fn memory_mib(&mut self) -> Option<f64> {
        self.known = Usage::read(self.engine.pid());
        self.known.peak_memory_mib().map(|mib| (mib * 10.0).round() / 10.0)
    }

    /// Times one search from an empty table. `begin` runs just before it, and is given the pid.
    pub fn search<T>(
        &mut self,
        position: &Opening,
        limit: Limit,
        probe: Option<&Probe>,
        begin: impl FnOnce(u32) -> T,
    ) -> Result<(Timed, T), EngineError> {
        self.search_by(position, limit, probe, |engine| {
            let begun = begin(engine.pid());
            probe.map(Probe::take);
            engine.go()?;
            Ok((engine.finish()?, begun))
        })
    }

    /// As [`Self::search`], for a caller that takes the engine from `go` to its answer itself.
    pub fn search_by<T>(
        &mut self,
        position: &Opening,
        limit: Limit,
        probe: Option<&Probe>,
        search: impl FnOnce(&mut Searcher) -> Result<(SearchReport, T), EngineError>,
    ) -> Result<(Timed, T), EngineError> {
        self.prepare(position, limit)?;
        let before = (self.known.again(), CoreTimes::read(&self.cores));
        let (report, begun) = search(&mut self.engine)?;
        let probed = probe.map(Probe::take);
        // The kernel books a thread's time as it leaves the core.
        self.rest();
        if self.finds_new_processes {
            self.known = Usage::read(self.engine.pid());
        }
        let spent = Spent::between(&before, &(self.known.again(), CoreTimes::read(&self.cores)));
        let standstill = probed.as_ref().and_then(|it| it.standstill);
        let standstill = standstill.map(|time| time.min(spent.rest_within(report.elapsed)));
        // A core that idles slows down, which the probe must not excuse.
        let probe_rate =
            probed.and_then(|it| it.rate).filter(|_| spent.was_busy_for(report.elapsed));
        let probe_rate = probe_rate.map(|rate| (rate * 100.0).round() / 100.0);
        Ok((Timed { report, spent, probe_rate, standstill }, begun))
    }

    /// Sets the position up, and waits until the engine has done so.
    pub fn prepare(&mut self, position: &Opening, limit: Limit) -> Result<(), EngineError> {
        let (pid, began) = (self.engine.pid(), Instant::now());
        self.engine.prepare(position, limit)?;
        if self.engine.pid() != pid {
            self.known = Usage::read(self.engine.pid());
        }
        let patience = if self.is_restless { TIME_TO_REST } else { TIME_TO_PREPARE };
        while !self.engine.says_when_ready()
            && self.known.is_running()
            && began.elapsed() < patience
        {
            thread::sleep(LOOK_INTERVAL);
        }
        Ok(())
    }

    /// Waits until the engine has left the cores to the next one. Only one that never does is
    /// paused, because a signal wakes every thread, and a thousand of them take a while to settle.
    fn rest(&mut self) {
        let began = Instant::now();
        while !self.is_restless && self.known.is_running() {
            self.is_restless = began.elapsed() > TIME_TO_REST;
            thread::sleep(LOOK_INTERVAL);
        }
        if self.is_restless {
            self.engine.pause();
        }
    }
}

impl Timed {
    pub fn nodes(&self) -> Result<u64, EngineError> {
        self.report.nodes.ok_or_else(|| EngineError::Unsupported("reported no node count".into()))
    }

    pub fn elapsed_ms(&self) -> f64 {
        milliseconds(self.report.elapsed).max(0.001)
    }

    pub fn nodes_ms(&self) -> f64 {
        self.report.nodes_elapsed.map_or(self.elapsed_ms(), |time| milliseconds(time).max(0.001))
    }
}

pub(crate) fn ended_early(elapsed: f64, expected: impl Into<f64>) -> bool {
    elapsed < expected.into() * EARLY_SHARE
}
