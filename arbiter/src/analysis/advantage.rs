//! A score from White's side, and what it is worth.

use std::fmt;

use serde::{Deserialize, Serialize};
use shakmaty::Color;

use crate::Score;

/// The lead at which a side expects 73% of the point.
const CENTIPAWNS_PER_LOGIT: f64 = 250.0;
/// A smaller lead, in centipawns, is called none.
const LEVEL: u32 = 25;

/// A score from White's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Advantage {
    /// White's lead, in hundredths of a pawn.
    Centipawns(i32),
    /// White mates in this many moves; 0 once it has.
    WhiteMates(u32),
    /// The same, for Black.
    BlackMates(u32),
}

impl Advantage {
    pub(crate) fn of(score: Score, turn: Color) -> Self {
        match score {
            Score::Centipawns(lead) => Self::Centipawns(turn.fold_wb(lead, lead.saturating_neg())),
            Score::Mate(moves) if (moves > 0) == turn.is_white() => {
                Self::WhiteMates(moves.unsigned_abs())
            }
            Score::Mate(moves) => Self::BlackMates(moves.unsigned_abs()),
        }
    }

    /// The share of the point that `side` can expect.
    pub(super) fn share(self, side: Color) -> f64 {
        let white = match self {
            Self::Centipawns(lead) => 1.0 / (1.0 + (-f64::from(lead) / CENTIPAWNS_PER_LOGIT).exp()),
            Self::WhiteMates(_) => 1.0,
            Self::BlackMates(_) => 0.0,
        };
        side.fold_wb(white, 1.0 - white)
    }

    /// How `side` stands, such as "was 2.30 pawns ahead".
    pub(super) fn standing_of(self, side: Color) -> String {
        match (self, side) {
            (Self::Centipawns(lead), _) if lead.unsigned_abs() < LEVEL => "stood level".to_owned(),
            (Self::Centipawns(lead), _) => {
                let place = if (lead > 0) == side.is_white() { "ahead" } else { "behind" };
                format!("was {:.2} pawns {place}", f64::from(lead.unsigned_abs()) / 100.0)
            }
            (Self::WhiteMates(moves), Color::White) | (Self::BlackMates(moves), Color::Black) => {
                format!("had a mate in {moves}")
            }
            (Self::WhiteMates(moves) | Self::BlackMates(moves), _) => {
                format!("faced a mate in {moves}")
            }
        }
    }
}

impl fmt::Display for Advantage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Centipawns(lead) => Score::Centipawns(lead).fmt(out),
            Self::WhiteMates(0) => out.write_str("White has mated"),
            Self::BlackMates(0) => out.write_str("Black has mated"),
            Self::WhiteMates(moves) => write!(out, "White mates in {moves}"),
            Self::BlackMates(moves) => write!(out, "Black mates in {moves}"),
        }
    }
}
