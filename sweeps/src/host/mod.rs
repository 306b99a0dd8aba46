//! What the operating system can tell about the machine and about a running engine.

mod counters;
mod machine;
mod placement;
mod probe;
mod stopwatch;
mod usage;

pub(crate) use counters::Counters;
pub use counters::count_events;
pub(crate) use machine::{available_memory_mib, describe};
pub(crate) use placement::{Aside, Place};
pub(crate) use probe::Probe;
pub(crate) use stopwatch::Stopwatch;
pub(crate) use usage::{Spent, Usage, milliseconds};

/// In RFC 3339, to the second.
pub(crate) fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}
