//! What passed between the arbiter and the engines of one game.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};

use jiff::Timestamp;

/// The oldest text is dropped beyond this, so that an engine's flood fills neither memory nor disk.
const LIMIT_MIB: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stream {
    Input,
    Output,
    Errors,
}

/// Bytes as they were read or written. Lines are made of them only once the clocks have stopped.
#[derive(Debug)]
struct Chunk {
    time: Timestamp,
    seat: usize,
    stream: Stream,
    bytes: Vec<u8>,
}

impl Chunk {
    fn size(&self) -> usize {
        size_of::<Self>() + self.bytes.len()
    }
}

#[derive(Debug, Default)]
struct Chunks {
    kept: VecDeque<Chunk>,
    size: usize,
    has_dropped: bool,
}

/// Clones write to the same record.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    chunks: Arc<Mutex<Chunks>>,
    seat: usize,
}

impl Transcript {
    pub fn for_seat(&self, seat: usize) -> Self {
        Self { seat, ..self.clone() }
    }

    pub fn record(&self, stream: Stream, bytes: &[u8]) {
        let chunk = Chunk { time: Timestamp::now(), seat: self.seat, stream, bytes: bytes.into() };
        let mut chunks = self.chunks.lock().expect("no holder panics");
        chunks.size += chunk.size();
        chunks.kept.push_back(chunk);
        while chunks.size > LIMIT_MIB << 20
            && let Some(oldest) = chunks.kept.pop_front()
        {
            (chunks.size, chunks.has_dropped) = (chunks.size - oldest.size(), true);
        }
    }

    /// Empties the record. `heading` begins a line, from its time and its seat.
    pub fn take_lines(&self, heading: impl Fn(Timestamp, usize) -> String) -> Vec<String> {
        let chunks = std::mem::take(&mut *self.chunks.lock().expect("no holder panics"));
        let dropped = format!("# Only the last {LIMIT_MIB} MiB are kept.");
        let mut lines = Vec::from_iter(chunks.has_dropped.then_some(dropped));
        let line = |chunk: &Chunk, bytes: &[u8]| {
            let mark = match chunk.stream {
                Stream::Input => '<',
                Stream::Output => '>',
                Stream::Errors => '!',
            };
            let text = String::from_utf8_lossy(bytes).trim_end().replace(char::is_control, " ");
            format!("{}{mark} {text}", heading(chunk.time, chunk.seat))
        };
        let mut unfinished = BTreeMap::new();
        for chunk in &chunks.kept {
            for piece in chunk.bytes.split_inclusive(|&byte| byte == b'\n') {
                let source = (chunk.seat, chunk.stream);
                let (_, mut bytes) = unfinished.remove(&source).unwrap_or((chunk, Vec::new()));
                bytes.extend_from_slice(piece);
                match bytes.ends_with(b"\n") {
                    true => lines.push(line(chunk, &bytes)),
                    false => _ = unfinished.insert(source, (chunk, bytes)),
                }
            }
        }
        let rest = unfinished.into_values();
        lines.extend(rest.map(|(chunk, bytes)| line(chunk, &bytes) + " (no end of line)"));
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_joined_across_reads_and_a_flood_is_bounded() {
        let first = Transcript::default();
        let take = || first.take_lines(|_, seat| seat.to_string());
        first.record(Stream::Output, b"best");
        first.for_seat(1).record(Stream::Errors, b"\x1b[2Joops\r\nhalf");
        first.record(Stream::Output, b"move e2e4\n");
        assert_eq!(take(), ["1!  [2Joops", "0> bestmove e2e4", "1! half (no end of line)"]);

        let long_line = "x".repeat(1 << 20) + "\n";
        (0..9).for_each(|_| first.record(Stream::Output, long_line.as_bytes()));
        let lines = take();
        assert!(lines.len() == LIMIT_MIB && lines[0].starts_with("# Only the last"));
    }
}
