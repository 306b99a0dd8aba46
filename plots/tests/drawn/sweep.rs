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
        "Use 1 thread: 256 threads have 20.0% more nps than 1 thread, but search 8.0 plies less deep"
    );
    assert!(chart.says("Pick: 1 thread, 1.00M") && chart.says("Peak: 256 threads, 1.20M"));
    assert!(chart.says(PROCESSOR) && chart.says("Vetoed (shallower): 16, 256."));

    let [x1, x4, x16, x256] = ["1", "4", "16", "256"].map(|tick| chart.place_of(tick).0);
    assert!((x256 - x16 - 2.0 * (x4 - x1)).abs() <= 2.0, "the axis is logarithmic");
    let height = |tick| chart.place_of(tick).1;
    let nps = |millions: f32| height("0") + millions * (height("1.0M") - height("0"));
    let is_at = |centres: Vec<(f32, f32)>, wanted: &[(f32, f32)]| {
        let is_near = |(a, b): (&(f32, f32), &(f32, f32))| a.0 == b.0 && (a.1 - b.1).abs() <= 3.0;
        assert!(
            centres.len() == wanted.len() && centres.iter().zip(wanted).all(is_near),
            "{centres:?} {wanted:?}"
        );
    };
    let no_plies = chart.texts.iter().rfind(|text| text.words == "0").unwrap().at.1;
    let plies = |lost: f32| no_plies + lost / 2.0 * (height("−2") - no_plies);
    is_at(chart.circles(GREEN), &[(x1, nps(1.0)), (x1, plies(0.0))]);
    is_at(
        chart.circles(VERMILION),
        &[(x16, nps(0.8)), (x256, nps(1.2)), (x16, plies(4.0)), (x256, plies(8.0))],
    );
    assert!(chart.says("Above 32, threads take turns"));
}

#[test]
fn a_peak_that_may_be_luck_is_marked_only_if_it_was_picked() {
    let mut summary = sweep("Fish", &[(1, 1e6, false), (4, 1.02e6, true), (32, 0.99e6, true)]);
    let chart = nps_chart(summary.clone());
    assert_eq!(
        chart.title,
        "Use 1 thread: more are not clearly faster, and search up to 5.0 plies less deep"
    );
    assert!(!chart.says("eak"));

    let mut disturbed = summary.clone();
    disturbed["warnings"] = json!(["Other programs took 83% of core 0."]);
    assert_eq!(
        nps_chart(disturbed).title,
        "Use 1 thread: more search up to 5.0 plies less deep; other programs took too much to compare nps"
    );

    let mut slower = summary.clone();
    for point in 1..3 {
        slower["points"][point]["speedup"] =
            json!({"mean": 0.99, "interval": {"low": 0.97, "high": 1.01}});
    }
    assert!(nps_chart(slower).title.starts_with("Use 1 thread: more are no faster, and search"));

    (summary["method"]["pick"], summary["recommended_threads"]) = (json!("nps"), json!(4));
    let chart = nps_chart(summary);
    assert!(chart.says("Pick and peak: 4 threads"));
    assert!(
        chart.title.ends_with("not clearly faster than 1 thread, and searches 2.0 plies less deep")
    );
}

#[test]
fn elo_stands_under_depth_where_games_were_played() {
    let mut summary = sweep("Fish", &MISLEADING);
    assert!(!nps_chart(summary.clone()).says("Elo"));
    summary["duels"] = json!([{
        "threads": 256, "against_threads": 1, "games": 200, "elo": -100.0,
        "elo_interval": {"low": -140.0, "high": -60.0}, "rival_wins": false, "folder": "",
    }]);
    let chart = nps_chart(summary);
    let top = |title: &str| chart.texts.iter().find(|it| it.words.starts_with(title)).unwrap().at.1;
    assert!(["Nodes per second", "Depth gained", "Elo against 1 thread"].map(top).is_sorted());
    assert!(chart.says("Elo: weaker") && chart.says("0.05 s a move"));
}

#[test]
fn a_footer_holds_no_advice_and_a_long_one_is_cut_to_its_method() {
    let mut summary = sweep("Fish", &MISLEADING);
    summary["warnings"] = json!(["The hypervisor took 9% of the time. Raise --repeats."]);
    let chart = nps_chart(summary.clone());
    assert!(chart.says("Warning: The hypervisor took 9% of the time.") && !chart.says("--"));

    summary["warnings"] =
        (0..12).map(|number| format!("Mishap {number} befell the run.")).collect();
    let chart = nps_chart(summary);
    assert!(chart.says(PROCESSOR) && chart.says("With 12 warnings") && !chart.says("Mishap"));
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
    assert!(nps_chart(summary).title.starts_with("Use 1 thread: more are not clearly faster"));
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
    assert_eq!(curves(&nps_chart(summary.clone())), 2, "nps and depth");
    summary["gaps"] = json!([
        {"threads": 8, "cause": "failed", "reason": "it crashed"},
        {"threads": 1024, "cause": "skipped", "reason": "it would not fit"},
    ]);
    let chart = nps_chart(summary);
    assert_eq!(curves(&chart), 4);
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
    assert!(
        !Scratch::with(&[("old", slow), ("new", fast)]).charts()["nps-compared"]
            .says("Other: Other")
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
        assert!(chart.says(name) && chart.source.len() < 80_000);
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
