//! Sets of squares.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

use super::{Color, Square};

/// A set of squares: bit `n` is square `n`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bitboard(pub u64);

impl Bitboard {
    pub(crate) const EMPTY: Self = Self(0);
    pub(crate) const FULL: Self = Self(!0);
    pub(crate) const FILE_A: Self = Self(0x0101_0101_0101_0101);
    pub(crate) const FILE_H: Self = Self(Self::FILE_A.0 << 7);
    pub(crate) const BACK_RANKS: Self = Self(0xff00_0000_0000_00ff);
    pub(crate) const DARK_SQUARES: Self = Self(0xaa55_aa55_aa55_aa55);

    #[inline(always)]
    pub(crate) const fn of(square: Square) -> Self {
        Self(1 << square.index())
    }

    #[inline(always)]
    pub(crate) const fn rank(rank: usize) -> Self {
        Self(0xff << (8 * rank))
    }

    #[inline(always)]
    pub(crate) const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub(crate) const fn is_occupied(self) -> bool {
        self.0 != 0
    }

    #[inline(always)]
    pub(crate) const fn has_several(self) -> bool {
        self.0 & self.0.wrapping_sub(1) != 0
    }

    #[inline(always)]
    pub(crate) const fn contains(self, square: Square) -> bool {
        self.0 >> square.index() & 1 != 0
    }

    #[inline(always)]
    pub(crate) const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The lowest square of a set that is not empty.
    #[inline(always)]
    pub(crate) const fn first(self) -> Square {
        Square::new(self.0.trailing_zeros() as usize)
    }

    /// Each square moved one rank in the direction of `color`'s pawns.
    #[inline(always)]
    pub(crate) const fn advanced(self, color: Color) -> Self {
        match color {
            Color::White => Self(self.0 << 8),
            Color::Black => Self(self.0 >> 8),
        }
    }

    #[inline(always)]
    pub(crate) const fn east(self) -> Self {
        Self((self.0 & !Self::FILE_H.0) << 1)
    }

    #[inline(always)]
    pub(crate) const fn west(self) -> Self {
        Self((self.0 & !Self::FILE_A.0) >> 1)
    }
}

impl Iterator for Bitboard {
    type Item = Square;

    #[inline(always)]
    fn next(&mut self) -> Option<Square> {
        if self.is_empty() {
            return None;
        }
        let square = self.first();
        self.0 &= self.0 - 1;
        Some(square)
    }
}

impl Not for Bitboard {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

macro_rules! set_operator {
    ($operator:ident::$method:ident, $assigning:ident::$assign:ident) => {
        impl $operator for Bitboard {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl $assigning for Bitboard {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                self.0.$assign(other.0);
            }
        }
    };
}

set_operator!(BitAnd::bitand, BitAndAssign::bitand_assign);
set_operator!(BitOr::bitor, BitOrAssign::bitor_assign);
set_operator!(BitXor::bitxor, BitXorAssign::bitxor_assign);
