//! `slopfish compare` by the time for the same work, and over XBoard.

use serde_json::Value;

use crate::support::{Lab, Ran, assert_has, debian};

/// A lab, and the command that compares two contestants with these habits.
fn contest(habits: [&str; 2], flags: &str) -> Option<(Lab, String)> {
    // A version manager's shim would take longer to start than these tests take to search.
    let python = debian("/usr/bin/python3")?;
    let lab = Lab::new();
    lab.write("bot.py", include_str!("../support/contestant.py"));
    let [first, second] =
        habits.map(|it| format!("--engine 'cmd={} bot.py {it}' proto=xboard", python.display()));
    Some((lab, format!("compare {first} {second} {flags} --max-time 0.1s --out out")))
}

fn compare(habits: [&str; 2], flags: &str) -> Option<(Ran, Value)> {
    let (lab, command) = contest(habits, flags)?;
    Some((lab.measure(&command), lab.summary("out")))
}

#[test]
fn an_entry_that_reports_no_nodes_is_timed_at_its_own_work_without_being_told() {
    let Some((ran, summary)) = compare(["", "deaf extra=900"], "") else { return };
    assert!(summary["engines"][1]["ratio"]["mean"].as_f64().unwrap() < 0.5, "{}", ran.stdout);
    assert!(summary["method"]["movetime_ms"].is_null() && summary["engines"][0]["nps"].is_null());
    assert_has(&ran.stdout, "They chose the same moves. Without node counts");
    assert_has(&ran.stdout, "own fixed work");
}

#[test]
fn no_depth_is_left_behind_in_an_entry_that_keeps_one_from_game_to_game() {
    let Some((lab, command)) = contest(["counts", "counts deaf"], "") else { return };
    lab.measure(&command);
    let samples = lab.read("out/samples.csv");
    let nodes = |engine: &str| {
        let row = samples.lines().find(|row| row.starts_with(&format!("1,{engine},1,1,")));
        row.unwrap().split(',').nth(5).unwrap().to_owned()
    };
    assert_eq!(nodes("1"), nodes("2"));
}

#[test]
fn at_a_depth_it_says_whether_the_moves_and_the_trees_agree() {
    for (other, agree) in [("counts careful", true), ("counts contrary", false)] {
        let Some((_, summary)) = compare(["counts", other], "--depth 2") else { return };
        assert_eq!([&summary["same_moves"], &summary["same_tree"]], [agree; 2], "{other}");
        assert_eq!(summary["method"]["depth"], 2);
    }
}

#[test]
fn an_entry_that_ignores_the_depth_is_named() {
    let Some((ran, _)) = compare(["deaf extra=400", "careful"], "--depth 3") else { return };
    assert_has(&ran.stdout, "The depth made no difference to python3 bot.py deaf extra=400, so");
}

#[test]
fn an_entry_that_only_uses_up_its_clock_is_told_what_to_run() {
    for (habit, flags) in [("clock", ""), ("budget", "--depth 2")] {
        let Some((lab, command)) = contest([habit, "deaf"], flags) else { return };
        let ran = lab.run(&command, 2);
        assert_has(&ran.stderr, "only uses up its clock");
        assert_has(&ran.stderr, "`slopfish profile`");
        assert!(!lab.path("out").exists());
    }
}

#[test]
fn this_engine_does_the_same_work_in_both_protocols() {
    let (lab, engine) = (Lab::new(), format!("--engine 'cmd={}'", env!("CARGO_BIN_EXE_slopfish")));
    let command = format!("compare {engine} {engine} proto=xboard --max-time 0.1s");
    lab.measure(&format!("{command} --depth 7 --out depth"));
    let summary = lab.summary("depth");
    assert_eq!([&summary["same_moves"], &summary["same_tree"]], [true; 2]);
    assert_eq!(summary["engines"][1]["engine"]["options"][0], serde_json::json!(["memory", "16"]));
    lab.run("report depth", 0);
    assert_has(&lab.read("depth/report.html"), "to depth 7");

    lab.measure(&format!("{command} --movetime 50 --out nps"));
    assert!(lab.summary("nps")["engines"][1]["nps"].as_f64() > Some(0.0));
}
