//! One game: its two seats and the referee.

mod adjudicate;
mod referee;
mod seat;

pub use referee::{PlayedGame, play_game, walkover};
pub use seat::Seat;
