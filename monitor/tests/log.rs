//! The stored formats, version 1.

use std::path::Path;

use slopfish_monitor::{Cause, Event, FORMAT, Record, Stray, Summary, Verdict};

const LOG: &str = include_str!("fixtures/affinity.jsonl");

fn rebuild(log: &str) -> Result<Summary, store::Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, log).unwrap();
    Summary::rebuild(file.path())
}

#[test]
fn the_log_alone_gives_the_saved_summary_however_it_was_saved() {
    let saved: Summary =
        store::read_json(Path::new("tests/fixtures/summary.json"), FORMAT).unwrap();
    assert_eq!(saved.verdict, Verdict::Violation);
    assert_eq!(rebuild(LOG).unwrap(), saved);
    assert_eq!(rebuild(&format!("\u{feff}{}", LOG.replace('\n', "\r\n\r\n"))).unwrap(), saved);
}

#[test]
fn a_log_cut_at_any_byte_is_readable() {
    for length in LOG.find('\n').unwrap()..LOG.len() - 1 {
        assert_eq!(rebuild(&LOG[..length]).unwrap().ending, None);
    }
}

#[test]
fn damage_and_later_formats_are_named() {
    let message = |log: String| rebuild(&log).unwrap_err().to_string();
    assert!(message(LOG.replacen('\n', "\nnoise\n", 1)).contains("line 2"));
    assert!(message(LOG.replace("\"format\":1", "\"format\":2")).contains("upgrade"));
    assert!(message("x".repeat(5 << 20)).contains("longer than"));
}

#[test]
fn any_offender_round_trips_as_one_line() {
    let mut random = fastrand::Rng::with_seed(16);
    for _ in 0..500 {
        let stray = Stray {
            pid: random.u32(..),
            tid: random.u32(..),
            name: (0..15).map(|_| random.char('\0'..'\u{200}')).collect(),
            since_ms: random.u64(..),
            cause: if random.bool() { Cause::Mask } else { Cause::RanOutside },
            allowed: (0..random.usize(1..40)).map(|_| random.usize(..64)).collect(),
            last_cpu: random.usize(..1024),
            again: random.bool(),
        };
        let time = jiff::Timestamp::from_millisecond(random.i64(0..1 << 42)).unwrap();
        let record = Record { time, at_ms: random.u64(..), event: Event::Stray(stray) };
        let line = serde_json::to_string(&record).unwrap();
        assert!(!line.contains(['\n', '\r']));
        assert_eq!(serde_json::from_str::<Record>(&line).unwrap(), record);
    }
}
