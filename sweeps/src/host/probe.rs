//! The speed probe: a few microseconds of fixed work on the engine's core, every few milliseconds.
//!
//! A shared host changes a core's speed faster than two searches can follow each other. The probe
//! sees those changes during the search itself, without stopping the engine by a signal.

use std::hint::black_box;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use cores::CoreSet;
use statrs::statistics::Statistics;

const STEPS: u32 = 600;
const WARM_UP_STEPS: u32 = 100;

/// Its thread ends when it is dropped.
pub(crate) struct Probe(Receiver<f64>);

impl Probe {
    /// It takes about half a percent of the core.
    pub const USUAL_PAUSE: Duration = Duration::from_millis(3);
    /// For very short searches. It takes more, but as much from each engine that has one thread.
    pub const SHORT_PAUSE: Duration = Duration::from_micros(600);

    pub fn start(core: CoreSet, pause: Duration) -> Option<Self> {
        let (readings, receiver) = mpsc::channel();
        let probe = move || {
            let mut state = [1, 2, 3, 4, 5, 6, 7, 8];
            cores::pin_current_thread(&core).ok()?;
            loop {
                thread::sleep(pause);
                state = black_box(work(state, WARM_UP_STEPS));
                let started = Instant::now();
                state = black_box(work(black_box(state), STEPS));
                let microseconds = started.elapsed().as_secs_f64() * 1e6;
                if readings.send(f64::from(STEPS) / microseconds).is_err() {
                    return Some(());
                }
            }
        };
        thread::Builder::new().name("probe".to_owned()).spawn(probe).ok()?;
        Some(Self(receiver))
    }

    /// The mean steps per microsecond since the last call; `None` if the probe had no turn.
    pub fn take(&self) -> Option<f64> {
        Some(self.0.try_iter().mean()).filter(|rate| rate.is_finite())
    }
}

/// Like a search, it fills the arithmetic units and mispredicts branches. It touches no memory, so
/// what an engine leaves in the caches cannot change its speed.
#[inline(never)]
fn work(mut state: [u64; 8], steps: u32) -> [u64; 8] {
    for step in 0..u64::from(steps) {
        for _ in 0..4 {
            for [a, b] in state.as_chunks_mut().0 {
                *a = a.wrapping_add(*b);
                *b = b.rotate_left(13) ^ step;
            }
        }
        state[1] ^= state[0];
        if state[0] & 1 << 20 == 0 {
            black_box(());
        }
    }
    state
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_probe_reports_a_rate() {
        let probe =
            Probe::start(cores::allowed().unwrap().iter().take(1).collect(), Probe::SHORT_PAUSE)
                .unwrap();
        let look = |_| {
            thread::sleep(Probe::USUAL_PAUSE);
            probe.take()
        };
        assert!((0..20_000).find_map(look).unwrap() > 0.0);
    }
}
