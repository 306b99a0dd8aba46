//! Each way in which a game ends, and what the engines are told.

use serde_json::{Value, json};

use crate::support::{FOOL, Lab, WINNER, assert_has};

/// Two games against an engine that fails on its first move, with either colour.
fn forfeit(behaviour: &str, flags: &str, code: i32) -> (Lab, Value) {
    let lab = Lab::new();
    lab.play(&format!("{WINNER} --engine 'cmd=sh uci.sh {behaviour}' {flags} --games 2"), code);
    let summary = lab.summary("out");
    assert_eq!(summary["wins"], 2);
    assert_eq!(summary["engines"][0]["endings"], json!({}));
    lab.await_end_of_every_engine();
    (lab, summary)
}

#[test]
fn games_are_paired_scored_and_annotated() {
    let lab = Lab::new().vary_the_book();
    let ran = lab.play(&format!("{WINNER} {FOOL} --games 20 --tc 600"), 0);
    assert_has(&ran.stdout, "at least +183");
    let summary = lab.summary("out");
    assert_eq!((&summary["format"], &summary["kind"]), (&json!(1), &json!("match")));
    assert_eq!(summary["pairs"], json!([0, 0, 0, 0, 10]));
    assert_eq!(summary["engines"][1]["endings"], json!({"checkmate": 20}));
    assert_eq!(lab.tags("out", "White")[..3], ["winner", "fool", "winner"]);
    assert_has(&lab.read("out/games.pgn"), "1. e4 {+0.00/3 ");
    assert_eq!(lab.read("pids").lines().count(), 4, "each is rehearsed, and then reused");
}

#[test]
fn promoting_instead_of_capturing_is_a_declined_capture() {
    let lab = Lab::new();
    let fen = "8/P6k/8/3p4/4P3/8/8/K7 w - - 0 40";
    lab.write("book.epd", fen);
    lab.play(
        "--engine 'cmd=sh uci.sh a7a8q' --engine 'cmd=sh uci.sh a7a8q' --games 2 --nodes 1",
        1,
    );
    let summary = lab.summary("out");
    let expected = json!({
        "game": 2, "engine": 1, "ending": "declined_capture", "fen": fen, "played": "a8=Q",
        "captures": ["exd5"], "detail": "played 40.a8=Q when a capture was due",
    });
    assert_eq!(summary["incidents"][1], expected);
    assert_eq!(summary["engines"][0]["endings"], json!({"declined_capture": 1}));
    assert_has(&lab.run("audit out/games.pgn", 1).stdout, "game 2: 40.a8=Q by Scripted (2)");
}

#[test]
fn garbage_and_impossible_moves_are_illegal() {
    for behaviour in ["garbage garbage", "e2e5 e7e4", "0000 0000"] {
        let (lab, summary) = forfeit(behaviour, "--nodes 1", 1);
        assert_eq!(summary["engines"][1]["endings"], json!({"illegal_move": 2}));
        assert!(!lab.read("out/games.pgn").contains('\x1b'));
        lab.play(&format!("{WINNER} --engine 'cmd=sh uci.sh {behaviour}' --nodes 1 --games 2"), 1);
        assert_eq!(lab.summary("out"), summary);
    }
}

#[test]
fn a_crash_forfeits_the_game_and_the_engine_is_started_again() {
    let (_, summary) = forfeit("crash crash", "--nodes 1", 1);
    assert_eq!(summary["engines"][1]["endings"], json!({"crash": 2}));
    assert_has(summary["incidents"][0]["detail"].as_str().unwrap(), "out of cheese");
}

#[test]
fn silence_and_endless_output_are_both_hangs() {
    let (_, summary) =
        forfeit("hang hang", "tc=0.01 --tc 600 --patience 3s --concurrency 2 --oversubscribe", 1);
    assert_eq!(summary["engines"][1]["endings"], json!({"hang": 2}));
    let lab = Lab::new();
    lab.play(
        &format!("--engine 'cmd=sh uci.sh flood' {FOOL} --nodes 1 --games 1 --patience 3s"),
        1,
    );
    assert_eq!(lab.tags("out", "Ending"), ["hang"]);
}

#[test]
fn a_move_that_comes_only_after_the_flag_loses_on_time() {
    let (lab, summary) = forfeit("late:f2f3 late:f7f6", "tc=0.05 --tc 600", 0);
    assert_eq!(summary["engines"][1]["endings"], json!({"time_loss": 2}));
    assert_eq!(lab.tags("out", "Termination"), ["time forfeit"; 2]);
}

#[test]
fn a_bare_king_does_not_win_on_time() {
    let lab = Lab::new();
    lab.write("book.epd", "7k/8/8/8/8/8/8/KQ6 w - -");
    lab.play(&format!("--engine 'cmd=sh uci.sh late:b1b2' {FOOL} --games 1 --tc 0.01"), 0);
    assert_eq!(lab.tags("out", "Result"), ["1/2-1/2"]);
    assert_eq!(lab.summary("out")["engines"][0]["endings"], json!({"time_loss": 1}));
}

#[test]
fn repetition_and_adjudication_end_games() {
    let shuffle = "g1f3@700 g8f6@-700 f3g1@700 f6g8@-700 g1f3 g8f6 f3g1 f6g8";
    for (flags, ending, result) in [
        ("", "repetition", "1/2-1/2"),
        ("--resign score=600 moves=2", "adjudicated_loss", "1-0"),
        ("--draw score=5 moves=1", "adjudicated_draw", "1/2-1/2"),
    ] {
        let (lab, engine) = (Lab::new(), format!("--engine 'cmd=sh uci.sh {shuffle}'"));
        lab.play(&format!("{engine} {engine} --games 1 --nodes 1 {flags}"), 0);
        assert_eq!([lab.tags("out", "Ending"), lab.tags("out", "Result")], [[ending], [result]]);
    }
}

#[test]
fn a_sequential_test_stops_the_match_or_is_inconclusive() {
    let lab = Lab::new().vary_the_book();
    lab.play(&format!("{WINNER} {FOOL} --nodes 1 --sprt elo0=-5 elo1=100 --games 2"), 3);
    lab.play(&format!("{WINNER} {FOOL} --nodes 1 --sprt elo0=-5 elo1=100"), 0);
    let summary = lab.summary("out");
    assert_eq!(summary["sprt"]["verdict"], "accepted_h1");
    let pairs = summary["sprt"]["trace"].as_array().unwrap().len();
    assert!(pairs < 30 && summary["wins"] == 2 * pairs, "{summary}");
    let losing = format!("{FOOL} {WINNER} --nodes 1 --sprt 0 100 model=logistic");
    assert_has(&Lab::new().vary_the_book().play(&losing, 0).stdout, "H0 accepted");
}

#[test]
fn a_repeated_game_is_no_evidence() {
    let lab = Lab::new();
    let ran = lab.play(&format!("{FOOL} {WINNER} --nodes 1 --sprt 0 100"), 3);
    assert_has(&ran.stdout, "repeat an earlier one move for move");
    let summary = lab.summary("out");
    assert_eq!(summary["sprt"]["verdict"], "undecided");
    assert_eq!((&summary["losses"], &summary["repeated_games"]), (&json!(102), &json!(100)));
    assert_eq!(summary["new_pairs"], json!([1, 0, 0, 0, 0]));
    assert_eq!(summary["finding"]["verdict"], "no_clear_difference");
}

#[test]
fn each_control_reaches_the_engine() {
    for (flags, go) in [
        ("tc=300 --tc 40/600+0.5", "go wtime 600000 btime 300000 winc 500 binc 0 movestogo 40\n"),
        ("--tc st=60", "go movetime 60000\n"),
        ("nodes=7 --tc 600", "go nodes 7\n"),
    ] {
        let lab = Lab::new();
        lab.play(&format!("{WINNER} {FOOL} {flags} --games 1"), 0);
        assert_has(&lab.read("heard"), go);
    }
}

#[test]
fn the_root_filter_names_the_captures_and_nothing_else() {
    let lab = Lab::new();
    let engine = "--engine 'cmd=sh uci.sh e2e4 d7d5 e4d5 crash' root-filter=true";
    lab.play(&format!("{engine} {engine} --games 1 --nodes 5"), 1);
    let heard = lab.read("heard");
    let searches: Vec<_> =
        heard.lines().filter_map(|line| line.strip_prefix("go nodes 5")).collect();
    assert_eq!(searches, ["", "", " searchmoves e4d5", " searchmoves d8d5"]);
}

#[test]
fn pondering_handles_a_hit_and_a_miss() {
    let lab = Lab::new();
    let guesser = "--engine 'cmd=sh uci.sh e2e4 f7f6 b1c3 a7a6 d1h5' ponder=true";
    lab.play(&format!("{guesser} {FOOL} --games 1 --tc 600 --oversubscribe"), 0);
    let heard = lab.read("heard");
    for part in ["name Ponder value true", "e2e4 f7f6 b1c3 a7a6\n", "\nponderhit\n", "\nstop\n"] {
        assert_has(&heard, part);
    }
    assert_eq!(lab.tags("out", "Ending"), ["checkmate"]);
}

#[test]
fn an_xboard_engine_may_move_in_san() {
    let lab = Lab::new();
    let engine = r#"--engine 'cmd=sh xboard.sh "move e4" "move e5" "move b1c3" "move Qh4#" "move Qh5#"'
        proto=xboard option.memory=32 'option.own book=false'"#;
    lab.play(&format!("{engine} {FOOL} --games 2 --tc 4:57+3"), 0);
    assert_eq!(lab.tags("out", "Result"), ["1-0", "0-1"]);
    assert_has(&lab.read("out/games.pgn"), "[White \"Old Timer\"]");
    assert_has(&lab.read("out/games.pgn"), "1. e4 {+M2/4 ");
    let heard = lab.read("heard");
    for line in [
        "rejected unheard",
        "memory 32",
        "option Own Book=0",
        "level 0 4:57 3",
        "time 29700",
        "usermove f6",
    ] {
        assert_has(&heard, &format!("\n{line}\n"));
    }
}

#[test]
fn an_xboard_engine_may_resign_but_not_claim_a_result() {
    for (line, ending, code) in [
        ("0-1 {White resigns}", "resignation", 0),
        ("resign", "resignation", 0),
        ("1-0 {White mates}", "false_claim", 1),
        ("1/2-1/2 {Draw}", "false_claim", 1),
    ] {
        let lab = Lab::new();
        let engine = format!("--engine 'cmd=sh xboard.sh \"{line}\"' proto=xboard");
        lab.play(&format!("{engine} {FOOL} --games 1 --tc 600"), code);
        assert_eq!([lab.tags("out", "Ending"), lab.tags("out", "Result")], [[ending], ["0-1"]]);
    }
}

#[test]
fn an_opening_is_sent_as_moves_where_they_are_known() {
    let lab = Lab::new();
    lab.write("book.epd", "1. f3 e5 2. g4 *");
    let xboard = r#"--engine 'cmd=sh xboard.sh - - - "move Qh4#"' proto=xboard"#;
    let uci = "--engine 'cmd=sh uci.sh - - - d8h4'";
    lab.play(&format!("{uci} {xboard} --games 2 --tc 10/60"), 0);
    let heard = lab.read("heard");
    assert_has(&heard, "\nlevel 10 1 0\n");
    assert_has(&heard, "\nusermove f3\nusermove e5\nusermove g4\n");
    assert_has(&heard, "\nposition startpos moves f2f3 e7e5 g2g4\n");
    assert_has(&heard, " movestogo 9\n");
    assert!(!heard.contains("\nsetboard") && lab.tags("out", "FEN").is_empty());
    assert_has(&lab.read("out/games.pgn"), "1. f3 {book} 1... e5 {book} 2. g4 {book} 2... Qh4# {+");
}

#[test]
fn a_fen_reaches_an_xboard_engine_at_move_one() {
    let lab = Lab::new();
    lab.write("book.epd", "7k/8/6K1/8/8/8/8/R7 w - - 3 37");
    let xboard = r#"--engine 'cmd=sh xboard.sh "move Ra8#"' proto=xboard"#;
    lab.play(&format!("{xboard} {FOOL} --games 1 --tc 10/60"), 0);
    assert_has(&lab.read("heard"), "\nsetboard 7k/8/6K1/8/8/8/8/R7 w - - 3 1\n");
    assert_has(&lab.read("out/games.pgn"), "37. Ra8#");
}

#[test]
fn an_xboard_engine_that_seems_to_ignore_setboard_gets_a_hint() {
    let xboard = r#"--engine 'cmd=sh xboard.sh "move e5"' proto=xboard"#;
    for (opening, has_hint) in [("7k/8/6K1/8/8/8/8/R7 w - -", true), ("startpos", false)] {
        let lab = Lab::new();
        lab.write("book.epd", opening);
        let ran = lab.play(&format!("{xboard} {FOOL} --games 1 --tc 600"), 1);
        assert_eq!(ran.stdout.contains("Old Timer broke a rule soon after setboard"), has_hint);
    }
}

#[test]
fn a_fraction_of_a_second_is_a_warning_for_an_xboard_engine_alone() {
    for (control, warnings) in [("st=60.3", 1), ("600+0.05", 1), ("st=60", 0), ("600.5+1", 0)] {
        let xboard = "--engine 'cmd=sh xboard.sh resign' proto=xboard";
        let ran = Lab::new().play(&format!("{xboard} {FOOL} --games 1 --tc {control}"), 0);
        assert_eq!(ran.stdout.matches("promises only whole seconds").count(), warnings);
    }
}
