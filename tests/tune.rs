//! `slopfish tune`, from the command to the engine's default.
#![cfg(feature = "lab")]

mod support;

use std::fs::File;

use support::{Lab, assert_has};
use sweeps::Summary;

/// With one count and `--pick nps`, the pick does not depend on how busy the machine is.
fn tune(lab: &Lab, flags: &str) -> String {
    lab.run(&format!("tune --quick --pick nps --repeats 1 --movetime 60 {flags}"), 0).stdout
}

#[track_caller]
fn assert_default(lab: &Lab, threads: u32) {
    lab.write("input", "uci\nquit\n");
    let output = lab.command("").stdin(File::open(lab.path("input")).unwrap()).output().unwrap();
    let advertised = format!("option name Threads type spin default {threads} ");
    assert_has(&String::from_utf8_lossy(&output.stdout), &advertised);
}

#[test]
fn each_run_gets_its_own_folder_and_only_a_real_one_sets_the_default() {
    let lab = Lab::new();
    assert_has(&tune(&lab, "--threads 3"), "Use 3 threads");
    assert_default(&lab, 3);

    assert_has(&tune(&lab, "--threads 2 --dry-run"), "unchanged");
    assert_default(&lab, 3);

    for (folder, threads) in [("runs/tune-1", 3), ("runs/tune-2", 2)] {
        assert_eq!(Summary::load(&lab.path(folder)).unwrap().recommended_threads, Some(threads));
        assert!(lab.path(folder).join("nps.png").exists());
    }
}

#[test]
fn a_run_with_no_pick_is_inconclusive_and_saves_nothing() {
    let lab = Lab::new();
    lab.run("tune --threads 5000", 3);
    assert!(!lab.path("config").exists());
}
