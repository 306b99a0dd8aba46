//! `plot` and `report`, through the binary, on runs that it has just made.
#![cfg(feature = "lab")]

use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

fn slopfish(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_slopfish"));
    command.current_dir(folder).args(words.split(' '));
    command.env("SLOPFISH_CONFIG", folder.join("config.toml"));
    command
}

/// Standard output and standard error.
fn expect(code: i32, folder: &Path, words: &str) -> (String, String) {
    let Output { status, stdout, stderr } = slopfish(folder, words).output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(status.code(), Some(code), "{words}: {stdout}{stderr}");
    (stdout, stderr)
}

const ENGINE: &str = r#"
while read -r word rest; do
  case $word in
    uci) printf 'id name Scripted\noption name Threads type spin default 1 min 1 max 2\nuciok\n' ;;
    isready) echo readyok ;;
    go) sleep 0.02; printf 'info depth 3 nodes 5000\nbestmove e2e4\n' ;;
    quit) exit ;;
  esac
done"#;

/// A folder with a sweep in `runs/sweep`.
fn swept() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("engine.sh"), ENGINE).unwrap();
    let sweep = "sweep --threads 1,2 --movetime 20 --repeats 1 --out runs/sweep --engine";
    let status = slopfish(folder.path(), sweep).arg("sh engine.sh").output().unwrap().status;
    // On a loaded machine every count can be vetoed, which is inconclusive.
    assert!(matches!(status.code(), Some(0 | 3)), "{status}");
    folder
}

#[test]
fn the_curve_is_redrawn_the_same_from_the_samples_alone() {
    let folder = swept();
    let file = |name: &str| folder.path().join("runs/sweep").join(name);
    let drawn = ["nps.svg", "nps.png"].map(|name| fs::read(file(name)).unwrap());
    for name in ["nps.svg", "nps.png", "summary.json"] {
        fs::remove_file(file(name)).unwrap();
    }
    let (listing, _) = expect(0, folder.path(), "plot runs");
    assert!(listing.contains("runs/sweep/nps.svg") && listing.contains("runs/sweep/panels.svg"));
    assert!(drawn == ["nps.svg", "nps.png"].map(|name| fs::read(file(name)).unwrap()));
}

#[test]
fn a_report_covers_what_it_can_read_and_fails_for_the_rest() {
    let folder = swept();
    let (listing, _) = expect(0, folder.path(), "report runs --title Mine");
    assert_eq!(listing, "runs/report.html\nruns/report.md\n");

    fs::create_dir(folder.path().join("runs/torn")).unwrap();
    fs::write(folder.path().join("runs/torn/summary.json"), "{").unwrap();
    let (_, errors) = expect(2, folder.path(), "report runs --out elsewhere");
    assert!(errors.contains("runs/torn/summary.json is damaged"), "{errors}");
    let page = fs::read_to_string(folder.path().join("elsewhere/report.html")).unwrap();
    assert!(page.contains("Sweep: sweep") && page.contains("<svg "));

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut unheard = slopfish(folder.path(), "report runs/sweep");
    assert!(unheard.stdout(Stdio::from(writer)).status().unwrap().success());
}

#[test]
fn a_folder_with_nothing_to_draw_is_an_error_that_names_the_cause() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("file"), "").unwrap();
    for command in ["plot", "report"] {
        for (path, cause) in [
            ("missing", "cannot open missing"),
            ("file", "file is a file"),
            (".", "found no sweep"),
        ] {
            let (_, errors) = expect(2, folder.path(), &format!("{command} {path}"));
            assert!(errors.contains(cause), "{errors}");
        }
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
