//! What the network sees. The trainer uses the same functions.

pub use super::tactics::for_each_tactic;
use crate::board::{Bitboard, Color, Piece, Position, Square, attacks};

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

    /// A bit for each file that holds one of `squares`.
    #[inline(always)]
    pub(super) fn files(self, squares: Bitboard) -> usize {
        let files = [32, 16, 8].iter().fold(squares.0, |bits, ranks| bits | bits >> ranks) as u8;
        usize::from(if self.flip & 7 == 0 { files } else { files.reverse_bits() })
    }

    /// A bit for each neighbour of `centre` that is among `squares`, in the order of the squares.
    #[inline(always)]
    pub(super) fn around(self, centre: Square, squares: Bitboard) -> usize {
        /// By whether the view swaps the ranks and the files: what each pattern turns into.
        static TURNED: [[u8; 256]; 4] = {
            let (mut turned, mut index) = ([[0; 256]; 4], 0);
            while index < 1024 {
                let mut bits = index as u8;
                if (index >> 8 ^ index >> 9) & 1 != 0 {
                    bits = bits << 5 | bits & 0x18 | bits >> 5;
                }
                turned[index >> 8][index & 255] =
                    if index >> 8 & 1 != 0 { bits.reverse_bits() } else { bits };
                index += 1;
            }
            turned
        };
        let near =
            (squares & attacks::king(centre)).0.rotate_left(9).rotate_right(centre.index() as u32);
        let bits = (near & 7 | near >> 5 & 8 | near >> 6 & 16 | near >> 11 & 0xe0) as u8;
        usize::from(TURNED[usize::from(self.flip >> 2 & 3)][usize::from(bits)])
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
