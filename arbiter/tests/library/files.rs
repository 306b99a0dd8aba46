//! Files as people bring them, and the files of version 1.

use std::io::{BufReader, repeat};
use std::path::Path;

use slopfish_arbiter::{Book, Ending, MatchSummary, audit};

const AFTER_E4: &str = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq";
/// Its last move declines a capture.
const GAME: &str = "[Event \"E\"]\n[White \"A\"]\n[Black \"B\"]\n\n\
    1. e4 e6 2. Be2 Be7 3. Nf3 Nh6\n4. O-O d5 5. e5 1-0\n\n";

fn fens(text: &str) -> Vec<String> {
    let book = Book::parse(text);
    assert_eq!(book.dropped, [""; 0], "{text:?}");
    book.positions.iter().map(ToString::to_string).collect()
}

fn findings(pgn: &[u8]) -> Vec<String> {
    let games = audit(pgn).map(Result::unwrap);
    games.map(|game| game.findings.iter().map(ToString::to_string).collect()).collect()
}

#[test]
fn position_lists_are_read_in_every_usual_form() {
    for (text, counters) in [
        (format!("{AFTER_E4} -"), "0 1"),
        (format!("{AFTER_E4} e3;"), "0 1"),
        (format!("# Openings\r{AFTER_E4} -\r"), "0 1"),
        (format!("{AFTER_E4} - 2 4;"), "2 4"),
        (format!("{AFTER_E4} - hmvc 2; fmvn 4;"), "2 4"),
        (format!("{AFTER_E4} - bm e5; c0 \"hmvc 9; #1\"; fmvn 4; hmvc 2;"), "2 4"),
        (
            format!("\u{feff}# Openings\r\n\r\n  {AFTER_E4}  -\t2 4 # king's pawn\r\n; end\r\n"),
            "2 4",
        ),
        (format!("\"{AFTER_E4} - 2 4\",,\r\n,,\r\n"), "2 4"),
    ] {
        assert_eq!(fens(&text), [format!("{AFTER_E4} - {counters}")], "{text:?}");
    }
}

#[test]
fn each_dropped_line_is_named_with_its_cause() {
    let mated = "R6k/8/6K1/8/8/8/8/8 b - -";
    let book = Book::parse(&format!(
        "{AFTER_E4} -\n\n{AFTER_E4} e3\n8/8/8/8/8/8/8/K7 w - -\n{mated}\nfen"
    ));
    assert_eq!(book.positions.len(), 1);
    let causes = [
        "line 3: repeats",
        "line 4: illegal position: missing king",
        "line 5: the game is",
        "line 6: a position needs",
    ];
    assert_eq!(book.dropped.len(), causes.len());
    book.dropped
        .iter()
        .zip(causes)
        .for_each(|(found, cause)| assert!(found.starts_with(cause), "{found}"));
}

#[test]
fn a_typed_book_needs_neither_tags_nor_results() {
    let typed = fens("1.e4\n1. d4 d5\n\n1. c4\n1... e5");
    assert_eq!(typed.len(), 3);
    assert_eq!(typed[0], format!("{AFTER_E4} - 0 1"));
}

#[test]
fn moves_after_a_position_are_played_or_reported() {
    let start = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";
    for line in [
        format!("{start} 0 1 moves e2e4"),
        format!("{start} e2e4"),
        format!("position fen {start} moves e4"),
        "startpos moves e2e4".to_owned(),
    ] {
        assert_eq!(fens(&line), [format!("{AFTER_E4} - 0 1")], "{line}");
        assert_eq!(Book::parse(&line).openings().next().unwrap().to_pgn(), "1. e4 *");
    }
    let book = Book::parse(&format!("{start} moves e2e4 d7d5 g1f3\n{start} moves e2e5"));
    let causes = ["line 1: 2.g1f3 declines a capture", "line 2: 1.e2e5 is not a legal move"];
    assert_eq!(book.dropped, causes);
}

#[test]
fn castling_rights_that_the_pieces_rule_out_are_dropped() {
    let fen = "4k3/8/8/8/8/8/8/4K2R w KQkq - 0 1";
    assert_eq!(fens(fen), ["4k3/8/8/8/8/8/8/4K2R w K - 0 1"]);
    assert_eq!(findings(format!("[FEN \"{fen}\"]\n1. O-O *").as_bytes()), [""]);
}

#[test]
fn games_with_neither_an_event_nor_moves_stay_apart() {
    let (first, second) = ("4k3/8/8/8/8/8/8/4K2R w - - 0 1", format!("{AFTER_E4} - 0 1"));
    for line_end in ["\n", "\r\n", "\r"] {
        let book = format!("[White \"A\"]\n[FEN \"{first}\"]\n\n[FEN \"{second}\"]\n[White \"B\"]");
        assert_eq!(fens(&book.replace('\n', line_end)), [first, &second]);
        let games =
            format!("[White \"A\"]\n\n[FEN \"{first}\"]\n[White \"B\"]\n1. Rh8+ *\n1. e4\n1. d4");
        assert_eq!(findings(games.replace('\n', line_end).as_bytes()), [""; 4]);
    }
}

#[test]
fn the_embedded_book_is_whole_and_reached_by_moves() {
    let book = Book::embedded();
    assert!(book.positions.len() >= 2000 && book.dropped.is_empty());
    assert!(book.openings().all(|opening| opening.to_pgn().starts_with("1. ")));
}

#[test]
fn pgn_gives_the_same_findings_however_it_was_saved() {
    let expected = ["5.e5 by A declines a capture; due: exd5"; 2];
    for (clean, saved) in [
        ("\n", "\n"),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " "),
        ("\n", "\n\n"),
        ("\n\n", "\n"),
        ("[Event", "\u{feff}[Event"),
        ("O-O", "0-0"),
        (". ", "."),
        (" 1-0", ""),
        ("1-0", "½–½"),
        ("e4 e6", "e4 {[%emt 0:00:01]} 1... e6!? $14"),
        ("e4 e6", "e4 {a long (\n\n[%clk 0:01]\n1. remark} e6 ; 2. Qh5 {\n"),
        ("e4 e6", "e4 (1. d4 e5 (1... d5) 2. a3 {)} 1-0) e6"),
        ("Nf3", "Ng1-f3"),
    ] {
        let pgn = GAME.repeat(2).replace(clean, saved);
        assert_eq!(findings(pgn.trim_end().as_bytes()), expected, "{saved:?}");
    }
    let latin1 = b"[White \"M\xfcller\"]\n[FEN \"4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 9\"]\n9. Kd2 *";
    assert_eq!(findings(latin1), [r"9.Kd2 by M\xfcller declines a capture; due: exd6"]);
    assert_eq!(
        findings(b"1. e4 h6 2. e5 d5 3. exd6e.p. cxd6 * 1. e4 h6 2. e5 d5 3. exd6 e.p. *"),
        ["", ""]
    );
}

#[test]
fn a_broken_game_is_reported_and_hides_no_later_one() {
    for (clean, broken, cause) in [
        ("e6", "e6 {open", "a comment is never closed"),
        ("e6", "e6 (1... d6", "a variation is never closed"),
        ("Be2", "Le2", "\"Le2\" at 2. is not a move"),
        ("Be2", "Be3", "2.Be3 by A is illegal"),
        ("[Black \"B\"]", "[FEN \"9/8 w - -\"]", "FEN tag"),
        ("[Black \"B\"]", "[FEN 4k3/8/8/8/8/8/8/4K2R w - -]", "cannot be read: line 3, [FEN 4k3"),
        ("[Black \"B\"]", "FEN \"4k3/8/8/8/8/8/8/4K2R w - -\"]", "cannot be read: line 3, FEN"),
        ("[Black \"B\"]", "[Black B]", "due: exd5cannot be read: line 3, [Black B], is no tag"),
    ] {
        let found = findings((GAME.replace(clean, broken) + GAME).as_bytes());
        assert!(
            found.len() == 2 && found[0].contains(cause) && found[1].starts_with("5.e5"),
            "{found:?}"
        );
    }
}

#[test]
fn a_long_file_keeps_its_order() {
    let pgn = format!("1. e4 *\n{GAME}").repeat(1100);
    let games = audit(pgn.as_bytes()).map(Result::unwrap);
    let guilty = games.filter(|game| !game.findings.is_empty()).map(|game| game.number.unwrap());
    assert!(guilty.eq((2..=2200).step_by(2)));
}

#[test]
fn an_endless_line_is_refused() {
    let error = audit(BufReader::new(repeat(b'e'))).next().unwrap().unwrap_err();
    assert_eq!(error.to_string(), "line 1 is longer than 16 MiB");
}

#[test]
fn damaged_text_never_panics_and_keeps_the_next_game() {
    let mut random = fastrand::Rng::with_seed(1);
    let alphabet = "[]{}()\"\\;%$.-=x01/* \n\ré…".as_bytes();
    for _ in 0..2000 {
        let mut pgn = GAME.as_bytes().to_vec();
        for _ in 0..4 {
            pgn.insert(random.usize(..pgn.len()), alphabet[random.usize(..alphabet.len())]);
        }
        Book::parse(&String::from_utf8_lossy(&pgn));
        pgn.extend(GAME.as_bytes());
        let last = findings(&pgn).pop().unwrap();
        assert!(last.starts_with("5.e5"), "{}", String::from_utf8_lossy(&pgn));
    }
}

#[test]
fn a_version_1_folder_opens_and_its_summary_follows_from_its_games() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/match-v1");
    let stored = MatchSummary::load(&folder).unwrap();
    assert_eq!((stored.games(), stored.incidents[0].ending), (4, Ending::DeclinedCapture));
    let out = tempfile::tempdir().unwrap();
    let rebuilt = MatchSummary::merge(&[folder], out.path()).unwrap();
    assert_eq!((rebuilt.engines, rebuilt.incidents), (stored.engines, stored.incidents));
    assert_eq!((rebuilt.pairs, rebuilt.endings), (stored.pairs, stored.endings));
}
