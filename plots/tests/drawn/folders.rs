use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};
use slopfish_plots::{Kind, Runs, Style};

use crate::records::{Scratch, game, sweep};
use crate::svg::Svg;

fn level_match() -> Value {
    game(["New", "Old"], [1; 5])
}

fn written(scratch: &Scratch, runs: &Runs, out: Option<&Path>) -> Vec<String> {
    let mut names = Vec::new();
    let note = |files: &[std::path::PathBuf], _: &str| {
        assert!(files.iter().all(|file| file.is_file()));
        names.push(files[1].strip_prefix(scratch.path("")).unwrap().display().to_string());
    };
    runs.plot(&[], &Style::default(), out, note).unwrap();
    names
}

#[test]
fn charts_go_beside_their_runs_or_all_into_one_folder() {
    let scratch =
        Scratch::with(&["m/a", "m/b", "Lone match", "lone/match"].map(|run| (run, level_match())));
    let beside = written(&scratch, &scratch.runs(), None);
    assert_eq!(beside, ["m-elo.png", "Lone match/elo.png", "lone/match/elo.png"]);
    let together = written(&scratch, &scratch.runs(), Some(&scratch.path("out")));
    assert_eq!(together, ["out/m-elo.png", "out/lone-match-elo.png", "out/lone-match-elo-2.png"]);
}

#[test]
fn matches_named_directly_are_compared_wherever_they_are_and_once_each() {
    let scratch = Scratch::with(&[("x/a", level_match()), ("y/b", level_match())]);
    let runs = Runs::find(&["x/a", "y/b", "x/../x/a"].map(|run| scratch.path(run))).unwrap();
    assert_eq!(written(&scratch, &runs, Some(&scratch.path("out"))), ["out/elo.png"]);
    assert!(Svg::read(&scratch.path("out/elo.svg")).title.starts_with("None of 2 matches"));
}

#[test]
fn the_search_stays_out_of_runs_hidden_folders_and_loops() {
    let curve = sweep("Fish", &[(1, 1e6, false)]);
    let scratch =
        Scratch::with(&[("run", curve), ("run/confirm", level_match()), (".old/m", level_match())]);
    symlink(scratch.path(""), scratch.path("loop")).unwrap();
    assert_eq!(Vec::from_iter(scratch.charts().keys()), ["nps", "panels"]);
}

#[test]
fn a_run_that_cannot_be_read_is_named_and_hides_no_other() {
    let scratch = Scratch::with(&[
        ("good", level_match()),
        ("later", json!({"format": 9, "kind": "match"})),
        ("other", json!({"format": 1, "kind": "recipe"})),
    ]);
    scratch.write("torn/summary.json", "{\"format\": 1, \"ki");
    let errors: Vec<_> = scratch.runs().unreadable().iter().map(ToString::to_string).collect();
    assert_eq!(errors.len(), 3);
    for (error, cause) in errors.iter().zip(["upgrade slopfish", "recipe", "torn/summary.json"]) {
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(Vec::from_iter(scratch.charts().keys()), ["elo"]);
    assert!(scratch.read("report.html").contains("torn/summary.json"));
}

#[test]
fn a_summary_saved_on_windows_gives_the_same_chart() {
    let clean = Scratch::with(&[("run", level_match())]);
    let windows = Scratch::with(&[]);
    windows.write(
        "run/summary.json",
        format!("\u{feff}{:#}\n\n", level_match()).replace('\n', "\r\n"),
    );
    assert_eq!(windows.charts()["elo"].source, clean.charts()["elo"].source);
}

#[test]
fn the_loss_chart_is_written_and_a_failure_to_write_is_reported() {
    let scratch = Scratch::with(&[]);
    let losses = [(0.03, 0.04), (0.02, 0.025), (0.01, 0.03)]
        .map(|(training, validation)| trainer::EpochLoss { training, validation });
    let recipe = "2M positions".to_owned();
    let charts = trainer::History { recipe, epochs: 3, losses: losses.into() }.charts();
    charts[0].save(&scratch.path("net")).unwrap();
    let chart = Svg::read(&scratch.path("net/loss.svg"));
    assert_eq!(chart.title, "Validation loss was lowest, 0.02500, at epoch 2 of 3");
    assert!(chart.says("Lowest: 0.02500") && chart.says("2M positions"));
    assert!(scratch.path("net/loss.png").is_file());

    scratch.write("blocked/loss.png/inside", "");
    let error = charts[0].save(&scratch.path("blocked")).unwrap_err();
    assert!(error.to_string().contains("cannot write") && error.to_string().contains("loss.png"));
}
