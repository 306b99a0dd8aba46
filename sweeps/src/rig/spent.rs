//! What `/proc` accounts to an engine and to its cores during one search.

use std::time::Duration;

use processes::{CoreShares, CoreTimes, Usage, Used};

/// A thread works if it does this much of an even share.
const WORKING_SHARE: f64 = 0.1;
/// Below this share of the time, the rest is too much to be rounding or a stall.
const NEARLY_ALL: f64 = 0.8;
/// The threads' times and the process's are read one after the other.
const SLACK: Duration = Duration::from_millis(1);
/// A thread that is woken only to be stopped takes less than these: a time, and a part of a turn.
const LONGEST_WAKING: Duration = Duration::from_micros(300);
const WAKING_DIVISOR: u32 = 4;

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

    /// Exact, unless children have ended and only the kernel's ticks know of them.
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
        self.is_exact().then(|| working(&self.run_times, threads))
    }

    /// How long its workers waited for a core. Threads that have ended took that figure with them.
    pub fn workers_wait(&self) -> Option<Duration> {
        self.used.workers_wait.filter(|_| self.is_exact())
    }

    /// Whether the threads that still exist did the work.
    fn is_exact(&self) -> bool {
        let counted: Duration = self.run_times.iter().sum();
        self.used.turns.is_some() && counted + SLACK >= self.used.cpu_time.mul_f64(NEARLY_ALL)
    }
}

/// Every thread of a crowd is woken, which is an even share of the time but no work. So a thread
/// must also come near the one in which the middle of the time was spent, or have a real turn.
fn working(run_times: &[Duration], threads: u32) -> u32 {
    let total: Duration = run_times.iter().sum();
    let mut ascending = run_times.to_vec();
    ascending.sort_unstable();
    let mut so_far = Duration::ZERO;
    let typical = ascending.iter().copied().find(|&time| {
        so_far += time;
        so_far >= total / 2
    });
    let woken_only = (typical.unwrap_or_default() / WAKING_DIVISOR).min(LONGEST_WAKING);
    let least = (total.mul_f64(WORKING_SHARE) / threads).max(woken_only);
    run_times.iter().filter(|&&time| time > least).count() as u32
}

/// To the microsecond.
pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn working_among(groups: &[(usize, u64)], threads: u32) -> u32 {
        let times = groups.iter().flat_map(|&(count, us)| vec![Duration::from_micros(us); count]);
        working(&Vec::from_iter(times), threads)
    }

    #[test]
    fn a_thread_that_was_only_woken_did_not_work() {
        assert_eq!(working_among(&[(225, 700), (799, 50)], 1024), 225);
        assert_eq!(working_among(&[(1024, 190)], 1024), 1024);
        assert_eq!(working_among(&[(1, 150_000), (100, 700), (923, 30)], 1024), 101);
        assert_eq!(working_among(&[(2, 120_000), (6, 900)], 4), 2);
    }
}
