//! When the engine plays from a book, and what it does with a bad one.

use std::collections::BTreeSet;

use crate::support::{Session, word_after};

const CLOCK: &str = "go wtime 300 btime 300";
/// Polyglot's keys for the start position, and for the one after 1.e4 d5.
const START: u64 = 0x463b_9618_1691_fc9c;
const AFTER_E4_D5: u64 = 0x0756_b944_61c5_0fb0;

fn entry(key: u64, coordinates: &str, weight: u16) -> Vec<u8> {
    let square = |name: &[u8]| u16::from(name[0] - b'a' + 8 * (name[1] - b'1'));
    let code = square(coordinates.as_bytes()) << 6 | square(&coordinates.as_bytes()[2..]);
    [&key.to_be_bytes()[..], &code.to_be_bytes(), &weight.to_be_bytes(), &[0; 4]].concat()
}

/// An engine that has been given a file of these `bytes`, and what it said of that.
fn with_book(bytes: &[u8]) -> (Session, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let mut engine = Session::start("uci");
    let said = engine.ask(
        &format!("setoption name BookFile value {}\nisready", file.path().display()),
        "readyok",
    );
    (engine, said.join("\n"))
}

fn plays_from_book(engine: &mut Session, commands: &str) -> bool {
    engine.ask(commands, "bestmove").iter().any(|line| line.starts_with("info string book move"))
}

#[test]
fn it_varies_among_the_moves_that_have_a_weight() {
    let moves = [entry(START, "e2e4", 1), entry(START, "d2d4", 1), entry(START, "a2a3", 0)];
    let (mut engine, _) = with_book(&moves.concat());
    let played =
        (0..40).map(|_| word_after(&engine.reply(CLOCK, "bestmove"), "bestmove").to_owned());
    assert_eq!(played.collect::<BTreeSet<_>>(), ["d2d4", "e2e4"].map(String::from).into());
}

#[test]
fn only_a_move_on_the_clock_alone_comes_from_the_book() {
    let mut engine = Session::start("uci");
    assert!(plays_from_book(&mut engine, CLOCK));
    for limit in ["nodes 100", "depth 2", "movetime 5", "mate 1", "searchmoves e2e4"] {
        assert!(!plays_from_book(&mut engine, &format!("{CLOCK} {limit}")), "{limit}");
    }
    assert!(!plays_from_book(&mut engine, "go movetime 5"));
    assert!(!plays_from_book(
        &mut engine,
        &format!("position startpos moves g1f3 g8f6 f3g1 f6g8\n{CLOCK}")
    ));
    assert!(!plays_from_book(
        &mut engine,
        &format!("setoption name OwnBook value false\nposition startpos\n{CLOCK}")
    ));
}

#[test]
fn xboard_gets_book_moves_under_a_clock_unless_they_are_turned_off() {
    let mut engine = Session::start("xboard");
    let mut is_from_book = |commands: &str| {
        engine
            .ask(&format!("new\n{commands}\ngo"), "move")
            .iter()
            .any(|line| line.starts_with("# book move"))
    };
    assert!(is_from_book("level 0 0:01 0"));
    assert!(!is_from_book("st 0.02"));
    assert!(!is_from_book("level 0 0:01 0\noption OwnBook=0"));
}

#[test]
fn a_book_move_that_declines_a_capture_is_reported_and_not_played() {
    let (mut engine, _) = with_book(&entry(AFTER_E4_D5, "e4e5", 9));
    let answer = engine.ask(&format!("position startpos moves e2e4 d7d5\n{CLOCK}"), "bestmove");
    assert_eq!(answer[0], "info string ignoring the book's e4e5: a capture is compulsory: e4d5");
    assert_eq!(word_after(answer.last().unwrap(), "bestmove"), "e4d5");
}

#[test]
fn a_damaged_book_is_refused_with_its_cause() {
    let (first, second) = (entry(AFTER_E4_D5, "e4d5", 1), entry(START, "e2e4", 1));
    let mut no_move = second.clone();
    no_move[8] = 0xff;
    for (bytes, cause) in [
        (second[..15].to_vec(), "no multiple of 16"),
        ([second, first].concat(), "out of order"),
        (no_move, "holds no move"),
        (vec![0; 32], "has no moves"),
    ] {
        let (mut engine, said) = with_book(&bytes);
        assert!(said.contains("the current book stays") && said.contains(cause), "{said}");
        assert_ne!(word_after(&engine.reply(CLOCK, "bestmove"), "bestmove"), "e2e4");
    }
}
