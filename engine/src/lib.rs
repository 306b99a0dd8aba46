//! A forced-capture chess engine: board, search, NNUE, UCI and XBoard.
//!
//! The game is ordinary chess, except that a legal capture must be played.

pub mod bench;
mod board;
pub mod book;
mod engine;
pub mod nnue;
mod pages;
mod pinning;
mod protocol;
mod reclaim;
mod score;
mod search;
mod simd;
pub mod tuning;

pub use board::{
    Bitboard, CaptureTest, Color, Ending, FenError, Game, Move, MoveError, MoveList, Piece,
    Position, Role, SetupError, Square,
};
pub use engine::SettingError;
pub use pinning::pin_process;
pub use protocol::{Startup, serve};
pub use score::Score;
pub use search::{Bound, Choice, Entry, OutOfMemory, Searcher, Table, ThreadCount, TreeShape};
pub use simd::InstructionSet;
