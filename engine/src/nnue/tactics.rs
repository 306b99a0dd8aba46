//! Inputs for what piece squares hide from a small network: pending captures, offers, passed pawns.

use super::influence::Influence;
use super::inputs::View;
use super::motifs::{self, MOTIF_INPUTS};
use crate::board::{Bitboard, Color, Position, Role};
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
const MOTIFS: usize = PASSED_PAWNS + 2 * 8;

/// Which tactic inputs a network has. Each set begins with the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tactics {
    /// It sees only the pieces.
    None,
    /// Pending captures, offers and passed pawns.
    Offers,
    /// Those, and the kings' room, checks, x-rays, material and pawn files.
    All,
}

impl Tactics {
    /// The number of inputs.
    #[inline(always)]
    pub const fn inputs(self) -> usize {
        match self {
            Self::None => 0,
            Self::Offers => MOTIFS,
            Self::All => MOTIFS + MOTIF_INPUTS,
        }
    }
}

/// Tactic inputs are computed anew at each evaluation, so they feed only this many neurons:
/// the first of the mover's half.
pub const TACTIC_WIDTH: usize = 2 * BLOCK_LANES;

/// A contact is 8 bits: the victim's role, the cheapest taker's role, and whether each has support.
const CONTACTS: usize = 256;
const COUNTS: usize = 32;

/// Emits the part of `side`, whose influence is `own`, in the groups that have two.
#[inline(always)]
fn for_each_prospect(
    isa: impl Isa,
    position: &Position,
    side: Color,
    [own, enemy]: [&Influence; 2],
    emit: &mut impl FnMut(usize),
) {
    let (part, view) = (usize::from(side != position.turn()), View::of(position, position.turn()));
    let contacts = Influence::contacts(own.moves.planes, own.supported_landings(), enemy);
    for square in own.moves.any & enemy.attacks.any {
        let contact = usize::from(isa.gather_bit(contacts, square.index()));
        emit(OFFERS + part * CONTACTS + contact);
        emit(OFFER_SQUARES + (part * 6 + (contact >> 3 & 7)) * 64 + view.square(square));
    }
    let count = |squares: Bitboard| part * COUNTS + squares.len().min(COUNTS - 1);
    emit(SAFE_SQUARES + count(own.moves.any & !enemy.attacks.any));
    emit(QUEEN_BAITS + count(own.reach[Role::Queen as usize] & enemy.moves.any));
    for pawn in passed_pawns(position, side) {
        emit(PASSED_PAWNS + part * 8 + side.relative_rank(pawn.rank()));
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
pub fn for_each_tactic(tactics: Tactics, position: &Position, emit: impl FnMut(usize)) {
    if tactics != Tactics::None {
        for_each_tactic_with(Portable, tactics == Tactics::All, position, emit);
    }
}

#[inline(always)]
pub(super) fn for_each_tactic_with(
    isa: impl Isa,
    with_motifs: bool,
    position: &Position,
    mut emit: impl FnMut(usize),
) {
    let (us, view) = (position.turn(), View::of(position, position.turn()));
    let (ours, theirs) = (Influence::of(position, us), Influence::of(position, !us));
    if with_motifs {
        motifs::for_each(
            isa,
            position,
            [&ours, &theirs],
            #[inline(always)]
            |input| emit(MOTIFS + input),
        );
    }
    for square in position.side(us) & theirs.attacks.any {
        let victim = position.role_on(square) as usize;
        let contacts = Influence::contacts([Bitboard::EMPTY; 3], ours.attacks.any, &theirs);
        emit(ATTACKED_PIECES + victim * 64 + view.square(square));
        emit(PENDING_CAPTURES + victim + usize::from(isa.gather_bit(contacts, square.index())));
    }
    for_each_prospect(isa, position, us, [&ours, &theirs], &mut emit);
    for_each_prospect(isa, position, !us, [&theirs, &ours], &mut emit);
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
        for_each_tactic(Tactics::Offers, &position, |input| inputs.push(input));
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
