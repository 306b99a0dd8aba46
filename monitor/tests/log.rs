//! The stored formats, version 1.
#![cfg(target_os = "linux")]

use std::path::Path;

use slopfish_monitor::{
    Cause, Event, FORMAT, LOG_FILE, Record, SUMMARY_FILE, Stray, Verdict, WatchSummary,
};

const LOG: &str = include_str!("fixtures/affinity.jsonl");
const SUMMARY: &str = include_str!("fixtures/summary.json");
const PASSED: &str = include_str!("fixtures/passed.jsonl");

fn without(log: &str, words: &[&str]) -> String {
    log.split_inclusive('\n').filter(|line| !words.iter().any(|word| line.contains(word))).collect()
}

fn rebuild(log: &str) -> Result<WatchSummary, store::Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, log).unwrap();
    WatchSummary::rebuild(file.path())
}

#[test]
fn the_log_alone_gives_the_saved_summary_however_it_was_saved() {
    let saved: WatchSummary =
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
fn a_log_that_breaks_off_never_passes() {
    assert_eq!(rebuild(PASSED).unwrap().verdict, Verdict::Pass);
    for length in PASSED.find('\n').unwrap()..PASSED.len() - 1 {
        assert_eq!(rebuild(&PASSED[..length]).unwrap().verdict, Verdict::Inconclusive);
    }
}

#[test]
fn a_watch_that_was_stopped_for_long_does_not_pass() {
    let (before, end) = PASSED.rsplit_once("\"at_ms\":").unwrap();
    let summary = rebuild(&format!("{before}\"at_ms\":60{end}")).unwrap();
    assert_eq!(summary.verdict, Verdict::Inconclusive);
    assert!(summary.reason.starts_with("no sample was taken for"), "{}", summary.reason);
}

#[test]
fn a_log_that_has_lost_its_evidence_is_refused() {
    for (lost, contradiction) in [
        (&["\"stray"][..], "line 13: it counts an offending thread"),
        (&["\"stray\"", "offending"], "it ends an offence that never began"),
        (&["\"stray", "offending"], "a grace ran out"),
        (&["\"stray", "offending", "grace_ended", "grace_began"], "a grace that never began"),
    ] {
        let message = rebuild(&without(LOG, lost)).unwrap_err().to_string();
        assert!(message.contains(contradiction), "{message}");
    }
    let doctored = without(LOG, &["\"stray"]).replace(",\"offending\":1", "");
    assert!(rebuild(&doctored).unwrap_err().to_string().contains("do not add up"));
    assert!(rebuild(&format!("{PASSED}{LOG}")).unwrap_err().to_string().contains("the end line"));
}

#[test]
fn a_log_is_held_to_the_summary_beside_it() {
    let replay = |log: &str, summary: &str| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(LOG_FILE), log).unwrap();
        std::fs::write(folder.path().join(SUMMARY_FILE), summary).unwrap();
        WatchSummary::replay(&folder.path().join(LOG_FILE))
    };
    assert_eq!(replay(LOG, SUMMARY).unwrap().verdict, Verdict::Violation);

    let cleaned = without(LOG, &["\"stray", "offending", "\"grace_ended"]);
    assert_ne!(rebuild(&cleaned).unwrap().verdict, Verdict::Violation);
    let excused = SUMMARY.replace("\"violation\"", "\"pass\"");
    for (log, summary) in [(&*cleaned, SUMMARY), (PASSED, SUMMARY), (LOG, &excused)] {
        let message = replay(log, summary).unwrap_err().to_string();
        assert!(message.contains("contradicts"), "{message}");
    }

    // The disk filled before the offence, and there was room again for the summary.
    let cut = replay(&LOG[..LOG.find("grace_ended").unwrap()], SUMMARY).unwrap();
    assert_eq!((cut.verdict, cut.offences.len()), (Verdict::Violation, 1));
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
