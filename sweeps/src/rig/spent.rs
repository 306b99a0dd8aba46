//! What `/proc` accounts to an engine and to its cores during one search.

use std::time::Duration;

use processes::{CoreShares, CoreTimes, Usage, Used};

/// A thread works if it does this much of an even share.
const WORKING_SHARE: f64 = 0.1;
/// Below this share of the time, the rest is too much to be rounding or a stall.
const NEARLY_ALL: f64 = 0.8;

/// What was used between two moments.
pub(crate) struct Spent {
    pub used: Used,
    /// Of the threads that still exist. Unlike `used.cpu_time`, these are exact.
    run_times: Vec<Duration>,
    pub shares: Option<CoreShares>,
    pub stolen: Option<Duration>,
}

impl Spent {
    /// From the totals of the engine and of its cores, `before` and `after`.
    pub fn between(
        before: &(Usage, Option<CoreTimes>),
        after: &(Usage, Option<CoreTimes>),
    ) -> Self {
        let (used, times) = (after.0.since(&before.0), after.1.zip(before.1));
        Self {
            used,
            run_times: after.0.run_times_since(&before.0),
            shares: times.and_then(|(now, then)| now.shares_since(&then, used.cpu_time)),
            stolen: times.map(|(now, then)| now.stolen_since(&then)),
        }
    }

    /// Exact, unless threads or children have ended and only the kernel's ticks know of them.
    pub fn cpu_time(&self) -> Duration {
        if self.is_exact() { self.run_times.iter().sum() } else { self.used.cpu_time }
    }

    /// The part of `elapsed` in which the engine neither ran nor waited for a core.
    pub fn rest_within(&self, elapsed: Duration) -> Duration {
        elapsed.saturating_sub(self.cpu_time() + self.used.workers_wait.unwrap_or_default())
    }

    /// Whether the engine kept a core busy for `elapsed`, as far as it was let.
    pub fn was_busy_for(&self, elapsed: Duration) -> bool {
        self.rest_within(elapsed) <= elapsed.mul_f64(1.0 - NEARLY_ALL)
    }

    /// How many threads did their part, if the work was for `threads`.
    pub fn working_threads(&self, threads: u32) -> Option<u32> {
        let least = self.cpu_time().mul_f64(WORKING_SHARE) / threads;
        self.is_exact().then(|| self.run_times.iter().filter(|&&time| time > least).count() as u32)
    }

    fn is_exact(&self) -> bool {
        const TICK: Duration = Duration::from_millis(10);
        let counted: Duration = self.run_times.iter().sum();
        self.used.turns.is_some() && counted + 2 * TICK >= self.used.cpu_time.mul_f64(NEARLY_ALL)
    }
}

/// To the microsecond.
pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}
