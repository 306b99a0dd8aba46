//! How promptly an engine answers at one thread count.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use arbiter::{EngineError, EngineSpec, Limit, StartPosition, UciEngine};
use cores::CoreChoice;

use crate::Error;
use crate::rig::{self, Place, Stopwatch, middlegames, within};

const MOST_ROUNDS: u32 = 1000;
const PATIENCE: Duration = Duration::from_secs(30);
/// The searches last from the first of these to the second, so that some end as threads start.
const SEARCH_MS: (u32, u32) = (10, 500);

/// The worst of some searches.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Latency {
    /// From the start of the process until it had taken its options.
    pub ready_after: Duration,
    /// How far past `go movetime` a move came.
    pub worst_overrun: Duration,
    /// From `stop` to the move; `None` if the engine always moved before it was told to.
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
        let place = Place::new(cores)?;
        let (launch, _aside) = (place.launch(spec, PATIENCE, interrupt), place.step_aside()?);
        let measure = || -> Result<Self, EngineError> {
            let (mut stopwatch, began) = (Stopwatch::start(), Instant::now());
            let mut engine = UciEngine::start(&launch)?;
            rig::set_up(&mut engine, &launch, &spec.options, rig::DEFAULT_HASH_MIB)?;
            engine.set_option(rig::threads_option(&engine, None)?.0, &threads.to_string())?;
            let mut worst = Self { ready_after: began.elapsed(), ..Self::default() };
            for (round, position) in (0..rounds).zip(middlegames().iter().cycle()) {
                let length_ms = SEARCH_MS.0 + (SEARCH_MS.1 - SEARCH_MS.0) * round / rounds;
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
        measure().map_err(rig::blame(&spec.command))
    }
}

/// The overrun of a search of `length`, and the answer to `stop` halfway through another.
fn delays(
    engine: &mut UciEngine,
    position: &StartPosition,
    length: Duration,
) -> Result<(Duration, Option<Duration>), EngineError> {
    engine.new_game()?;
    let overrun = engine.search(position, Limit::MoveTime(length))?.elapsed.saturating_sub(length);
    engine.new_game()?;
    Ok((overrun, engine.search_and_stop(position, length / 2)?.map(|report| report.elapsed)))
}
