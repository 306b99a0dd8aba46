//! `slopfish tune`, from the command to the engine's default.

use std::fs::File;

use sweeps::SweepSummary;

use crate::support::{Lab, assert_has};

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
        assert_eq!(
            SweepSummary::load(&lab.path(folder)).unwrap().recommended_threads,
            Some(threads)
        );
        assert!(lab.path(folder).join("nps.png").exists());
    }
}

#[test]
fn the_answer_and_the_main_table_come_before_any_counter() {
    let printed = tune(&Lab::new(), "--threads 1,2 --dry-run");
    assert!(printed.starts_with("Use "), "{printed}");
    assert!(["Speed-up", "Counted by the kernel"].map(|it| printed.find(it).unwrap()).is_sorted());
}

#[test]
fn a_run_with_no_pick_is_inconclusive_and_saves_nothing() {
    let lab = Lab::new();
    lab.run("tune --threads 5000", 3);
    assert!(!lab.path("config").exists());
}

#[test]
fn a_pick_that_could_not_be_saved_is_saved_when_the_command_is_repeated() {
    let (lab, command) =
        (Lab::new(), "tune --quick --pick nps --repeats 1 --movetime 60 --threads 3 --out run");
    std::fs::create_dir(lab.path("config")).unwrap();
    assert_has(&lab.run(command, 2).stderr, "measured but not saved");
    std::fs::remove_dir(lab.path("config")).unwrap();
    assert_has(&lab.run(command, 0).stdout, "Saved Threads=3");
    assert_default(&lab, 3);
    assert_has(&lab.run(command, 2).stderr, "already holds a sweep");
}

#[test]
fn a_linked_tuning_file_stays_linked_and_a_key_typed_into_it_is_reported() {
    let lab = Lab::new();
    std::os::unix::fs::symlink("kept.toml", lab.path("config")).unwrap();
    tune(&lab, "--threads 3");
    assert!(lab.path("config").is_symlink());
    lab.write("kept.toml", lab.read("kept.toml") + "hash = 256\n");
    assert_default(&lab, 3);
    let output = lab.command("").stdin(File::open(lab.path("input")).unwrap()).output().unwrap();
    assert_has(
        &String::from_utf8_lossy(&[output.stdout, output.stderr].concat()),
        "ignoring [\"hash\"]",
    );
}
