//! Reading and writing games.

mod game;
mod reader;
mod record;
mod remarks;
mod result;
mod tag;

pub use game::RawGame;
pub use reader::Reader;
pub use record::{GameRecord, as_tag_value, render, tag_line, wrap};
pub use remarks::{Remarks, without_commands};
pub use result::read_result;
