//! What earlier nodes learned about moves and about the evaluation's errors.
//!
//! All threads share one set, so a thread costs little memory and, on one core, little cache.
//! An update lost to a race is harmless.

use std::sync::atomic::{AtomicI16, Ordering::Relaxed};

use bytemuck::Zeroable;

use crate::board::{Bitboard, Color, Move, Piece, Position, Role};

const MOVE_LIMIT: i32 = 16_384;
const CORRECTION_LIMIT: i32 = 1024;
const CORRECTION_SLOTS: usize = 8192;
/// The number of [`PieceTo`]s, and one more for "no move".
const PIECE_TOS: usize = Piece::COUNT * 64 + 1;

#[derive(Zeroable)]
pub struct Counter(AtomicI16);

impl Counter {
    #[inline(always)]
    pub fn get(&self) -> i32 {
        i32::from(self.0.load(Relaxed))
    }

    /// Adds `bonus`, less so the closer the counter is to its limit.
    #[inline(always)]
    fn nudge(&self, bonus: i32, limit: i32) {
        let old = self.get();
        self.0.store((old + bonus - old * bonus.abs() / limit) as i16, Relaxed);
    }

    #[inline(always)]
    pub fn reward(&self, bonus: i32) {
        self.nudge(bonus, MOVE_LIMIT);
    }

    /// Moves a correction towards the `error` that a search of `depth` found.
    #[inline(always)]
    pub fn correct(&self, error: i32, depth: i32) {
        let bonus = (error * depth / 8).clamp(-CORRECTION_LIMIT / 4, CORRECTION_LIMIT / 4);
        self.nudge(bonus, CORRECTION_LIMIT);
    }
}

/// A piece arriving on a square.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PieceTo(u16);

impl PieceTo {
    pub const NONE: Self = Self(PIECE_TOS as u16 - 1);

    #[inline(always)]
    pub fn of(position: &Position, played: Move) -> Self {
        let piece = Piece { color: position.turn(), role: position.role_on(played.from()) };
        Self((piece.index() * 64 + played.to().index()) as u16)
    }
}

#[derive(Zeroable)]
pub struct History {
    quiet: [Counter; 2 * 4 * 4096],
    capture: [Counter; PIECE_TOS * 6],
    continuation: [Counter; PIECE_TOS * PIECE_TOS],
    correction: [Counter; 4 * 2 * CORRECTION_SLOTS],
}

impl History {
    pub fn clear(&self) {
        for table in [&self.quiet[..], &self.capture, &self.continuation, &self.correction] {
            table.iter().for_each(|counter| counter.0.store(0, Relaxed));
        }
    }

    /// Kept apart by whether the move leaves or enters an attack, since entering one is an offer.
    #[inline(always)]
    pub fn quiet(&self, position: &Position, threats: Bitboard, quiet: Move) -> &Counter {
        // The moves of one man lie together, so that they share cache lines.
        let origin = (position.turn() as usize * 2 + usize::from(threats.contains(quiet.from())))
            * 64
            + quiet.from().index();
        &self.quiet
            [(origin * 64 + quiet.to().index()) * 2 + usize::from(threats.contains(quiet.to()))]
    }

    #[inline(always)]
    pub fn capture(&self, position: &Position, capture: Move) -> &Counter {
        let piece_to = usize::from(PieceTo::of(position, capture).0);
        &self.capture[piece_to * 6 + position.role_on(capture.to()) as usize]
    }

    #[inline(always)]
    pub fn continuation(&self, earlier: PieceTo, next: PieceTo) -> &Counter {
        &self.continuation[usize::from(earlier.0) * PIECE_TOS + usize::from(next.0)]
    }

    /// How far searches have lately ended from the evaluation: with these pawns, with each side's
    /// pieces on these squares, and after these `recent` moves.
    #[inline(always)]
    pub fn corrections(&self, position: &Position, recent: [PieceTo; 2]) -> [&Counter; 4] {
        let pieces = |side| (position.side(side) & !position.all(Role::Pawn)).0;
        let hash = |squares: u64| squares.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 51;
        let counter = |table: usize, key: u64| {
            let slot = table * CORRECTION_SLOTS + key as usize % CORRECTION_SLOTS;
            &self.correction[slot * 2 + position.turn() as usize]
        };
        [
            counter(0, position.pawn_key()),
            counter(1, hash(pieces(Color::White))),
            counter(2, hash(pieces(Color::Black))),
            counter(3, u64::from(recent[0].0) * PIECE_TOS as u64 + u64::from(recent[1].0)),
        ]
    }
}
