use serde_json::{Value, json};

use crate::records::{HOSTILE, HOSTILE_AS_SHOWN, PROCESSOR, Scratch};
use crate::svg::{Svg, VERMILION};

const SKY: &str = "#56B4E9";

/// The log of a watch of 1024 threads, sampled every 100 ms. `offenders` gives, for a time, how
/// many of them are in violation, or `None` if the sample is missed.
fn log(seconds: u64, offenders: impl Fn(u64) -> Option<u32>) -> String {
    let mut text = String::new();
    let mut line = |at_ms: u64, mut record: Value| {
        (record["time"], record["at_ms"]) = (json!("2026-01-02T03:04:05Z"), json!(at_ms));
        text += &format!("{record}\n");
    };
    line(
        0,
        json!({
            "event": "start", "format": 1, "target": {"name": HOSTILE}, "only": [], "cores": "0",
            "grace_ms": 0, "interval_ms": 100, "monitor_cores": "1", "online_cores": "0-1",
            "processor": PROCESSOR,
        }),
    );
    let mut before = 0;
    for at_ms in (0..=seconds * 1000).step_by(100) {
        let Some(now) = offenders(at_ms) else { continue };
        for tid in before..now {
            line(
                at_ms,
                json!({
                    "event": "stray", "pid": 1, "tid": tid, "name": "<i>", "since_ms": at_ms,
                    "cause": "mask", "allowed": "0-1", "last_cpu": 0, "again": false,
                }),
            );
        }
        (now..before).for_each(|tid| line(at_ms, json!({"event": "stray_ended", "tid": tid})));
        before = now;
        line(
            at_ms,
            json!({
                "event": "sample", "threads": 1024, "pinned": 1024 - now, "offending": now,
                "newly_confirmed": if at_ms == 0 { 1024 } else { 0 }, "last_cpus": [[0, 1024]],
            }),
        );
    }
    text
}

fn draw(log: &str) -> (Svg, Scratch) {
    let scratch = Scratch::with(&[]);
    scratch.write("watch/affinity.jsonl", log);
    (scratch.charts().remove("affinity").unwrap(), scratch)
}

fn rectangles(chart: &Svg, colour: &str) -> Vec<(f32, f32)> {
    chart.shapes("rect", colour, ["x", "width"])
}

#[test]
fn too_much_memory_is_given_no_time_that_was_not_measured() {
    let usage = json!({
        "time": "2026-01-02T03:04:05Z", "at_ms": 1000, "event": "usage", "cores": "0",
        "cpu_ms": 900, "peak_memory_kib": 300_000, "max_memory_mib": 100,
    });
    let (chart, _) = draw(&format!("{}{usage}\n", log(1, |_| Some(0))));
    assert_eq!(chart.title, "Violation: memory went over the limit of 100 MiB");
}

#[test]
fn a_killed_watch_is_drawn_from_its_log_and_a_gap_stays_blank() {
    let with_gap = log(10, |at_ms| (!(4000..6000).contains(&at_ms)).then_some(0));
    let (chart, _) = draw(&(with_gap + "{\"time\": \"20"));
    assert!(chart.title.starts_with("Inconclusive: the log breaks off"), "{}", chart.title);
    assert!(chart.says("unfinished") && chart.says(HOSTILE_AS_SHOWN) && chart.says(PROCESSOR));
    assert!(rectangles(&chart, VERMILION).is_empty());
    let [(left, width), (resumed, _), ..] = rectangles(&chart, SKY)[..] else {
        panic!("two stretches")
    };
    assert!(left + width < chart.place_of("6").0 - 200.0);
    assert!((resumed - chart.place_of("6").0).abs() < 5.0);
}

#[test]
fn one_brief_offender_among_1024_threads_shows_in_a_long_watch() {
    let (chart, _) = draw(&log(600, |at_ms| Some(u32::from(at_ms == 360_000))));
    assert!(chart.title.starts_with("Violation: 1 thread") && chart.says("<i> (0)"));
    let blocks = rectangles(&chart, VERMILION);
    assert_eq!(blocks.len(), 2, "in the totals and in its own row");
    assert!(
        blocks.iter().all(|&(x, width)| (x - chart.place_of("6").0).abs() < 5.0 && width >= 3.0)
    );
    assert!(chart.shapes("rect", VERMILION, ["y", "height"]).iter().all(|block| block.1 >= 6.0));
}

#[test]
fn a_thousand_offenders_share_a_row() {
    let (chart, scratch) = draw(&log(5, |at_ms| Some(if at_ms >= 2000 { 1024 } else { 0 })));
    assert!(chart.says("1019 more threads") && rectangles(&chart, VERMILION).len() == 7);
    assert!(scratch.read("report.md").contains("threads 0-1023: allowed on 0-1"));
    assert!(!scratch.read("report.html").contains("<i>"));
}

#[test]
fn a_watch_that_saw_nothing_is_no_pass() {
    assert!(draw(&log(1, |_| None)).0.title.starts_with("Inconclusive"));
}
