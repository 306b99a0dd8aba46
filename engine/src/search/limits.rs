//! What a caller asks of a search.

use std::time::{Duration, Instant};

use crate::board::{Move, Position};

/// The mover's side of a chess clock.
#[derive(Clone, Copy, Debug, Default)]
pub struct TimeLeft {
    pub remaining: Duration,
    pub increment: Duration,
    pub moves_to_go: Option<u32>,
}

/// The search ends at the first limit that it reaches.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub depth: Option<i32>,
    pub nodes: Option<u64>,
    /// No new iteration starts after this many nodes.
    pub soft_nodes: Option<u64>,
    pub mate_in_moves: Option<i32>,
    pub move_time: Option<Duration>,
    pub clock: Option<TimeLeft>,
    /// Hold the answer back until told to stop.
    pub infinite: bool,
    /// At the greatest depth, search it again and again, for a caller that waits for a node count.
    pub restless: bool,
    /// When the caller's time began to run, if that was before the search could start.
    pub asked_at: Option<Instant>,
    /// Hold the answer back, and the clock too, until a ponder hit.
    pub ponder: bool,
    /// The legal moves to choose from; all of them if empty.
    pub root_moves: Vec<Move>,
}

impl Limits {
    /// Whether they ask for a move in a game, with no limit but its clock.
    pub fn are_clock_alone(&self) -> bool {
        self.clock.is_some()
            && !self.infinite
            && self.root_moves.is_empty()
            && self.nodes.is_none()
            && self.move_time.is_none()
            && self.depth.or(self.mate_in_moves).is_none()
    }

    /// The legal moves of `root` that the search may choose.
    pub fn moves_to_search(&self, root: &Position) -> Vec<Move> {
        let is_allowed =
            |legal: &Move| self.root_moves.is_empty() || self.root_moves.contains(legal);
        root.legal_moves().into_iter().filter(is_allowed).collect()
    }
}
