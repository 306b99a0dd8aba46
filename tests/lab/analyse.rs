//! `slopfish analyse`.

use crate::support::{Lab, assert_has, signal, wait_until};

/// Black gives two men away to mate, and White's replies are forced.
const TRAP: &str = "[White \"Ann {1}\"]\n[Black \"Bob\"]\n[Result \"0-1\"]
[FEN \"r2qkb1r/ppp1pppp/2np3n/8/8/P1P2P1P/1P1PP2P/RNBQKB1R b KQkq - 0 5\"]\n
5... Ng4 6. hxg4 f5 7. gxf5 0-1\n";
const FOOLS_MATE: &str = "[Result \"0-1\"]\n\n1. f3 e6 2. g4 a6 3. a4 Qh4# 0-1\n";

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_lost_game_is_explained_in_the_terminal_the_pgn_and_a_chart() {
    let lab = Lab::new();
    lab.write("lost.pgn", FOOLS_MATE);
    let ran = lab.run("analyse lost.pgn --nodes 3000 --out out", 0);
    assert!(
        ran.stdout.starts_with("The turning point is 3.a4?? by White, which allows a mate in 1")
    );
    let games = one_line(&lab.read("out/games.pgn"));
    assert_has(&games, "2. g4?? {[%eval #-1] This allows a mate in 1: 2... Qh4#} (2. ");
    assert_has(&games, "This misses a mate in 1.} (2... Qh4#) 3. a4??");
    assert_has(&lab.run("audit out/games.pgn", 0).stdout, "1 game(s), 6 moves");
    assert!(lab.path("out/game-1.png").is_file());

    let chart = lab.read("out/game-1.svg");
    assert_has(&chart, "The turning point is 3.a4??");
    lab.write("out/game-1.svg", "");
    lab.run("plot out", 0);
    assert_eq!(lab.read("out/game-1.svg"), chart);
}

#[test]
fn a_forced_move_is_never_blamed_over_either_protocol() {
    let lab = Lab::new();
    lab.write("trap.pgn", TRAP);
    let xboard =
        format!("--movetime 60 --engine 'cmd={}' proto=xboard", env!("CARGO_BIN_EXE_slopfish"));
    for (engine, out) in [("--nodes 20000", "uci"), (&xboard, "xboard")] {
        lab.run(&format!("analyse trap.pgn {engine} --out {out}"), 0);
        let games = one_line(&lab.read(&format!("{out}/games.pgn")));
        assert_has(&games, "7. gxf5 {[%eval ");
        assert!(out == "xboard" || games.contains("7. gxf5 {[%eval #-2]}"), "{games}");
    }
}

#[test]
fn a_position_gets_its_score_and_its_best_line() {
    let lab = Lab::new();
    let ran = lab.run("analyse --fen '7k/8/6K1/8/8/8/8/R7 w - - 0 9' --nodes 2000 --out out", 0);
    assert!(ran.stdout.starts_with("White mates in 1: 9. Ra8#"), "{}", ran.stdout);
    assert_has(&lab.read("out/games.pgn"), "{[%eval #1]} 9. Ra8# *");
    assert_has(&lab.run("analyse --fen '8/8 w - -' --out bad", 2).stderr, "--fen");
}

#[test]
fn a_bad_game_is_reported_and_the_others_are_analysed() {
    let lab = Lab::new();
    let declined = "[White \"a } b\"]\n\n1. e4 d5 2. Nf3 *\n\n";
    lab.write("mixed.pgn", format!("{declined}[FEN \"junk\"]\n\n1. e4 *\n\n{FOOLS_MATE}"));
    let ran = lab.run("analyse mixed.pgn --nodes 500 --out out", 3);
    assert_has(&ran.stderr, "mixed.pgn:1: game 1: 2.Nf3 by a } b declines a capture");
    assert_has(&ran.stderr, "game 2: cannot be read: its FEN tag");
    assert_has(&ran.stdout, "(game 3: White against Black, 0-1)");
    assert_has(&lab.run("audit out/games.pgn", 0).stdout, "2 game(s), 8 moves");

    lab.write("empty.pgn", "");
    assert_has(&lab.run("analyse empty.pgn --out none", 2).stderr, "holds no PGN game");
}

#[test]
fn an_engine_that_breaks_the_rule_is_refused_and_leaves_no_run() {
    let lab = Lab::new();
    let command = "analyse --fen 'startpos moves e2e4 d7d5' --nodes 100 --out out";
    let ran = lab.run(&format!("{command} --engine 'cmd=sh uci.sh g1f3'"), 2);
    assert_has(&ran.stderr, "root-filter=true");
    lab.run(command, 0);
}

#[test]
fn an_interrupted_analysis_resumes_to_the_same_games_and_no_other_is_mixed_in() {
    let lab = Lab::new();
    lab.write("games.pgn", format!("{TRAP}\n{FOOLS_MATE}"));
    let command = |out| format!("analyse games.pgn --nodes 100000 --out {out}");
    let mut child =
        lab.command(&command("out")).stdout(std::process::Stdio::null()).spawn().unwrap();
    wait_until(|| lab.path("out/reviews.jsonl").exists());
    signal(&child, libc::SIGINT);
    assert!(matches!(child.wait().unwrap().code(), Some(0 | 3)));
    let log = lab.read("out/reviews.jsonl");
    lab.write("out/reviews.jsonl", format!("{}\n{{\"torn", log.lines().next().unwrap()));
    lab.run(&command("out"), 0);
    lab.run(&command("whole"), 0);
    assert_eq!(lab.read("out/games.pgn"), lab.read("whole/games.pgn"));

    assert_has(&lab.run("analyse games.pgn --nodes 9 --out out", 2).stderr, "differs in its limit");
    lab.write("games.pgn", FOOLS_MATE);
    assert_has(&lab.run(&command("out"), 2).stderr, "differs in its games");
}

#[test]
fn an_analysis_of_format_1_opens() {
    let lab = Lab::new();
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/analysis");
    lab.run(&format!("plot '{stored}' --format md --out out"), 0);
    let table = lab.read("out/moves.md");
    assert_has(&table, "The turning point is 3.a4?? by Ann, which allows a mate in 1");
    assert_has(&table, r"| 3...Qh4\# | n/a | Checkmate |");
}

#[test]
fn a_mark_comes_with_its_refutation_on_a_board() {
    let lab = Lab::new();
    let ran = lab.run("analyse --fen 'startpos moves f2f3 e7e6 g2g4' --nodes 3000 --out mate", 0);
    assert_has(&ran.stdout, "\n4  .  .  .  .  .  . [.] .    Refutation: 2...Qh4#\n");
    let chart = lab.read("mate/board-1.svg");
    assert_has(&chart, "Played: 2.g4??");
    assert_eq!(chart.matches("<g stroke-width=\"3\"").count(), 32, "every man is drawn");

    let ran =
        lab.run("analyse --fen 'startpos moves b2b3 e7e6 g2g3 d8h4' --nodes 3000 --out gift", 0);
    assert_has(&ran.stdout, "Refutation: 3.gxh4");
    assert_has(&one_line(&lab.read("gift/games.pgn")), "This is answered by 3. gxh4");
}

#[test]
fn a_positions_moves_are_ranked() {
    let lab = Lab::new();
    let command = "analyse --fen '7k/8/6K1/8/8/8/8/R7 w - - 0 9' --nodes 2000 --lines";
    let ranks = |lines: &str| {
        let said = lab.run(&format!("{command} {lines}"), 0).stdout;
        let rows = said.lines().skip_while(|line| !line.starts_with("Rank")).skip(1);
        Vec::from_iter(rows.take_while(|line| !line.is_empty()).map(one_line))
    };
    let best = ranks("3 --out out");
    assert_eq!((best.len(), best[0].as_str()), (3, "1 n/a White in 1 9.Ra8#"));
    assert!(best[1].starts_with("2 n/a White in 2 9."), "{best:?}");
    assert_has(&lab.run("audit out/games.pgn", 0).stdout, "1 game(s)");
    assert_has(&lab.run(&format!("{command} 4 --out out"), 2).stderr, "position or --lines");
    let all = ranks("99");
    assert_eq!(all.len(), 20);

    let mated = lab.run("analyse --fen 'R6k/8/6K1/8/8/8/8/8 b - -' --lines 3", 0);
    assert!(mated.stdout.starts_with("White has mated"));
    let due = lab.run("analyse --fen 'startpos moves e2e4 d7d5' --nodes 100 --lines 3", 0).stdout;
    assert!(due.starts_with("The best move is 2.exd5 ("), "{due}");
    assert!(due.contains("2.exd5 Qxd5") && !due.contains("\n   2 "), "{due}");
}
