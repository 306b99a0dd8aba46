//! `slopfish spsa`, on an engine with a planted optimum.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use arbiter::spsa::SpsaSummary;

use crate::support::{Lab, assert_has, wait_until};

const SPSA: &str = "spsa --engine 'cmd=sh tunable.sh' --nodes 1 --resign score=500 moves=1 \
    --openings book.epd";

fn lab() -> Lab {
    let lab = Lab::new().vary_the_book();
    lab.write("tunable.sh", include_str!("../support/tunable.sh"));
    lab
}

#[test]
fn the_optimum_is_found_confirmed_drawn_and_ready_to_paste() {
    let lab = lab();
    let command = format!("{SPSA} --tune aim 'Idle <b>' Loose --games 160 --out out");
    let ran = lab.run(&command, 0);
    assert!(ran.stdout.starts_with("The tuned values beat the starting ones in 40 games"));
    let summary = SpsaSummary::load(&lab.path("out")).unwrap();
    let [aim, idle] = ["Aim", "Idle <b>"].map(|name| summary.values[name]);
    assert!((aim - 60).abs() <= 3 && idle.abs() <= 20, "{:?}", summary.values);
    let steps: Vec<f64> = summary.parameters.iter().map(|it| it.step).collect();
    assert_eq!(steps, [10.0, 10.0, 20.0]);
    assert_has(&ran.stdout, &format!("option.Aim={aim} 'option.Idle <b>'={idle} "));
    assert_has(&ran.stdout, &format!("setoption name Idle <b> value {idle}\n"));
    assert!(lab.path("out/values.png").exists());

    assert_has(&lab.run(&format!("{command} --confirm 44"), 0).stdout, "ones in 44 games");
    assert_eq!(lab.tags("out/games", "Round").len(), 160);
    assert_has(&lab.run("plot out", 0).stdout, "values.svg");
    lab.run("report out", 0);
    let page = lab.read("out/report.html");
    assert!(page.contains("Idle &lt;b&gt;") && !page.contains("Idle <b>"));
}

#[test]
fn a_killed_run_resumes_to_the_same_values_and_only_with_the_same_plan() {
    let (lab, command) = (lab(), format!("{SPSA} --tune Aim Loose --games 20 --confirm 0"));
    assert_has(&lab.run(&format!("{command} --out whole"), 0).stdout, "No match has shown");

    lab.write("gate", "");
    lab.write(
        "hook",
        "[ -e gate ] && grep -qs 'Round \"7\"' out/games/games.pgn && touch held && sleep 600",
    );
    let command = format!("{command} --out out");
    let mut run = lab.command(&command).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| lab.path("held").exists());
    run.kill().unwrap();
    run.wait().unwrap();
    fs::remove_file(lab.path("gate")).unwrap();
    assert_has(&lab.run("plot out", 0).stdout, "Tuning stands at");

    for (from, to, difference) in [
        ("Aim", "Aim=0..90", "their ranges"),
        ("20", "40", "number of games"),
        ("--nodes 1", "--nodes 2", "time control"),
    ] {
        assert_has(&lab.run(&command.replace(from, to), 2).stderr, difference);
    }
    assert_has(&lab.run(&command, 0).stderr, "7 tuning games are already played");
    assert_eq!(lab.summary("out")["trace"], lab.summary("whole")["trace"]);
}

#[test]
fn a_value_that_crashes_the_engine_loses_and_one_that_breaks_the_rules_is_a_violation() {
    let (lab, command) = (lab(), format!("{SPSA} --tune Aim --games 4 --confirm 0"));
    lab.write("hook", "[ $aim -gt 30 ] && exit");
    let ran = lab.run(&format!("{command} --out crashes"), 1);
    assert_has(&ran.stdout, "2 tuning game(s) were forfeited, first game 1: crash");
    assert!(lab.summary("crashes")["values"]["Aim"].as_i64().unwrap() < 30);
    lab.write("hook", "[ $aim -gt 30 ] && echo bestmove a1a8 && continue");
    assert_has(&lab.run(&format!("{command} --out cheats"), 1).stdout, "illegal move");
}

#[test]
fn bad_input_names_its_cause_and_writes_nothing() {
    let lab = lab();
    for (flags, cause) in [
        ("--tune Aym", "no such option; its spin options: Aim, Idle <b>, Loose, Endless"),
        ("--tune Aim=5..5", "is empty"),
        ("--tune Aim=9..2", "is empty"),
        ("--tune Aim=0..101", "accepts only 0..100"),
        ("--tune Aim=0.5..9", "in whole numbers"),
        ("--tune Aim=7", "NAME=LOW..HIGH"),
        ("--tune Aim --tune AIM", "named twice"),
        ("--tune Ponder", "not a spin option"),
        ("--tune Endless", "too wide"),
        ("--tune Aim --each option.Aim=101", "accepts 0 to 100"),
        ("--tune Aim --each proto=xboard", "only UCI"),
        ("--tune Aim --engine cmd=other", "one --engine"),
        ("--tune Aim --shard 1/2", "no --shard"),
        ("--tune Aim --confirm 4000000000", "--confirm must be"),
    ] {
        assert_has(&lab.run(&format!("{SPSA} --games 2 {flags} --out out"), 2).stderr, cause);
        assert!(!lab.path("out").exists(), "{flags}");
    }
}

#[test]
fn a_run_of_format_1_opens() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/spsa");
    let summary = SpsaSummary::load(&folder).unwrap();
    assert!(summary.finished && summary.values["Aim"] > 30 && summary.confirmation.is_some());
    assert_eq!(summary.trace.last().unwrap().games, summary.games_due);
}

#[test]
fn an_option_of_fractions_is_held_to_its_range_and_refused_for_the_true_cause() {
    let refusal = |flags: &str| lab().run(&format!("{SPSA} --games 2 {flags} --out out"), 2).stderr;
    assert_has(&refusal("--tune Scale"), "it takes fractions from 0.25 to 1.5");
    assert_has(&refusal("--tune Aim --each option.Scale=2"), "accepts 0.25 to 1.5");
    lab().run(
        &format!("{SPSA} --games 2 --confirm 0 --tune Aim --each option.Scale=0.5 --out out"),
        0,
    );
}
