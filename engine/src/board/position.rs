//! A valid position, and what can be read from it.

use super::castling::Castle;
use super::{Bitboard, Color, Piece, Role, Square, attacks, zobrist};

/// A valid position. Playing a move makes a new one, so nothing is ever unmade.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub(super) by_role: [Bitboard; 6],
    pub(super) by_color: [Bitboard; 2],
    pub(super) roles: [Option<Role>; 64],
    pub(super) key: u64,
    pub(super) pawn_key: u64,
    pub(super) checkers: Bitboard,
    /// The side to move's pieces that shield their king.
    pub(super) pinned: Bitboard,
    /// The men that the side to move can take with a piece other than its king that is not pinned.
    pub(super) prey: Bitboard,
    pub(super) fullmove_number: u16,
    pub(super) halfmove_clock: u8,
    pub(super) castling_rights: u8,
    /// Set only where the capture is legal, so that equal positions have equal keys.
    pub(super) en_passant: Option<Square>,
    pub(super) turn: Color,
    pub(super) must_capture: bool,
}

/// Why some pieces do not make a position.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum SetupError {
    #[error("{0} has no king")]
    NoKing(Color),
    #[error("{0} has more than one king")]
    SeveralKings(Color),
    #[error("{0} has more than 16 men")]
    TooManyMen(Color),
    #[error("two pieces stand on {0}")]
    SharedSquare(Square),
    #[error("a pawn stands on {0}, on a back rank")]
    PawnOnBackRank(Square),
    #[error("{0} is in check, but it is not {0}'s move")]
    WrongSideInCheck(Color),
}

impl Position {
    /// The position with these pieces, without castling rights or an en passant square.
    #[inline]
    pub fn from_pieces(
        pieces: impl IntoIterator<Item = (Piece, Square)>,
        turn: Color,
    ) -> Result<Self, SetupError> {
        let mut position = Self {
            by_role: [Bitboard::EMPTY; 6],
            by_color: [Bitboard::EMPTY; 2],
            roles: [None; 64],
            key: zobrist::castling(0) ^ (zobrist::BLACK_TO_MOVE * turn as u64),
            pawn_key: 0,
            checkers: Bitboard::EMPTY,
            pinned: Bitboard::EMPTY,
            prey: Bitboard::EMPTY,
            fullmove_number: 1,
            halfmove_clock: 0,
            castling_rights: 0,
            en_passant: None,
            turn,
            must_capture: false,
        };
        for (piece, square) in pieces {
            if position.occupied().contains(square) {
                return Err(SetupError::SharedSquare(square));
            }
            position.put(piece, square);
        }
        position.validate()?;
        position.survey();
        Ok(position)
    }

    fn validate(&self) -> Result<(), SetupError> {
        for color in Color::ALL {
            match self.pieces(color, Role::King).len() {
                0 => return Err(SetupError::NoKing(color)),
                1 if self.side(color).len() > 16 => return Err(SetupError::TooManyMen(color)),
                1 => {}
                _ => return Err(SetupError::SeveralKings(color)),
            }
        }
        if let Some(square) = (self.all(Role::Pawn) & Bitboard::BACK_RANKS).next() {
            return Err(SetupError::PawnOnBackRank(square));
        }
        if self.is_attacked(self.king(!self.turn), self.turn, self.occupied()) {
            return Err(SetupError::WrongSideInCheck(!self.turn));
        }
        Ok(())
    }

    /// The side to move.
    #[inline(always)]
    pub fn turn(&self) -> Color {
        self.turn
    }

    /// A hash of everything that makes two positions the same for repetition.
    #[inline(always)]
    pub fn key(&self) -> u64 {
        self.key
    }

    /// The squares of one side's men.
    #[inline(always)]
    pub fn side(&self, color: Color) -> Bitboard {
        self.by_color[color as usize]
    }

    /// The squares of both sides' pieces of one role.
    #[inline(always)]
    pub fn all(&self, role: Role) -> Bitboard {
        self.by_role[role as usize]
    }

    /// Whether the side to move is in check.
    #[inline(always)]
    pub fn in_check(&self) -> bool {
        self.checkers.is_occupied()
    }

    #[inline(always)]
    pub(crate) fn pawn_key(&self) -> u64 {
        self.pawn_key
    }

    #[inline(always)]
    pub(crate) fn halfmove_clock(&self) -> usize {
        usize::from(self.halfmove_clock)
    }

    pub(crate) fn en_passant(&self) -> Option<Square> {
        self.en_passant
    }

    #[inline(always)]
    pub(crate) fn occupied(&self) -> Bitboard {
        self.by_color[0] | self.by_color[1]
    }

    #[inline(always)]
    pub(crate) fn pieces(&self, color: Color, role: Role) -> Bitboard {
        self.side(color) & self.all(role)
    }

    #[inline(always)]
    pub(crate) fn king(&self, color: Color) -> Square {
        self.pieces(color, Role::King).first()
    }

    #[inline(always)]
    pub(super) fn diagonal_sliders(&self) -> Bitboard {
        self.all(Role::Bishop) | self.all(Role::Queen)
    }

    #[inline(always)]
    pub(super) fn straight_sliders(&self) -> Bitboard {
        self.all(Role::Rook) | self.all(Role::Queen)
    }

    /// The role on a move's origin or target. An empty target is en passant, which takes a pawn.
    #[inline(always)]
    pub(crate) fn role_on(&self, square: Square) -> Role {
        self.roles[square.index()].unwrap_or(Role::Pawn)
    }

    #[inline(always)]
    pub(crate) fn color_on(&self, occupied: Square) -> Color {
        if self.side(Color::White).contains(occupied) { Color::White } else { Color::Black }
    }

    pub(super) fn piece_on(&self, square: Square) -> Option<Piece> {
        self.roles[square.index()].map(|role| Piece { color: self.color_on(square), role })
    }

    #[inline(always)]
    pub(crate) fn may(&self, castle: Castle) -> bool {
        self.castling_rights & castle.right != 0
    }

    /// Both sides' pieces that attack `square`, were the board `occupied` so.
    #[inline(always)]
    pub(crate) fn attackers(&self, square: Square, occupied: Bitboard) -> Bitboard {
        let target = Bitboard::of(square);
        attacks::pawns(Color::Black, target) & self.pieces(Color::White, Role::Pawn)
            | attacks::pawns(Color::White, target) & self.pieces(Color::Black, Role::Pawn)
            | attacks::knight(square) & self.all(Role::Knight)
            | attacks::king(square) & self.all(Role::King)
            | attacks::bishop(square, occupied) & self.diagonal_sliders()
            | attacks::rook(square, occupied) & self.straight_sliders()
    }

    #[inline(always)]
    pub(super) fn is_attacked(&self, square: Square, by: Color, occupied: Bitboard) -> bool {
        (self.attackers(square, occupied) & self.side(by)).is_occupied()
    }

    /// The squares that the waiting side attacks, seeing through the mover's king.
    #[inline(always)]
    pub(crate) fn threats(&self) -> Bitboard {
        self.attacks_of(!self.turn)
    }

    /// The squares that `side` attacks, seeing through the other king.
    #[inline(always)]
    pub(crate) fn attacks_of(&self, side: Color) -> Bitboard {
        let occupied = self.occupied() ^ self.pieces(!side, Role::King);
        let mut attacked =
            attacks::pawns(side, self.pieces(side, Role::Pawn)) | attacks::king(self.king(side));
        for from in self.pieces(side, Role::Knight) {
            attacked |= attacks::knight(from);
        }
        for from in self.side(side) & self.diagonal_sliders() {
            attacked |= attacks::bishop(from, occupied);
        }
        for from in self.side(side) & self.straight_sliders() {
            attacked |= attacks::rook(from, occupied);
        }
        attacked
    }

    /// The mover's men that alone stand between one of its sliders and the other king.
    #[inline(always)]
    pub(crate) fn discoverers(&self) -> Bitboard {
        let (king, ours) = (self.king(!self.turn), self.side(self.turn));
        let mut discoverers = Bitboard::EMPTY;
        for slider in self.sliders_aligned_with(king) & ours {
            let blockers = attacks::between(king, slider) & self.occupied();
            discoverers |= if blockers.has_several() { Bitboard::EMPTY } else { blockers };
        }
        discoverers & ours
    }

    /// Both sides' sliders that would attack `square` on an empty board.
    #[inline(always)]
    pub(super) fn sliders_aligned_with(&self, square: Square) -> Bitboard {
        attacks::diagonals(square) & self.diagonal_sliders()
            | attacks::orthogonals(square) & self.straight_sliders()
    }

    /// Whether the side to move has more than its king and pawns.
    #[inline(always)]
    pub(crate) fn mover_has_pieces(&self) -> bool {
        (self.side(self.turn) & !self.all(Role::Pawn)).has_several()
    }

    /// Whether no series of moves can mate: a lone knight, or bishops all on one colour.
    #[inline(always)]
    pub(crate) fn lacks_mating_material(&self) -> bool {
        if (self.all(Role::Pawn) | self.straight_sliders()).is_occupied() {
            return false;
        }
        let (knights, bishops) = (self.all(Role::Knight), self.all(Role::Bishop));
        let dark_bishops = bishops & Bitboard::DARK_SQUARES;
        !(knights | bishops).has_several()
            || knights.is_empty() && (dark_bishops.is_empty() || dark_bishops == bishops)
    }

    /// Whether the fifty-move rule has drawn the game. Mate outranks it.
    #[inline(always)]
    pub(crate) fn fifty_moves_passed(&self) -> bool {
        self.halfmove_clock >= 100 && !(self.in_check() && self.legal_moves().is_empty())
    }
}
