//! The engine over UCI.

use std::io::Write;
use std::process::Stdio;

use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Position};

use crate::support::{Session, count_starting, slopfish, word_after};

const MATED: &str = "position fen R6k/8/6K1/8/8/8/8/8 b - - 0 1";

fn best_move(engine: &mut Session, commands: &str) -> String {
    word_after(&engine.reply(commands, "bestmove"), "bestmove").to_owned()
}

fn final_info(engine: &mut Session, commands: &str) -> String {
    engine.ask(commands, "bestmove").into_iter().nth_back(1).unwrap()
}

#[test]
fn every_reported_line_obeys_the_rule_at_1_and_22_threads() {
    let mut moves_checked = 0;
    for (threads, lines) in [(1, 1), (22, 1), (1, 3), (22, 3)] {
        let mut engine = Session::start(&format!(
            "setoption name Threads value {threads}\nsetoption name MultiPV value {lines}"
        ));
        for root in engine::bench::positions() {
            let root = root.to_string();
            for line in engine.ask(&format!("position fen {root}\ngo nodes 60000"), "bestmove") {
                let Some((_, moves)) = line.split_once(" pv ").or(line.split_once("bestmove "))
                else {
                    continue;
                };
                let mut position: Chess =
                    root.parse::<Fen>().unwrap().into_position(CastlingMode::Standard).unwrap();
                for text in moves.split(' ').filter(|&word| word != "ponder") {
                    let played = text.parse::<UciMove>().unwrap().to_move(&position).unwrap();
                    assert!(
                        played.is_capture() || position.capture_moves().is_empty(),
                        "{root}: {line}"
                    );
                    position.play_unchecked(played);
                    moves_checked += 1;
                }
            }
        }
    }
    assert!(moves_checked > 2000, "{moves_checked}");
}

#[test]
fn each_limit_ends_the_search_where_it_should() {
    let mut engine = Session::start("uci");
    assert_eq!(
        word_after(&final_info(&mut engine, "go depth 5 winc 0 binc 0 movestogo 3"), "depth"),
        "5"
    );
    assert_eq!(word_after(&final_info(&mut engine, "go nodes 12345"), "nodes"), "12345");
    assert!(
        word_after(&final_info(&mut engine, "go movetime 30"), "time").parse::<u32>().unwrap()
            >= 30
    );
    assert_eq!(best_move(&mut engine, "go searchmoves h2h3 depth 4"), "h2h3");
    assert_eq!(engine.reply("go perft 4", "Nodes"), "Nodes searched: 152955");
    let mate = final_info(&mut engine, "position fen 7k/8/5K2/8/8/8/8/R7 w - -\ngo mate 2");
    assert_eq!(word_after(&mate, "mate"), "2");
}

#[test]
fn mate_outranks_the_fifty_move_draw() {
    let info = final_info(
        &mut Session::start("position fen 7k/8/6K1/8/8/8/8/R7 w - - 99 80"),
        "go depth 6",
    );
    assert_eq!((word_after(&info, "mate"), word_after(&info, "pv")), ("1", "a1a8"));
}

#[test]
fn the_search_sees_that_an_offer_must_be_taken() {
    // The pawn drags the queen onto a square where it is lost.
    let info = final_info(
        &mut Session::start("position fen 3qk3/8/8/8/8/2PP4/3P4/4K3 w - -"),
        "go depth 6 searchmoves d3d4",
    );
    assert!(info.contains("pv d3d4 d8d4 c3d4"), "{info}");
    assert!(word_after(&info, "cp").parse::<i32>().unwrap() > 0, "{info}");
}

#[test]
fn a_lost_side_gives_its_pieces_away_to_be_stalemated() {
    // Black's king has no move, and White's must take the rook.
    let info =
        final_info(&mut Session::start("position fen k7/2Q5/8/8/8/8/6r1/K7 b - -"), "go depth 2");
    assert_eq!(word_after(&info, "cp"), "0", "{info}");
}

#[test]
fn searchmoves_cannot_lift_the_rule() {
    let heard = Session::start("position startpos moves e2e4 d7d5")
        .ask("go depth 3 searchmoves g1f3", "bestmove");
    assert!(heard[0].contains("a capture is compulsory: e4d5"), "{heard:?}");
    assert_eq!(word_after(heard.last().unwrap(), "bestmove"), "e4d5");
}

#[test]
fn any_clock_gives_a_move() {
    let mut engine = Session::start("position startpos moves e2e4");
    for clock in [
        "wtime 205 btime -2",
        "wtime 0 btime 0",
        "wtime 100 btime 100 movestogo 1",
        "wtime 50",
        "movetime 0",
        "depth x",
        "depth",
        "nodes 0",
        "btime 9e99 binc 9e99 depth 2",
    ] {
        assert_ne!(best_move(&mut engine, &format!("go {clock}")), "0000", "{clock}");
    }
}

#[test]
fn each_go_gets_exactly_one_bestmove() {
    for threads in [1, 22] {
        let mut engine = Session::start(&format!("setoption name Threads value {threads}"));
        for _ in 0..50 {
            engine.send("go infinite\nstop\nstop\ngo ponder wtime 10 btime 10\nponderhit\ngo depth 1\ngo ponder\nstop\nponderhit");
        }
        assert_eq!(count_starting(&engine.close().1, "bestmove"), 200);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_held_answer_waits_without_spinning() {
    for (position, go, release, answer) in [
        (MATED, "go infinite", "stop", "0000"),
        (MATED, "go ponder wtime 100 btime 100", "ponderhit", "0000"),
        ("position startpos moves e2e4 d7d5", "go ponder depth 2", "ponderhit", "e4d5"),
    ] {
        let mut engine = Session::start(position);
        let mut heard = engine.ask(&format!("{go}\nisready"), "readyok");
        engine.await_rest();
        heard.extend(engine.ask("isready", "readyok"));
        assert_eq!(count_starting(&heard, "bestmove"), 0, "{go}");
        assert_eq!(best_move(&mut engine, release), answer);
    }
}

#[test]
fn isready_is_answered_during_a_search_and_lines_stay_whole() {
    let mut engine = Session::start("setoption name Threads value 8\ngo infinite");
    let mut heard: Vec<String> = (0..200).flat_map(|_| engine.ask("isready", "readyok")).collect();
    heard.extend(engine.ask("", "info"));
    for line in heard {
        assert!(
            line == "readyok" || line.rfind("info depth") == Some(0) && !line.contains("ready"),
            "{line}"
        );
    }
    assert_ne!(best_move(&mut engine, "stop"), "0000");
}

#[test]
fn a_bad_position_is_named_and_survived() {
    let mut engine = Session::start("");
    let too_long = format!("startpos moves {}", "e2e4 ".repeat(300_000));
    for (position, cause) in [
        ("fen 8/8/8/8/8/8/8/4K3 w - - 0 1", "Black has no king"),
        ("fen 4k3/8/8/8/8/8/8/K3R3 w - - 0 1", "Black is in check"),
        ("fen 4k4/8/8/8/8/8/8/4K3 w - - 0 1", "rank 8 has 9 files"),
        ("fen P3k3/8/8/8/8/8/8/4K3 w - -", "back rank"),
        ("fen", "4 to 6 fields"),
        ("", "startpos|fen"),
        ("startpos moves e2e4 d7d5 g1f3", "g1f3 at ply 3: a capture is compulsory: e4d5"),
        ("startpos moves e2e5", "not a legal move"),
        ("startpos moves Nf3", "coordinate notation"),
        (&too_long, "over 1048576 bytes"),
    ] {
        let heard = engine.ask(&format!("position {position}\ngo depth 1"), "bestmove");
        assert!(heard[0].starts_with("info string") && heard[0].contains(cause), "{heard:?}");
        assert_eq!(heard.last().unwrap(), "bestmove 0000");
        assert_eq!(best_move(&mut engine, "position startpos moves e2e4 d7d5\ngo depth 1"), "e4d5");
    }
}

#[test]
fn untidy_input_is_ordinary() {
    let mut engine = Session::start(
        "\u{feff}uci\r\n\r\nsetoption  name  move   overhead  value 5\r\nsetoption name threads value 2\r",
    );
    let mut heard = engine.ask("joho isready\r", "readyok");
    heard.extend(engine.ask(
        "position  fen 4k3/8/8/3pP3/8/8/8/4K3  w - d6\r\ngo\tfast depth 2\r",
        "bestmove e5d6",
    ));
    let long_game = "g1f3 g8f6 f3g1 f6g8 ".repeat(2000);
    heard.extend(engine.ask(
        &format!("position startpos moves {long_game} e2e4 d7d5\ngo depth 4"),
        "bestmove e4d5",
    ));
    assert_eq!(count_starting(&heard, "info string"), 0, "{heard:?}");
    assert!(engine.reply("uci", "option name Move Overhead").contains("default 5 "));
}

#[test]
fn a_refused_option_is_reported_and_changes_nothing() {
    let truncated = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&truncated, &engine::nnue::Network::embedded().to_bytes()[..1000]).unwrap();
    let mut engine = Session::start("");
    let evaluation =
        engine.reply("position fen 4k3/pppp4/8/8/8/8/PPPP4/4K2Q w - -\neval", "Evaluation");
    for (setting, cause) in [
        ("Threads value 1025", "from 1 to 1024"),
        ("Threads value many", "\"many\""),
        ("Hash value 0", "from 1 to 65536"),
        ("Ponder value maybe", "true or false"),
        ("Contempt value 3", "no option named"),
        ("EvalFile value /nonexistent", "/nonexistent"),
        (&format!("EvalFile value {}", truncated.path().display()), "truncated"),
    ] {
        let message = engine.reply(&format!("setoption name {setting}"), "info string");
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(engine.reply("eval", "Evaluation"), evaluation);
    let other = concat!(
        "setoption name EvalFile value ",
        env!("CARGO_MANIFEST_DIR"),
        "/engine/tests/data/network-v1.nnue"
    );
    assert_ne!(engine.reply(&format!("{other}\neval"), "Evaluation"), evaluation);
    assert_eq!(
        engine.reply("setoption name EvalFile value <embedded>\neval", "Evaluation"),
        evaluation
    );
}

#[test]
fn multipv_gives_distinct_lines_best_first() {
    let heard = Session::start("setoption name MultiPV value 4").ask("go depth 6", "bestmove");
    let last = &heard[heard.len() - 5..heard.len() - 1];
    let firsts: std::collections::BTreeSet<_> =
        last.iter().map(|line| word_after(line, "pv")).collect();
    assert_eq!(firsts.len(), 4);
    assert!(last.iter().map(|line| -word_after(line, "cp").parse::<i32>().unwrap()).is_sorted());
}

#[test]
fn d_shows_the_captures_that_are_due() {
    assert_eq!(
        Session::start("position startpos moves e2e4 d7d5").reply("d", "Compulsory"),
        "Compulsory captures: e4d5"
    );
}

#[test]
fn the_end_of_input_ends_a_search_and_a_closed_output_is_no_panic() {
    let (status, rest) = Session::start("setoption name Threads value 4\ngo infinite").close();
    assert!(status.success() && count_starting(&rest, "bestmove") == 1, "{status} {rest:?}");

    let mut child = slopfish()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(b"uci\n\xff\xfe\ngo depth 3\nisready\n").unwrap();
    let ended = child.wait_with_output().unwrap();
    assert!(ended.status.success() && !String::from_utf8_lossy(&ended.stderr).contains("panic"));
}

#[test]
fn a_lone_move_on_the_clock_gets_a_score_that_can_be_trusted() {
    let fen = "r2qkb1r/ppp1pppp/2np3n/8/8/P1P2P1P/1P1PP2P/RNBQKB1R b KQkq - 0 5";
    let mut engine = Session::start(&format!("position fen {fen} moves h6g4 h3g4 f7f5"));
    let info = final_info(&mut engine, "go wtime 600000 btime 600000");
    assert_eq!(word_after(&info, "mate"), "-2", "{info}");
    let info = final_info(&mut engine, "position startpos moves e2e4 d7d5\ngo wtime 600000");
    assert!(word_after(&info, "nodes").parse::<u32>().unwrap() < 200_000, "{info}");
}

#[test]
fn every_answer_has_a_score_however_short_the_search() {
    // White has one capture, and is a queen ahead after it.
    let mut engine = Session::start("position fen 4k3/pp6/8/3q4/4P3/8/PP6/Q3K3 w - -");
    for go in ["go nodes 1", "go nodes 2", "go movetime 0", "go infinite\nstop", "go wtime 0"] {
        let info = final_info(&mut engine, go);
        assert!(word_after(&info, "cp").parse::<i32>().unwrap() > 300, "{go}: {info}");
    }
}

#[test]
fn a_search_after_a_new_game_does_not_depend_on_earlier_ones() {
    let mut engine = Session::start("");
    let mut search = |limit| {
        let info = final_info(&mut engine, &format!("ucinewgame\nposition startpos\ngo {limit}"));
        [word_after(&info, "nodes"), word_after(&info, "cp"), info.split_once(" pv ").unwrap().1]
            .map(str::to_owned)
    };
    let first = ["depth 10", "nodes 50000"].map(&mut search);
    assert_eq!(["depth 10", "nodes 50000"].map(&mut search), first);
}

#[test]
fn other_spellings_of_a_position_give_the_same_one() {
    let mut engine = Session::start("");
    let mut fen_of = |position: &str| engine.reply(&format!("position {position}\nd"), "Fen");
    let corners = "fen r3k2r/p6p/8/8/8/8/P6P/R3K2R w";
    for (usual, other) in [
        ("KQkq - 0 1", "HAha - 0 1"),
        ("Kq - 0 1", "Ha - 0 1"),
        ("KQkq - moves e1g1 e8c8", "KQkq - moves e1h1 e8a8"),
        ("KQkq - moves e1c1 e8g8", "KQkq - moves e1a1 e8h8"),
        ("KQkq - 3 9 moves a2a3", "KQkq - 3 9 junk moves a2a3"),
        ("KQkq - moves a2a3", "KQkq - more junk moves a2a3"),
    ] {
        assert_eq!(fen_of(&format!("{corners} {other}")), fen_of(&format!("{corners} {usual}")));
    }
    for other in ["startpos junk moves e2e4", "junk startpos moves e2e4"] {
        assert_eq!(fen_of(other), fen_of("startpos moves e2e4"));
    }
    assert!(engine.reply("position startpos e2e4", "info string").contains("ignoring \"e2e4\""));
    engine.ask(&format!("position {corners} - - moves e1h1"), "info string illegal move e1h1");
}
