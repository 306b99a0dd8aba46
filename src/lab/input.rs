//! The games that a user names on the command line.

use std::io::{self, BufRead, stdin};
use std::path::Path;

/// The text of a PGN file, or of standard input for `-`.
pub fn open_pgn(path: &Path) -> io::Result<Box<dyn BufRead>> {
    let mut input: Box<dyn BufRead> = match path == Path::new("-") {
        true => Box::new(arbiter::decode_text(stdin())),
        false => Box::new(arbiter::open_text(path)?),
    };
    if input.fill_buf()?.contains(&0) {
        return Err(io::Error::other("it is not plain text; unpack it, or save it as UTF-8"));
    }
    Ok(input)
}
