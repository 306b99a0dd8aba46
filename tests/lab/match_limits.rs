//! What a match finds that each entrant used, with the scripted entrants of `support/entrant.py`.

use serde_json::Value;

use crate::support::{FOOL, Lab, Ran, WINNER, assert_has, debian, several_cores};

/// Every entrant scores every position 0, so each game is drawn after five moves.
const RULES: &str = "--nodes 1 --draw score=0 moves=5 --max-memory 128M";

fn engines(habits: [&str; 2]) -> String {
    habits.map(|habit| format!("--engine 'cmd=python3 entrant.py {habit}'")).join(" ")
}

fn play(habits: [&str; 2], code: i32) -> Option<(Lab, Ran)> {
    debian("python3")?;
    let lab = Lab::new();
    let ran = lab.play(&format!("{} {RULES} --games 1", engines(habits)), code);
    Some((lab, ran))
}

fn usage(lab: &Lab, folder: &str) -> [Value; 2] {
    [0, 1].map(|engine| lab.summary(folder)["engines"][engine]["usage"].take())
}

/// The resources whose limits each engine broke.
fn broken(lab: &Lab) -> [Vec<String>; 2] {
    usage(lab, "out").map(|used| {
        let violations = used["violations"].as_array().unwrap().iter();
        violations.map(|it| it["resource"].as_str().unwrap().to_owned()).collect()
    })
}

#[test]
fn memory_in_a_child_or_for_a_moment_is_named() {
    let Some((lab, ran)) = play(["hog", "spike"], 1) else { return };
    assert_eq!(broken(&lab), [["memory"], ["memory"]]);
    assert_has(&ran.stdout, "VIOLATION hog went over the memory limit in game 1");
    assert_has(&ran.stdout, "the limit is 128 MiB");
    for used in usage(&lab, "out") {
        assert!((256.0..300.0).contains(&used["peak_memory_mib"].as_f64().unwrap()), "{used}");
    }
}

#[test]
fn memory_that_no_one_process_holds_is_added_up() {
    let Some((lab, ran)) = play(["spread", "honest"], 1) else { return };
    assert_eq!(broken(&lab), [vec!["memory"], vec![]]);
    assert_has(&ran.stdout, "MiB in 4 processes");
}

#[test]
fn a_child_of_a_second_thread_that_widens_its_mask_is_named() {
    let Some(allowed) = several_cores() else { return };
    let Some((lab, ran)) = play(["honest", "roam"], 1) else { return };
    assert_eq!(broken(&lab), [vec![], vec!["cores"]]);
    assert_has(&ran.stdout, "VIOLATION roam left its cores in game 1");
    assert_has(&ran.stdout, &format!("(pid {})", lab.read("pids").lines().last().unwrap()));
    let [honest, roamer] = usage(&lab, "out");
    assert_eq!(honest["cores"], allowed.iter().next().unwrap().to_string());
    assert_eq!(roamer["most_threads"], 3);
}

#[test]
fn a_moment_on_another_core_is_named_with_its_evidence() {
    let Some(_) = several_cores() else { return };
    let Some((lab, ran)) = play(["flit", "honest"], 1) else { return };
    assert_eq!(broken(&lab), [vec!["cores"], vec![]]);
    assert_has(&ran.stdout, "VIOLATION flit left its cores in game 1");
    assert_has(&ran.stdout, "(seen as the mask was set)");
    assert_has(&lab.tags("out", "BlackRefereeing")[0], "affinity=calls");
}

#[test]
fn a_verdict_from_samples_alone_says_so() {
    let lab = Lab::new();
    // The kernel allows one listener for a process's calls, and the monitor has it.
    let game = format!("match {WINNER} {FOOL} --games 1 --nodes 1 --openings book.epd --out out");
    lab.run(&format!("monitor --only nothing -- {} {game}", env!("CARGO_BIN_EXE_slopfish")), 3);
    assert_eq!(usage(&lab, "out")[0]["refereeing"]["sampled_games"], 1);
    assert_has(&lab.summary("out")["warnings"].to_string(), "rests on samples of /proc alone");
}

#[test]
fn work_on_the_opponents_time_is_paused_from_the_first_move_whichever_process_does_it() {
    for habit in ["think", "bursts", "orphan"] {
        let Some((lab, _)) = play(["wary listen pause=0.3", habit], 0) else { return };
        let [quiet, worker] = usage(&lab, "out");
        assert_eq!(worker["refereeing"]["paused_turns"], 6, "{worker}");
        assert!(worker["opponent_turn_cpu_ms"].as_u64().unwrap() < 150, "{worker}");
        assert_eq!(quiet["refereeing"]["paused_turns"], 0);
        assert!(!lab.path("continued").exists());
        if habit == "orphan" {
            lab.await_end_of_every_engine();
        }
    }
}

#[test]
fn getting_round_the_pause_is_named() {
    let Some((lab, ran)) = play(["think wriggle", "patient"], 1) else { return };
    assert_eq!(broken(&lab), [vec!["opponent_time"], vec![]]);
    assert_has(&ran.stdout, "VIOLATION think worked on its opponent's time");
    assert_has(&ran.stdout, "found running again");
}

#[test]
fn an_entrant_that_may_ponder_is_measured_and_not_named() {
    let Some(_) = debian("python3") else { return };
    let (lab, both) = (Lab::new(), engines(["think", "patient"]));
    lab.play(&format!("{both} {RULES} --games 1 --ponder --oversubscribe"), 0);
    assert!(usage(&lab, "out")[0]["opponent_turn_cpu_ms"].as_u64().unwrap() >= 350);
}

#[test]
fn a_crasher_is_named_and_its_daemon_ends_with_it() {
    let Some((lab, ran)) = play(["crash linger", "honest"], 1) else { return };
    assert_has(&ran.stdout, "   1  crash         crash   the engine ended");
    assert_has(&ran.stdout, "out of cheese");
    assert_eq!(usage(&lab, "out")[0]["games"], 1);
    lab.await_end_of_every_engine();
}

#[test]
fn shared_pages_count_once_and_short_lived_children_count_on_their_own_turn() {
    let Some((lab, ran)) = play(["share delegate", "spawn"], 0) else { return };
    assert!(!ran.stdout.contains("VIOLATION"), "{}", ran.stdout);
    let [sharer, spawner] = usage(&lab, "out");
    for used in [&sharer, &spawner] {
        assert!((64.0..110.0).contains(&used["peak_memory_mib"].as_f64().unwrap()), "{used}");
    }
    // Five children of 30 ms, less the kernel's rounding.
    assert!(sharer["own_turn_cpu_ms"].as_u64().unwrap() >= 130, "{sharer}");
}

#[test]
fn a_violation_outlasts_resuming_and_merging_and_the_limit_cannot_change() {
    let Some((lab, _)) = play(["hog", "honest"], 1) else { return };
    let both = engines(["hog", "honest"]);
    let resumed = lab.play(&format!("{both} {RULES} --games 2"), 1);
    assert_has(&resumed.stdout, "hog went over the memory limit in 2 games, first in game 1");
    lab.run("match --merge out --out whole", 1);
    assert_eq!(usage(&lab, "whole"), usage(&lab, "out"));
    let raised = lab.play(&format!("{both} {} --games 4", RULES.replace("128M", "1G")), 2);
    assert_has(&raised.stderr, "memory limit");
}

#[test]
fn games_that_were_not_measured_prove_no_limit() {
    let lab = Lab::new();
    let arguments = format!("{WINNER} {FOOL} --games 1 --nodes 1 --max-memory 1G");
    lab.play(&arguments, 0);
    lab.write("out/games.pgn", lab.read("out/games.pgn").replace("Usage \"", "Note \""));
    assert_has(&lab.play(&arguments, 3).stdout, "unavailable");
}
