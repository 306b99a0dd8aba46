//! Making moves.

use super::castling::{Castle, RIGHTS_LOST};
use super::{Bitboard, Color, Move, Piece, Position, Role, Square, attacks, zobrist};

/// What a move takes off the board and puts on it. The first of each pair is the moving piece.
#[derive(Clone, Copy)]
pub struct Change {
    pub lifted: (Piece, Square),
    pub placed: (Piece, Square),
    /// The captured piece, or the castling rook.
    pub also_lifted: Option<(Piece, Square)>,
    /// The castling rook.
    pub also_placed: Option<(Piece, Square)>,
}

impl Position {
    /// The position after `legal_move`, which must be one of [`Position::legal_moves`].
    #[inline(always)]
    #[must_use]
    pub fn play(&self, legal_move: Move) -> Self {
        let mut next = self.clone();
        next.apply(legal_move, &self.change(legal_move));
        next
    }

    #[inline(always)]
    pub(crate) fn change(&self, played: Move) -> Change {
        let (color, role) = (self.turn, self.role_on(played.from()));
        let mut change = Change {
            lifted: (Piece { color, role }, played.from()),
            placed: (Piece { color, role: played.promotion().unwrap_or(role) }, played.to()),
            also_lifted: None,
            also_placed: None,
        };
        if played.is_capture() {
            let victim = Piece { color: !color, role: self.role_on(played.to()) };
            change.also_lifted = Some((victim, played.victim_square()));
        } else if played.is_castling() {
            let castle = Castle::new(color, played.to().file() > played.from().file());
            let rook = Piece { color, role: Role::Rook };
            change.also_lifted = Some((rook, castle.rook_from));
            change.also_placed = Some((rook, castle.rook_to));
        }
        change
    }

    /// Nearly always the key after `played`; early enough to prefetch its table entry.
    #[inline(always)]
    pub(crate) fn likely_key_after(&self, change: &Change) -> u64 {
        let mut key = self.key ^ zobrist::BLACK_TO_MOVE;
        key ^= zobrist::piece(change.lifted.0, change.lifted.1);
        key ^= zobrist::piece(change.placed.0, change.placed.1);
        key ^ change.also_lifted.map_or(0, |(piece, square)| zobrist::piece(piece, square))
    }

    #[inline(always)]
    pub(crate) fn apply(&mut self, played: Move, change: &Change) {
        let (from, to) = (played.from(), played.to());
        let pawn_moved = change.lifted.0.role == Role::Pawn;
        self.lift(change.lifted.0, from);
        if let Some((piece, square)) = change.also_lifted {
            self.lift(piece, square);
        }
        self.put(change.placed.0, to);
        if let Some((piece, square)) = change.also_placed {
            self.put(piece, square);
        }
        self.set_castling_rights(
            self.castling_rights & !(RIGHTS_LOST[from.index()] | RIGHTS_LOST[to.index()]),
        );
        let irreversible = pawn_moved | played.is_capture();
        self.halfmove_clock = if irreversible { 0 } else { self.halfmove_clock.saturating_add(1) };
        self.end_turn();
        if pawn_moved && from.index() ^ to.index() == 16 {
            self.offer_en_passant(Square::new((from.index() + to.index()) / 2));
        }
        self.survey();
    }

    /// The position if the side to move, which is not in check, could pass.
    #[inline(always)]
    pub(crate) fn pass(&self) -> Self {
        let mut next = self.clone();
        // No repetition reaches back across a pass.
        next.halfmove_clock = 0;
        next.end_turn();
        next.survey();
        next
    }

    #[inline(always)]
    fn end_turn(&mut self) {
        if let Some(target) = self.en_passant.take() {
            self.key ^= zobrist::en_passant(target);
        }
        self.fullmove_number =
            self.fullmove_number.saturating_add(u16::from(self.turn == Color::Black));
        self.turn = !self.turn;
        self.key ^= zobrist::BLACK_TO_MOVE;
    }

    #[inline(always)]
    pub(super) fn set_castling_rights(&mut self, rights: u8) {
        self.key ^= zobrist::castling(self.castling_rights) ^ zobrist::castling(rights);
        self.castling_rights = rights;
    }

    /// Records that a pawn has just crossed `target`, if it can legally be taken there.
    #[inline(always)]
    pub(super) fn offer_en_passant(&mut self, target: Square) {
        if self.en_passant_capturers(target).is_occupied() {
            self.en_passant = Some(target);
            self.key ^= zobrist::en_passant(target);
        }
    }

    #[inline(always)]
    pub(super) fn put(&mut self, piece: Piece, square: Square) {
        self.toggle(piece, square);
        self.roles[square.index()] = Some(piece.role);
    }

    #[inline(always)]
    fn lift(&mut self, piece: Piece, square: Square) {
        self.toggle(piece, square);
        self.roles[square.index()] = None;
    }

    #[inline(always)]
    fn toggle(&mut self, piece: Piece, square: Square) {
        self.by_role[piece.role as usize] ^= Bitboard::of(square);
        self.by_color[piece.color as usize] ^= Bitboard::of(square);
        let key = zobrist::piece(piece, square);
        self.key ^= key;
        self.pawn_key ^= if piece.role == Role::Pawn { key } else { 0 };
    }

    /// Works out checks, pins and whether a capture is due.
    #[inline(always)]
    pub(super) fn survey(&mut self) {
        let (king, enemies) = (self.king(self.turn), self.side(!self.turn));
        let leapers = attacks::pawns(self.turn, Bitboard::of(king)) & self.all(Role::Pawn)
            | attacks::knight(king) & self.all(Role::Knight);
        let (mut checkers, mut pinned) = (leapers & enemies, Bitboard::EMPTY);
        for slider in self.sliders_aligned_with(king) & enemies {
            let blockers = attacks::between(king, slider) & self.occupied();
            checkers |= if blockers.is_empty() { Bitboard::of(slider) } else { Bitboard::EMPTY };
            pinned |= if blockers.has_several() { Bitboard::EMPTY } else { blockers };
        }
        self.checkers = checkers;
        self.pinned = pinned & !enemies;
        self.prey = self.find_prey();
        self.must_capture = self.capture_test_with(self.prey).found();
    }
}
