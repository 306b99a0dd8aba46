//! Spaces readings out so that they take a fixed share of a core, however much there is to read.

use std::time::{Duration, Instant};

use crate::own_thread_cpu_time;

/// A reading is followed by a rest this many times as long, so it takes 0.2% of a core.
const REST_PER_WORK: u32 = 500;

/// When the next reading is due.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    next: Option<Instant>,
}

impl Pace {
    /// Takes a reading. Returns the pace that follows from its cost.
    pub fn after(reading: impl FnOnce()) -> Self {
        let before = own_thread_cpu_time();
        reading();
        let cost = own_thread_cpu_time().saturating_sub(before);
        Self { next: Some(Instant::now() + cost * REST_PER_WORK) }
    }

    /// Whether the rest is over.
    pub fn is_due(self) -> bool {
        self.next.is_none_or(|next| next <= Instant::now())
    }
}
