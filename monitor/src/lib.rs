//! Samples `/proc` and judges the affinity of every thread, and the memory of all together.
//!
//! Data flows one way: `/proc` → [`Record`]s → [`WatchSummary`]. A [`Monitor`] produces the records,
//! a [`RunFolder`] stores them, and [`WatchSummary::rebuild`] reaches the same verdict from the log
//! alone. [`Watch`] runs a monitor in the background.

// The lab reads /proc, so elsewhere this crate is empty.
#![cfg(target_os = "linux")]

mod consistency;
mod family;
mod judge;
mod log;
mod monitor;
mod orphans;
mod record;
mod replay;
mod settings;
mod summary;
mod tally;
mod usage;
mod watch;

pub use log::{IfTaken, LOG_FILE, LogReader, RunFolder, SUMMARY_FILE};
pub use monitor::Monitor;
pub use record::{Cause, Cost, Ending, Event, FORMAT, Record, Role, Sample, Setup, Stray, Target};
pub use settings::Settings;
pub use summary::{Offence, Program, Verdict, WatchSummary};
pub use usage::{Ran, Usage};
pub use watch::Watch;

/// Why a watch could not start.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The pid is not in `/proc`.
    #[error("there is no process {0}, or it is hidden from this user; --name waits for one")]
    NoSuchProcess(u32),
    /// The pid names a thread.
    #[error("{tid} is a thread of process {pid}; pass --pid {pid}")]
    NotAProcess {
        /// The number given.
        tid: u32,
        /// Its process.
        pid: u32,
    },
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
    #[error("cannot read /proc, which the monitor needs: {0}")]
    Proc(String),
    /// The folder holds an earlier watch.
    #[error("{} already holds a run; choose another --out, or pass --numbered or --overwrite", .0.display())]
    Taken(std::path::PathBuf),
    /// The folder holds a sweep or a match, which no flag replaces.
    #[error("{} already holds a run that is not a watch; choose another --out", .0.display())]
    OtherRun(std::path::PathBuf),
    /// A file could not be read or written.
    #[error(transparent)]
    Store(#[from] store::Error),
}

impl From<store::Refusal> for Error {
    fn from(refusal: store::Refusal) -> Self {
        match refusal {
            store::Refusal::Store(error) => Self::Store(error),
            store::Refusal::Foreign { file, .. } => {
                Self::OtherRun(file.parent().unwrap_or(&file).to_owned())
            }
            store::Refusal::Taken { folder, .. } | store::Refusal::Different { folder, .. } => {
                Self::Taken(folder)
            }
        }
    }
}
