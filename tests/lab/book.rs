//! `book`, from the first search to a file that other programs read.

use std::fs;
use std::process::Command;

use crate::support::{Lab, Session, assert_has, debian};

const GROW: &str = "book --nodes 1000 --threads 2";
/// Bad moves, which a small book would not reach by itself.
const RIVAL: &str =
    "[White \"Other\"]\n[Black \"Grabber\"]\n\n1. Nh3 Nh6 2. Rg1 Rg8 3. Na3 Na6 4. Rb1 *\n";
const RIVALS_LINE: &str = "--fen 'startpos moves g1h3 g8h6 h1g1 h8g8 b1a3 b8a6'";

#[test]
fn a_book_resumes_from_a_torn_record_and_is_rebuilt_from_its_records() {
    let lab = Lab::new();
    assert_has(&lab.run(&format!("{GROW} --positions 60 --out book"), 0).stdout, "60 positions");
    let (records, book) =
        (lab.read("book/positions.jsonl"), fs::read(lab.path("book/book.bin")).unwrap());
    fs::remove_file(lab.path("book/book.bin")).unwrap();
    lab.write("book/positions.jsonl", records.clone() + "{\"fen\":\"rnbq");
    lab.run(&format!("{GROW} --positions 60 --out book"), 0);
    assert!(fs::read(lab.path("book/book.bin")).unwrap() == book);

    lab.run(&format!("{GROW} --positions 90 --out book"), 0);
    let extended = lab.read("book/positions.jsonl");
    assert!(extended.starts_with(&records) && extended.lines().count() == 90);
    assert_has(&lab.run("book --nodes 2000 --out book", 2).stderr, "was made with 1000 nodes");
    lab.write("book/positions.jsonl", extended.replacen("a2a3", "a2a5", 1));
    assert_has(&lab.run("book --show book", 2).stderr, "line 1: \"a2a5\"");
}

#[test]
fn a_book_whose_moves_only_go_round_is_refused() {
    let lab = Lab::new();
    lab.run(&format!("{GROW} --positions 1 --out book"), 0);
    let records = [
        ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w", "g1f3"),
        ("rnbqkbnr/pppppppp/8/8/8/5N2/PPPPPPPP/RNBQKB1R b", "g8f6"),
        ("rnbqkb1r/pppppppp/5n2/8/8/5N2/PPPPPPPP/RNBQKB1R w", "f3g1"),
        ("rnbqkb1r/pppppppp/5n2/8/8/8/PPPPPPPP/RNBQKBNR b", "f6g8"),
    ]
    .map(|(board, only)| {
        format!("{{\"fen\":\"{board} KQkq - 0 1\",\"moves\":[[\"{only}\",0]]}}\n")
    });
    lab.write("book/positions.jsonl", records.concat());
    let refusal = lab.run(&format!("{GROW} --positions 5 --out book"), 2).stderr;
    assert_has(&refusal, "none of its moves leads to a new position");
}

#[test]
fn every_first_move_is_searched_and_the_engine_and_polyglot_read_the_book() {
    let lab = Lab::new();
    let table = lab.run(&format!("{GROW} --positions 400 --out book"), 0).stdout;
    assert_eq!(table.lines().filter(|row| row.contains("  search ")).count(), 20, "{table}");
    assert_has(
        &lab.run("book --show book --fen 'startpos moves e2e4'", 0).stdout,
        "best move is 1...",
    );

    let option = format!("setoption name BookFile value {}", lab.path("book/book.bin").display());
    let answer =
        Session::start("uci").ask(&format!("{option}\ngo wtime 500 btime 500"), "bestmove");
    assert_has(&answer.join("\n"), "info string book move");
    let Some(polyglot) = debian("polyglot") else { return };
    let dump = ["dump-book", "-bin", "book/book.bin", "-color", "white", "-out", "lines.txt"];
    assert!(
        Command::new(polyglot)
            .args(dump)
            .current_dir(lab.path("."))
            .output()
            .unwrap()
            .status
            .success()
    );
    let best = table.split("best move is 1.").nth(1).unwrap().split(' ').next().unwrap();
    assert_has(&lab.read("lines.txt"), &format!("1. {best}"));
}

#[test]
fn a_rivals_lines_come_first() {
    let lab = Lab::new();
    lab.write("rival.pgn", RIVAL);
    lab.run(&format!("{GROW} --positions 60 --out book"), 0);
    assert_has(&lab.run(&format!("book --show book {RIVALS_LINE}"), 3).stdout, "not in the book");
    let prepare = format!("{GROW} --out book --rival rival.pgn");
    assert_has(&lab.run(&format!("{prepare} --positions 60"), 2).stderr, "a larger --positions");
    assert_has(&lab.run(&format!("{prepare} --player Nobody"), 2).stderr, "Other, Grabber");
    lab.run(&format!("{prepare} --positions 130 --player grabber"), 0);
    lab.run(&format!("book --show book {RIVALS_LINE}"), 0);
}
