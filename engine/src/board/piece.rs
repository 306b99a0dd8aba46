//! Colours, roles and pieces.

use std::fmt;
use std::ops::Not;

/// A side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Color {
    White,
    Black,
}

impl Color {
    /// White, then Black.
    pub const ALL: [Self; 2] = [Self::White, Self::Black];

    /// The change in square number when one of this side's pawns advances.
    #[inline(always)]
    pub(crate) const fn forward(self) -> isize {
        8 - 16 * self as isize
    }

    /// The board's rank that is `rank` steps from this side's back rank.
    #[inline(always)]
    pub(crate) const fn relative_rank(self, rank: usize) -> usize {
        rank ^ (7 * self as usize)
    }
}

impl Not for Color {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        match self {
            Self::White => Self::Black,
            Self::Black => Self::White,
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, out)
    }
}

/// A kind of piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Role {
    Pawn,
    Knight,
    Bishop,
    Rook,
    Queen,
    King,
}

impl Role {
    /// From the least valuable to the king.
    pub const ALL: [Self; 6] =
        [Self::Pawn, Self::Knight, Self::Bishop, Self::Rook, Self::Queen, Self::King];

    pub(crate) fn letter(self) -> char {
        char::from(b"pnbrqk"[self as usize])
    }

    /// Material worth in centipawns. A king is never captured, so it has none.
    #[inline(always)]
    pub const fn value(self) -> i32 {
        [100, 300, 300, 500, 900, 0][self as usize]
    }
}

/// A role of one colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Piece {
    pub color: Color,
    pub role: Role,
}

impl Piece {
    pub(crate) const COUNT: usize = 12;

    #[inline(always)]
    pub(crate) const fn index(self) -> usize {
        self.color as usize * 6 + self.role as usize
    }

    pub(crate) fn letter(self) -> char {
        match self.color {
            Color::White => self.role.letter().to_ascii_uppercase(),
            Color::Black => self.role.letter(),
        }
    }

    pub(crate) fn from_letter(letter: char) -> Option<Self> {
        let role =
            Role::ALL.into_iter().find(|role| role.letter() == letter.to_ascii_lowercase())?;
        let color = if letter.is_ascii_uppercase() { Color::White } else { Color::Black };
        Some(Self { color, role })
    }
}
