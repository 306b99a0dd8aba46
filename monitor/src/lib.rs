//! Judges the affinity of every thread, and the memory of all together.
//!
//! Data flows one way: `/proc` and a launch's calls → [`Record`]s → [`WatchSummary`]. A [`Monitor`] produces the records,
//! a [`Log`] stores them, and [`WatchSummary::rebuild`] reaches the same verdict from the log
//! alone. [`Watch`] runs a monitor in the background.

// The lab reads /proc, so elsewhere this crate is empty.
#![cfg(target_os = "linux")]

mod consistency;
mod family;
mod finding;
mod judge;
mod launch;
mod log;
mod monitor;
mod orphans;
mod record;
mod replay;
mod settings;
mod summariser;
mod summary;
#[cfg(test)]
mod tests;
mod usage;
mod watch;

pub use log::{LOG_FILE, Log, LogReader};
pub use monitor::Monitor;
pub use record::{Cause, Change, Cost, Ending, Event, Record, Role, Sample, Setup, Stray, Target};
pub use settings::Settings;
pub use summary::{Offence, Program, Verdict, WatchSummary};
pub use usage::{Ran, WatchUsage};
pub use watch::Watch;

/// The version of the log and of the summary.
const FORMAT: u32 = 1;

/// Why a watch could not start.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The pid names no process.
    #[error(transparent)]
    Pid(#[from] processes::IdentityError),
    /// The cores to check against do not exist.
    #[error("this machine has no {} (online: {online}); pass another --core", missing.in_words())]
    NoSuchCore {
        /// The cores that are not online.
        missing: cores::CoreSet,
        /// The cores that are.
        online: cores::CoreSet,
    },
    /// The command, or something that watching it needs, did not start.
    #[error("cannot start {program:?}: {cause}")]
    Start {
        /// What did not start.
        program: String,
        /// The system's reason.
        cause: std::io::Error,
    },
    /// `/proc` is missing or unreadable.
    #[error("cannot read /proc, which the monitor needs")]
    Proc,
}
