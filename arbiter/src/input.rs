//! Files that people bring, as UTF-8.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

/// The text of a file, which is unpacked if its name ends in `.gz`. See [`decode_text`].
pub fn open_text(path: &Path) -> io::Result<impl BufRead + use<>> {
    let file = File::open(path)?;
    let is_packed = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("gz"));
    let bytes: Box<dyn Read> =
        if is_packed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    Ok(decode_text(bytes))
}

/// Turns UTF-16 that has a byte-order mark into UTF-8, and passes all else on as it is.
pub fn decode_text(bytes: impl Read) -> impl BufRead {
    let mut decoder = DecodeReaderBytesBuilder::new();
    BufReader::with_capacity(1 << 16, decoder.utf8_passthru(true).strip_bom(true).build(bytes))
}
