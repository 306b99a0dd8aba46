//! The four ways to castle, and the rights to them.

use super::{Color, Square};

/// One way to castle.
#[derive(Clone, Copy)]
pub struct Castle {
    /// Its bit in a position's rights.
    pub right: u8,
    pub letter: char,
    pub color: Color,
    pub king_from: Square,
    pub king_to: Square,
    pub rook_from: Square,
    pub rook_to: Square,
}

impl Castle {
    pub const ALL: [Self; 4] = [
        Self::new(Color::White, true),
        Self::new(Color::White, false),
        Self::new(Color::Black, true),
        Self::new(Color::Black, false),
    ];

    #[inline(always)]
    pub const fn new(color: Color, kingside: bool) -> Self {
        let rank = color.relative_rank(0);
        let number = 2 * color as usize + !kingside as usize;
        let (king_to, rook_from, rook_to) = if kingside { (6, 7, 5) } else { (2, 0, 3) };
        Self {
            right: 1 << number,
            letter: b"KQkq"[number] as char,
            color,
            king_from: Square::at(4, rank),
            king_to: Square::at(king_to, rank),
            rook_from: Square::at(rook_from, rank),
            rook_to: Square::at(rook_to, rank),
        }
    }
}

/// By square: the rights that end when a move starts or lands there.
pub static RIGHTS_LOST: [u8; 64] = {
    let (mut lost, mut index) = ([0; 64], 0);
    while index < Castle::ALL.len() {
        let castle = Castle::ALL[index];
        lost[castle.king_from.index()] |= castle.right;
        lost[castle.rook_from.index()] |= castle.right;
        index += 1;
    }
    lost
};
