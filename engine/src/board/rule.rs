//! The rule: if the side to move has a legal capture, it must play one.
//!
//! Everything that depends on the rule asks [`Position::must_capture`].

use super::{Bitboard, Move, MoveList, Position, Role, attacks};

/// The step of [`Position::capture_test`] that settled it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptureTest {
    /// A piece that is not pinned attacks a target, so its capture is legal without more work.
    UnpinnedCapture,
    /// En passant is possible; its legality was checked when the pawn moved.
    EnPassant,
    /// Nothing is pinned and no piece attacks a target.
    NothingAttacked,
    /// Only the king attacks anything, and the safety of its targets decided.
    KingWalk(bool),
    /// The pinned pieces had to be walked.
    PinWalk(bool),
}

impl CaptureTest {
    /// Whether there is a legal capture.
    #[inline(always)]
    pub fn found(self) -> bool {
        match self {
            Self::UnpinnedCapture | Self::EnPassant => true,
            Self::NothingAttacked => false,
            Self::KingWalk(found) | Self::PinWalk(found) => found,
        }
    }
}

impl Position {
    /// Whether the side to move has a legal capture, and so must play one.
    #[inline(always)]
    pub fn must_capture(&self) -> bool {
        self.must_capture
    }

    /// The legal moves under the rule.
    #[inline]
    pub fn legal_moves(&self) -> MoveList {
        let mut moves = MoveList::new();
        if self.must_capture() {
            self.for_each_capture(|capture| moves.push(capture));
        } else {
            self.for_each_quiet(self.threats(), |quiet| moves.push(quiet));
        }
        moves
    }

    /// The slow definition of [`Position::must_capture`]: list the moves of chess, and look.
    pub fn must_capture_by_definition(&self) -> bool {
        self.chess_moves().into_iter().any(Move::is_capture)
    }

    /// Looks for a legal capture without listing moves, cheapest step first.
    #[inline(always)]
    pub fn capture_test(&self) -> CaptureTest {
        self.capture_test_with(self.find_prey())
    }

    #[inline(always)]
    pub(super) fn find_prey(&self) -> Bitboard {
        let (us, occupied) = (self.turn, self.occupied());
        let unpinned = self.side(us) & !self.pinned;
        let mut attacked = attacks::pawns(us, unpinned & self.all(Role::Pawn));
        for from in unpinned & self.all(Role::Knight) {
            attacked |= attacks::knight(from);
        }
        for from in unpinned & self.diagonal_sliders() {
            attacked |= attacks::bishop(from, occupied);
        }
        for from in unpinned & self.straight_sliders() {
            attacked |= attacks::rook(from, occupied);
        }
        attacked & self.side(!us) & self.check_answers()
    }

    #[inline(always)]
    pub(super) fn capture_test_with(&self, prey: Bitboard) -> CaptureTest {
        let (us, occupied) = (self.turn, self.occupied());
        if prey.is_occupied() {
            return CaptureTest::UnpinnedCapture;
        }
        if self.en_passant.is_some() {
            return CaptureTest::EnPassant;
        }

        let king = self.king(us);
        let beside_king = attacks::king(king) & self.side(!us);
        if (beside_king | self.pinned).is_empty() {
            return CaptureTest::NothingAttacked;
        }
        let king_captures = self.safe_for_king(beside_king).is_occupied();
        if king_captures || self.pinned.is_empty() {
            return CaptureTest::KingWalk(king_captures);
        }

        let mut along_pins = Bitboard::EMPTY;
        for from in self.pinned {
            along_pins |=
                attacks::of(us, self.role_on(from), from, occupied) & attacks::pin_ray(king, from);
        }
        CaptureTest::PinWalk((along_pins & self.side(!us) & self.check_answers()).is_occupied())
    }

    /// The number of legal lines of `depth` moves.
    pub fn perft(&self, depth: u32) -> u64 {
        match depth {
            0 => 1,
            1 => self.legal_moves().len() as u64,
            _ => self.legal_moves().iter().map(|&next| self.play(next).perft(depth - 1)).sum(),
        }
    }
}
