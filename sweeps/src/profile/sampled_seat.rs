//! One running engine, with its sampler and its counters.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;
use std::{io, thread};

use arbiter::{EngineError, EngineSpec, Launch, Limit, Opening, Protocol, Searcher};
use cores::CoreSet;
use processes::Counters;

use super::code::Images;
use super::record::{Sampling, Times};
use super::sampler::{self, Hits, Perf, Sampler, Settings, Tracer};
use crate::rig::{Seat, Timed, milliseconds};

const WARM_UP: Duration = Duration::from_millis(10);
/// Each thread faults its own tables in at its first turn.
const WARM_UP_PER_THREAD: Duration = Duration::from_millis(3);
const LONGEST_WARM_UP: Duration = Duration::from_millis(1500);

/// An engine that has started, and may be sampled either way.
pub(super) struct Started {
    seat: Seat,
    events: Events,
    cores: CoreSet,
}

/// The perf events of one process of an engine, and of all that it starts.
struct Events {
    counters: Counters,
    perf: Option<io::Result<Perf>>,
}

pub(super) struct SampledSeat {
    seat: Seat,
    counters: Counters,
    sampler: Box<dyn Sampler>,
    approach: Approach,
}

/// All that is needed to sample another process of the engine.
struct Approach {
    sampling: Sampling,
    settings: Settings,
    cores: CoreSet,
    shares_core: bool,
}

/// One search. A failed one has its samples too.
pub(super) struct Searched {
    pub times: Result<Times, EngineError>,
    pub counts: BTreeMap<String, u64>,
    pub hits: Hits,
}

impl Events {
    /// For the program that `start` starts. With `perf`, it can be sampled if that is allowed.
    fn of<T: Send>(
        cores: &CoreSet,
        perf: Option<Settings>,
        start: impl FnOnce() -> Result<T, EngineError> + Send,
    ) -> Result<(Self, T), EngineError> {
        let open_and_start = || {
            let perf = perf.map(|settings| Perf::for_next_child(cores, settings));
            Ok((Self { counters: Counters::for_next_child(), perf }, start()?))
        };
        // The events pass to all that their thread starts, so each engine needs a thread of its own.
        thread::scope(|scope| {
            let unstarted = |cause| EngineError::Spawn { program: "a thread".to_owned(), cause };
            let starter = thread::Builder::new().spawn_scoped(scope, open_and_start);
            starter.map_err(unstarted)?.join().expect("starting does not panic")
        })
    }
}

impl Started {
    /// With `perf`, it is given perf events if they are allowed.
    pub fn new(
        spec: &EngineSpec,
        launch: &Launch,
        position: &Opening,
        perf: Option<Settings>,
    ) -> Result<Self, EngineError> {
        let cores = launch.cores.clone().unwrap_or_default();
        let (events, mut seat) = Events::of(&cores, perf, || match spec.protocol {
            Protocol::Uci => Seat::start(spec, launch, position, Limit::MoveTime(WARM_UP)),
            // Its shortest search may take as long as one that is sampled.
            Protocol::Xboard => Ok(Seat::of(Searcher::start(spec, launch)?, launch)),
        })?;
        seat.finds_new_processes = true;
        let mut started = Self { seat, events, cores };
        let warm_up = (WARM_UP_PER_THREAD * started.thread_count() as u32).min(LONGEST_WARM_UP);
        if spec.protocol == Protocol::Uci && warm_up > 2 * WARM_UP {
            started.seat.search(position, Limit::MoveTime(warm_up), None, drop)?;
        }
        Ok(started)
    }

    pub fn thread_count(&self) -> usize {
        processes::threads_of(self.seat.engine.pid()).len()
    }

    pub fn is_python(&self) -> bool {
        processes_of(self.seat.engine.pid()).into_iter().any(sampler::is_python)
    }

    pub fn perf_refusal(&self) -> Option<&io::Error> {
        self.events.perf.as_ref()?.as_ref().err()
    }

    pub fn trace_refusal(&self) -> Option<io::Error> {
        sampler::try_tracing(self.seat.engine.pid()).err()
    }

    pub fn sampled(
        self,
        sampling: Sampling,
        settings: Settings,
        shares_core: bool,
        images: &mut Images,
    ) -> io::Result<SampledSeat> {
        let Self { seat, events: Events { counters, perf }, cores } = self;
        let approach = Approach { sampling, settings, cores, shares_core };
        let sampler = approach.sampler(seat.engine.pid(), perf, images)?;
        Ok(SampledSeat { seat, counters, sampler, approach })
    }
}

impl Approach {
    fn sampler(
        &self,
        pid: u32,
        perf: Option<io::Result<Perf>>,
        images: &mut Images,
    ) -> io::Result<Box<dyn Sampler>> {
        Ok(match perf.filter(|_| self.sampling == Sampling::Perf) {
            Some(perf) => Box::new(perf?.prepared_for(processes_of(pid), images)),
            None => Box::new(Tracer::new(pid, self.settings, self.shares_core, images)),
        })
    }
}

fn processes_of(pid: u32) -> BTreeSet<u32> {
    processes::threads_of(pid).into_iter().map(|(pid, _)| pid).collect()
}

impl SampledSeat {
    pub fn search(
        &mut self,
        position: &Opening,
        limit: Limit,
        images: &mut Images,
    ) -> io::Result<Searched> {
        let Self { seat, counters, sampler, approach } = self;
        if seat.engine.needs_new_process() {
            let perf = (approach.sampling == Sampling::Perf).then_some(approach.settings);
            match Events::of(&approach.cores, perf, || seat.prepare(position, limit)) {
                Ok((events, ())) => {
                    *sampler = approach.sampler(seat.engine.pid(), events.perf, images)?;
                    *counters = events.counters;
                }
                Err(cause) => {
                    let (counts, hits) = Default::default();
                    return Ok(Searched { times: Err(cause), counts, hits });
                }
            }
        }
        let (timed, hits) = sampler::sample(sampler.as_mut(), images, |switch| {
            seat.search_by(position, limit, None, |engine| {
                switch.flip();
                let before = counters.read();
                let report = engine.go().and_then(|()| engine.finish())?;
                switch.flip();
                Ok((report, counters.since(before)))
            })
        })?;
        let counts = timed.iter().flat_map(|(_, counts)| counts.by_name());
        let counts = counts.map(|(name, count)| (name.to_owned(), count)).collect();
        Ok(Searched { times: timed.map(|(timed, _)| times(&timed, hits.held)), counts, hits })
    }

    /// Why a counter has no counts.
    pub fn unavailable(&self) -> &BTreeMap<String, String> {
        &self.counters.unavailable
    }
}

/// `held` is how long the sampler kept the engine stopped.
fn times(timed: &Timed, held: Duration) -> Times {
    let (spent, elapsed_ms) = (&timed.spent, timed.elapsed_ms());
    let cpu_ms = milliseconds(spent.cpu_time());
    let off_core_ms = elapsed_ms - cpu_ms - milliseconds(held);
    let stolen = spent.stolen.unwrap_or_default();
    let waited_ms = spent.workers_wait().map(|wait| milliseconds(wait + stolen));
    // Several threads queue behind each other too, so their waits are only a bound.
    let taken_ms = spent.shares.map(|shares| (shares.others + shares.stolen) * elapsed_ms);
    let taken_ms = taken_ms.filter(|_| spent.working_threads(1) != Some(1));
    let others_ms = waited_ms.into_iter().chain(taken_ms).reduce(f64::min).unwrap_or(0.0);
    let queued_ms = others_ms.min(off_core_ms).max(0.0);
    let waiting_ms = off_core_ms - queued_ms;
    // Some engines give their last count well before their move, and search on.
    let carried_on = ((elapsed_ms - waiting_ms.max(0.0)) / timed.nodes_ms()).max(1.0);
    let nodes = timed.report.nodes.map(|nodes| (nodes as f64 * carried_on).round() as u64);
    Times { nodes, cpu_ms, queued_ms, waiting_ms }
}
