//! The random numbers that position keys are made of.

use super::{Piece, Square};

const PIECE_KEYS: usize = Piece::COUNT * 64;

/// The output of SplitMix64.
static KEYS: [u64; PIECE_KEYS + 16 + 8] = {
    let (mut keys, mut index) = ([0; PIECE_KEYS + 16 + 8], 0);
    while index < keys.len() {
        let mut mixed = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        keys[index] = mixed ^ mixed >> 31;
        index += 1;
    }
    keys
};

pub const BLACK_TO_MOVE: u64 = 0xd6e8_feb8_6659_fd93;

#[inline(always)]
pub fn piece(piece: Piece, square: Square) -> u64 {
    KEYS[piece.index() * 64 + square.index()]
}

#[inline(always)]
pub fn castling(rights: u8) -> u64 {
    KEYS[PIECE_KEYS + usize::from(rights & 15)]
}

#[inline(always)]
pub fn en_passant(target: Square) -> u64 {
    KEYS[PIECE_KEYS + 16 + target.file()]
}
