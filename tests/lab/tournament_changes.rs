//! Adding, withdrawing and replacing entrants once a tournament has begun.

use std::fs;

use serde_json::json;

use crate::support::{Lab, assert_has};
use crate::tournament::column;

/// Writes an entrant that resigns after so many moves, so that the stronger always wins.
fn enter(lab: &Lab, name: &str, strength: usize) {
    let moves = ["a3", "a6", "b3", "b6", "c3", "c6"][..2 * strength].iter();
    let moves: String = moves.map(|it| format!("'move {it}' ")).collect();
    let script = format!("set -- {moves}{}\n{}", "resign ".repeat(6), lab.read("xboard.sh"));
    lab.write(&format!("{name}.sh"), script);
}

fn contest(strengths: &[(&str, usize)]) -> Lab {
    let lab = Lab::new().vary_the_book();
    strengths.iter().for_each(|&(name, strength)| enter(&lab, name, strength));
    lab
}

fn command(names: &str, flags: &str) -> String {
    let engine = |name| format!("--engine 'cmd=sh {name}.sh' name={name} ");
    let engines: String = names.chars().map(engine).collect();
    format!("tournament {engines} --each proto=xboard --tc 600 --openings book.epd {flags}")
}

fn play(lab: &Lab, names: &str, flags: &str) -> String {
    lab.run(&command(names, &format!("--games 2 --out out {flags}")), 0).stderr
}

fn numbers(lab: &Lab, file: &str) -> Vec<u32> {
    let games = lab.read(&format!("out/{file}"));
    let rounds =
        games.lines().filter_map(|line| line.strip_prefix("[Round \"")?.strip_suffix("\"]"));
    rounds.map(|round| round.parse().unwrap()).collect()
}

#[test]
fn a_late_entrant_plays_only_its_own_games() {
    let lab = contest(&[("a", 0), ("b", 1), ("c", 2), ("d", 3)]);
    play(&lab, "abc", "");
    let before = lab.read("out/games.pgn");
    assert_has(&play(&lab, "dcab", ""), "Resuming after 6 games");
    assert!(lab.read("out/games.pgn").starts_with(&before));
    assert_eq!(numbers(&lab, "games.pgn"), Vec::from_iter(1..=12));
    assert_eq!(column(&lab, "out", "name"), json!(["d", "c", "b", "a"]));
    assert_eq!(column(&lab, "out", "points"), json!([6.0, 4.0, 2.0, 0.0]));
    assert_has(&play(&lab, "abcd", ""), "already finished");

    lab.run(&command("abcd", "--games 4 --out out"), 0);
    assert_eq!(column(&lab, "out", "points"), json!([12.0, 8.0, 4.0, 0.0]));
    assert_eq!(lab.summary("out")["repeated_games"], 0);
}

#[test]
fn a_withdrawn_entrants_games_are_kept_and_count_again_if_it_returns() {
    let lab = contest(&[("a", 0), ("b", 1), ("c", 2), ("x", 0), ("y", 0)]);
    play(&lab, "abc", "");
    let whole = column(&lab, "out", "against");
    assert_has(&play(&lab, "ac", ""), "The games that b has played no longer count");
    assert_eq!(
        [numbers(&lab, "games.pgn"), numbers(&lab, "withdrawn.pgn")],
        [&[5, 6][..], &[1, 2, 3, 4]]
    );
    assert_eq!(column(&lab, "out", "points"), json!([2.0, 0.0]));
    assert_eq!(lab.summary("out")["withdrawn"][0]["name"], "b");
    lab.run("tournament --merge out --out copy", 0);
    assert_eq!(lab.read("copy/withdrawn.pgn"), lab.read("out/withdrawn.pgn"));
    assert_has(
        &lab.run(&command("xy", "--games 2 --out out"), 2).stderr,
        "differs in its entrants",
    );

    // As a kill between the two files leaves them.
    lab.write("out/withdrawn.pgn", lab.read("out/withdrawn.pgn") + &lab.read("out/games.pgn"));
    assert_has(&play(&lab, "abc", ""), "already finished");
    assert_eq!(column(&lab, "out", "against"), whole);
    assert!(numbers(&lab, "games.pgn").len() == 6 && !lab.path("out/withdrawn.pgn").exists());
}

#[test]
fn a_changed_entrant_stops_no_other_and_is_replaced_once() {
    let lab = contest(&[("a", 0), ("b", 1), ("c", 2)]);
    play(&lab, "abc", "");
    enter(&lab, "a", 3);
    let longer =
        |flags: &str, code| lab.run(&command("abc", &format!("--games 4 --out out {flags}")), code);
    assert_has(&longer("", 2).stderr, "a.sh has changed since \"a\" began to play");
    assert_eq!(numbers(&lab, "games.pgn"), [1, 2, 3, 4, 5, 6, 9, 10]);
    assert_has(&longer("--replace nobody", 2).stderr, "no entrant is called \"nobody\"");

    longer("--replace a", 0);
    assert_eq!(numbers(&lab, "withdrawn.pgn"), [1, 2, 5, 6]);
    assert_eq!(
        numbers(&lab, "games.pgn"),
        Vec::from_iter([3, 4, 9, 10].into_iter().chain(13..=20))
    );
    assert_eq!(column(&lab, "out", "name"), json!(["a", "c", "b"]));
    assert_has(&longer("--replace a", 0).stderr, "already finished");

    enter(&lab, "a", 0);
    longer("--replace a", 0);
    assert_eq!(column(&lab, "out", "name"), json!(["c", "b", "a"]));
    assert_eq!(numbers(&lab, "withdrawn.pgn").len(), 12);
}

#[test]
fn other_settings_need_a_replacement_and_another_spelling_of_the_path_does_not() {
    let lab = contest(&[("a", 0), ("b", 1)]);
    fs::create_dir(lab.path("contest")).unwrap();
    let enlist = |more: &str| {
        let entrant = |name| {
            format!("[[entrant]]\nname = '{name}'\ncmd = 'sh ../{name}.sh'\nproto = 'xboard'\n")
        };
        lab.write("contest/e.toml", entrant("a") + &entrant("b") + more);
    };
    let run = |rest: &str, code| {
        lab.run(
            &format!("tournament --tc 600 --openings book.epd --out out --entrants {rest}"),
            code,
        )
    };
    enlist("");
    run("contest/e.toml --games 2", 0);
    assert_has(&run("./contest/../contest/e.toml --games 4", 0).stderr, "Resuming after 2 games");
    enlist("option.'Own Book' = false");
    assert_has(
        &run("contest/e.toml --games 4", 2).stderr,
        "e.toml:6 (name = 'b'): its settings are not",
    );
    run("contest/e.toml --games 4 --replace b", 0);
    assert_eq!(numbers(&lab, "games.pgn"), [5, 6, 7, 8]);
}

#[test]
fn shards_that_were_changed_alike_merge_into_the_whole() {
    let lab = contest(&[("a", 0), ("b", 1), ("c", 2), ("d", 3)]);
    for out in ["--out whole", "--shard 1/2 --out one", "--shard 2/2 --out two"] {
        for names in ["abc", "bcd"] {
            lab.run(&command(names, &format!("--games 2 {out}")), 0);
        }
    }
    lab.run("tournament --merge two one --out merged", 0);
    assert_eq!(column(&lab, "merged", "against"), column(&lab, "whole", "against"));
    assert_eq!(lab.tags("merged", "FEN"), lab.tags("whole", "FEN"));
}
