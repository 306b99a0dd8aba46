//! Where each side attacks and can move, as the tactic inputs need it.

use crate::board::{Bitboard, Color, Position, Role, attacks};

/// For each square, the number of the cheapest role in some set, as three bit planes.
#[derive(Clone, Copy, Default)]
pub struct CheapestRole {
    pub any: Bitboard,
    pub planes: [Bitboard; 3],
}

impl CheapestRole {
    /// Roles must be added from the cheapest up.
    #[inline(always)]
    pub fn add(&mut self, role: Role, squares: Bitboard) {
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
pub struct Influence {
    pub attacks: CheapestRole,
    attacks_twice: Bitboard,
    /// Kings cannot be offered, so their moves are left out.
    pub moves: CheapestRole,
    pub pawn_pushes: Bitboard,
    /// The attacks of each role but the pawns and the king.
    pub reach: [Bitboard; 6],
}

impl Influence {
    #[inline(always)]
    pub fn of(position: &Position, side: Color) -> Self {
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
        self.reach[role as usize] = reach;
    }

    #[inline(always)]
    fn attack(&mut self, role: Role, squares: Bitboard) {
        self.attacks_twice |= squares & self.attacks.any;
        self.attacks.add(role, squares);
    }

    /// Where a man that moves there has support. A piece no longer gives its own; a pawn never did.
    #[inline(always)]
    pub fn supported_landings(&self) -> Bitboard {
        self.attacks_twice | self.attacks.any & self.pawn_pushes
    }

    /// The bit planes of contacts with `enemy`, given those of the victims' roles.
    #[inline(always)]
    pub fn contacts(victims: [Bitboard; 3], supported: Bitboard, enemy: &Self) -> [u64; 8] {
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
}
