//! Why a measurement could not run. A single count's failure is no error: it is recorded as a gap.

/// Why a measurement could not run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting is outside its limits.
    #[error("{0}")]
    Setting(String),
    /// A match of `--confirm` could not be played.
    #[error("cannot confirm the pick: {0}; the samples are saved, and the same command resumes")]
    Confirm(String),
    /// An engine does not start or does not answer.
    #[error("cannot measure {name:?}: {cause}")]
    Unmeasurable {
        /// The engine's name or command.
        name: String,
        /// What went wrong, and the way out.
        cause: String,
    },
    /// The engine was rebuilt during the run. What was measured before is saved.
    #[error(transparent)]
    Rebuilt(arbiter::EngineError),
    /// The run was interrupted before it had anything to save.
    #[error("interrupted")]
    Interrupted,
    /// The folder cannot be used.
    #[error(transparent)]
    Folder(#[from] store::Refusal),
    /// The cores cannot be had.
    #[error(transparent)]
    Pin(#[from] cores::PinError),
    /// A file could not be read or written.
    #[error(transparent)]
    Store(#[from] store::Error),
}
