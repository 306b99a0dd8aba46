//! Whole lines in and out.

use std::fmt::Display;
use std::io::{BufRead, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};

/// Room for a game of 200,000 plies.
const MAX_LINE_BYTES: u64 = 1 << 20;

#[derive(Debug, thiserror::Error)]
#[error("a line of over {MAX_LINE_BYTES} bytes was ignored")]
pub struct LineTooLong;

pub type InputLine = Result<String, LineTooLong>;

/// The lines of the input that are not blank, trimmed. A read error is its end.
pub struct Lines<R>(R);

impl<R: BufRead> Lines<R> {
    pub fn new(input: R) -> Self {
        Self(input)
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = InputLine;

    fn next(&mut self) -> Option<InputLine> {
        loop {
            let mut bytes = Vec::new();
            match self.0.by_ref().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut bytes).ok()? {
                0 => return None,
                length if length as u64 > MAX_LINE_BYTES && !bytes.ends_with(b"\n") => {
                    self.0.skip_until(b'\n').ok()?;
                    return Some(Err(LineTooLong));
                }
                _ => {}
            }
            let text = String::from_utf8_lossy(&bytes);
            let line = text.trim_start_matches('\u{feff}').trim();
            if !line.is_empty() {
                return Some(Ok(line.to_owned()));
            }
        }
    }
}

/// The output, which any thread may write to without lines interleaving.
#[derive(Clone)]
pub struct Output(Arc<Mutex<dyn Write + Send>>);

impl Output {
    pub fn new(output: impl Write + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(output)))
    }

    /// A failed write is ignored: the GUI has gone, and the input will end too.
    pub fn line(&self, text: impl Display) {
        let line = format!("{text}\n");
        let mut output = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        _ = output.write_all(line.as_bytes()).and_then(|()| output.flush());
    }
}
