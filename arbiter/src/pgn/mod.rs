//! Reading and writing games.

mod game;
mod reader;
mod record;
mod tag;

pub use game::RawGame;
pub use reader::Reader;
pub use record::{GameRecord, render, tag_line, wrap};
