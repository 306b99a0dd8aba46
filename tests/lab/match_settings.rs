//! What an engine is told by default, and what stops a run before its first game.

use crate::support::{FOOL, Lab, WINNER, assert_has};

const RESIGNER: &str = "--engine 'cmd=sh xboard.sh resign resign - - resign' proto=xboard";

#[test]
fn nodes_are_refused_for_an_xboard_engine_that_cannot_count_them() {
    for command in ["match", "tournament"] {
        let lab = Lab::new();
        let ran = lab.run(&format!("{command} {FOOL} {RESIGNER} --games 2 --nodes 5 --out out"), 2);
        assert_has(&ran.stderr, "does not declare nps=1");
        assert!(!lab.path("out/games.pgn").exists() || lab.read("out/games.pgn").is_empty());
    }
}

#[test]
fn by_default_an_xboard_engine_gets_whole_seconds() {
    let lab = Lab::new();
    lab.run(&format!("tournament {RESIGNER} {RESIGNER} --check"), 0);
    assert_has(&lab.read("heard"), "\nlevel 0 0:10 0\n");

    lab.play(&format!("{WINNER} {FOOL} --games 1"), 0);
    assert_eq!(lab.tags("out", "TimeControl"), ["5+0.05"]);
}

#[test]
fn an_xboard_engine_is_told_the_memory_limit_unless_it_is_given_its_own() {
    for (words, told) in [("", "memory 64"), ("option.memory=32", "memory 32")] {
        let lab = Lab::new();
        lab.play(&format!("{RESIGNER} {words} {FOOL} --games 1 --tc 600 --max-memory 64M"), 0);
        let heard = lab.read("heard");
        let before_games = heard.split("\nnew\n").next().unwrap().lines();
        let mut commands = Vec::from_iter(before_games.filter(|line| line.starts_with("memory")));
        commands.dedup();
        assert_eq!(commands, [told]);
    }
}

#[test]
fn the_older_forms_of_xboard_move_and_resign() {
    let lab = Lab::new();
    let engine = r#"--engine 'cmd=sh xboard.sh "1. ... e2e4" - "White resigns"' proto=xboard"#;
    lab.play(&format!("{engine} {FOOL} --games 1 --tc 600"), 0);
    assert_eq!([lab.tags("out", "Ending"), lab.tags("out", "PlyCount")], [["resignation"], ["2"]]);
}

#[test]
fn an_option_that_the_engine_refused_stops_every_command() {
    let engine = format!("--engine cmd={}", env!("CARGO_BIN_EXE_slopfish"));
    let typo = format!("{engine} option.EvalFile=typo.nnue");
    for command in [
        format!("match {typo} {FOOL} --games 1 --nodes 1 --out out"),
        format!("match {typo} proto=xboard {FOOL} --games 1 --out out"),
        format!("tournament {FOOL} {typo} --games 2 --nodes 1 --out out"),
        format!("spsa {typo} --tune MultiPV --games 2 --nodes 1 --out out"),
        format!("analyse --fen startpos {typo} --out out"),
        "compare --vary EvalFile=<embedded>,typo.nnue --out out".to_owned(),
        "sweep --option EvalFile=typo.nnue --threads 1 --out out".to_owned(),
        "latency --option EvalFile=typo.nnue --threads 1".to_owned(),
    ] {
        let said = Lab::new().run(&command, 2).stderr;
        assert!(said.contains("refused") && said.contains("cannot use typo.nnue"), "{said}");
    }
}

#[test]
fn a_refusal_that_names_no_option_is_told_from_a_notice_by_coming_again() {
    for (when, code) in [("true", 2), ("mkdir once 2>/dev/null", 0)] {
        let lab = Lab::new();
        let complain = format!("setoption) {when} && echo 'info string not enough memory' ;;");
        let script =
            lab.read("uci.sh").replace("quit) exit ;;", &format!("quit) exit ;; {complain}"));
        lab.write("uci.sh", script);
        lab.play(&format!("{WINNER} option.Threads=1 {FOOL} --games 1 --nodes 1"), code);
    }
}
