use std::fs::File;

use serde_json::{Value, json};

use crate::records::{HOSTILE, HOSTILE_AS_SHOWN, PROCESSOR, Scratch, sweep};
use crate::svg::{BLUE, GREEN, Svg, VERMILION};

const MISLEADING: [(u32, f64, bool); 4] =
    [(1, 1e6, false), (4, 0.9e6, false), (16, 0.8e6, true), (256, 1.2e6, true)];

fn nps_chart(summary: Value) -> Svg {
    Scratch::with(&[("run", summary)]).charts().remove("nps").unwrap()
}

#[test]
fn the_curve_marks_the_pick_the_peak_and_the_vetoes_where_the_axes_say() {
    let chart = nps_chart(sweep("Fish", &MISLEADING));
    assert_eq!(
        chart.title,
        "Use 1 thread: 256 threads have 20.0% more nps than 1 thread, but are vetoed (shallower)"
    );
    assert!(chart.says("Pick: 1 thread, 1.00M") && chart.says("Peak: 256 threads, 1.20M"));
    assert!(chart.says(PROCESSOR) && chart.says("Vetoed (shallower): 16, 256."));

    let [x1, x4, x16, x256] = ["1", "4", "16", "256"].map(|tick| chart.place_of(tick).0);
    assert!((x256 - x16 - 2.0 * (x4 - x1)).abs() <= 2.0, "the axis is logarithmic");
    let height = |tick| chart.place_of(tick).1;
    assert_eq!(chart.circles(GREEN), [(x1, height("1.0"))]);
    assert_eq!(chart.circles(VERMILION), [(x16, height("0.8")), (x256, height("1.2"))]);
    assert_eq!([height("800k"), height("1.20M")], [height("0.8"), height("1.2")]);
    assert!(chart.says("Above 32, threads take turns"));
    assert_eq!(chart.circles(BLUE).len(), 2);
}

#[test]
fn the_title_follows_the_data() {
    let cases: [(&[_], _); 4] = [
        (&[], "No thread count was measured"),
        (&[(22, 5e5, false)], "Only 22 threads measured"),
        (
            &[(1, 1e6, false), (2, 1.02e6, false)],
            "Use 1 thread: no count differs by more than 7.2% in nps",
        ),
        (
            &[(1, 1e6, true), (2, 2e6, true)],
            "No thread count is safe to use: 2 threads have 2.00 times the nps of 1 thread, but are vetoed (shallower)",
        ),
    ];
    for (points, title) in cases {
        assert_eq!(nps_chart(sweep("Fish", points)).title, title);
    }
}

#[test]
fn a_saved_finding_is_drawn_as_it_is_with_its_warnings() {
    let mut summary = sweep("Fish", &MISLEADING);
    summary["finding"] = json!({
        "headline": "As saved", "verdict": "inconclusive", "differences": [], "warnings": ["Take care."],
    });
    let chart = nps_chart(summary);
    assert!(chart.title == "As saved" && chart.says("Warning: Take care."));
}

#[test]
fn a_peak_whose_own_interval_is_narrow_by_luck_is_no_gain() {
    let mut summary =
        sweep("Fish", &[(1, 1e6, false), (2, 1e6, false), (4, 1e6, false), (512, 1.06e6, true)]);
    summary["points"][3]["speedup"]["interval"] = json!({"low": 1.05, "high": 1.07});
    assert!(nps_chart(summary).title.starts_with("Use 1 thread: no count differs by more than"));
}

#[test]
fn the_caption_gives_the_hash_that_was_set_last() {
    let mut summary = sweep("Fish", &MISLEADING);
    summary["engine"]["options"] = json!([["Hash", "16"], ["hash", "256"]]);
    assert!(nps_chart(summary).says("Hash 256"));
}

#[test]
fn the_safe_pick_is_marked_too_when_the_bare_peak_was_asked_for() {
    let mut summary = sweep("Fish", &MISLEADING);
    summary["method"]["pick"] = json!("nps");
    summary["recommended_threads"] = json!(256);
    let chart = nps_chart(summary);
    assert!(chart.says("Safe pick: 1 thread") && chart.says("Pick and peak: 256 threads"));
}

#[test]
fn failed_and_skipped_counts_keep_their_place_and_break_the_line() {
    let mut summary = sweep("Fish", &MISLEADING);
    let curves = |chart: &Svg| {
        chart.source.matches(&format!("stroke=\"{BLUE}\" stroke-width=\"4\"")).count()
    };
    assert_eq!(curves(&nps_chart(summary.clone())), 1);
    summary["gaps"] = json!([
        {"threads": 8, "cause": "failed", "reason": "it crashed"},
        {"threads": 1024, "cause": "skipped", "reason": "it would not fit"},
    ]);
    let chart = nps_chart(summary);
    assert_eq!(curves(&chart), 2);
    assert!(chart.says("Failed: 8. Skipped: 1024."));
    assert!(chart.place_of("1024").0 > chart.place_of("256").0);
}

#[test]
fn panels_share_an_axis_and_an_unavailable_figure_is_not_drawn_as_zero() {
    let mut summary = sweep("Fish", &MISLEADING[..2]);
    for point in summary["points"].as_array_mut().unwrap() {
        point["memory_mib"] = Value::Null;
    }
    let chart = &Scratch::with(&[("run", summary)]).charts()["panels"];
    assert_eq!(chart.title, "4 threads search 2.0 plies less deep than 1 thread");
    assert!(chart.says("Peak memory (MiB): unavailable"));
    let picks: Vec<_> = chart.circles(GREEN).iter().map(|centre| centre.0).collect();
    assert_eq!(picks, [chart.place_of("1").0; 3]);
}

#[test]
fn only_a_sweep_on_several_cores_gets_a_scaling_chart() {
    let single = sweep("Fish", &[(1, 1e6, false), (4, 3.5e6, false)]);
    let mut several = single.clone();
    (several["method"]["cores"], several["recommended_threads"]) = (json!("0-3"), json!(4));
    let charts = Scratch::with(&[("single", single), ("several", several)]).charts();
    assert_eq!(
        charts["several-scaling"].title,
        "Use 4 threads: it has 3.50 times the nps of 1 thread"
    );
    assert!(!charts.contains_key("single-scaling"));
}

#[test]
fn an_overlay_names_its_curves_by_what_sets_them_apart() {
    let slow = sweep("Fish", &MISLEADING);
    let mut fast = sweep("Fish", &[(1, 3e6, false)]);
    let title = |fast: &Value| {
        Scratch::with(&[("old", slow.clone()), ("new", fast.clone())]).charts()["nps-compared"]
            .title
            .clone()
    };
    assert_eq!(title(&fast), "At their picks, new had 3.00 times the nps of old");
    fast["machine"]["processor"] = json!("Other");
    assert_eq!(
        title(&fast),
        format!("At their picks, Other had 3.00 times the nps of {PROCESSOR}")
    );
}

#[test]
fn an_overlay_keeps_a_sweeps_warning_and_claims_nothing_from_a_contested_core() {
    let mut contested = sweep("Fish", &MISLEADING);
    contested["warnings"] = json!(["Other programs took 83% of core 0."]);
    let runs = [("busy", contested), ("idle", sweep("Fish", &[(1, 6.02e6, false)]))];
    let chart = &Scratch::with(&runs).charts()["nps-compared"];
    assert!(chart.title.starts_with("These sweeps cannot be compared"), "{}", chart.title);
    assert!(chart.says("Warning: busy: Other programs took 83% of core 0."));
}

#[test]
fn more_sweeps_than_colours_are_split_over_several_overlays() {
    let names = ["a", "b", "c", "d", "e", "f", "g"];
    let charts = Scratch::with(&names.map(|name| (name, sweep(name, &MISLEADING[..1])))).charts();
    let shown = |chart: &str| {
        charts[chart].texts.iter().filter(|text| names.contains(&&*text.words)).count()
    };
    assert_eq!((shown("nps-compared"), shown("nps-compared-2")), (3, 4));
}

#[test]
fn odd_names_and_numbers_leave_a_clean_layout() {
    let every_count: Vec<_> = (1..=1024).map(|count| (count, 1e6, count > 1)).collect();
    let charts = Scratch::with(&[
        ("hostile", sweep(HOSTILE, &MISLEADING)),
        ("long", sweep(&"W".repeat(100_000), &every_count)),
        ("zero", sweep("", &[(1, 0.0, false), (2, 0.0, false)])),
        ("huge", sweep("Big", &[(1, 1.0, false), (u32::MAX, 1e300, false)])),
    ])
    .charts();
    assert!(
        charts["hostile-nps"].says(HOSTILE_AS_SHOWN)
            && charts["nps-compared"].says(HOSTILE_AS_SHOWN)
    );
    assert!(charts["long-nps"].says("W…W"));
}

#[test]
fn an_svg_outlines_its_text_unless_the_font_lacks_a_letter() {
    for (name, visible_lines) in [("Рыба", 0), ("魚", 1)] {
        let chart = nps_chart(sweep(name, &MISLEADING));
        let count = |markup: &str| chart.source.matches(markup).count();
        let hidden = count("<text fill-opacity=\"0\"");
        assert_eq!((count("<g fill="), chart.texts.len()), (hidden, hidden + visible_lines));
        let outlined = chart.texts.iter().filter(|text| !text.words.contains('魚'));
        let letters: usize = outlined.map(|text| text.words.replace(' ', "").chars().count()).sum();
        assert_eq!(count("<use "), letters);
        assert!(chart.says(name) && chart.source.len() < 50_000);
    }
}

#[test]
fn the_png_shows_what_the_svg_does() {
    let scratch = Scratch::with(&[]);
    let summary: sweeps::SweepSummary = serde_json::from_value(sweep("Fish", &MISLEADING)).unwrap();
    slopfish_plots::Kind::charts(&summary)[0].save(&scratch.path("new")).unwrap();
    let chart = Svg::read(&scratch.path("new/nps.svg"));

    let decoder = png::Decoder::new(File::open(scratch.path("new/nps.png")).unwrap());
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size()];
    let width = reader.next_frame(&mut pixels).unwrap().width as usize;
    let colour = |(x, y): (f32, f32)| {
        let [red, green, blue, _] = pixels.as_chunks().0[y as usize * width + x as usize];
        [red, green, blue]
    };

    assert_eq!(colour(chart.circles(BLUE)[1]), [0x00, 0x72, 0xB2]);
    let (x, y) = chart.circles(VERMILION)[0];
    assert_eq!([colour((x, y)), colour((x, y + 8.0))], [[0xFF; 3], [0xD5, 0x5E, 0x00]]);
    let (left, middle) = chart.place_of(&chart.title);
    let inked = (0..400_u16).filter(|&right| colour((left + f32::from(right), middle))[0] < 64);
    assert!((50..300).contains(&inked.count()), "the title is drawn");
}
