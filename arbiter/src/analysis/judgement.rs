//! Judges one move from the scores before and after it. No engine is asked here.

use std::fmt;

use serde::{Deserialize, Serialize};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Move, Position};

use super::advantage::Advantage;
use super::scoring::Evaluation;
use crate::pgn::Remarks;
use crate::{Score, rules};

/// The shares of the point that a move must throw away for each mark.
const MISTAKE: f64 = 0.12;
const BLUNDER: f64 = 0.25;
/// A line that does not mate is cut to this many plies.
const LONGEST_LINE: usize = 8;

/// One move and what it did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReviewedMove {
    /// `12.` for White's, and `12...` for Black's.
    pub number: String,
    /// The move.
    pub san: String,
    /// `?`, `??` or nothing.
    pub mark: String,
    /// The score after it.
    pub advantage: Option<Advantage>,
    /// The share of the point that it threw away; 0 if it was forced, from the book, or the engine's choice.
    pub cost: f64,
    /// The mover could have mated in this many moves, and no longer can.
    pub missed_mate: Option<u32>,
    /// The opponent can now mate in this many moves, and could not before.
    pub allowed_mate: Option<u32>,
    /// The better line with its move numbers, if the move has a mark or concerns a mate.
    pub better: Option<String>,
    /// The best answer to it, with its move numbers, if it has a mark or allows a mate.
    pub refutation: Option<String>,
    /// The comments that followed it in the game's record.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<String>,
}

impl ReviewedMove {
    /// Whether White played it.
    pub fn is_whites(&self) -> bool {
        !self.number.ends_with("...")
    }

    /// Whether it has a mark or concerns a mate.
    pub fn is_notable(&self) -> bool {
        !self.mark.is_empty() || self.missed_mate.or(self.allowed_mate).is_some()
    }

    /// Such as "misses a mate in 4 and allows a mate in 2".
    pub fn mates(&self) -> Option<String> {
        let missed = self.missed_mate.map(|moves| format!("misses a mate in {moves}"));
        let allowed = self.allowed_mate.map(|moves| format!("allows a mate in {moves}"));
        missed
            .into_iter()
            .chain(allowed)
            .reduce(|missed, allowed| format!("{missed} and {allowed}"))
    }

    /// Whether the opening book chose it, and not the player.
    pub fn is_book(&self) -> bool {
        Remarks::read(&self.comments).is_book
    }

    pub(super) fn judge(
        position: &Chess,
        played: Move,
        comments: &[String],
        [before, after]: [&Evaluation; 2],
    ) -> Self {
        let (side, outcome) = (position.turn(), after.before(played));
        let share = |it: &Evaluation| Some(Advantage::of(it.score?, side).share(side));
        // The engine's own move can look worse a ply later, but then it knows of no better one.
        let had_better = before.line.first().is_some_and(|&best| best != played);
        let drop = share(before).zip(share(&outcome)).map(|(before, after)| before - after);
        let drop = drop.filter(|_| !Remarks::read(comments).is_book);
        let cost = drop.filter(|_| had_better).unwrap_or(0.0).max(0.0);
        let missed_mate =
            before.mates_in().filter(|_| drop.is_some() && outcome.mates_in().is_none());
        let mut next = position.clone();
        let san = SanPlus::from_move_and_play_unchecked(&mut next, played).to_string();
        let mut judged = Self {
            number: rules::move_number(position),
            san,
            mark: "?".repeat(usize::from(cost >= MISTAKE) + usize::from(cost >= BLUNDER)),
            advantage: after.score.map(|score| Advantage::of(score, !side)),
            cost,
            missed_mate: missed_mate.filter(|_| had_better),
            allowed_mate: after.mates_in().filter(|_| drop.is_some() && !before.is_mated()),
            better: None,
            refutation: None,
            comments: comments.to_vec(),
        };
        judged.better = (had_better && judged.is_notable()).then(|| numbered(position, before));
        let is_refuted = !judged.mark.is_empty() || judged.allowed_mate.is_some();
        judged.refutation = (is_refuted && !after.line.is_empty()).then(|| numbered(&next, after));
        judged
    }
}

impl fmt::Display for ReviewedMove {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}{}", self.number, self.san, self.mark)
    }
}

/// The best line from `position`, as PGN writes it. A line that the engine ended early goes on
/// through any moves that are forced.
pub(super) fn numbered(position: &Chess, evaluation: &Evaluation) -> String {
    let is_mate = matches!(evaluation.score, Some(Score::Mate(_)));
    let length = if is_mate { evaluation.line.len().max(LONGEST_LINE) } else { LONGEST_LINE };
    let (mut position, mut words) = (position.clone(), Vec::new());
    for ply in 0..length {
        let forced = || Some(rules::legal_moves(&position)).filter(|it| it.len() == 1)?.pop();
        let Some(played) = evaluation.line.get(ply).copied().or_else(forced) else { break };
        if words.is_empty() || position.turn().is_white() {
            words.push(rules::move_number(&position));
        }
        words.push(SanPlus::from_move_and_play_unchecked(&mut position, played).to_string());
    }
    words.join(" ")
}
