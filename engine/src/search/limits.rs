//! What a caller asks of a search.

use std::time::Duration;

use crate::board::Move;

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
    /// Hold the answer back, and the clock too, until a ponder hit.
    pub ponder: bool,
    /// The legal moves to choose from; all of them if empty.
    pub root_moves: Vec<Move>,
}
