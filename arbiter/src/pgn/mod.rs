//! Reading and writing games.

mod reader;
mod record;

pub use reader::{RawGame, Reader};
pub use record::{GameRecord, render};
