//! Driving engine processes. Every wait is bounded and can be interrupted.

mod features;
pub mod fuzzing;
mod launch;
mod options;
mod player;
mod process;
mod refusal;
mod rehearsal;
mod report;
mod searcher;
mod transcript;
mod uci;
mod uci_player;
mod xboard;
mod xboard_lines;

use std::io::ErrorKind;
use std::time::Duration;

use rustix::io::Errno;

pub use launch::Launch;
pub use options::{EngineOption, OptionKind};
pub(crate) use player::{Answer, Player, start};
pub use report::{Score, SearchReport};
pub use searcher::Searcher;
pub(crate) use transcript::Transcript;
pub use uci::UciEngine;

/// Why an engine could not be started or did not answer.
#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    /// The command line is empty or has an open quote.
    #[error("{0:?} is not a command line; name a program, and close every quote")]
    BadCommand(String),
    /// The command line begins with a path that has a space, and goes on with arguments.
    #[error("the path {0:?} has a space and arguments follow it; put it in quotes of its own")]
    UnquotedPath(String),
    /// No such program.
    #[error("cannot find the program {0:?} on PATH or in the games folders; give its path")]
    NotFound(String),
    /// A bare name is that of a file in the engine's folder, which cannot be run by that name.
    #[error(
        "{0:?} is a file but no command; name its interpreter, such as java -jar or python3, or chmod +x it and write ./{0}"
    )]
    NotAProgram(String),
    /// The operating system refused to run it.
    #[error("cannot start {program}: {cause}")]
    Spawn {
        /// The program.
        program: String,
        /// The system's reason.
        cause: std::io::Error,
    },
    /// The cores cannot be had.
    #[error(transparent)]
    Pin(#[from] cores::PinError),
    /// The process ended, or closed its input or output.
    #[error("the engine {0}")]
    Crashed(String),
    /// The process lives but did not answer.
    #[error("the engine sent no {awaited} within {:.1} s", waited.as_secs_f64())]
    Hung {
        /// The answer that was due.
        awaited: &'static str,
        /// How long it was awaited.
        waited: Duration,
    },
    /// The interrupt flag was set.
    #[error("interrupted")]
    Interrupted,
    /// The engine advertises no such option.
    #[error("the engine has no option {name:?}; it has: {known}")]
    UnknownOption {
        /// The name asked for.
        name: String,
        /// The advertised names.
        known: String,
    },
    /// The value is outside what the engine advertises.
    #[error("option {name} cannot be {value:?}; the engine accepts {accepted}")]
    BadValue {
        /// The option, as the engine spells it.
        name: String,
        /// The value asked for.
        value: String,
        /// What it may be.
        accepted: String,
    },
    /// The engine was sent an option, and said that it did not take it.
    #[error("the engine refused {setting}, saying: {said}")]
    Refused {
        /// The option and its value.
        setting: String,
        /// The engine's line.
        said: String,
    },
    /// A file of the engine is not the one that the run began with.
    #[error(
        "{0} has changed since this run began, and two builds must not be pooled; restore it, or choose another --out"
    )]
    Rebuilt(String),
    /// The engine lacks something that the match needs.
    #[error("the engine {0}")]
    Unsupported(String),
}

impl EngineError {
    /// Whether the engine failed, as opposed to the machine or the run.
    pub(crate) fn is_engines_fault(&self) -> bool {
        match self {
            Self::Spawn { cause, .. } => {
                !matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::OutOfMemory)
                    && !matches!(Errno::from_io_error(cause), Some(Errno::MFILE | Errno::NFILE))
            }
            Self::Pin(_) | Self::Interrupted | Self::Rebuilt(_) => false,
            // The organiser asked for something that it never offered, or would not do.
            Self::Refused { .. } | Self::Unsupported(_) => false,
            _ => true,
        }
    }
}
