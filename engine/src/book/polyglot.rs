//! Polyglot's format: entries of 16 bytes, in the order of their keys.

use crate::board::{Bitboard, Castle, Color, Game, Move, Role, Square};

/// The format's 781 numbers: 768 for the men, 4 for castling, 8 for en passant and 1 for the turn.
static NUMBERS: &[u8; 781 * 8] = include_bytes!("../../data/polyglot-keys.bin");
const CASTLING: usize = 768;
const EN_PASSANT: usize = 772;
const WHITE_TO_MOVE: usize = 780;

pub const ENTRY_BYTES: usize = 16;

/// One move of one position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BookEntry {
    pub(super) key: u64,
    /// From the lowest bit: 6 for the target, 6 for the origin and 3 for a promotion.
    pub(super) coded_move: u16,
    pub(super) weight: u16,
}

impl BookEntry {
    /// `played` is chosen in proportion to its `weight`.
    pub fn new(game: &Game, played: Move, weight: u16) -> Self {
        Self { key: key(game), coded_move: encode(played), weight }
    }

    pub(super) fn from_bytes(bytes: &[u8; ENTRY_BYTES]) -> Self {
        let bits = u128::from_be_bytes(*bytes);
        Self {
            key: (bits >> 64) as u64,
            coded_move: (bits >> 48) as u16,
            weight: (bits >> 32) as u16,
        }
    }

    /// The last four bytes are for a GUI's learning, and stay 0.
    pub(super) fn to_bytes(self) -> [u8; ENTRY_BYTES] {
        let Self { key, coded_move, weight } = self;
        (u128::from(key) << 64 | u128::from(coded_move) << 48 | u128::from(weight) << 32)
            .to_be_bytes()
    }

    /// Its move in coordinates, with castling as the king taking its rook. `None` if it is no move.
    pub(super) fn coordinates(self) -> Option<String> {
        let code = usize::from(self.coded_move);
        let promotion = ["", "n", "b", "r", "q"].get(code >> 12)?;
        Some(format!("{}{}{promotion}", Square::new(code >> 6), Square::new(code)))
    }
}

fn encode(played: Move) -> u16 {
    let (from, mut to) = (played.from(), played.to());
    if played.is_castling() {
        to = Square::at(if to.file() > from.file() { 7 } else { 0 }, to.rank());
    }
    let promotion = played.promotion().map_or(0, |role| role as usize);
    (promotion << 12 | from.index() << 6 | to.index()) as u16
}

/// Polyglot's key for the position on the board.
pub fn key(game: &Game) -> u64 {
    let position = game.position();
    let men = position.occupied().map(|square| {
        let is_white = position.color_on(square) == Color::White;
        (2 * position.role_on(square) as usize + usize::from(is_white)) * 64 + square.index()
    });
    let rights = (CASTLING..).zip(Castle::ALL).filter(|(_, castle)| position.may(*castle));
    men.chain(rights.map(|(index, _)| index))
        .chain(en_passant_file(game).map(|file| EN_PASSANT + file))
        .chain((position.turn() == Color::White).then_some(WHITE_TO_MOVE))
        .fold(0, |key, index| key ^ u64::from_be_bytes(NUMBERS.as_chunks().0[index]))
}

/// The format counts a pawn beside the one that made two steps, even where the capture is illegal.
/// A position keeps only a legal one, so the one before it is needed.
fn en_passant_file(game: &Game) -> Option<usize> {
    let (position, us) = (game.position(), game.position().turn());
    let Some(before) = game.previous() else { return position.en_passant().map(Square::file) };
    let mut moved = position.pieces(!us, Role::Pawn) ^ before.pieces(!us, Role::Pawn);
    let landed: Bitboard = moved & position.occupied();
    let (low, high) = (moved.next()?, moved.next()?);
    let beside = (landed.east() | landed.west()) & position.pieces(us, Role::Pawn);
    (high.index() - low.index() == 16 && beside.is_occupied()).then_some(low.file())
}
