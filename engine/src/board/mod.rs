//! Squares, pieces, moves and positions. The rule of the game is in `rule.rs`.

pub(crate) mod attacks;
mod bitboard;
mod castling;
mod exchange;
mod fen;
mod game;
mod movegen;
mod moves;
mod piece;
mod play;
mod position;
mod rule;
mod square;
mod zobrist;

pub use bitboard::Bitboard;
pub(crate) use castling::Castle;
pub use fen::FenError;
pub use game::{Ending, Game, MoveError};
pub(crate) use movegen::CheckSquares;
pub use moves::{Move, MoveList};
pub use piece::{Color, Piece, Role};
pub(crate) use play::Change;
pub use position::{Position, SetupError};
pub use rule::CaptureTest;
pub use square::Square;
