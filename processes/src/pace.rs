//! Spaces readings out so that they take a fixed share of a core, however much there is to read.

use std::time::Instant;

use cores::CoreSet;

use crate::own_thread_cpu_time;

/// On a core that an engine has too, a reading is followed by a rest this many times as long.
const REST_ON_A_SHARED_CORE: u32 = 500;
/// On a core of its own, the reader still competes for caches and the kernel's locks.
const REST_APART: u32 = 50;

/// When the next reading is due.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    rest_per_work: u32,
    next: Instant,
}

impl Pace {
    /// For readings by the calling thread, of an engine on `engine_cores` or else on any.
    pub fn beside(engine_cores: Option<&CoreSet>) -> Self {
        let both = engine_cores.zip(cores::allowed().ok());
        let is_apart = both.is_some_and(|(engine, own)| own.without(engine) == own);
        let rest_per_work = if is_apart { REST_APART } else { REST_ON_A_SHARED_CORE };
        Self { rest_per_work, next: Instant::now() }
    }

    /// Takes a reading. Returns the pace that follows from its cost.
    #[must_use]
    pub fn after(self, reading: impl FnOnce()) -> Self {
        let before = own_thread_cpu_time();
        reading();
        let cost = own_thread_cpu_time().saturating_sub(before);
        Self { next: Instant::now() + cost * self.rest_per_work, ..self }
    }

    /// Whether the rest is over.
    pub fn is_due(self) -> bool {
        self.next <= Instant::now()
    }
}
