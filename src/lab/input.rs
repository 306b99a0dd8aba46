//! The games that a user names on the command line.

use std::io::{self, BufRead, Write, stderr, stdin};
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

/// `place` is a file and a line, and `part` is what has the bytes.
pub fn warn_of_foreign_bytes(place: &str, part: &str) {
    let way_out = "save the file as UTF-8 to see the letters";
    _ = writeln!(
        stderr(),
        "warning: {place}: {part} is not UTF-8, so names show bytes such as \\xfc; {way_out}"
    );
}
