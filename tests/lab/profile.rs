//! `profile`, and the commands that describe the program.

use std::fs;
use std::path::Path;

use sweeps::profile::ProfileSummary;

use crate::support::{Lab, assert_has, slopfish};

fn output(arguments: &[&str]) -> String {
    let output = slopfish().args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn profile_accounts_for_every_capture_test_and_every_counter() {
    let text = output(&["profile", "--core", "none"]);
    let (_, capture_tests) = text.split_once("capture tests settled\n").unwrap();
    let share = |line: &str| line.split_whitespace().nth_back(1).unwrap().parse::<f64>().unwrap();
    assert!((capture_tests.lines().map(share).sum::<f64>() - 100.0).abs() < 0.05, "{text}");
    for counter in ["task clock", "cycles", "instructions"] {
        let cost = text.lines().find_map(|line| line.trim().strip_prefix(counter)).unwrap().trim();
        let number = cost.trim_end_matches(" ns").parse::<f64>();
        assert!(cost.starts_with("unavailable: ") || number.unwrap() > 1.0, "{text}");
    }
}

#[test]
fn every_stage_gets_time_and_saved_profiles_are_drawn_side_by_side() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let fen = "1rb1qrk1/p2nb1pp/1p1p1p2/2p5/2P5/PP3PP1/3PNKBP/R1BQ3R w - - 3 13";
    fs::write(path("list"), format!("\u{feff}{fen}\r\n")).unwrap();
    let take = ["profile", "--core", "none", "--positions", &path("list"), "--out", &path("new")];
    let text = output(&take);
    let summary = ProfileSummary::load(&folder.path().join("new")).unwrap();
    assert!(text.starts_with(&summary.finding().headline), "{text}");

    let own = || summary.stages.iter().filter(|stage| stage.name != "library code");
    assert!(own().count() == 10 && own().all(|stage| stage.percent.mean > 0.0), "{text}");
    let stacks = fs::read_to_string(path("new/stacks.txt")).unwrap();
    let mut outputs = stacks.lines().filter(|line| line.contains("squared_clipped_dot")).peekable();
    assert!(
        outputs.peek().is_some() && outputs.all(|it| it.starts_with("evaluation;")),
        "{stacks}"
    );
    let count = |line: &str| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap();
    assert_eq!(stacks.lines().map(count).sum::<u64>(), summary.samples);

    let again = slopfish().args(take).output().unwrap();
    assert!(String::from_utf8_lossy(&again.stderr).contains("already holds a profile"));
    assert_eq!(fs::read_to_string(path("new/stacks.txt")).unwrap(), stacks);

    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/profile");
    let both = [&path("new"), stored.to_str().unwrap(), "--out", &path("drawn")];
    assert!(output(&[&["plot"], &both[..]].concat()).contains("time-compared.svg"));
    output(&[&["report"], &both[..]].concat());
    let report = fs::read_to_string(path("drawn/report.md")).unwrap();
    assert_eq!(report.matches("| the mate search").count(), 2, "{report}");
}

#[test]
fn a_profile_of_the_first_release_gets_a_flame_graph_and_is_not_overwritten() {
    let lab = Lab::new();
    fs::create_dir(lab.path("old")).unwrap();
    lab.write("old/summary.json", include_str!("../fixtures/profile/summary.json"));
    lab.write("old/stacks.txt", "evaluation;evaluate_with 30\nthe hash table;probe 10\n");
    let drawn = lab.run("plot old --format svg", 0).stdout;
    assert_has(&drawn, "time.svg: The search spends");
    assert_has(&drawn, "flame.svg: The search spends");
    assert_has(&lab.run("profile --out old", 2).stderr, "choose another --out");
}

#[test]
fn completions_and_man_pages_cover_the_commands() {
    assert!(output(&["completions", "bash"]).contains("--max-memory"));
    let folder = tempfile::tempdir().unwrap();
    output(&["man", "--out", folder.path().to_str().unwrap()]);
    assert!(
        std::fs::read_to_string(folder.path().join("slopfish-tune.1")).unwrap().contains("quick")
    );
}
