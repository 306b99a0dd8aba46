//! Inputs for what piece squares hide from a small network: pending captures, offers, passed pawns.

use super::inputs::View;
use crate::board::{Bitboard, Color, Position, Role, attacks};
use crate::simd::{BLOCK_LANES, Isa, Portable};

// The first input of each group. A group with two parts has the mover's, then the opponent's.
/// By role and square, for each of the mover's pieces that is attacked.
const ATTACKED_PIECES: usize = 0;
/// By contact, for the same pieces.
const PENDING_CAPTURES: usize = ATTACKED_PIECES + 6 * 64;
/// By contact, for each attacked square that a piece can move to.
const OFFERS: usize = PENDING_CAPTURES + CONTACTS;
/// By the number of squares that pieces can move to without being offered.
const SAFE_SQUARES: usize = OFFERS + 2 * CONTACTS;
/// By the number of the queen's squares that the other side can bait.
const QUEEN_BAITS: usize = SAFE_SQUARES + 2 * COUNTS;
/// By taker and square, for each offer.
const OFFER_SQUARES: usize = QUEEN_BAITS + 2 * COUNTS;
/// By rank, for each passed pawn.
const PASSED_PAWNS: usize = OFFER_SQUARES + 2 * 6 * 64;

/// The number of tactic inputs.
pub const TACTIC_INPUTS: usize = PASSED_PAWNS + 2 * 8;
/// Tactic inputs are computed anew at each evaluation, so they feed only this many neurons:
/// the first of the mover's half.
pub const TACTIC_WIDTH: usize = 2 * BLOCK_LANES;

/// A contact is 8 bits: the victim's role, the cheapest taker's role, and whether each has support.
const CONTACTS: usize = 256;
const COUNTS: usize = 32;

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
    queen_attacks: Bitboard,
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
        influence.queen_attacks = influence.add_pieces(position, side, Role::Queen, occupied);
        influence.attack(Role::King, attacks::king(position.king(side)));
        influence
    }

    #[inline(always)]
    fn add_pieces(
        &mut self,
        position: &Position,
        side: Color,
        role: Role,
        occupied: Bitboard,
    ) -> Bitboard {
        let mut reach = Bitboard::EMPTY;
        for from in position.pieces(side, role) {
            let squares = attacks::of(side, role, from, occupied);
            self.attacks_twice |= squares & reach;
            reach |= squares;
        }
        self.attack(role, reach);
        self.moves.add(role, reach & !occupied);
        reach
    }

    #[inline(always)]
    fn attack(&mut self, role: Role, squares: Bitboard) {
        self.attacks_twice |= squares & self.attacks.any;
        self.attacks.add(role, squares);
    }

    /// The bit planes of contacts with `enemy`, given those of the victims' roles.
    #[inline(always)]
    fn contacts(victims: [Bitboard; 3], supported: Bitboard, enemy: &Self) -> [u64; 8] {
        let ([victim0, victim1, victim2], [taker0, taker1, taker2]) =
            (victims, enemy.attacks.planes);
        [
            victim0.0,
            victim1.0,
            victim2.0,
            taker0.0,
            taker1.0,
            taker2.0,
            supported.0,
            enemy.attacks_twice.0,
        ]
    }

    /// Emits the part of `side`, whose influence this is, in the groups that have two.
    #[inline(always)]
    fn for_each_prospect(
        &self,
        isa: impl Isa,
        position: &Position,
        side: Color,
        enemy: &Self,
        emit: &mut impl FnMut(usize),
    ) {
        let (part, view) =
            (usize::from(side != position.turn()), View::of(position, position.turn()));
        // A piece that moves to a square no longer supports it; a pawn never did.
        let supported = self.attacks_twice | self.attacks.any & self.pawn_pushes;
        let contacts = Self::contacts(self.moves.planes, supported, enemy);
        for square in self.moves.any & enemy.attacks.any {
            let contact = usize::from(isa.gather_bit(contacts, square.index()));
            emit(OFFERS + part * CONTACTS + contact);
            emit(OFFER_SQUARES + (part * 6 + (contact >> 3 & 7)) * 64 + view.square(square));
        }
        let count = |squares: Bitboard| part * COUNTS + squares.len().min(COUNTS - 1);
        emit(SAFE_SQUARES + count(self.moves.any & !enemy.attacks.any));
        emit(QUEEN_BAITS + count(self.queen_attacks & enemy.moves.any));
        for pawn in passed_pawns(position, side) {
            emit(PASSED_PAWNS + part * 8 + side.relative_rank(pawn.rank()));
        }
    }
}

#[inline(always)]
fn passed_pawns(position: &Position, side: Color) -> Bitboard {
    let blockers = position.pieces(!side, Role::Pawn).advanced(!side);
    let mut guarded = (blockers | blockers.east() | blockers.west()).0;
    for ranks in [1, 2, 4] {
        guarded |=
            if side == Color::White { guarded >> (8 * ranks) } else { guarded << (8 * ranks) };
    }
    position.pieces(side, Role::Pawn) & !Bitboard(guarded)
}

/// Emits the tactic inputs that are on, some of them several times.
#[inline(always)]
pub fn for_each_tactic(position: &Position, emit: impl FnMut(usize)) {
    for_each_tactic_with(Portable, position, emit);
}

#[inline(always)]
pub(super) fn for_each_tactic_with(
    isa: impl Isa,
    position: &Position,
    mut emit: impl FnMut(usize),
) {
    let (us, view) = (position.turn(), View::of(position, position.turn()));
    let (ours, theirs) = (Influence::of(position, us), Influence::of(position, !us));
    for square in position.side(us) & theirs.attacks.any {
        let victim = position.role_on(square) as usize;
        let contacts = Influence::contacts([Bitboard::EMPTY; 3], ours.attacks.any, &theirs);
        emit(ATTACKED_PIECES + victim * 64 + view.square(square));
        emit(PENDING_CAPTURES + victim + usize::from(isa.gather_bit(contacts, square.index())));
    }
    ours.for_each_prospect(isa, position, us, &theirs, &mut emit);
    theirs.for_each_prospect(isa, position, !us, &ours, &mut emit);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Square;

    #[test]
    fn a_contact_names_the_victim_the_taker_and_the_support() {
        // The rook attacks d3. Only d4 is contested, and a pawn supports it.
        let position: Position = "3r3k/8/8/8/8/2PP4/8/K7 w - -".parse().unwrap();
        let mut inputs = Vec::new();
        for_each_tactic(&position, |input| inputs.push(input));
        let (taken_by_rook, supported) = ((Role::Rook as usize) << 3, 1 << 6);
        let [d3, d4] = ["d3", "d4"].map(|name| Square::parse(name).unwrap().index());
        let expected = [
            ATTACKED_PIECES + d3,
            PENDING_CAPTURES + taken_by_rook,
            OFFERS + taken_by_rook + supported,
            OFFER_SQUARES + Role::Rook as usize * 64 + d4,
            SAFE_SQUARES + 1,
            QUEEN_BAITS,
            PASSED_PAWNS + 2,
            PASSED_PAWNS + 2,
            OFFERS + CONTACTS + Role::Rook as usize,
            OFFER_SQUARES + 6 * 64 + d4,
            SAFE_SQUARES + COUNTS + 9,
            QUEEN_BAITS + COUNTS,
        ];
        assert_eq!(inputs, expected);
    }
}
