//! A fixed set of searches. Its node count is a signature: any change to the search changes it.

use std::time::{Duration, Instant};

use crate::board::{Game, Position};
use crate::nnue::Network;
use crate::search::{OutOfMemory, Searcher};
use crate::simd::InstructionSet;

/// How deep each position is searched.
pub const DEPTH: i32 = 12;
const HASH_MEBIBYTES: usize = 16;

/// The positions: openings, middlegames and endings, some with a capture due.
pub fn positions() -> Vec<Position> {
    let lines = include_str!("../data/bench.fen").lines();
    lines.map(|fen| fen.parse().expect("the bench positions are valid")).collect()
}

/// A searcher for [`run`]. It reads no saved tuning.
pub fn searcher(code: InstructionSet) -> Result<Searcher, OutOfMemory> {
    Searcher::new(code, Network::embedded(), HASH_MEBIBYTES)
}

/// Searches every position with a new `searcher`. Returns the nodes and the time that they took.
pub fn run(searcher: &mut Searcher) -> (u64, Duration) {
    run_on(searcher, &positions())
}

/// The same with other positions.
pub fn run_on(searcher: &mut Searcher, positions: &[Position]) -> (u64, Duration) {
    let (games, started) = (positions.iter().cloned().map(Game::new), Instant::now());
    (games.map(|game| searcher.search_depth(&game, DEPTH).nodes).sum(), started.elapsed())
}
