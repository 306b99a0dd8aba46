//! How a game ended, and who was at fault.

use std::fmt;

use serde::de::value::{Error as ValueError, StrDeserializer};
use serde::{Deserialize, Serialize};

use crate::EngineError;

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The loser was mated.
    Checkmate,
    /// The loser gave up.
    Resignation,
    /// Both engines agreed that it was lost.
    AdjudicatedLoss,
    /// The side to move had no move.
    Stalemate,
    /// A position stood for the third time.
    Repetition,
    /// Fifty moves passed with no capture or pawn move.
    FiftyMoves,
    /// Neither side could mate.
    InsufficientMaterial,
    /// Both engines agreed that it was level.
    AdjudicatedDraw,
    /// A move of ordinary chess was played where a capture was due.
    DeclinedCapture,
    /// Any other illegal or unreadable move.
    IllegalMove,
    /// An XBoard engine claimed a result that the board did not show, or refused a legal move.
    FalseClaim,
    /// The move came too late.
    TimeLoss,
    /// The process ended.
    Crash,
    /// The process stopped answering.
    Hang,
}

impl Ending {
    /// From the value of a game's `Ending` tag.
    pub(crate) fn from_tag(value: &str) -> Option<Self> {
        Self::deserialize(StrDeserializer::<ValueError>::new(value)).ok()
    }

    /// Whether the engine broke the rules of the game.
    pub fn is_violation(self) -> bool {
        matches!(self, Self::DeclinedCapture | Self::IllegalMove | Self::FalseClaim)
    }

    /// Whether it counts against the engine beyond the game. A loss on time is just a way to lose.
    pub(crate) fn is_offence(self) -> bool {
        self.is_violation() || matches!(self, Self::Crash | Self::Hang)
    }

    /// For an engine that failed to answer.
    pub(crate) fn of(error: &EngineError) -> Self {
        if matches!(error, EngineError::Hung { .. }) { Self::Hang } else { Self::Crash }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Checkmate => "checkmate",
            Self::Resignation => "resignation",
            Self::AdjudicatedLoss => "adjudicated loss",
            Self::Stalemate => "stalemate",
            Self::Repetition => "repetition",
            Self::FiftyMoves => "fifty moves",
            Self::InsufficientMaterial => "insufficient material",
            Self::AdjudicatedDraw => "adjudicated draw",
            Self::DeclinedCapture => "declined capture",
            Self::IllegalMove => "illegal move",
            Self::FalseClaim => "false claim",
            Self::TimeLoss => "loss on time",
            Self::Crash => "crash",
            Self::Hang => "hang",
        })
    }
}

/// A forfeit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Incident {
    /// The game's number, from 1: its `Round` tag.
    pub game: u32,
    /// The engine at fault: 0 or 1.
    pub engine: usize,
    /// The kind of fault.
    pub ending: Ending,
    /// The position in which it happened.
    pub fen: String,
    /// The move: in SAN if it is one of ordinary chess, else as the engine wrote it.
    pub played: Option<String>,
    /// The captures that were available, in SAN.
    pub captures: Vec<String>,
    /// What happened, in words.
    pub detail: String,
}
