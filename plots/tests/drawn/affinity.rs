use serde_json::{Value, json};

use crate::records::{HOSTILE, HOSTILE_AS_SHOWN, PROCESSOR, Scratch};
use crate::svg::{BLUE, Svg, VERMILION};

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

/// A log of ten seconds with these lines after the sample of their time, and its CPU time.
fn detailed(cpu_ms: impl Fn(u64) -> Option<u64>, more: &[Value]) -> String {
    let mut text = String::new();
    for line in log(10, |_| Some(0)).lines() {
        let mut record: Value = serde_json::from_str(line).unwrap();
        let (at_ms, is_sample) = (record["at_ms"].as_u64().unwrap(), record["event"] == "sample");
        record["cpu_ms"] = json!(cpu_ms(at_ms));
        text += &format!("{record}\n");
        for mut extra in more.iter().filter(|it| is_sample && it["at_ms"] == at_ms).cloned() {
            extra["time"] = record["time"].clone();
            text += &format!("{extra}\n");
        }
    }
    text
}

fn usage(at_ms: u64, cpu_ms: u64) -> Value {
    json!({"at_ms": at_ms, "event": "usage", "cores": "0", "cpu_ms": cpu_ms, "peak_memory_kib": 9})
}

/// The cores in use at this second, as the axis has it.
fn cores_at(chart: &Svg, second: &str) -> f32 {
    let (x, corners) = (chart.place_of(second).0, chart.line(BLUE));
    let y = corners.iter().find(|corner| corner.0 > x).unwrap().1;
    let (none, one) = (chart.place_of("0").1, chart.place_of("1.0").1);
    ((y - none) / (one - none) * 10.0).round() / 10.0
}

#[test]
fn an_idle_engine_looks_unlike_a_busy_one_and_one_not_measured_like_neither() {
    let busy_at_first = |at_ms: u64| Some(at_ms.min(5000));
    let (chart, _) = draw(&detailed(busy_at_first, &[usage(10_000, 5000)]));
    assert_eq!([cores_at(&chart, "2"), cores_at(&chart, "8")], [1.0, 0.0]);
    assert!(chart.says("Limit: 1 core") && !chart.says("unavailable"));

    let totals_alone = [usage(0, 0), usage(5000, 2500), usage(10_000, 7500)];
    let (chart, _) = draw(&detailed(|_| None, &totals_alone));
    assert_eq!([cores_at(&chart, "2"), cores_at(&chart, "8")], [0.5, 1.0]);
    assert!(chart.says("no record of changes of mask"));

    let (chart, _) = draw(&log(10, |_| Some(0)));
    assert!(chart.says("CPU in use (cores): unavailable") && chart.line(BLUE).is_empty());
}

#[test]
fn each_change_of_mask_is_marked_at_its_time_in_the_row_of_that_mask() {
    let change = |at_ms: u64, before: &str, allowed: &str| {
        json!({
            "at_ms": at_ms, "event": "change", "at_us": at_ms * 1000, "by": 1, "pid": 1, "tid": 1,
            "before": before, "allowed": allowed, "offends": allowed != "0",
        })
    };
    let lines = [
        json!({"at_ms": 0, "event": "process", "pid": 1, "parent": 0, "name": "a", "role": "judged"}),
        json!({"at_ms": 0, "event": "threads", "pid": 1, "tids": [1], "allowed": "0"}),
        json!({
            "at_ms": 4000, "event": "stray", "pid": 1, "tid": 1, "name": "a", "since_ms": 4000,
            "cause": "change", "allowed": "1", "last_cpu": 0, "again": false,
        }),
        change(4000, "0", "1"),
        json!({"at_ms": 4000, "event": "stray_ended", "tid": 1}),
        change(4000, "1", "0"),
        change(6000, "0", "0"),
        json!({"at_ms": 8000, "event": "threads", "pid": 1, "tids": [1], "allowed": "0-1"}),
    ];
    let (chart, _) = draw(&detailed(|_| None, &lines));
    assert!(chart.says("Masks: 3 changes"));
    for (second, mask) in [("4", "core 1"), ("8", "cores 0-1")] {
        let (x, y) = (chart.place_of(second).0, chart.place_of(mask).1);
        let cross = format!("\"{},{} {},{} \"", x - 9.0, y - 9.0, x + 9.0, y + 9.0);
        assert!(chart.source.contains(&cross), "{cross}");
    }
}
