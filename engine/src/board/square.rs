//! The 64 squares.

use std::fmt;

/// A square, numbered from a1 = 0 along the ranks to h8 = 63.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Square(u8);

impl Square {
    /// The square numbered by the low six bits of `index`.
    #[inline(always)]
    pub const fn new(index: usize) -> Self {
        Self((index & 63) as u8)
    }

    /// The square's number.
    #[inline(always)]
    pub const fn index(self) -> usize {
        // The mask lets the compiler drop bounds checks.
        (self.0 & 63) as usize
    }

    #[inline(always)]
    pub(crate) const fn at(file: usize, rank: usize) -> Self {
        Self::new(rank * 8 + file)
    }

    #[inline(always)]
    pub(crate) const fn file(self) -> usize {
        self.index() % 8
    }

    #[inline(always)]
    pub(crate) const fn rank(self) -> usize {
        self.index() / 8
    }

    /// In king's moves.
    #[inline(always)]
    pub(crate) fn distance(self, other: Self) -> i32 {
        self.file().abs_diff(other.file()).max(self.rank().abs_diff(other.rank())) as i32
    }

    #[inline(always)]
    pub(crate) const fn offset(self, steps: isize) -> Self {
        Self::new(self.index().wrapping_add_signed(steps))
    }

    pub(crate) fn parse(name: &str) -> Option<Self> {
        match *name.as_bytes() {
            [file @ b'a'..=b'h', rank @ b'1'..=b'8'] => {
                Some(Self::at(usize::from(file - b'a'), usize::from(rank - b'1')))
            }
            _ => None,
        }
    }
}

impl fmt::Display for Square {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", char::from(b'a' + self.file() as u8), self.rank() + 1)
    }
}
