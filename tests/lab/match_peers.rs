//! Matches and books with real engines.

use std::collections::HashSet;
use std::process::Command;

use crate::support::{self, FAIRY, Lab, WINNER, assert_has, debian};

#[test]
fn stockfish_is_flagged_unless_its_root_is_filtered() {
    let Some(_) = debian("stockfish").and(debian("fairy-stockfish")) else { return };
    let lab = Lab::new();
    lab.run(&format!("match {FAIRY} --engine stockfish --games 4 --nodes 200 --out bare"), 1);
    let engines = &lab.summary("bare")["engines"];
    assert!(engines[1]["endings"]["declined_capture"].as_u64() > Some(0));
    assert!(engines[0]["endings"]["declined_capture"].is_null());
    assert_has(&lab.run("audit bare/games.pgn", 1).stdout, "by Stockfish");

    lab.run(
        &format!(
            "match {FAIRY} --engine stockfish root-filter=true --games 2 --nodes 200 --out root"
        ),
        0,
    );
    lab.run("audit root/games.pgn", 0);
}

#[test]
fn fairy_stockfish_plays_over_xboard() {
    let Some(_) = debian("fairy-stockfish") else { return };
    let lab = Lab::new();
    let xboard = "--engine fairy-stockfish proto=xboard option.VariantPath=capture.ini option.variant=capture";
    let clock = "tc=0.1 --time-margin 60000";
    lab.run(&format!("match {FAIRY} nodes=200 {xboard} {clock} --games 2 --out out"), 0);
    assert_eq!(lab.summary("out")["incidents"], serde_json::json!([]));
}

#[test]
fn pgn_extract_reads_every_game_without_complaint() {
    let Some(pgn_extract) = debian("pgn-extract") else { return };
    let lab = Lab::new();
    let engine = r#"--engine 'cmd=sh uci.sh garbage f7f6 - g7g5' 'name=a "b"] \ é'"#;
    lab.play(&format!("{WINNER} {engine} --games 2 --nodes 1"), 1);
    lab.run(&format!("match {0} {0} --games 2 --out book", support::crasher()), 1);
    let files = ["out/games.pgn", "book/games.pgn"].map(|name| lab.path(name));
    let output = Command::new(pgn_extract).arg("-s").args(files).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let games = String::from_utf8_lossy(&output.stdout);
    assert_eq!(games.matches("[Event ").count(), 4);
    assert_has(&games, "Qh5#");
}

#[test]
fn a_book_is_seeded_distinct_and_balanced() {
    let lab = Lab::new();
    let make = |score: i32, flags: &str, code| {
        lab.run(&format!("openings --engine 'cmd=sh uci.sh a2a3@{score}' {flags}"), code)
    };
    let book = make(60, "--count 30 --seed 5", 0).stdout;
    assert_eq!(book.lines().collect::<HashSet<_>>().len(), 30);
    assert_eq!(arbiter::Book::parse(&book).positions.len(), 30);
    assert_eq!(make(-60, "--count 30 --seed 5", 0).stdout, book);
    assert_ne!(make(0, "--count 30 --seed 6", 0).stdout, book);
    assert_has(&make(-61, "--count 1 --plies 1", 3).stderr, "Made 0 of 1");
    assert_has(&make(0, "--count 21 --plies 1", 3).stderr, "Made 20 of 21");

    assert_has(&make(0, "--count 1 --out book.epd", 2).stderr, "--force");
    make(0, "--count 30 --seed 5 --out book.epd --force", 0);
    assert_eq!(lab.read("book.epd"), book);
}

#[test]
fn a_book_is_sifted_for_forced_mates_and_kept_as_moves() {
    let lab = Lab::new();
    lab.write("all.pgn", "1. f3 e5 2. g4 *\n1. e3 e6 2. Nc3 *\n");
    let blind = "--engine 'cmd=sh uci.sh a2a3'";
    lab.run(&format!("openings {blind} --from all.pgn --proof-nodes 500 --out kept.pgn"), 0);
    assert_eq!(lab.read("kept.pgn"), "1. e3 e6 2. Nc3 *\n");
}

#[test]
fn polyglot_counts_a_period_as_the_arbiter_does() {
    let Some(polyglot) = debian("polyglot") else { return };
    for (opening, script) in [
        ("1. e3 e6 2. Be2 *", "- - - h7h6 b2b3 c7c6 h2h3 crash"),
        ("4k3/p7/8/8/8/8/P7/4K3 b - - 0 17", "a7a6 a2a3 a6a5 a3a4 crash"),
    ] {
        let adapter =
            format!("'cmd={} -noini -ec \"sh uci.sh {script}\"' proto=xboard", polyglot.display());
        let direct = format!("'cmd=sh uci.sh {script}'");
        let periods = [adapter, direct].map(|engine| {
            let lab = Lab::new();
            lab.write("book.epd", opening);
            lab.play(&format!("--engine {engine} --engine {engine} --games 1 --tc 3/600"), 1);
            let heard = lab.read("heard");
            let counts = heard.split("movestogo ").skip(1);
            String::from_iter(counts.filter_map(|count| count.chars().next()))
        });
        assert!(periods[0] == periods[1] && periods[0].len() == 5, "{periods:?}");
    }
}

/// The whole book would take minutes.
#[test]
fn a_sample_of_the_default_book_is_level_and_has_no_short_mate() {
    let lab = Lab::new();
    let sample = arbiter::Book::embedded().openings().step_by(100).take(20).collect::<Vec<_>>();
    lab.write("sample.pgn", String::from_iter(sample.iter().map(|it| it.to_pgn() + "\n")));
    let sift = "openings --from sample.pgn --nodes 100000 --max-score 200 --proof-nodes 1000";
    assert!(lab.run(sift, 0).stdout.lines().count() >= 19);
}
