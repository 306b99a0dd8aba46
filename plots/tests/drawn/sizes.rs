//! Every kind of chart, at the sizes of a paper and a slide, with one series and with many.

use serde_json::{Value, json};
use slopfish_plots::{Format, Style};

use crate::records::{Scratch, game, sweep};
use crate::svg::Svg;

const COMPARISON: &str = include_str!("../../../sweeps/tests/fixtures/comparison-v1/summary.json");
const PROFILE: &str = include_str!("../../../tests/fixtures/profile/summary.json");
const SPSA: &str = include_str!("../../../tests/fixtures/spsa/summary.json");
const TOURNAMENT: &str = include_str!("../../../tests/fixtures/tournament/summary.json");
const ANALYSIS: &str = include_str!("../../../tests/fixtures/analysis/summary.json");
const REVIEWS: &str = include_str!("../../../tests/fixtures/analysis/reviews.jsonl");

/// As long as a name can be and stay whole.
fn name(number: usize) -> String {
    let name = format!("The entry of team {number:02}, with Wide Words and a handmade network");
    assert_eq!(name.len(), 60);
    name
}

/// The saved `summary`, with the last of its `list` repeated under `count` long names.
fn crowded(summary: &str, list: &str, count: usize) -> Value {
    let mut summary: Value = serde_json::from_str(summary).unwrap();
    let mut item = summary[list].as_array().unwrap().last().unwrap().clone();
    let named = |number| {
        item["name"] = json!(name(number));
        item.clone()
    };
    summary[list] = (0..count).map(named).collect();
    summary
}

fn every_kind(count: usize) -> Scratch {
    let mut tuning = crowded(SPSA, "parameters", count);
    tuning["values"] = (0..count).map(|number| (name(number), json!(49))).collect();
    for point in tuning["trace"].as_array_mut().unwrap() {
        point["values"] = json!(vec![point["values"][1].clone(); count]);
    }
    let mut contest = crowded(TOURNAMENT, "standings", count);
    for standing in contest["standings"].as_array_mut().unwrap() {
        standing["against"] = json!(vec![json!({"points": 1.0, "games": 2}); count]);
    }
    let comparison = crowded(COMPARISON, "engines", count);
    let scratch = Scratch::with(&[("tuning", tuning), ("contest", contest), ("speed", comparison)]);
    scratch.write("lost/summary.json", ANALYSIS);
    scratch.write("lost/reviews.jsonl", REVIEWS.replace("Ann", &name(0)).replace("Bob", &name(1)));
    scratch.write(
        "watch/affinity.jsonl",
        include_str!("../../../monitor/tests/fixtures/affinity.jsonl"),
    );
    for number in 0..count {
        let nps = 1e6 + 1e5 * number as f64;
        let points = [(1, nps, false), (22, 1.02 * nps, true), (1024, 0.9 * nps, true)];
        let played = game([&name(number), &name(99)], [10, 20, 30, 20, 5 * number as u32]);
        for (folder, summary) in [
            (format!("sweeps/{number}"), sweep(&name(number), &points).to_string()),
            (format!("matches/{number}"), played.to_string()),
            (name(number), PROFILE.to_owned()),
        ] {
            scratch.write(&format!("{folder}/summary.json"), summary);
        }
    }
    scratch
}

#[test]
fn no_label_is_cut_or_touches_another() {
    for (count, charts) in [(1, 10), (12, 50)] {
        let scratch = every_kind(count);
        for size in ["85mm", "85x100mm", "1920x1080"] {
            let mut style = Style::default();
            (style.formats, style.size) = (vec![Format::Svg], size.parse().ok());
            let mut drawn = 0;
            let check = |files: &[std::path::PathBuf], _: &str| {
                let chart = Svg::read(&files[0]);
                assert!(!chart.says("…"), "{} at {size}: {:?}", files[0].display(), chart.texts);
                drawn += 1;
            };
            scratch.runs().plot(&[], &style, Some(&scratch.path(".out")), check).unwrap();
            assert_eq!(drawn, charts, "{count} series at {size}");
        }
    }
}

#[test]
fn an_overlay_of_troubled_sweeps_fits_a_column_and_its_png_records_its_resolution() {
    let troubled = ["a", "b", "c", "d", "e", "f"].map(|run| {
        let mut summary = sweep(run, &[(1, 1e6, false), (22, 1e6, true)]);
        summary["machine"]["processor"] = json!(format!("The processor of machine {run}"));
        summary["warnings"] =
            json!(["Outliers: in 4 of 18 searches nps was far from its repeats."]);
        (run, summary)
    });
    let scratch = Scratch::with(&troubled);
    let style = Style { formats: vec![Format::Png], size: "85mm".parse().ok(), ..Style::default() };
    scratch.runs().plot(&["nps-compared".into()], &style, None, |_, _| ()).unwrap();
    let file = std::fs::File::open(scratch.path("nps-compared.png")).unwrap();
    let reader = png::Decoder::new(file).read_info().unwrap();
    let (info, per_metre) = (reader.info(), reader.info().pixel_dims.unwrap().xppu);
    assert_eq!((f64::from(per_metre) * 0.0254).round(), 300.0);
    assert_eq!((1000.0 * f64::from(info.width) / f64::from(per_metre)).round(), 85.0);
    assert!(1000 * info.height / per_metre < 160, "{} pixels tall", info.height);
}
