//! Why games could not be played or merged.

use std::path::{Path, PathBuf};

use store::Refusal;

use crate::EngineError;

/// Why a match or a tournament could not be played or merged.
#[derive(Debug, thiserror::Error)]
pub enum MatchError {
    /// The settings cannot be played.
    #[error("{0}")]
    Settings(String),
    /// An engine could not be started or set up.
    #[error("engine {command:?}: {cause}{}", way_out(cause))]
    Engine {
        /// Its command line.
        command: String,
        /// What went wrong.
        cause: EngineError,
    },
    /// There are fewer cores than engines that think at once.
    #[error(
        "{needed} engines would think at once on {available} core(s), which distorts their clocks; \
         lower --concurrency, or pass --oversubscribe"
    )]
    Oversubscribed {
        /// One for each simultaneous game, or two with pondering.
        needed: usize,
        /// The cores to be had.
        available: usize,
    },
    /// The cores cannot be had.
    #[error(transparent)]
    Pin(#[from] cores::PinError),
    /// A file could not be read or written.
    #[error(transparent)]
    Store(#[from] store::Error),
    /// The folder holds something else.
    #[error("{} {problem}", folder.display())]
    Conflict {
        /// The folder.
        folder: PathBuf,
        /// What it holds, and the way out.
        problem: String,
    },
}

impl MatchError {
    pub(crate) fn conflict(folder: &Path, problem: impl Into<String>) -> Self {
        Self::Conflict { folder: folder.to_owned(), problem: problem.into() }
    }
}

impl From<Refusal> for MatchError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Store(error) => Self::Store(error),
            Refusal::Foreign { file: ref path, .. }
            | Refusal::Taken { folder: ref path, .. }
            | Refusal::Different { folder: ref path, .. } => {
                Self::conflict(path, refusal.problem())
            }
        }
    }
}

/// An engine's own error cannot give this: it also describes forfeits, and sweeps have other flags.
fn way_out(cause: &EngineError) -> &'static str {
    match cause {
        EngineError::Hung { .. } => "; check its proto=, or raise --patience",
        _ => "",
    }
}

/// Refuses a count outside its limits.
pub fn within<T: PartialOrd + std::fmt::Display>(
    what: &str,
    value: T,
    (low, high): (T, T),
) -> Result<(), MatchError> {
    if low <= value && value <= high {
        return Ok(());
    }
    Err(MatchError::Settings(format!("{what} must be from {low} to {high}, not {value}")))
}
