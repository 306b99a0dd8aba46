//! What a search tells its caller.

use std::time::Duration;

use super::Bound;
use super::glance::glance;
use crate::board::{Move, Position};
use crate::nnue::Network;
use crate::score::Score;

/// A line of play and its score.
#[derive(Clone, Debug, Default)]
pub struct Line {
    pub score: Score,
    pub moves: Vec<Move>,
    /// For a line from an iteration that did not end: which way its score bounds the position's.
    pub(super) unfinished: Option<Bound>,
}

impl Line {
    /// The answer of a search that scored nothing: `first`, at a glance.
    pub fn unsearched(root: &Position, first: Option<Move>, network: &Network) -> Self {
        let score = match first {
            Some(first) => glance(root, first, network),
            None if root.in_check() => Score::mated_at(0),
            None => Score::DRAW,
        };
        Self { score, moves: first.into_iter().collect(), unfinished: None }
    }

    /// A mate is a proof, so no later search that fails to see it may replace it.
    pub(super) fn mates_sooner_than(&self, other: &Self) -> bool {
        self.score.is_win() && self.score > other.score
    }

    /// How the score relates to the true one. A mate is exact only with all its moves.
    pub fn bound(&self) -> Bound {
        self.unfinished.unwrap_or(match self.score.mate_in_plies() {
            Some(plies) if plies == self.moves.len() => Bound::Exact,
            Some(_) if self.score.is_loss() => Bound::Upper,
            Some(_) => Bound::Lower,
            None => Bound::Exact,
        })
    }
}

/// The state of a search.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The deepest iteration that any thread has completed.
    pub depth: i32,
    pub selective_depth: usize,
    /// Best first, and never empty. In an answer, a line has no moves only if none is legal.
    pub lines: Vec<Line>,
    pub nodes: u64,
    pub elapsed: Duration,
    pub permille_full: usize,
}

pub enum Event {
    /// An iteration is complete.
    Progress(Report),
    /// The search is over. This comes once, and last.
    Answer(Report),
}

pub type Listener = Box<dyn FnMut(Event) + Send>;
