//! XBoard's thinking output.

use crate::board::Move;
use crate::protocol::spaced;
use crate::search::{Bound, MAX_DEPTH, Report};

/// The protocol writes mate in N as this plus N.
const MATE_SCORE: i32 = 100_000;

/// The lines to post, best last, which is the one that XBoard keeps. While pondering, each starts
/// with the `expected` move.
pub fn lines(report: &Report, expected: Option<Move>) -> impl Iterator<Item = String> {
    let (centiseconds, nodes) = (report.elapsed.as_millis() / 10, report.nodes);
    report.lines.iter().rev().map(move |line| {
        // A game that is over is known to any depth, and a client may be waiting for one.
        let depth = if line.moves.is_empty() { MAX_DEPTH } else { report.depth };
        let score = match line.score.mate_in_moves() {
            Some(moves) if moves > 0 => moves + MATE_SCORE,
            Some(moves) => moves - MATE_SCORE,
            None => line.score.centipawns(),
        };
        let moves = spaced(&[expected.as_slice(), &line.moves].concat());
        let bound = match line.bound() {
            Bound::Exact => "",
            Bound::Lower => " !",
            Bound::Upper => " ?",
        };
        format!("{depth} {score} {centiseconds} {nodes} {moves}{bound}")
    })
}
