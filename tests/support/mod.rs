//! What both test binaries share: starting the program, waiting and skipping.
#![allow(dead_code, unused_imports, reason = "each binary uses its own part")]

#[cfg(all(feature = "lab", target_os = "linux"))]
mod browser;
#[cfg(all(feature = "lab", target_os = "linux"))]
mod lab;
mod session;

use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

#[cfg(all(feature = "lab", target_os = "linux"))]
pub use browser::Browser;
use cores::CoreSet;
#[cfg(all(feature = "lab", target_os = "linux"))]
pub use lab::*;
pub use session::*;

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

/// Says why a test does nothing, and fails it in CI.
pub fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "CI skips nothing, but {reason}");
    // The test runner would hide what `eprintln!` wrote.
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    _ = std::io::stderr().write_all(format!("skipped {test}: {reason}\n").as_bytes());
}

/// The allowed cores, if they are enough for a mask to be too wide. If not, the test is skipped.
pub fn several_cores() -> Option<CoreSet> {
    let allowed = cores::allowed().unwrap();
    if allowed.len() < 2 {
        skip("it needs a second core");
    }
    (allowed.len() > 1).then_some(allowed)
}

/// Runs `start` on a thread of its own, so that its children inherit `cores` and no other test does.
pub fn pinned_to<T: Send>(cores: &CoreSet, start: impl FnOnce() -> T + Send) -> T {
    let pinned = || {
        cores::pin_current_thread(cores).unwrap();
        start()
    };
    std::thread::scope(|scope| scope.spawn(pinned).join().unwrap())
}
