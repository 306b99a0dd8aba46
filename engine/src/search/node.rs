//! What the stages of the search hand to one another.

use super::{Bound, Entry};
use crate::board::{Move, Position};
use crate::score::Score;

/// The scores that matter to the caller: above `alpha` and below `beta`.
#[derive(Clone, Copy)]
pub struct Window {
    pub alpha: Score,
    pub beta: Score,
}

impl Window {
    /// Asks only whether the score reaches `beta`.
    #[inline(always)]
    pub fn below(beta: Score) -> Self {
        Self { alpha: beta - 1, beta }
    }

    /// Without the scores that no line from `ply` can have: mates nearer the root than it is.
    #[inline(always)]
    pub fn reachable_from(self, ply: usize) -> Self {
        Self {
            alpha: self.alpha.max(Score::mated_at(ply)),
            beta: self.beta.min(-Score::mated_at(ply + 1)),
        }
    }

    /// The same window, for the opponent.
    #[inline(always)]
    pub fn flipped(self) -> Self {
        Self { alpha: -self.beta, beta: -self.alpha }
    }
}

/// A node whose moves are about to be searched.
pub struct Node<'a> {
    pub position: &'a Position,
    pub window: Window,
    pub depth: i32,
    pub ply: usize,
    /// Whether the node is expected to fail high.
    pub cut: bool,
    pub entry: Option<Entry>,
    pub excluded: Move,
    pub evaluation: Option<Score>,
    /// Whether the evaluation is higher than at the mover's previous turn.
    pub improving: bool,
}

impl Node<'_> {
    #[inline(always)]
    pub fn hash_move(&self) -> Move {
        self.entry.map_or(Move::NONE, |entry| entry.best)
    }

    /// The table's score, if it answers this node. The key omits the fifty-move count, so near that
    /// draw it does not. A proved mate holds at any depth.
    #[inline(always)]
    pub fn known_score(&self) -> Option<Score> {
        let entry = self.entry.filter(|_| self.position.halfmove_clock() < 90)?;
        let beta = self.window.beta;
        let is_proof =
            if entry.score >= beta { entry.score.is_win() } else { entry.score.is_loss() };
        ((entry.depth >= self.depth || is_proof) && entry.settles(beta)).then_some(entry.score)
    }

    /// Draws a `score` that fails high towards beta, more so the shallower the search that found it.
    #[inline(always)]
    pub fn tempered(&self, score: Score) -> Score {
        let beta = self.window.beta;
        if score < beta || score.is_mate() || beta.is_mate() {
            return score;
        }
        Score((score.0 * self.depth + beta.0) / (self.depth + 1))
    }

    #[inline(always)]
    pub fn score_without_moves(&self) -> Score {
        if self.excluded != Move::NONE {
            self.window.alpha
        } else if self.position.in_check() {
            Score::mated_at(self.ply)
        } else {
            Score::DRAW
        }
    }
}

/// The best that a node's moves achieved.
pub struct Best {
    pub score: Score,
    /// [`Move::NONE`] unless it beat alpha.
    pub played: Move,
}

impl Best {
    #[inline(always)]
    pub fn entry(&self, beta: Score, depth: i32) -> Entry {
        let bound = if self.score >= beta {
            Bound::Lower
        } else if self.played == Move::NONE {
            Bound::Upper
        } else {
            Bound::Exact
        };
        Entry { best: self.played, score: self.score, depth, bound }
    }
}

/// How deep to search one move.
#[derive(Clone, Copy)]
pub struct Effort {
    pub depth: i32,
    /// The plies by which a first look is shortened. `None` for the node's first move.
    pub reduction: Option<i32>,
}
