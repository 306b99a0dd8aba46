//! What the network sees. The trainer uses the same functions.

pub use super::tactics::for_each_tactic;
pub(super) use super::tactics::{TACTIC_INPUTS, TACTIC_WIDTH};
use crate::board::{Color, Piece, Position, Square};

/// One input per piece and square.
pub(super) const PIECE_INPUTS: usize = Piece::COUNT * 64;

/// The board as one side sees it: its pawns go up, and its king is mirrored onto files a to d.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct View {
    side: Color,
    flip: u8,
}

impl View {
    /// The view of `side`.
    #[inline(always)]
    pub fn of(position: &Position, side: Color) -> Self {
        let mirror = if position.king(side).file() >= 4 { 7 } else { 0 };
        Self { side, flip: (56 * side as u8) ^ mirror }
    }

    #[inline(always)]
    pub(super) fn input(self, (piece, square): (Piece, Square)) -> usize {
        let owner = usize::from(piece.color != self.side);
        (owner * 6 + piece.role as usize) * 64 + self.square(square)
    }

    #[inline(always)]
    pub(super) fn square(self, square: Square) -> usize {
        square.index() ^ usize::from(self.flip & 63)
    }

    /// Emits the piece inputs that are on.
    #[inline(always)]
    pub fn for_each_piece(self, position: &Position, mut emit: impl FnMut(usize)) {
        for square in position.occupied() {
            let piece = Piece { color: position.color_on(square), role: position.role_on(square) };
            emit(self.input((piece, square)));
        }
    }
}

/// Which of `buckets` output layers evaluates `position`: they divide the game by the men left.
#[inline(always)]
pub fn output_bucket(position: &Position, buckets: usize) -> usize {
    (position.occupied().len() - 1) * buckets / 32
}
