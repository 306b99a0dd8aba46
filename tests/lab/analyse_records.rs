//! What `slopfish analyse` takes from a game's record, and what it asks of its engine.

use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::support::{Lab, assert_has, signal, wait_until};

/// It moves only when it is told to, unless it is `deaf`.
const PATIENT: &str = r#"while read -r line; do
    echo "$line" >> heard
    case $line in
        protover*) echo 'feature ping=1 setboard=1 done=1' ;;
        ping*) echo "pong ${line#ping }" ;;
        '?') [ "$1" = deaf ] || printf '1 12 90 5 b2b4\nmove b2b4\n' ;;
        quit) exit ;;
    esac
done"#;

fn analysed(lab: &Lab, pgn: impl AsRef<[u8]>) -> (String, String) {
    lab.write("in.pgn", pgn);
    let ran = lab.run("analyse in.pgn --nodes 2000 --out out", 0);
    let games = Vec::from_iter(lab.read("out/games.pgn").split_whitespace().map(str::to_owned));
    (ran.stdout + &ran.stderr, games.join(" "))
}

#[test]
fn a_book_move_gets_no_mark_and_a_game_keeps_the_number_that_it_was_played_under() {
    let lab = Lab::new();
    let (said, games) = analysed(
        &lab,
        "[Round \"7\"]\n[Result \"0-1\"]\n[Ending \"checkmate\"]\n\n\
         1. f3 {book} e6 {book} 2. g4 {book} Qh4# {+M1/1 0.001s} 0-1",
    );
    assert_has(&said, "The book decided it: White faced a mate in 1 after 2.g4 (game 7:");
    assert!(!games.contains("g4?"), "{games}");
    assert!(lab.path("out/game-7.svg").is_file());
}

#[test]
fn a_loss_on_time_blames_no_move_and_keeps_the_times_and_the_comments() {
    let (lab, pgn) = (
        Lab::new(),
        "[White \"Ann\"]\n[Termination \"time forfeit\"]\n\n{My first game.} 1. b3 {[%eval 9] [%clk 0:00:59]} \
         e6 {+0.10/3 1.250s} 2. g3 ; a {sly} move\nQh4 (2... a6 {not kept}) 3. gxh4 {Got\nit!} a6 0-1",
    );
    let (said, games) = analysed(&lab, pgn);
    assert!(said.starts_with("Lost on time: Ann was ") && said.contains(" pawns ahead"), "{said}");
    for kept in [
        "{My first game.} 1. b3",
        "{[%clk 0:00:59]}",
        "{+0.10/3 1.250s}",
        "{a {sly) move}",
        "{Got it!}",
    ] {
        assert_has(&games, kept);
    }
    assert!(!games.contains("not kept") && !games.contains("%eval 9]"), "{games}");

    // Its own output gains nothing by being analysed again.
    assert_eq!(analysed(&Lab::new(), lab.read("out/games.pgn")).1, games);
}

#[test]
fn games_of_two_files_keep_their_numbers_and_their_own_charts() {
    let lab = Lab::new();
    lab.write("a.pgn", "1. a3 0.5-0.5");
    lab.write("b.pgn", "[Result \"½-½\"]\n1. h3");
    let ran = lab.run("analyse a.pgn b.pgn --nodes 10 --out out", 0);
    for file in ["a", "b"] {
        assert_has(&ran.stdout, &format!("(game 1 at {file}.pgn:1: White against Black, 1/2-1/2)"));
    }
    assert!(lab.path("out/game-1.svg").is_file() && lab.path("out/game-1-2.svg").is_file());

    // The release numbered them on from one file to the next.
    let log = lab.read("out/reviews.jsonl");
    lab.write("out/reviews.jsonl", log.replace("\n{\"number\":1", "\n{\"number\":2"));
    assert_ne!(lab.read("out/reviews.jsonl"), log);
    lab.run("analyse a.pgn b.pgn --nodes 10 --out out", 0);
    assert_eq!(lab.read("out/reviews.jsonl"), log);
}

#[test]
fn names_that_are_not_utf_8_stay_apart_and_the_cause_is_named() {
    let (said, _) = analysed(&Lab::new(), b"[White \"M\xfcller\"]\n[Black \"M\xf6ller\"]\n1. a3 *");
    assert_has(&said, r"M\xfcller against M\xf6ller");
    assert_has(&said, "in.pgn:1: a tag or a comment is not UTF-8");
}

#[test]
fn a_long_game_costs_no_more_for_each_position_than_a_short_one() {
    let lab = Lab::new();
    lab.write("long.pgn", format!("1. {}*", "Nf3 Nf6 Ng1 Ng8 ".repeat(100)));
    let engine = format!("tee heard | {}", env!("CARGO_BIN_EXE_slopfish"));
    lab.write("logged.sh", engine);
    lab.run("analyse long.pgn --nodes 10 --engine 'cmd=sh logged.sh' --out out", 0);
    let heard = lab.read("heard");
    let moves =
        heard.lines().filter_map(|line| Some(line.split_once(" moves ")?.1.split(' ').count()));
    assert_eq!(moves.max(), Some(100));
    assert!(!lab.read("out/reviews.jsonl").contains("advantage\":null"), "ten nodes give a score");
}

#[test]
fn an_xboard_engine_gets_a_fraction_of_a_second_or_is_refused() {
    let lab = Lab::new();
    lab.write("patient.sh", PATIENT);
    let command = "analyse --fen startpos --movetime 300 --engine proto=xboard 'cmd=sh patient.sh";
    let started = Instant::now();
    assert!(lab.run(&format!("{command}'"), 0).stdout.starts_with("+0.12: 1. b4"));
    assert!(started.elapsed() >= Duration::from_millis(300));
    assert_has(&lab.read("heard"), "\nst 4\n");
    assert_has(&lab.run(&format!("{command} deaf'"), 2).stderr, "st takes only whole seconds");
}

#[test]
fn an_interrupt_while_the_engine_starts_is_no_error() {
    let lab = Lab::new();
    lab.write("slow.sh", ": > started; exec sleep 600");
    let mut command = lab.command("analyse --fen startpos --engine 'cmd=sh slow.sh' --out out");
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| lab.path("started").exists());
    signal(&child, libc::SIGINT);
    assert_eq!(child.wait().unwrap().code(), Some(3));
}
