//! The stored formats, version 1.

use std::path::Path;

use processes::{Evidence, Host};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::log::SUMMARY_FILE;
use crate::*;

const LOG: &str = include_str!("../tests/fixtures/affinity.jsonl");
const SUMMARY: &str = include_str!("../tests/fixtures/summary.json");
const PASSED: &str = include_str!("../tests/fixtures/passed.jsonl");

fn without(log: &str, words: &[&str]) -> String {
    log.split_inclusive('\n').filter(|line| !words.iter().any(|word| line.contains(word))).collect()
}

fn rebuild(log: &(impl AsRef<[u8]> + ?Sized)) -> Result<WatchSummary, store::Error> {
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

fn core_sets() -> impl Strategy<Value = cores::CoreSet> {
    prop::collection::vec(0..64_usize, 0..40).prop_map(cores::CoreSet::from_iter)
}

fn names() -> impl Strategy<Value = String> {
    prop::collection::vec(any::<char>(), 0..15).prop_map(String::from_iter)
}

prop_compose! {
    /// One of each kind.
    fn events()(
        (pid, tid, ms, flag) in any::<(u32, u32, u64, bool)>(),
        (counts, kib) in any::<([usize; 5], Option<u64>)>(),
        name in names(),
        cores in core_sets(),
        role in prop::sample::select(&[Role::Judged, Role::Excluded, Role::Lab]),
        cause in prop::sample::select(&[Cause::Mask, Cause::RanOutside, Cause::Change]),
    ) -> Vec<Event> {
        let [threads, pinned, in_grace, offending, last_cpu] = counts;
        let (words, text) = (vec![name.clone(); 2], flag.then(|| name.clone()));
        let start = |target| {
            let (only, processor, cores) = (words.clone(), text.clone(), cores.clone());
            let host = Some(Host { name: text.clone(), kernel: text.clone(), uid: pid });
            let evidence = text.clone().map(|reason| Evidence::Sampling { reason });
            let evidence = evidence.or(Some(Evidence::Calls));
            let setup = Setup {
                target, only, cores, grace_ms: ms, processor, host, evidence, ..Setup::default()
            };
            Event::Start { format: FORMAT, setup }
        };
        let end = |ending| Event::End { ending, cost: Cost { cpu_ms: ms, peak_memory_kib: kib } };
        vec![
            start(Target::Pid(pid)),
            start(Target::Name(name.clone())),
            start(Target::Command(words.clone())),
            Event::Process { pid, parent: tid, name: name.clone(), role },
            Event::Exit { pid },
            Event::GraceBegan { pid },
            Event::GraceEnded { pid, pinned: flag },
            Event::Stray(Stray {
                pid, tid, name, since_ms: ms, cause, allowed: cores.clone(), last_cpu, again: flag,
            }),
            Event::StrayEnded { tid, until_ms: kib },
            Event::Threads { pid, tids: vec![tid, pid], allowed: cores.clone() },
            Event::Change(Change {
                at_us: ms, by: pid, pid, tid, before: cores.clone(),
                allowed: flag.then(|| cores.clone()), unread: !flag, offends: flag,
            }),
            Event::Ran(Ran { command: words, file: text.clone(), sha256: text.clone() }),
            Event::Usage(WatchUsage {
                cores, cpu_ms: ms, peak_memory_kib: kib, memory_evidence: text, max_memory_mib: kib,
            }),
            Event::Sample(Sample {
                threads, pinned, in_grace, offending, newly_confirmed: pinned, incomplete: flag,
                last_cpus: vec![(last_cpu, threads)], cpu_ms: kib,
            }),
            end(Ending::Stopped),
            end(Ending::CommandFailed(pid as i32)),
        ]
    }
}

/// The log of a watch that passes, with these counts of threads at its samples.
fn passing_log(name: String, counts: &[usize]) -> String {
    let setup = Setup { target: Target::Name(name.clone()), ..Setup::default() };
    let samples = counts.iter().map(|&threads| {
        Event::Sample(Sample { threads, pinned: threads, newly_confirmed: 1, ..Sample::default() })
    });
    let found = Event::Process { pid: 7, parent: 1, name, role: Role::Judged };
    let cost = Cost { cpu_ms: 0, peak_memory_kib: None };
    let events = [Event::Start { format: FORMAT, setup }, found].into_iter().chain(samples);
    let events = events.chain([Event::End { ending: Ending::Exited, cost }]);
    let line = |(event, at_ms)| {
        serde_json::to_string(&Record { time: jiff::Timestamp::UNIX_EPOCH, at_ms, event }).unwrap()
    };
    events.zip(0..).map(line).collect::<Vec<_>>().join("\n")
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_record_round_trips_as_one_line(events in events(), at_ms: u64, ms in 0..1_i64 << 42) {
        for event in events {
            let time = jiff::Timestamp::from_millisecond(ms).unwrap();
            let record = Record { time, at_ms, event };
            let line = serde_json::to_string(&record).unwrap();
            prop_assert!(!line.contains(['\n', '\r']));
            prop_assert_eq!(serde_json::from_str::<Record>(&line).unwrap(), record);
        }
    }

    #[test]
    fn no_log_that_is_cut_replays_as_a_pass(
        name in names(),
        counts in prop::collection::vec(1..2000_usize, 1..6),
        cut: prop::sample::Index,
    ) {
        let log = passing_log(name, &counts);
        let whole = rebuild(&log).unwrap();
        prop_assert_eq!(whole.verdict, Verdict::Pass);
        let stored = serde_json::to_string(&whole).unwrap();
        prop_assert_eq!(serde_json::from_str::<WatchSummary>(&stored).unwrap(), whole);

        let length = cut.index(log.len());
        let verdict = rebuild(&log.as_bytes()[..length]).ok().map(|summary| summary.verdict);
        let has_start = length >= log.find('\n').unwrap();
        prop_assert_eq!(verdict, has_start.then_some(Verdict::Inconclusive));
    }
}
