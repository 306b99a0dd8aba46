//! A score for a search that ended before it had one.

use crate::board::{Move, Position};
use crate::nnue::{Accumulators, Network};
use crate::score::Score;
use crate::simd::InstructionSet;

/// The network's score of `first`, for its player. The network cannot judge a position with a
/// capture due, so the best-looking captures are played out first.
pub fn glance(root: &Position, first: Move, network: &Network) -> Score {
    let mut position = root.play(first);
    while position.must_capture()
        && let Some(capture) = position
            .legal_moves()
            .into_iter()
            .max_by_key(|&capture| position.forced_exchange(capture))
    {
        position = position.play(capture);
    }
    let score = Accumulators::new(network).map_or(Score::DRAW, |mut layers| {
        layers.evaluate(InstructionSet::fastest(), network, &position)
    });
    if position.turn() == root.turn() { score } else { -score }
}
