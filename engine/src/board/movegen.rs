//! The legal moves of ordinary chess, as captures and quiet moves. The rule chooses between them.

use super::castling::Castle;
use super::{Bitboard, Color, Move, MoveList, Position, Role, Square, attacks};

/// By role: the squares from which a side's pieces would attack the other king.
#[derive(Clone, Copy)]
pub struct CheckSquares([Bitboard; 6]);

impl CheckSquares {
    pub const NONE: Self = Self([Bitboard::EMPTY; 6]);

    #[inline(always)]
    pub fn of(&self, role: Role) -> Bitboard {
        self.0[role as usize]
    }

    /// Whether the piece that `quiet` moves lands on one of its own.
    #[inline(always)]
    pub fn are_reached_by(&self, position: &Position, quiet: Move) -> bool {
        self.of(position.role_on(quiet.from())).contains(quiet.to())
    }
}

impl Position {
    /// Every move that ordinary chess allows.
    pub(super) fn chess_moves(&self) -> MoveList {
        let mut moves = MoveList::new();
        self.for_each_capture(|capture| moves.push(capture));
        self.for_each_quiet(self.threats(), |quiet| moves.push(quiet));
        moves
    }

    #[inline(always)]
    pub(crate) fn for_each_capture(&self, mut emit: impl FnMut(Move)) {
        let us = self.turn;
        let targets = self.side(!us) & self.check_answers();
        let ahead = self.pieces(us, Role::Pawn).advanced(us);
        self.pawn_moves(ahead.east() & targets, us.forward() + 1, Move::CAPTURE, &mut emit);
        self.pawn_moves(ahead.west() & targets, us.forward() - 1, Move::CAPTURE, &mut emit);
        self.en_passant_captures(&mut emit);
        self.piece_moves(targets, Move::CAPTURE, &mut emit);
        self.king_captures(&mut emit);
    }

    /// The moves of [`Position::for_each_capture`] in another order. It is faster, as there are
    /// usually far fewer victims than pieces.
    #[inline(always)]
    pub(crate) fn for_each_capture_by_victim(&self, mut emit: impl FnMut(Move)) {
        let (us, occupied) = (self.turn, self.occupied());
        let is_last_rank = |to| Bitboard::BACK_RANKS.contains(to);
        let mut victims = self.prey;
        for from in self.pinned {
            victims |= self.freedom(from) & self.side(!us) & self.check_answers();
        }
        for to in victims {
            for from in self.attackers(to, occupied) & self.side(us) & !self.all(Role::King) {
                let capture = Move::new(from, to, Move::CAPTURE);
                if !self.freedom(from).contains(to) {
                    continue;
                }
                if is_last_rank(to) & self.all(Role::Pawn).contains(from) {
                    promotions(capture, &mut emit);
                } else {
                    emit(capture);
                }
            }
        }
        self.en_passant_captures(&mut emit);
        self.king_captures(&mut emit);
    }

    #[inline(always)]
    fn en_passant_captures(&self, emit: &mut impl FnMut(Move)) {
        if let Some(target) = self.en_passant {
            for from in self.en_passant_capturers(target) {
                emit(Move::new(from, target, Move::EN_PASSANT));
            }
        }
    }

    #[inline(always)]
    fn king_captures(&self, emit: &mut impl FnMut(Move)) {
        let king = self.king(self.turn);
        for to in self.safe_for_king(attacks::king(king) & self.side(!self.turn)) {
            emit(Move::new(king, to, Move::CAPTURE));
        }
    }

    /// `threats` is [`Position::threats`], which the search has at hand.
    #[inline(always)]
    pub(crate) fn for_each_quiet(&self, threats: Bitboard, mut emit: impl FnMut(Move)) {
        let (us, king, empty) = (self.turn, self.king(self.turn), !self.occupied());
        let targets = empty & self.check_answers();
        let (single, double) = self.pawn_pushes(us, self.pieces(us, Role::Pawn));
        self.pawn_moves(single & targets, us.forward(), Move::QUIET, &mut emit);
        self.pawn_moves(double & targets, 2 * us.forward(), Move::QUIET, &mut emit);
        self.piece_moves(targets, Move::QUIET, &mut emit);
        for to in attacks::king(king) & empty & !threats {
            emit(Move::new(king, to, Move::QUIET));
        }
        for castle in [Castle::new(us, true), Castle::new(us, false)] {
            if self.can_castle(castle, threats) {
                emit(Move::new(king, castle.king_to, Move::CASTLING));
            }
        }
    }

    /// Whether `candidate`, any 16 bits from a table, is among [`Position::for_each_quiet`]'s moves.
    #[inline(always)]
    pub(crate) fn is_legal_quiet(&self, candidate: Move, threats: Bitboard) -> bool {
        let (us, from, to) = (self.turn, candidate.from(), candidate.to());
        if !self.side(us).contains(from) || self.occupied().contains(to) {
            return false;
        }
        let (role, plain) = (self.role_on(from), Move::new(from, to, Move::QUIET));
        if candidate.is_castling() {
            let castle = Castle::new(us, to.file() > from.file());
            return (from, to) == (castle.king_from, castle.king_to)
                && self.can_castle(castle, threats);
        }
        let well_formed = if role == Role::Pawn && Bitboard::BACK_RANKS.contains(to) {
            candidate.promotion().is_some() && !candidate.is_capture()
        } else {
            candidate == plain
        };
        let reach = match role {
            Role::King => return well_formed && (attacks::king(from) & !threats).contains(to),
            Role::Pawn => {
                let (single, double) = self.pawn_pushes(us, Bitboard::of(from));
                single | double
            }
            _ => attacks::of(us, role, from, self.occupied()),
        };
        well_formed && (reach & self.check_answers() & self.freedom(from)).contains(to)
    }

    #[inline(always)]
    pub(crate) fn check_squares(&self, side: Color) -> CheckSquares {
        let (mut squares, them) = (CheckSquares::NONE, !side);
        for role in Role::ALL {
            squares.0[role as usize] = attacks::of(them, role, self.king(them), self.occupied());
        }
        squares
    }

    /// Whether the mover, who is not in check, is down to a king and pawns that cannot move.
    #[inline(always)]
    pub(crate) fn is_bare_stalemate(&self) -> bool {
        let us = self.turn;
        !self.mover_has_pieces()
            && !self.must_capture
            && self.pawn_pushes(us, self.pieces(us, Role::Pawn)).0.is_empty()
            && (attacks::king(self.king(us)) & !self.side(us) & !self.threats()).is_empty()
    }

    /// Where a piece other than the king may land, as far as checks go.
    #[inline(always)]
    pub(super) fn check_answers(&self) -> Bitboard {
        if self.checkers.is_empty() {
            Bitboard::FULL
        } else if self.checkers.has_several() {
            Bitboard::EMPTY
        } else {
            self.checkers | attacks::between(self.king(self.turn), self.checkers.first())
        }
    }

    /// Those of `squares` on which the mover's king would not be attacked.
    #[inline(always)]
    pub(super) fn safe_for_king(&self, squares: Bitboard) -> Bitboard {
        let without_king = self.occupied() ^ self.pieces(self.turn, Role::King);
        let mut safe = Bitboard::EMPTY;
        for square in squares {
            if !self.is_attacked(square, !self.turn, without_king) {
                safe |= Bitboard::of(square);
            }
        }
        safe
    }

    /// The pawns that can legally capture en passant on `target`.
    #[inline(always)]
    pub(super) fn en_passant_capturers(&self, target: Square) -> Bitboard {
        let us = self.turn;
        let victim = Bitboard::of(target).advanced(!us);
        let mut capturers = Bitboard::EMPTY;
        for from in attacks::pawns(!us, Bitboard::of(target)) & self.pieces(us, Role::Pawn) {
            // Two pawns leave the rank at once, so the pin table does not cover this.
            let after = self.occupied() ^ Bitboard::of(from) ^ Bitboard::of(target) ^ victim;
            if (self.attackers(self.king(us), after) & self.side(!us) & !victim).is_empty() {
                capturers |= Bitboard::of(from);
            }
        }
        capturers
    }

    /// Where the piece on `from` may go, as far as pins go.
    #[inline(always)]
    fn freedom(&self, from: Square) -> Bitboard {
        if self.pinned.contains(from) {
            attacks::pin_ray(self.king(self.turn), from)
        } else {
            Bitboard::FULL
        }
    }

    #[inline(always)]
    pub(crate) fn pawn_pushes(&self, side: Color, pawns: Bitboard) -> (Bitboard, Bitboard) {
        let empty = !self.occupied();
        let single = pawns.advanced(side) & empty;
        (single, (single & Bitboard::rank(side.relative_rank(2))).advanced(side) & empty)
    }

    #[inline(always)]
    fn pawn_moves(&self, landings: Bitboard, step: isize, flags: u16, emit: &mut impl FnMut(Move)) {
        for to in landings {
            let from = to.offset(-step);
            if !self.freedom(from).contains(to) {
                continue;
            }
            let pawn_move = Move::new(from, to, flags);
            if Bitboard::BACK_RANKS.contains(to) {
                promotions(pawn_move, emit);
            } else {
                emit(pawn_move);
            }
        }
    }

    #[inline(always)]
    fn piece_moves(&self, targets: Bitboard, flags: u16, emit: &mut impl FnMut(Move)) {
        let (ours, occupied) = (self.side(self.turn), self.occupied());
        for from in ours & self.all(Role::Knight) & !self.pinned {
            for to in attacks::knight(from) & targets {
                emit(Move::new(from, to, flags));
            }
        }
        for from in ours & self.diagonal_sliders() {
            for to in attacks::bishop(from, occupied) & targets & self.freedom(from) {
                emit(Move::new(from, to, flags));
            }
        }
        for from in ours & self.straight_sliders() {
            for to in attacks::rook(from, occupied) & targets & self.freedom(from) {
                emit(Move::new(from, to, flags));
            }
        }
    }

    #[inline(always)]
    fn can_castle(&self, castle: Castle, threats: Bitboard) -> bool {
        let king_path = Bitboard::of(castle.king_from)
            | Bitboard::of(castle.rook_to)
            | Bitboard::of(castle.king_to);
        self.may(castle)
            && (attacks::between(castle.king_from, castle.rook_from) & self.occupied()).is_empty()
            && (king_path & threats).is_empty()
    }
}

#[inline(always)]
fn promotions(pawn_move: Move, emit: &mut impl FnMut(Move)) {
    for role in [Role::Queen, Role::Rook, Role::Bishop, Role::Knight] {
        emit(pawn_move.promoting_to(role));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn perft_positions() -> impl Iterator<Item = Position> {
        let listed = include_str!("../../tests/data/perft.epd").lines();
        let listed = listed.filter(|line| line.contains(';') && !line.starts_with('#'));
        listed.map(|line| line.split(';').next().unwrap().parse().unwrap())
    }

    #[test]
    fn listing_by_victim_gives_the_same_captures() {
        fn check(position: &Position, depth: u32) {
            let (mut by_piece, mut by_victim) = (vec![], vec![]);
            position.for_each_capture(|capture| by_piece.push(capture.bits()));
            position.for_each_capture_by_victim(|capture| by_victim.push(capture.bits()));
            by_piece.sort_unstable();
            by_victim.sort_unstable();
            assert_eq!(by_victim, by_piece, "{position}");
            if depth > 0 {
                position.chess_moves().iter().for_each(|&it| check(&position.play(it), depth - 1));
            }
        }
        perft_positions().for_each(|position| check(&position, 3));
    }

    #[test]
    fn no_bit_pattern_passes_for_a_quiet_move_unless_it_is_one() {
        for position in perft_positions() {
            let quiets: Vec<_> =
                position.chess_moves().into_iter().filter(|m| !m.is_capture()).collect();
            for candidate in (0..=u16::MAX).map(Move::from_bits) {
                let accepted = position.is_legal_quiet(candidate, position.threats());
                assert_eq!(accepted, quiets.contains(&candidate), "{candidate} in {position}");
            }
        }
    }
}
