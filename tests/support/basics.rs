//! Starting the binary, waiting and skipping. It needs nothing of the lab.

use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

/// Only a hang takes this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// The binary, with none of the user's settings.
pub fn slopfish() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_slopfish"));
    command.env("SLOPFISH_CONFIG", "/nonexistent/tuning.toml").env_remove("SLOPFISH_CORE");
    command
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "the condition never held");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Says why a test does nothing. The test runner would hide what `eprintln!` wrote.
pub fn skip(reason: &str) {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    _ = std::io::stderr().write_all(format!("skipped {test}: {reason}\n").as_bytes());
}
