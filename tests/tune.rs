//! `slopfish tune`, from the command to the engine's default.
#![cfg(feature = "lab")]

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use sweeps::Summary;

fn slopfish(home: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_slopfish"));
    command.current_dir(home).env("SLOPFISH_CONFIG", home.join("config"));
    command
}

/// With one count and `--pick nps`, the pick does not depend on how busy the machine is.
fn tune(home: &Path, flags: &[&str]) -> String {
    let fixed = "tune --quick --pick nps --repeats 1 --movetime 60".split(' ');
    let output = slopfish(home).args(fixed).args(flags).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn advertises_default(home: &Path, threads: u32) -> bool {
    let mut engine = slopfish(home).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    engine.stdin.take().unwrap().write_all(b"uci\nquit\n").unwrap();
    let answer = String::from_utf8(engine.wait_with_output().unwrap().stdout).unwrap();
    answer.contains(&format!("option name Threads type spin default {threads} "))
}

#[test]
fn each_run_gets_its_own_folder_and_only_a_real_one_sets_the_default() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    assert!(tune(home, &["--threads", "3"]).contains("Use 3 threads"));
    assert!(advertises_default(home, 3));

    assert!(tune(home, &["--threads", "2", "--dry-run"]).contains("unchanged"));
    assert!(advertises_default(home, 3));

    for (folder, threads) in [("runs/tune-1", 3), ("runs/tune-2", 2)] {
        assert_eq!(Summary::load(&home.join(folder)).unwrap().recommended_threads, Some(threads));
        assert!(home.join(folder).join("nps.png").exists());
    }
}

#[test]
fn a_run_with_no_pick_is_inconclusive_and_saves_nothing() {
    let home = tempfile::tempdir().unwrap();
    let output = slopfish(home.path()).args(["tune", "--threads", "5000"]).output().unwrap();
    assert_eq!(output.status.code(), Some(3), "{output:?}");
    assert!(!home.path().join("config").exists());
}
