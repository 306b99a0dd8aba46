//! A write that fails says so, keeps what was saved, and the same command finishes later.

use std::process::Command;

use crate::support::{FOOL, Lab, WINNER, assert_has};

/// Runs the binary where no file can grow past `kibibytes`. Returns what it printed on stderr.
fn run_out_of_room(lab: &Lab, kibibytes: u32, arguments: &str) -> String {
    let script = format!("ulimit -f {}; exec \"$0\" {arguments}", 2 * kibibytes);
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_slopfish")]).current_dir(lab.path(""));
    let output = shell.env("SLOPFISH_CONFIG", lab.path("config")).output().unwrap();
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn datagen_and_train_go_on_to_the_same_files() {
    let lab = Lab::new();
    let datagen = "datagen --network material --nodes 20 --positions 8000 --threads 1 --out";
    let message = run_out_of_room(&lab, 150, &format!("{datagen} cut"));
    assert_has(&message, "cannot write cut/positions.bin");
    assert!(!lab.read("cut/datagen.json").contains("\"positions\": 0"));
    lab.run(&format!("{datagen} cut"), 0);
    lab.run(&format!("{datagen} whole"), 0);
    let read = |name| std::fs::read(lab.path(name)).unwrap();
    assert!(read("cut/positions.bin") == read("whole/positions.bin"));

    let train = "train cut --width 64 --epochs 1 --out network";
    assert_has(&run_out_of_room(&lab, 150, train), "cannot write network/checkpoint.bin");
    lab.run(train, 0);
}

#[test]
fn a_match_keeps_its_whole_games() {
    let lab = Lab::new();
    let engine = format!("--engine cmd={}", env!("CARGO_BIN_EXE_slopfish"));
    let play =
        format!("match {engine} {engine} --each option.Hash=1 --games 12 --nodes 20 --out out");
    assert_has(&run_out_of_room(&lab, 12, &play), "cannot write out/games.pgn");
    let kept = lab.read("out/games.pgn");
    lab.run("audit out/games.pgn", 0);
    lab.run(&play, 0);
    assert!(lab.read("out/games.pgn").starts_with(&kept));
    assert_eq!(lab.tags("out", "Round").len(), 12);
}

#[test]
fn a_watch_warns_at_once_and_its_log_still_replays() {
    let lab = Lab::new();
    // The command ends, and with it the watch, once the warning is out.
    let watch = "monitor --interval 1ms --only nothing --out out -- \
        sh -c 'until grep -qs \"without its log\" said; do sleep 0.05; done' 2>said";
    run_out_of_room(&lab, 4, watch);
    assert_has(&lab.read("said"), "cannot write out/affinity.jsonl");
    lab.run("monitor --replay out", 3);
}

#[test]
fn a_closed_output_is_quiet_and_leaves_the_exit_code() {
    let lab = Lab::new();
    lab.write("declined.pgn", "1. e4 d5 2. Nf3 *");
    for (arguments, code) in [
        ("bench --core none", 0),
        ("completions bash", 0),
        ("--help", 0),
        ("audit declined.pgn", 1),
        ("monitor --name nothing --duration 1ms --out watch", 3),
        ("monitor --replay watch", 3),
        (&format!("match {WINNER} {FOOL} --games 2 --nodes 1 --openings book.epd --out out"), 0),
        ("report out", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = lab.command(arguments).stdout(writer).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{arguments}: {said}");
        assert!(!said.contains("error") && !said.contains("pipe"), "{arguments}: {said}");
    }
}
