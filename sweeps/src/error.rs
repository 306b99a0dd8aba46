//! Why a measurement could not run. A single count's failure is no error: it is recorded as a gap.

use std::path::PathBuf;

/// Why a measurement could not run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting is outside its limits.
    #[error("{0}")]
    Setting(String),
    /// The engine does not start, or cannot be swept.
    #[error("cannot sweep {command:?}: {cause}")]
    Engine {
        /// The engine's command.
        command: String,
        /// What went wrong, and the way out.
        cause: String,
    },
    /// The folder's sweep is complete.
    #[error("{} holds a finished sweep; pass another --out, or delete it first", .0.display())]
    Finished(PathBuf),
    /// The folder holds something that the sweep would overwrite.
    #[error("{} is not from a sweep that can be resumed; pass another --out", .0.display())]
    Occupied(PathBuf),
    /// The folder's sweep would not be comparable with this one.
    #[error(
        "{} holds an unfinished sweep with another {difference}; \
         repeat its command to resume it, or pass another --out",
        folder.display()
    )]
    Different {
        /// The folder.
        folder: PathBuf,
        /// The first thing that differs.
        difference: &'static str,
    },
    /// A match of `--confirm` could not be played.
    #[error("cannot confirm the pick: {0}; the samples are saved, and the same command resumes")]
    Confirm(String),
    /// An engine of a comparison does not start or does not answer.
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
