//! `slopfish audit`.

use std::process::Command;

use crate::support::{FOOL, Lab, WINNER, assert_has};

/// As Cute Chess writes games. The second and the third break the rule, each by promoting.
const CONTEST: &str = include_str!("../fixtures/contest.pgn");

#[test]
fn the_same_violations_are_found_however_the_file_was_saved() {
    let lab = Lab::new();
    lab.write("plain.pgn", CONTEST);
    lab.write("mac.pgn", CONTEST.replace('\n', "\r"));
    let windows = format!("\u{feff}{}", CONTEST.replace('\n', "\r\n"));
    lab.write("utf16.pgn", Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes)));
    assert!(Command::new("gzip").arg("-k").arg(lab.path("plain.pgn")).status().unwrap().success());
    for file in ["plain.pgn", "mac.pgn", "utf16.pgn", "plain.pgn.gz"] {
        let expected = format!(
            "{file}:11: game 2: 31...a1=Q+ by Börje declines a capture; due: Nxd5\n\
             {file}:21: game 3: 5.g8=Q by Börje declines a capture; due: gxh8=Q, gxh8=R, gxh8=B, gxh8=N\n\
             3 game(s), 10 moves: 2 violation(s) in 2 game(s), 0 unreadable\n"
        );
        assert_eq!(lab.run(&format!("audit {file}"), 1).stdout, expected);
    }
    let packed = std::fs::read(lab.path("plain.pgn.gz")).unwrap();
    lab.write("cut.pgn.gz", &packed[..packed.len() / 2]);
    assert_has(&lab.run("audit cut.pgn.gz", 2).stderr, "cannot check cut.pgn.gz");
}

#[test]
fn a_forfeit_for_an_illegal_move_is_listed() {
    let lab = Lab::new();
    lab.play(&format!("{WINNER} {FOOL} 'cmd=sh uci.sh e2e5 e7e4' --games 2 --nodes 1"), 1);
    let listed = lab.run("audit out/games.pgn --by-player", 1).stdout;
    assert_has(&listed, "\nfool                    0              2               0\n");
    assert_has(&listed, "game 1: 1...e7e4 by fool is illegal");
    assert_has(&listed, "game 2: 1.e2e5 by fool is illegal");
}

#[test]
fn an_audit_needs_no_second_thread() {
    let lab = Lab::new();
    lab.write("a.pgn", CONTEST);
    // No thread can have such a stack. `ulimit -u` would not bind root.
    let ran = lab.command("audit a.pgn").env("RUST_MIN_STACK", (1_u64 << 60).to_string()).output();
    assert_has(&String::from_utf8_lossy(&ran.unwrap().stdout), "2 violation(s)");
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
        ("1. e4 d5 [#] 2. Nf3 1-0", 1, "2.Nf3 by White declines a capture"),
        ("1. e4 d5 [see below] 2. Nf3 1-0", 3, "\"[see\" at 2. is not a move"),
        ("1. e4 d5 [Note \"x\"] 2. Nf3 1-0", 3, "it begins at move 2, but has no FEN tag"),
        ("1. e4 d5 1-0 Nf3", 3, "moves follow the end of a game"),
        ("1. e4 d5\n# 2. Nf3 1-0", 3, "cannot be read"),
        ("[White \"A\" 1. e4 d5 2. Nf3 1-0\n1. e4 *", 3, "line 1, [White \"A\" 1. e4"),
        ("[Variant \"Atomic\"]\n1. e4 d5 2. e5 *", 3, "names another game, \"Atomic\""),
        ("[Variant \"Forced Capture\"]\n1. e4 d5 2. e5 *", 1, "2.e5 by White"),
        ("[Result \"1-0\"]\n[Termination \"illegal move\"]\n1. e4 1-0", 1, "Black forfeited"),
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

#[test]
fn names_that_are_not_utf_8_stay_apart_and_the_cause_is_named() {
    let lab = Lab::new();
    let game = |letter| [&b"[White \"M"[..], &[letter], b"ller\"]\n1. e4 d5 2. e5 *\n"].concat();
    lab.write("games.pgn", [game(0xfc), game(0xf6)].concat());
    let ran = lab.run("audit games.pgn --by-player", 1);
    assert_has(&ran.stdout, r"M\xfcller");
    assert_has(&ran.stdout, r"M\xf6ller");
    assert_eq!(ran.stderr.matches("games.pgn:1: a tag is not UTF-8").count(), 1);
}
