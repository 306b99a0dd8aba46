//! Whole games under the contest's real clients, from Debian.

#![cfg(feature = "lab")]

mod session;

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

/// `PATH` with Debian's games folder, if all of `programs` are on it.
fn path_with(programs: &[&str]) -> Option<String> {
    let path = format!("{}:/usr/games", env::var("PATH").unwrap_or_default());
    let missing = programs
        .iter()
        .find(|program| !env::split_paths(&path).any(|folder| folder.join(program).exists()));
    let Some(missing) = missing else { return Some(path) };
    assert!(env::var_os("CI").is_none(), "{missing} is not installed");
    // Past the test runner's capture, so that the user sees it.
    _ = std::io::Write::write_all(
        &mut std::io::stderr(),
        format!("skipped: {missing} is not installed\n").as_bytes(),
    );
    None
}

#[test]
fn xboard_plays_clean_games_natively_and_through_polyglot() {
    let Some(path) = path_with(&["xboard", "xvfb-run", "polyglot"]) else { return };
    let folder = tempfile::tempdir().unwrap();
    let packed = Command::new("scripts/contest.sh")
        .args([Path::new(env!("CARGO_BIN_EXE_slopfish")), folder.path()])
        .env("SLOPFISH_CONFIG", "/nonexistent")
        .output();
    assert!(packed.unwrap().status.success());

    // The depth limit ends the games long before the clocks could.
    let status = Command::new("timeout")
        .args(["300", "xvfb-run", "-a", "xboard", "-fcp", "./run.sh", "-scp", "polyglot polyglot.ini"])
        .args("-tc 5 -inc 0 -depth 5 -mg 2 -matchPause 10 -sgf games.pgn -xexit -noGUI -xanimate -saveSettingsOnExit false".split(' '))
        .current_dir(&folder)
        .envs([("PATH", Path::new(&path)), ("HOME", folder.path())])
        .stdin(Stdio::null())
        .output()
        .unwrap();
    assert!(status.status.success(), "{status:?}");

    let games = fs::read_to_string(folder.path().join("games.pgn")).unwrap();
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
    let audit =
        session::slopfish().arg("audit").arg(folder.path().join("games.pgn")).output().unwrap();
    assert!(audit.status.success(), "{audit:?}");
}
