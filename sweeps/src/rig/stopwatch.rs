//! The time that a run has had, and the steps that a suspension spoiled.

use std::time::{Duration, Instant};

use processes::Suspensions;

pub(crate) struct Stopwatch {
    counted: Duration,
    last_step: Instant,
    suspensions: Suspensions,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self {
            counted: Duration::ZERO,
            last_step: Instant::now(),
            suspensions: Suspensions::so_far(),
        }
    }

    /// Ends a step. False if the lab was suspended during it, and then its time does not count.
    pub fn step_was_undisturbed(&mut self) -> bool {
        let (before, began) = (self.suspensions, self.last_step);
        (self.suspensions, self.last_step) = (Suspensions::so_far(), Instant::now());
        let is_undisturbed = !before.any_since();
        if is_undisturbed {
            self.counted += self.last_step - began;
        }
        is_undisturbed
    }

    pub fn elapsed(&self) -> Duration {
        self.counted + self.last_step.elapsed()
    }
}
