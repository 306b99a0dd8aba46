//! How promptly an engine answers at one thread count.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use arbiter::{EngineError, EngineSpec, Limit, Opening, Searcher};
use cores::CoreChoice;

use crate::Error;
use crate::rig::{self, EngineInfo, Place, Stopwatch, Timekeeping, middlegames, within};

const MOST_ROUNDS: u32 = 1000;
const PATIENCE: Duration = Duration::from_secs(30);
/// The searches last from the first of these to the second, so that some end as threads start.
const SEARCH_MS: (u32, u32) = (10, 500);

/// The worst of some searches.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Latency {
    /// From the start of the process until it had taken its options.
    pub ready_after: Duration,
    /// How far past its time a move came.
    pub worst_overrun: Duration,
    /// From `stop`, or XBoard's `?`, to the move; `None` if the engine always moved before it was told to.
    pub slowest_stop: Option<Duration>,
    /// The peak resident memory, if `/proc` shows it.
    pub memory_mib: Option<f64>,
}

impl Latency {
    /// Runs `rounds` timed searches and as many stopped ones, with `threads`, on `cores`
    /// as in a sweep.
    pub fn measure(
        spec: &EngineSpec,
        threads: u32,
        cores: Option<&CoreChoice>,
        rounds: u32,
        interrupt: &Arc<AtomicBool>,
    ) -> Result<Self, Error> {
        within("--rounds", rounds, (1, MOST_ROUNDS))?;
        rig::check_words(spec)?;
        let place = Place::new(cores)?;
        let (launch, _aside) = (place.launch(spec, PATIENCE, interrupt), place.step_aside()?);
        let measure = || -> Result<Self, EngineError> {
            let first = Searcher::start(spec, &launch)?;
            let mut counted =
                EngineInfo::of(&first, spec, &launch, rig::DEFAULT_HASH_MIB)?.complete(spec);
            let (option, _) = rig::threads_option(&first, spec.protocol, None)?;
            let positions = rig::reachable(middlegames(), first.takes_fens());
            drop(first);
            let timekeeping = Timekeeping::of(&counted, &launch)?;
            counted.options.push((option, threads.to_string()));

            let (mut stopwatch, began) = (Stopwatch::start(), Instant::now());
            let mut engine = Searcher::start(&counted, &launch)?;
            let mut worst = Self { ready_after: began.elapsed(), ..Self::default() };
            for (round, position) in (0..rounds).zip(positions.iter().cycle()) {
                let length_ms = SEARCH_MS.0 + (SEARCH_MS.1 - SEARCH_MS.0) * round / rounds;
                let length_ms = timekeeping.movetime_ms(None, length_ms)?;
                let (overrun, stop) = loop {
                    let delays =
                        delays(&mut engine, position, Duration::from_millis(length_ms.into()))?;
                    if stopwatch.step_was_undisturbed() {
                        break delays;
                    }
                };
                worst.worst_overrun = worst.worst_overrun.max(overrun);
                worst.slowest_stop = worst.slowest_stop.max(stop);
            }
            Ok(Self { memory_mib: processes::Usage::read(engine.pid()).peak_memory_mib(), ..worst })
        };
        measure().map_err(rig::blame(spec))
    }
}

/// The overrun of a search of `length`, and the answer to `stop` halfway through another.
fn delays(
    engine: &mut Searcher,
    position: &Opening,
    length: Duration,
) -> Result<(Duration, Option<Duration>), EngineError> {
    engine.prepare(position, Limit::MoveTime(length))?;
    engine.go()?;
    let overrun = engine.finish()?.elapsed.saturating_sub(length);
    engine.prepare(position, Limit::Endless)?;
    engine.go()?;
    if engine.await_move(length / 2)?.is_some() {
        return Ok((overrun, None));
    }
    let stopped_at = engine.hurry()?;
    Ok((overrun, Some(engine.finish()?.elapsed.saturating_sub(stopped_at))))
}
