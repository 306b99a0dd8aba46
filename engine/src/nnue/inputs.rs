//! What the network sees. The trainer uses the same functions.

use crate::board::{Bitboard, Color, Piece, Position, Role, Square, attacks};
use crate::simd::BLOCK_LANES;

/// One input per piece and square.
pub const PIECE_INPUTS: usize = Piece::COUNT * 64;
/// Inputs that show pending captures and offers.
pub const TACTIC_INPUTS: usize = THREAT_INPUTS + 2 * OFFER_INPUTS;
/// Tactic inputs are computed anew at each evaluation, so they feed only this many neurons:
/// the first of the mover's half.
pub const TACTIC_WIDTH: usize = BLOCK_LANES;

const THREAT_INPUTS: usize = 6 * 64;
const OFFER_INPUTS: usize = 256;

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
    fn square(self, square: Square) -> usize {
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

/// For each square, the number of the cheapest role in some set, as three bit planes.
#[derive(Clone, Copy, Default)]
struct CheapestRole {
    any: Bitboard,
    planes: [Bitboard; 3],
}

impl CheapestRole {
    /// Roles must be added from the cheapest up.
    #[inline(always)]
    fn add(&mut self, role: Role, squares: Bitboard) {
        for bit in 0..3 {
            if role as usize >> bit & 1 != 0 {
                self.planes[bit] |= squares & !self.any;
            }
        }
        self.any |= squares;
    }
}

/// Where one side attacks and where it can move, ignoring pins.
#[derive(Default)]
struct Influence {
    attacks: CheapestRole,
    attacks_twice: Bitboard,
    /// Kings cannot be offered, so their moves are left out.
    moves: CheapestRole,
    pawn_pushes: Bitboard,
}

impl Influence {
    #[inline(always)]
    fn of(position: &Position, side: Color) -> Self {
        let (mut influence, occupied) = (Self::default(), position.occupied());
        let pawns = position.pieces(side, Role::Pawn);
        let (single, double) = position.pawn_pushes(side, pawns);
        influence.pawn_pushes = single | double;
        influence.moves.add(Role::Pawn, single | double);
        influence.attack(Role::Pawn, pawns.advanced(side).east());
        influence.attack(Role::Pawn, pawns.advanced(side).west());
        influence.add_pieces(position, side, Role::Knight, occupied);
        influence.add_pieces(position, side, Role::Bishop, occupied);
        influence.add_pieces(position, side, Role::Rook, occupied);
        influence.add_pieces(position, side, Role::Queen, occupied);
        influence.attack(Role::King, attacks::king(position.king(side)));
        influence
    }

    #[inline(always)]
    fn add_pieces(&mut self, position: &Position, side: Color, role: Role, occupied: Bitboard) {
        let mut reach = Bitboard::EMPTY;
        for from in position.pieces(side, role) {
            let squares = attacks::of(side, role, from, occupied);
            self.attacks_twice |= squares & reach;
            reach |= squares;
        }
        self.attack(role, reach);
        self.moves.add(role, reach & !occupied);
    }

    #[inline(always)]
    fn attack(&mut self, role: Role, squares: Bitboard) {
        self.attacks_twice |= squares & self.attacks.any;
        self.attacks.add(role, squares);
    }

    /// Emits a number below [`OFFER_INPUTS`] for each square where this side can offer a piece.
    /// It tells what can be offered, what would take it, and whether each has support.
    #[inline(always)]
    fn for_each_offer(&self, enemy: &Self, mut emit: impl FnMut(usize)) {
        let supported = self.attacks_twice | self.attacks.any & self.pawn_pushes;
        let ([offered0, offered1, offered2], [taker0, taker1, taker2]) =
            (self.moves.planes, enemy.attacks.planes);
        let planes =
            [offered0, offered1, offered2, taker0, taker1, taker2, supported, enemy.attacks_twice];
        // Byte `rank` of each plane, side by side, so that one multiplication gathers a square's bits.
        let by_rank = transpose_bytes(planes.map(|plane| plane.0));
        for square in self.moves.any & enemy.attacks.any {
            let bits = by_rank[square.rank()] >> square.file() & Bitboard::FILE_A.0;
            emit((bits.wrapping_mul(0x0102_0408_1020_4080) >> 56) as usize);
        }
    }
}

#[inline(always)]
fn transpose_bytes(mut words: [u64; 8]) -> [u64; 8] {
    for (span, low) in [(1, 0x00ff_00ff_00ff_00ff), (2, 0x0000_ffff_0000_ffff), (4, 0xffff_ffff)] {
        for first in 0..8 {
            if first & span == 0 {
                let crossing: u64 = (words[first] >> (8 * span) ^ words[first + span]) & low;
                words[first] ^= crossing << (8 * span);
                words[first + span] ^= crossing;
            }
        }
    }
    words
}

/// Emits the tactic inputs that are on, some of them several times: the mover's pieces that are
/// attacked, then the mover's possible offers, then the opponent's.
#[inline(always)]
pub fn for_each_tactic(position: &Position, mut emit: impl FnMut(usize)) {
    let (us, view) = (position.turn(), View::of(position, position.turn()));
    let (ours, theirs) = (Influence::of(position, us), Influence::of(position, !us));
    for square in position.side(us) & theirs.attacks.any {
        emit(position.role_on(square) as usize * 64 + view.square(square));
    }
    ours.for_each_offer(
        &theirs,
        #[inline(always)]
        |offer| emit(THREAT_INPUTS + offer),
    );
    theirs.for_each_offer(
        &ours,
        #[inline(always)]
        |offer| emit(THREAT_INPUTS + OFFER_INPUTS + offer),
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offer_names_the_piece_the_taker_and_the_support() {
        // Only d4 is contested: White's supported pawn can step in front of the rook.
        let position: Position = "3r3k/8/8/8/8/2PP4/8/K7 w - -".parse().unwrap();
        let mut inputs = Vec::new();
        for_each_tactic(&position, |input| inputs.push(input));
        let attacked_pawn = Square::parse("d3").unwrap().index();
        let pawn_to_rook = (Role::Rook as usize) << 3 | 1 << 6;
        let rook_to_pawn = Role::Rook as usize;
        let expected = [
            attacked_pawn,
            THREAT_INPUTS + pawn_to_rook,
            THREAT_INPUTS + OFFER_INPUTS + rook_to_pawn,
        ];
        assert_eq!(inputs, expected);
    }
}
