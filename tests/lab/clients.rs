//! Whole games under the contest's real clients, from Debian.

use std::env;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::{Lab, Session, assert_has, debian};

#[test]
fn polyglot_leaves_the_tuned_thread_count_under_xboards_defaults() {
    let Some(polyglot) = debian("polyglot") else { return };
    let (lab, engine) = (Lab::new(), env!("CARGO_BIN_EXE_slopfish"));
    lab.write("polyglot.ini", include_str!("../../polyglot.ini"));
    lab.write("run.sh", format!("#!/bin/sh\necho $$ >pid\nexec '{engine}' --threads 3 \"$@\"\n"));
    fs::set_permissions(lab.path("run.sh"), Permissions::from_mode(0o755)).unwrap();
    let mut adapter = Command::new(polyglot);
    let mut adapter =
        Session::spawn(adapter.current_dir(lab.path(".")).env("HOME", lab.path(".")), "xboard");
    adapter.ask("protover 2", "feature done=1");
    adapter.ask("memory 68\ncores 1\nnew\nsd 2\ngo", "move");
    let tasks = fs::read_dir(format!("/proc/{}/task", lab.read("pid").trim())).unwrap();
    let names = tasks.map(|task| fs::read_to_string(task.unwrap().path().join("comm")).unwrap());
    assert_eq!(names.filter(|name| name.starts_with("search")).count(), 3);
}

#[test]
fn xboard_plays_clean_games_natively_and_through_polyglot() {
    if !["xboard", "xvfb-run", "polyglot"].iter().all(|program| debian(program).is_some()) {
        return;
    }
    let (lab, path) = (Lab::new(), format!("{}:/usr/games", env::var("PATH").unwrap()));
    let folder = lab.path("contest");
    let packed = Command::new("scripts/contest.sh")
        .args([Path::new(env!("CARGO_BIN_EXE_slopfish")), &folder])
        .env("SLOPFISH_CONFIG", "/nonexistent")
        .output();
    assert!(packed.unwrap().status.success());
    let verify = || Command::new(folder.join("verify.sh")).output().unwrap();
    let verified = verify();
    assert!(verified.status.success(), "{verified:?}");
    let signature = format!("bench: OK, {} nodes", lab.read("contest/BENCH").trim());
    assert_has(&String::from_utf8(verified.stdout).unwrap(), &signature);
    lab.write("contest/run.sh", lab.read("contest/run.sh") + "# altered\n");
    assert_eq!(verify().status.code(), Some(1));

    // The depth limit ends the games long before the clocks could.
    let status = Command::new("timeout")
        .args(["300", "xvfb-run", "-a", "xboard", "-fcp", "./run.sh", "-scp", "polyglot polyglot.ini"])
        .args("-tc 5 -inc 0 -depth 5 -mg 2 -matchPause 10 -sgf games.pgn -xexit -noGUI -xanimate -saveSettingsOnExit false".split(' '))
        .current_dir(&folder)
        .envs([("PATH", Path::new(&path)), ("HOME", &folder)])
        .stdin(Stdio::null())
        .output()
        .unwrap();
    assert!(status.status.success(), "{status:?}");

    let games = lab.read("contest/games.pgn");
    let endings = [
        "mates",
        "Checkmate",
        "Stalemate",
        "repetition",
        "fifty",
        "50-move",
        "Insufficient",
        "insufficient",
    ];
    let games: Vec<&str> = games.split("[Event ").skip(1).collect();
    assert_eq!(games.len(), 2);
    for game in games {
        let comment = game.rsplit('{').next().unwrap();
        assert!(
            endings.iter().any(|ending| comment.contains(ending)) && !comment.contains("alse"),
            "{game}"
        );
    }
    lab.run("audit contest/games.pgn", 0);
}
