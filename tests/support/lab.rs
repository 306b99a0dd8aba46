//! A scratch folder in which to run the binary, with scripted engines.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use serde_json::Value;

use super::{skip, slopfish, wait_until};

pub const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";
/// Mates [`FOOL`] with either colour.
pub const WINNER: &str = "--engine 'cmd=sh uci.sh e2e4 e7e5 b1c3 d8h4 d1h5' name=winner";
pub const FOOL: &str = "--engine 'cmd=sh uci.sh f2f3 f7f6 g2g4 g7g5' name=fool";
pub const FAIRY: &str =
    "--engine cmd=fairy-stockfish option.VariantPath=capture.ini option.UCI_Variant=capture";

/// Crashes on its first move, however long the opening is.
pub fn crasher() -> String {
    format!("--engine 'cmd=sh uci.sh{}'", " crash".repeat(50))
}

pub struct Lab(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Lab {
    pub fn new() -> Self {
        let lab = Self(tempfile::tempdir().unwrap());
        lab.write("uci.sh", include_str!("uci.sh"));
        lab.write("xboard.sh", include_str!("xboard.sh"));
        lab.write("entrant.py", include_str!("entrant.py"));
        lab.write("rules.py", include_str!("rules.py"));
        lab.write("capture.ini", include_str!("../../arbiter/peers/capture.ini"));
        lab.write("book.epd", START);
        lab
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn summary(&self, folder: &str) -> Value {
        serde_json::from_str(&self.read(&format!("{folder}/summary.json"))).unwrap()
    }

    /// The values of one tag in a match's games.
    pub fn tags(&self, folder: &str, name: &str) -> Vec<String> {
        let (games, prefix) = (self.read(&format!("{folder}/games.pgn")), format!("[{name} \""));
        let values =
            games.lines().filter_map(|line| line.strip_prefix(&prefix)?.strip_suffix("\"]"));
        values.map(str::to_owned).collect()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = slopfish();
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command.env("SLOPFISH_CONFIG", self.path("config"));
        command
    }

    /// Runs the binary and checks its exit code.
    #[track_caller]
    pub fn run(&self, arguments: &str, code: i32) -> Ran {
        self.run_to(arguments, &[code])
    }

    #[track_caller]
    fn run_to(&self, arguments: &str, codes: &[i32]) -> Ran {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let ran = Ran { code: output.status.code(), stdout, stderr };
        let is_expected = ran.code.is_some_and(|code| codes.contains(&code));
        assert!(is_expected, "exit {:?}: {arguments}\n{}{}", ran.code, ran.stdout, ran.stderr);
        ran
    }

    /// Runs a measurement that is so short that it may well be inconclusive.
    #[track_caller]
    pub fn measure(&self, arguments: &str) -> Ran {
        self.run_to(arguments, &[0, 3])
    }

    /// Plays a match from `book.epd` into `out`.
    #[track_caller]
    pub fn play(&self, arguments: &str, code: i32) -> Ran {
        self.run(&format!("match {arguments} --openings book.epd --out out"), code)
    }

    /// Makes `book.epd` 64 positions that a script plays alike, so that its games are no repeats.
    pub fn vary_the_book(self) -> Self {
        let position = |bits: usize| {
            let rights = "KQkq".chars().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
            let rights = Some(String::from_iter(rights.map(|it| it.1))).filter(|it| !it.is_empty());
            let black = ["pppppppp/8", "ppppppp1/7p"][bits >> 4 & 1];
            let white = ["8/PPPPPPPP", "7P/PPPPPPP1"][bits >> 5];
            format!(
                "rnbqkbnr/{black}/8/8/{white}/RNBQKBNR w {} -\n",
                rights.as_deref().unwrap_or("-")
            )
        };
        self.write("book.epd", String::from_iter((0..64).map(position)));
        self
    }

    pub fn await_end_of_every_engine(&self) {
        self.read("pids").lines().for_each(await_end_of);
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// Waits until the process is gone, or a zombie.
#[track_caller]
pub fn await_end_of(pid: &str) {
    let stat = || fs::read_to_string(format!("/proc/{}/stat", pid.trim()));
    wait_until(|| stat().map_or(true, |stat| stat.contains(") Z ")));
}

pub fn signal(child: &Child, signal: libc::c_int) {
    // SAFETY: no memory is passed, and the child has not been reaped.
    unsafe { libc::kill(child.id() as libc::pid_t, signal) };
}

/// Far longer than any search that a test suspends.
pub const SUSPENSION: std::time::Duration = std::time::Duration::from_secs(2);

/// Stops the child as Ctrl-Z would, runs `meanwhile`, and lets it go on after [`SUSPENSION`].
pub fn suspend_while(child: &Child, meanwhile: impl FnOnce()) {
    signal(child, libc::SIGSTOP);
    wait_until(|| {
        fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap().contains(") T ")
    });
    meanwhile();
    std::thread::sleep(SUSPENSION);
    signal(child, libc::SIGCONT);
}

/// A program on `PATH` or in Debian's games folder. Without it the test is skipped, except in CI.
pub fn debian(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain([Path::new("/usr/games").to_owned()]);
    let found = folders.map(|folder| folder.join(name)).find(|program| program.exists());
    if found.is_none() {
        skip(&format!("{name} is not installed"));
    }
    found
}
