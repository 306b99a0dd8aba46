//! Resuming, shards, refusals, and the care of engine processes.

use std::fs;
use std::process::Stdio;

use crate::support::{self, FOOL, Lab, START, WINNER, assert_has, wait_until};

fn rounds(count: u32) -> Vec<String> {
    (1..=count).map(|round| round.to_string()).collect()
}

#[test]
fn the_same_command_resumes_after_an_interrupt_or_a_kill() {
    for (signal, code) in [(libc::SIGINT, Some(3)), (libc::SIGKILL, None)] {
        let lab = Lab::new();
        let command = format!(
            "match {WINNER} {FOOL} --games 8 --nodes 1 --patience 10m --openings book.epd --out out"
        );
        lab.write("gate", "");
        let mut running =
            lab.command(&command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| lab.path("stalled").exists());
        assert_has(&lab.run(&command, 2).stderr, "another run is writing");
        support::signal(&running, signal);
        assert_eq!(running.wait().unwrap().code(), code);
        assert_eq!(lab.read("pids").lines().count(), 5, "two starts of each, and a grandchild");
        lab.await_end_of_every_engine();

        let before = lab.read("out/games.pgn");
        assert_eq!(lab.tags("out", "Round"), rounds(3));
        lab.write(
            "out/games.pgn",
            format!("{before}[Event \"torn\"]\n[Round \"4\"]\n\n1. e4 {{+0."),
        );
        fs::remove_file(lab.path("gate")).unwrap();
        assert_has(&lab.run(&command, 0).stderr, "Resuming after 3 games");
        assert!(lab.read("out/games.pgn").starts_with(&before));
        assert_eq!(lab.tags("out", "Round"), rounds(8));
        assert_eq!(lab.summary("out")["pairs"][4], 4);
    }
}

#[test]
fn a_finished_match_is_kept_and_can_only_grow() {
    let lab = Lab::new();
    let command = |flags: &str| format!("{WINNER} {FOOL} {flags}");
    lab.play(&command("--games 4 --nodes 1"), 0);
    let before = [lab.read("out/games.pgn"), lab.read("out/summary.json")];
    assert_has(&lab.play(&command("--games 4 --nodes 1"), 0).stderr, "already finished");
    assert_has(&lab.play(&command("--games 4 --nodes 2"), 2).stderr, "time control");
    assert_has(&lab.play(&command("--games 2 --nodes 1"), 2).stderr, "number of games");
    assert_has(
        &lab.play(&command("option.Threads=1 --games 4 --nodes 1"), 2).stderr,
        "second engine",
    );
    assert_eq!([lab.read("out/games.pgn"), lab.read("out/summary.json")], before);

    lab.write("out/games.pgn", format!("\u{feff}{}", before[0].replace('\n', "\r\n")));
    lab.play(&command("--games 6 --nodes 1"), 0);
    assert_eq!(lab.tags("out", "Round"), rounds(6));

    fs::remove_file(lab.path("out/summary.json")).unwrap();
    assert_has(
        &lab.play(&command("--games 6 --nodes 1"), 2).stderr,
        "games.pgn is not from a match",
    );
}

#[test]
fn shards_merge_into_the_match_that_one_run_plays() {
    let lab = Lab::new();
    // Every opening of the embedded book ends at once, in a crash.
    let command = format!("match {0} {0} --games 6 --nodes 1", support::crasher());
    for flags in [
        "--out whole",
        "--shard 1/2 --out a",
        "--shard 2/2 --out b",
        "--shard 2/2 --seed 9 --out c",
    ] {
        lab.run(&format!("{command} {flags}"), 1);
    }
    assert_eq!(lab.tags("b", "Round"), ["3", "4"]);
    lab.run("match --merge b a --out merged", 1);
    let openings = lab.tags("merged", "FaultFEN");
    assert_eq!(openings, lab.tags("whole", "FaultFEN"));
    assert!(openings[0] == openings[1] && openings[1] != openings[2]);
    let [mut merged, mut whole, a, b] = ["merged", "whole", "a", "b"].map(|run| lab.summary(run));
    for engine in 0..2 {
        // What was measured differs from run to run, so it must agree with the shards instead.
        whole["engines"][engine]["usage"].take();
        let used = merged["engines"][engine]["usage"].take();
        let of_shards = |key: &str| {
            [&a, &b].map(|shard| shard["engines"][engine]["usage"][key].as_f64().unwrap_or(0.0))
        };
        for key in ["games", "own_turn_cpu_ms", "opponent_turn_cpu_ms"] {
            assert_eq!(used[key], of_shards(key).iter().sum::<f64>(), "{key}");
        }
        let [first, second] = of_shards("peak_memory_mib");
        assert_eq!(used["peak_memory_mib"].as_f64().unwrap_or(0.0), first.max(second));
        assert_eq!(used["games"], 6);
    }
    for key in ["settings", "engines", "pairs", "elo", "incidents", "finished"] {
        assert_eq!(merged[key], whole[key], "{key}");
    }

    assert_has(&lab.run("match --merge a whole --out x", 2).stderr, "both hold game 1");
    assert_has(&lab.run("match --merge a c --out x", 2).stderr, "seed");
    assert!(!lab.path("x").exists());
    assert_has(&lab.run("match --merge a b --out whole", 2).stderr, "already holds");
    assert_has(&lab.run("match --merge a --out part", 1).stderr, "4 of 6 games");
    lab.run(&format!("{command} --out part"), 1);
}

#[test]
fn what_cannot_be_played_is_an_error_and_not_a_result() {
    for (rest, message) in [
        ("--engine cmd=no-such-engine", "cannot find the program"),
        ("--engine cmd=false", "the engine ended"),
        ("--engine cmd=./uci.sh", "Permission denied"),
        ("--engine 'cmd=sh uci.sh' dir=nowhere", "in nowhere"),
        ("--engine 'cmd=sh uci.sh' option.Threads=9", "accepts 1 to 8"),
        ("--engine 'cmd=sh uci.sh' option.Hsah=1", "it has: Threads, Move Overhead"),
        ("--engine 'cmd=sh uci.sh' colour=red", "\"colour=red\" is not understood"),
        ("--engine 'cmd=sh xboard.sh' proto=xboard root-filter=true", "no searchmoves"),
        ("--engine 'cmd=sh xboard.sh' proto=xboard nodes=5", "nps=1"),
        ("--engine cmd=x --concurrency 1024", "--oversubscribe"),
        ("--engine cmd=x --core 1023", "core 1023 is not available"),
        ("--engine cmd=x --sprt elo0=5 elo1=0", "elo0 below elo1"),
        ("--engine cmd=x --sprt 0 5 --shard 1/2", "cannot run --sprt"),
        ("--engine cmd=x --shard 3/2", "from 1 to 2"),
        ("", "--engine twice"),
    ] {
        let lab = Lab::new();
        assert_has(&lab.play(&format!("{WINNER} {rest} --games 2"), 2).stderr, message);
        lab.play(&format!("{WINNER} {FOOL} --games 1 --nodes 1"), 0);
    }
    let silent = "--engine 'cmd=sleep 600' --engine cmd=x --games 2 --patience 100ms";
    assert_has(&Lab::new().play(silent, 2).stderr, "no uciok within 0.1 s; check its proto=");
    assert_has(
        &Lab::new().play(&format!("{WINNER} {FOOL} --games 4000000000"), 2).stderr,
        "--games",
    );
}

#[test]
fn options_are_sent_in_order_as_the_engine_spells_them_and_threads_are_counted() {
    let lab = Lab::new();
    fs::create_dir(lab.path("home")).unwrap();
    let engine = "--engine 'cmd=sh ../uci.sh e2e4 - b1c3 - d1h5' dir=home option.THREADS=8 'option.move overhead=0'";
    let ran = lab.play(&format!("{engine} {FOOL} --games 1 --nodes 1"), 0);
    let sent = "setoption name Threads value 8\nisready\nsetoption name Move Overhead value 0\n";
    assert_has(&lab.read("home/heard"), sent);
    assert_has(&ran.stdout, "Scripted was asked for 8 threads but ran only 1");
}

#[test]
fn an_engine_that_resets_its_affinity_is_reported() {
    let Some(allowed) = support::debian("taskset").and(support::several_cores()) else { return };
    let lab = Lab::new();
    lab.write("all-cores", allowed.to_string());
    let engine = "--engine 'cmd=sh uci.sh widen:e2e4 - b1c3 - d1h5'";
    let ran = lab.play(&format!("{engine} {FOOL} --games 1 --nodes 1"), 1);
    let lowest = allowed.iter().next().unwrap();
    assert_has(&ran.stdout, "VIOLATION Scripted left its cores in game 1");
    assert_has(&ran.stdout, &format!("allowed cores {allowed}; it was given core {lowest}"));
    assert!(!ran.stdout.contains("VIOLATION fool"));
}

#[test]
fn book_lines_that_break_the_rule_are_reported_and_dropped() {
    let lab = Lab::new();
    lab.write("book.epd", format!("1. e4 e5 2. Nf3 Nc6 3. Bb5 *\n\n[FEN \"{START} 0 1\"]\n*"));
    let ran = lab.play(&format!("{WINNER} {FOOL} --games 1 --nodes 1"), 0);
    assert_has(&ran.stderr, "dropped line 1: 3.Bb5 by White declines a capture; due: Nxe5");
    lab.write("book.epd", "1. e4 d5 2. Nf3");
    assert_has(&lab.play(&format!("{WINNER} {FOOL} --games 1"), 2).stderr, "no usable position");
}

#[test]
fn a_game_in_which_the_match_was_suspended_is_played_again() {
    let lab = Lab::new();
    // Until it is mended, it gives no first move.
    lab.write(
        "once.sh",
        "[ -e mended ] && first=e2e4; exec sh uci.sh ${first:-hang} - b1c3 - d1h5",
    );
    let command = format!(
        "match --engine 'cmd=sh once.sh' {FOOL} --games 1 --tc 600 --openings startpos --out out"
    );
    let mut running =
        lab.command(&command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| lab.path("stalled").exists());
    support::signal(&running, libc::SIGSTOP);
    let threads = || fs::read_dir(format!("/proc/{}/task", running.id())).unwrap().flatten();
    let state = |thread: fs::DirEntry| fs::read_to_string(thread.path().join("stat")).unwrap();
    wait_until(|| threads().map(state).all(|stat| stat.contains(") T ")));
    // The game is lost while the referee stands still.
    let first_engine = lab.read("stalled").trim().to_owned();
    lab.write("mended", "");
    std::process::Command::new("sh").args(["-c", "kill $0", &first_engine]).status().unwrap();
    support::signal(&running, libc::SIGCONT);
    assert!(running.wait().unwrap().success());
    assert_eq!(lab.tags("out", "Ending"), ["checkmate"]);
    assert_has(&lab.summary("out")["warnings"].to_string(), "game 1 was played again");
}

#[test]
fn two_builds_are_never_pooled() {
    let lab = Lab::new();
    let script = lab.read("uci.sh");
    let command =
        |flags: &str| format!("match {WINNER} {FOOL} --nodes 1 --openings startpos {flags}");
    lab.run(&command("--games 2 --out out"), 0);
    lab.run(&command("--games 4 --shard 1/2 --out a"), 0);
    lab.write("uci.sh", script.clone() + "# rebuilt\n");
    assert_has(&lab.run(&command("--games 4 --out out"), 2).stderr, "uci.sh has changed");
    assert_eq!(lab.tags("out", "Round"), rounds(2));
    lab.run(&command("--games 4 --shard 2/2 --out b"), 0);
    assert_has(&lab.run("match --merge a b --out ab", 2).stderr, "another build of uci.sh");
    lab.write("uci.sh", &script);
    lab.run(&command("--games 4 --out out"), 0);

    // This one rebuilds itself as it crashes, and so is started again as another build.
    lab.write("own.sh", script.replace("echo 'out of cheese' >&2", "echo '#' >> own.sh"));
    let ran = lab.run(
        &format!(
            "match --engine 'cmd=sh own.sh crash' {FOOL} --games 2 --openings startpos --out c"
        ),
        2,
    );
    assert_has(&ran.stderr, "own.sh has changed");
    assert_eq!(lab.tags("c", "Round"), rounds(1));
}

#[test]
fn the_log_keeps_each_games_lines_and_those_of_a_failed_start() {
    let lab = Lab::new();
    lab.play(
        &format!("{WINNER} --engine 'cmd=sh uci.sh crash crash' --games 2 --nodes 1 --log"),
        1,
    );
    let log = lab.read("out/logs/game-1.log");
    for part in ["Z white < uci\n", "Z white > bestmove e2e4", "Z black ! out of cheese\n"] {
        assert_has(&log, part);
    }
    assert_has(&lab.read("out/logs/game-2.log"), "Z white ! out of cheese\n");

    lab.run(
        &format!("match {WINNER} --engine 'cmd=sh missing.sh' --games 2 --log --out failed"),
        2,
    );
    assert_has(&lab.read("failed/logs/game-1.log"), "missing.sh: No such file");
}

#[test]
fn a_match_that_the_first_release_began_resumes_with_its_book() {
    let lab = Lab::new();
    fs::create_dir(lab.path("out")).unwrap();
    let games = include_str!("../fixtures/match-first-book/games.pgn");
    lab.write("out/games.pgn", games);
    lab.write("out/summary.json", include_str!("../fixtures/match-first-book/summary.json"));
    let engine = "--engine 'cmd=sh uci.sh crash'";
    let command = format!("match {engine} {engine} --games 4 --nodes 1 --out out");
    assert_has(&lab.run(&format!("{command} --openings startpos"), 2).stderr, "its openings");
    assert_has(&lab.run(&command, 1).stderr, "Resuming after 2 games");
    assert!(lab.read("out/games.pgn").starts_with(games));
    // That release played its second pair from here.
    assert_eq!(
        lab.tags("out", "FEN")[2..],
        ["rn1qkbnr/ppp1pp1p/3p4/6p1/8/1PN2P2/P1PPPP1P/R1BQKB1R w KQkq - 0 5"; 2]
    );
}

#[test]
fn a_match_resumes_with_the_positions_that_the_first_release_read_from_its_book() {
    let (kept, dropped) = ("4k3/8/8/8/8/8/P7/4K3 w - - 0 1", "4k3/8/8/8/8/8/1P6/4K3 w KQ - 0 1");
    for book in [
        format!("{kept} moves a2a3\n{dropped}\n"),
        format!("[FEN \"{kept}\"]\n*\n\n[FEN \"{dropped}\"]\n*\n"),
    ] {
        let (lab, engine) = (Lab::new(), "--engine 'cmd=sh uci.sh crash'");
        lab.write("book.epd", kept);
        lab.play(&format!("{engine} {engine} --games 2 --nodes 1"), 1);
        lab.write("book.epd", book);
        lab.play(&format!("{engine} {engine} --games 4 --nodes 1"), 1);
        assert_eq!(lab.tags("out", "FEN"), [kept; 4]);
    }
}
