//! One game: its clocks, its two seats and the referee.

mod adjudicate;
mod clock;
mod referee;
mod seat;

pub use clock::Clock;
pub use referee::{PlayedGame, play_game};
pub use seat::Seat;
