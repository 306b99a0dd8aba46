//! Inputs for patterns that no sum over the pieces can show: the kings' room, checks, x-rays,
//! material and pawn files.

use super::influence::{CheapestRole, Influence};
use super::inputs::View;
use crate::board::{Bitboard, Color, Position, Role, attacks};
use crate::simd::Isa;

// The first input of each group. A group with two parts has the mover's, then the opponent's.
/// By both sides' queens, rooks and minor pieces.
const PIECE_BALANCE: usize = 0;
/// By both sides' numbers of pawns.
const PAWN_BALANCE: usize = PIECE_BALANCE + PIECE_SETS * PIECE_SETS;
/// By a side's number of each role.
const FORCES: usize = PAWN_BALANCE + PAWN_COUNTS * PAWN_COUNTS;
/// By its pawns that can advance, and those that stand against a pawn.
const FREE_PAWNS: usize = FORCES + 2 * FORCE_SETS;
/// By the files that hold its pawns.
const PAWN_FILES: usize = FREE_PAWNS + 2 * PAWN_COUNTS * PAWN_COUNTS;
/// By the squares to which the other king can flee.
const FLIGHTS: usize = PAWN_FILES + 2 * PATTERNS;
/// By the squares around that king that the side attacks.
const SIEGE: usize = FLIGHTS + 2 * PATTERNS;
/// For each square from which it can check: by the role, the taker if any, and the support.
const CHECKS: usize = SIEGE + 2 * PATTERNS;
/// For each enemy that one man screens from a slider: by all three, and the enemy's support.
const X_RAYS: usize = CHECKS + 2 * PATTERNS;

pub const MOTIF_INPUTS: usize = X_RAYS + 2 * X_RAY_KINDS;

const PIECE_SETS: usize = 2 * 3 * 5;
const FORCE_SETS: usize = 2 * 3 * 3 * 3 * 5;
const PAWN_COUNTS: usize = 9;
const PATTERNS: usize = 256;
const X_RAY_KINDS: usize = 3 * 6 * 2 * 2 * 6;

/// Emits the motif inputs that are on, given the mover's influence and then the opponent's.
#[inline(always)]
pub fn for_each(
    isa: impl Isa,
    position: &Position,
    [ours, theirs]: [&Influence; 2],
    mut emit: impl FnMut(usize),
) {
    let us = position.turn();
    let mover = Side { position, color: us, part: 0, own: ours, enemy: theirs };
    let opponent = Side { position, color: !us, part: 1, own: theirs, enemy: ours };
    emit(PIECE_BALANCE + mover.piece_set() * PIECE_SETS + opponent.piece_set());
    emit(PAWN_BALANCE + mover.count(Role::Pawn, 8) * PAWN_COUNTS + opponent.count(Role::Pawn, 8));
    mover.for_each(isa, &mut emit);
    opponent.for_each(isa, &mut emit);
}

struct Side<'a> {
    position: &'a Position,
    color: Color,
    part: usize,
    own: &'a Influence,
    enemy: &'a Influence,
}

impl Side<'_> {
    #[inline(always)]
    fn for_each(&self, isa: impl Isa, emit: &mut impl FnMut(usize)) {
        let Self { position, color, part, own, .. } = *self;
        let view = View::of(position, position.turn());
        emit(FORCES + part * FORCE_SETS + self.force());

        let pawns = position.pieces(color, Role::Pawn);
        let free = pawns & !position.occupied().advanced(!color);
        let locked = pawns & position.pieces(!color, Role::Pawn).advanced(!color);
        emit(
            FREE_PAWNS
                + (part * PAWN_COUNTS + free.len().min(8)) * PAWN_COUNTS
                + locked.len().min(8),
        );
        emit(PAWN_FILES + part * PATTERNS + view.files(pawns));

        let king = position.king(!color);
        emit(
            FLIGHTS
                + part * PATTERNS
                + view.around(king, !position.side(!color) & !own.attacks.any),
        );
        emit(SIEGE + part * PATTERNS + view.around(king, own.attacks.any));

        self.for_each_check(isa, emit);
        self.for_each_x_ray(Role::Bishop, emit);
        self.for_each_x_ray(Role::Rook, emit);
        self.for_each_x_ray(Role::Queen, emit);
    }

    #[inline(always)]
    fn count(&self, role: Role, most: usize) -> usize {
        self.position.pieces(self.color, role).len().min(most)
    }

    #[inline(always)]
    fn heavy_pieces(&self) -> usize {
        self.count(Role::Queen, 1) * 3 + self.count(Role::Rook, 2)
    }

    #[inline(always)]
    fn piece_set(&self) -> usize {
        self.heavy_pieces() * 5 + self.count(Role::Bishop, 2) + self.count(Role::Knight, 2)
    }

    #[inline(always)]
    fn force(&self) -> usize {
        let minors = self.count(Role::Bishop, 2) * 3 + self.count(Role::Knight, 2);
        (self.heavy_pieces() * 9 + minors) * 5 + self.count(Role::Pawn, 4)
    }

    #[inline(always)]
    fn for_each_check(&self, isa: impl Isa, emit: &mut impl FnMut(usize)) {
        let Self { position, color, part, own, enemy } = *self;
        let (squares, mut checks) = (position.check_squares(color), CheapestRole::default());
        checks.add(Role::Pawn, own.pawn_pushes & squares.of(Role::Pawn));
        for role in [Role::Knight, Role::Bishop, Role::Rook, Role::Queen] {
            checks.add(role, own.reach[role as usize] & squares.of(role));
        }
        let mut contacts = Influence::contacts(checks.planes, own.supported_landings(), enemy);
        // Unlike an offer, a check may have no taker, which matters more than a second one.
        contacts[7] = enemy.attacks.any.0;
        for square in checks.any & !position.occupied() {
            emit(CHECKS + part * PATTERNS + usize::from(isa.gather_bit(contacts, square.index())));
        }
    }

    /// When the screening man moves, the capture is due.
    #[inline(always)]
    fn for_each_x_ray(&self, slider: Role, emit: &mut impl FnMut(usize)) {
        let Self { position, color, part, own, enemy } = *self;
        let unreached: Bitboard = position.occupied() & !own.reach[slider as usize];
        for from in position.pieces(color, slider) {
            for target in
                attacks::of(color, slider, from, unreached) & unreached & position.side(!color)
            {
                let screen = attacks::between(from, target) & position.occupied();
                if screen.has_several() {
                    continue;
                }
                let pair = (slider as usize - Role::Bishop as usize) * 6
                    + position.role_on(target) as usize;
                let is_supported = usize::from(enemy.attacks.any.contains(target));
                let is_own = usize::from((screen & position.side(color)).is_occupied());
                let kind = ((pair * 2 + is_supported) * 2 + is_own) * 6
                    + position.role_on(screen.first()) as usize;
                emit(X_RAYS + part * X_RAY_KINDS + kind);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Portable;

    fn inputs(fen: &str) -> Vec<usize> {
        let position: Position = fen.parse().unwrap();
        let [ours, theirs] =
            [position.turn(), !position.turn()].map(|side| Influence::of(&position, side));
        let mut inputs = Vec::new();
        for_each(Portable, &position, [&ours, &theirs], |input| inputs.push(input));
        inputs
    }

    #[test]
    fn each_motif_is_named_alike_from_either_side_of_the_board() {
        // The rook can check on h1, and its own pawn screens the knight from it.
        let white = inputs("7k/6n1/8/8/8/6P1/8/K5R1 w - -");
        let rook_behind_own_pawn_at_supported_knight = ((6 + 1) * 4 + 3) * 6;
        let (g7, h7, g8) = (1, 2, 8);
        for expected in [
            PIECE_BALANCE + 5 * PIECE_SETS + 1,
            PAWN_BALANCE + PAWN_COUNTS,
            FORCES + 9 * 5 + 1,
            FREE_PAWNS + PAWN_COUNTS,
            PAWN_FILES + (1 << 6),
            FLIGHTS + h7 + g8,
            SIEGE,
            CHECKS + Role::Rook as usize,
            X_RAYS + rook_behind_own_pawn_at_supported_knight,
        ] {
            assert!(white.contains(&expected), "{expected} is not in {white:?}");
        }
        assert!(inputs("7k/8/8/8/8/8/8/K5R1 w - -").contains(&(SIEGE + g7 + g8)));
        assert_eq!(inputs("1r5k/8/1p6/8/8/8/1N6/K7 b - -"), white);
    }
}
