//! The one won ending that self-play is too shallow to teach the network.

use crate::board::{Position, Role};
use crate::score::Score;

const LEAD: i32 = 500;
/// For each step that the bare king stands nearer to a corner in which it can be mated.
const PER_CORNER_STEP: i32 = 120;
const PER_KING_STEP: i32 = 15;
const PER_KNIGHT_STEP: i32 = 3;

/// The score of bishop and knight against a bare king, or `None` for any other position.
#[inline(always)]
pub fn bishop_and_knight(position: &Position) -> Option<Score> {
    if position.occupied().len() != 4 {
        return None;
    }
    let bishop = position.all(Role::Bishop).next()?;
    let strong = position.color_on(bishop);
    let knight = position.pieces(strong, Role::Knight).next()?;
    let bare = position.king(!strong);
    // The mate needs a corner of the bishop's colour. The long diagonal between the other two is
    // the farthest from them.
    let is_dark = (bishop.file() + bishop.rank()).is_multiple_of(2);
    let file = if is_dark { 7 - bare.file() } else { bare.file() };
    let score = LEAD + PER_CORNER_STEP * file.abs_diff(bare.rank()) as i32
        - PER_KING_STEP * bare.distance(position.king(strong))
        - PER_KNIGHT_STEP * bare.distance(knight);
    Some(Score(if position.turn() == strong { score } else { -score }))
}
