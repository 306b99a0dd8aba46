//! Why games could not be played or merged.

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
    /// Some entrants of a tournament are other builds than those that have played.
    #[error(
        "{0}. Two builds are never pooled, so only the others' games were played. Restore the \
         file, or pass --replace NAME to play that entrant's games again"
    )]
    Changed(String),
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
    #[error(transparent)]
    Folder(#[from] store::Refusal),
}

impl MatchError {
    /// Whether the user stopped the run, which is no fault.
    pub fn is_interrupt(&self) -> bool {
        matches!(self, Self::Engine { cause: EngineError::Interrupted, .. })
    }
}

/// An engine's own error cannot give this: it also describes forfeits, and sweeps have other flags.
fn way_out(cause: &EngineError) -> &'static str {
    match cause {
        EngineError::Hung { .. } => "; check its proto=, or raise --patience",
        _ => "",
    }
}

/// Refuses a count that is not from `low` to `high`.
pub fn within(what: &str, count: usize, low: usize, high: usize) -> Result<(), MatchError> {
    let refusal =
        || MatchError::Settings(format!("{what} must be from {low} to {high}, not {count}"));
    (low..=high).contains(&count).then_some(()).ok_or_else(refusal)
}
