//! What an engine says about a search.

use std::fmt;
use std::time::Duration;

/// An engine's score, for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    /// Hundredths of a pawn.
    Centipawns(i32),
    /// Moves until mate; negative when the side to move is mated.
    Mate(i32),
}

impl Score {
    /// Itself as a bound from below or above. "At least mated in 1" claims no mate.
    pub(super) fn as_bound(self, is_lower: bool) -> Option<Self> {
        (!matches!(self, Self::Mate(moves) if (moves > 0) != is_lower)).then_some(self)
    }

    /// With any mate beyond every material score.
    pub(crate) fn centipawns(self) -> i64 {
        match self {
            Self::Centipawns(score) => score.into(),
            Self::Mate(1..) => i32::MAX.into(),
            Self::Mate(_) => i32::MIN.into(),
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Centipawns(score) => write!(out, "{:+.2}", f64::from(score) / 100.0),
            Self::Mate(moves @ 1..) => write!(out, "+M{moves}"),
            Self::Mate(moves) => write!(out, "-M{}", moves.unsigned_abs()),
        }
    }
}

/// The answer to one search. A figure that the engine never gave is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SearchReport {
    /// The move as the engine wrote it, unchecked.
    pub best_move: String,
    /// The reply that it expects.
    pub ponder_move: Option<String>,
    /// The last node count.
    pub nodes: Option<u64>,
    /// When that count arrived, as `elapsed` is counted. Some UCI engines search on in silence.
    pub nodes_elapsed: Option<Duration>,
    /// The last depth that came with a score, or else the last depth.
    pub depth: Option<u32>,
    /// The last score of the best line. A bound is no score.
    pub score: Option<Score>,
    /// The last bound on that score, unless it is a mate that the engine has not proved.
    pub bound: Option<Score>,
    /// The moves that came with that score, as the engine wrote them, unchecked.
    pub line: String,
    /// From sending the command to reading the move, on the caller's clock.
    pub elapsed: Duration,
}

/// The start of a line of play, which a runaway engine could make endless.
pub(super) fn line_of<'a>(words: impl Iterator<Item = &'a str>) -> String {
    const MOST_WORDS: usize = 200;
    words.take(MOST_WORDS).collect::<Vec<_>>().join(" ")
}
