//! The speed probe: a few microseconds of fixed work on the engine's core, every few milliseconds.
//!
//! A shared host changes a core's speed faster than two searches can follow each other. The probe
//! sees those changes during the search itself, without stopping the engine by a signal.

use std::cell::Cell;
use std::hint::black_box;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use cores::CoreSet;
use procfs::process::{Process, Task};
use statrs::statistics::Statistics;

const STEPS: u32 = 600;
const WARM_UP_STEPS: u32 = 100;
const USUAL_LATENESS: Duration = Duration::from_micros(150);

/// Its thread ends when it is dropped.
pub(crate) struct Probe {
    /// When each turn began, and its steps per microsecond.
    turns: Receiver<(Instant, f64)>,
    pause: Duration,
    task: Option<Task>,
    /// The time of the last [`Probe::take`], and how long the thread had queued for its core by then.
    taken: Cell<(Instant, Option<Duration>)>,
}

/// What the probe saw in a span of time.
pub(crate) struct Reading {
    /// The mean steps per microsecond; `None` if the probe had no turn.
    pub rate: Option<f64>,
    /// How long it was overdue without being queued, so that the core itself stood still.
    pub standstill: Option<Duration>,
}

impl Probe {
    /// It takes about half a percent of the core.
    pub const USUAL_PAUSE: Duration = Duration::from_millis(3);
    /// For very short searches. It takes more, but as much from each engine that has one thread.
    pub const SHORT_PAUSE: Duration = Duration::from_micros(600);

    pub fn start(core: CoreSet, pause: Duration) -> Option<Self> {
        let ((readings, turns), (identity, thread_id)) = (mpsc::channel(), mpsc::channel());
        let probe = move || {
            let mut state = [1, 2, 3, 4, 5, 6, 7, 8];
            identity.send(rustix::thread::gettid().as_raw_pid()).ok()?;
            cores::pin_current_thread(&core).ok()?;
            loop {
                thread::sleep(pause);
                state = black_box(work(state, WARM_UP_STEPS));
                let started = Instant::now();
                state = black_box(work(black_box(state), STEPS));
                let microseconds = started.elapsed().as_secs_f64() * 1e6;
                if readings.send((started, f64::from(STEPS) / microseconds)).is_err() {
                    return Some(());
                }
            }
        };
        thread::Builder::new().name("probe".to_owned()).spawn(probe).ok()?;
        let task =
            thread_id.recv().ok().and_then(|id| Process::myself().ok()?.task_from_tid(id).ok());
        Some(Self { turns, pause, task, taken: Cell::new((Instant::now(), None)) })
    }

    /// What it saw since the last call.
    pub fn take(&self) -> Reading {
        let (now, turns) = (Instant::now(), Vec::from_iter(self.turns.try_iter()));
        let queued = self.task.as_ref().and_then(|task| task.schedstat().ok());
        let queued = queued.map(|counts| Duration::from_nanos(counts.run_delay));
        let (then, queued_then) = self.taken.replace((now, queued));
        let moments = [then].into_iter().chain(turns.iter().map(|turn| turn.0)).chain([now]);
        let overdue = overdue(&Vec::from_iter(moments), self.pause);
        Reading {
            rate: Some(turns.iter().map(|turn| turn.1).mean()).filter(|rate| rate.is_finite()),
            standstill: queued
                .zip(queued_then)
                .map(|(now, then)| overdue.saturating_sub(now.saturating_sub(then))),
        }
    }
}

/// A sleep always lasts a little longer than was asked, which does not count.
fn overdue(moments: &[Instant], pause: Duration) -> Duration {
    moments.windows(2).map(|pair| (pair[1] - pair[0]).saturating_sub(pause + USUAL_LATENESS)).sum()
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
    fn only_what_exceeds_the_pause_is_overdue() {
        let start = Instant::now();
        let moments = [0, 200, 900, 4650, 5000].map(|it| start + Duration::from_micros(it));
        assert_eq!(overdue(&moments, Probe::SHORT_PAUSE), Duration::from_millis(3));
    }

    #[test]
    fn the_probe_reports_a_rate() {
        let probe =
            Probe::start(cores::allowed().unwrap().iter().take(1).collect(), Probe::SHORT_PAUSE)
                .unwrap();
        let look = |_| {
            thread::sleep(Probe::USUAL_PAUSE);
            probe.take().rate
        };
        assert!((0..20_000).find_map(look).unwrap() > 0.0);
    }
}
