//! Moves, packed into 16 bits.

use std::fmt;

use arrayvec::ArrayVec;

use super::{Role, Square};

/// More than any position with 16 men a side can have.
const MOVE_CAPACITY: usize = 288;

/// The moves of one position.
pub type MoveList = ArrayVec<Move, MOVE_CAPACITY>;

/// A move. It prints in coordinate notation, with castling as the king's two steps.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Move(u16);

impl Move {
    /// No move: an empty slot, a pass, or UCI's `0000`.
    pub(crate) const NONE: Self = Self(0);

    pub(super) const QUIET: u16 = 0;
    pub(super) const CASTLING: u16 = 1 << 12;
    pub(super) const CAPTURE: u16 = 4 << 12;
    pub(super) const EN_PASSANT: u16 = 5 << 12;
    /// With this bit, the two lowest flag bits name the new piece.
    const PROMOTION: u16 = 8 << 12;
    const FLAGS: u16 = 15 << 12;

    #[inline(always)]
    pub(super) const fn new(from: Square, to: Square, flags: u16) -> Self {
        Self(from.index() as u16 | (to.index() as u16) << 6 | flags)
    }

    #[inline(always)]
    pub(super) const fn promoting_to(self, role: Role) -> Self {
        Self(self.0 | Self::PROMOTION | (role as u16 - 1) << 12)
    }

    #[inline(always)]
    pub(crate) const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    #[inline(always)]
    pub(crate) const fn bits(self) -> u16 {
        self.0
    }

    #[inline(always)]
    pub(crate) const fn from(self) -> Square {
        Square::new(self.0 as usize)
    }

    #[inline(always)]
    pub(crate) const fn to(self) -> Square {
        Square::new(self.0 as usize >> 6)
    }

    /// Whether the move takes a piece. En passant does; a promotion onto an empty square does not.
    #[inline(always)]
    pub const fn is_capture(self) -> bool {
        self.0 & Self::CAPTURE != 0
    }

    #[inline(always)]
    pub(crate) const fn is_castling(self) -> bool {
        self.0 & Self::FLAGS == Self::CASTLING
    }

    #[inline(always)]
    pub(crate) const fn is_en_passant(self) -> bool {
        self.0 & Self::FLAGS == Self::EN_PASSANT
    }

    #[inline(always)]
    pub(crate) const fn promotion(self) -> Option<Role> {
        if self.0 & Self::PROMOTION == 0 {
            None
        } else {
            Some(Role::ALL[(self.0 as usize >> 12 & 3) + 1])
        }
    }

    /// Where the captured piece stands.
    #[inline(always)]
    pub(crate) const fn victim_square(self) -> Square {
        if self.is_en_passant() {
            Square::at(self.to().file(), self.from().rank())
        } else {
            self.to()
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::NONE {
            return out.write_str("0000");
        }
        write!(out, "{}{}", self.from(), self.to())?;
        self.promotion().map_or(Ok(()), |role| write!(out, "{}", role.letter()))
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
