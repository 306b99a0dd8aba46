//! What the operating system can tell about the machine and about a running engine.

mod counters;
mod machine;
mod placement;
mod usage;

pub(crate) use counters::Counters;
pub use counters::count_events;
pub(crate) use machine::{available_memory_mib, describe};
pub(crate) use placement::Aside;
pub(crate) use usage::Usage;
