//! `slopfish audit`.
#![cfg(feature = "lab")]

mod support;

use std::path::Path;

use support::{Lab, assert_has};

#[test]
fn the_contest_games_have_two_violations() {
    let games = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/games/contest-games.pgn");
    let Ok(games) = std::fs::read(games) else {
        return support::skip("the contest games are not beside this checkout");
    };
    let lab = Lab::new();
    lab.write("contest.pgn", games);
    let ran = lab.run("audit contest.pgn", 1);
    let lines: Vec<&str> = ran.stdout.lines().collect();
    assert_eq!(lines.len(), 3);
    assert_has(lines[0], "game 20: 31...a1=Q+ ");
    assert_has(lines[1], "game 24: 33...g1=Q ");
    assert_has(lines[2], "100 game(s)");
}

#[test]
fn the_exit_code_tells_clean_from_guilty_from_unreadable() {
    let lab = Lab::new();
    for (pgn, code, line) in [
        ("1. e4 d5 2. exd5 *", 0, "1 game(s), 3 moves: 0 violation(s)"),
        ("1. e4 d5 2. e5 *", 1, "a.pgn:1: game 1: 2.e5 by White declines a capture; due: exd5"),
        ("[Black \"\x1b[2JB\"]\n1. e4 Ke7 *", 1, "1...Ke7 by [2JB is illegal"),
        ("Club night\n[Event \"?\"]\n1. e4 d5 2. e5 *", 1, "a.pgn:2: game 1: 2.e5"),
        ("1. e4 d5 2. ??x *", 3, "cannot be read"),
    ] {
        lab.write("a.pgn", pgn);
        assert_has(&lab.run("audit a.pgn", code).stdout, line);
    }
}

#[test]
fn having_seen_no_game_is_never_a_pass() {
    let lab = Lab::new();
    for content in ["", "Dear diary", "\x001\x00.\x00e\x004"] {
        lab.write("a.pgn", content);
        assert_has(&lab.run("audit a.pgn", 2).stderr, "cannot check a.pgn");
    }
    lab.write("b.pgn", "1. e4 d5 2. e5 *");
    assert_has(&lab.run("audit missing.pgn b.pgn", 2).stdout, "2.e5");
}
