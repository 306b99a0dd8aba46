//! Starts the watched command, and sees to it that nothing it starts outlives the monitor.

use std::io::Write;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::family::{self, Family, Root};
use crate::{Ending, Error};

/// How long the command's processes get to obey each signal.
const PATIENCE: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A monitor that is killed cannot clean up, so this shell does: it kills the last list of pids it
/// was sent when its input closes. A parent-death signal would miss grandchildren, and a process
/// group would cut the command off from the terminal.
const GUARD_SCRIPT: &str =
    r#"trap '' HUP INT TERM; while read -r line; do pids=$line; done; kill -KILL $pids"#;

pub struct Launch {
    command_pid: u32,
    status: Option<ExitStatus>,
    guard: Child,
    guarded: Vec<u32>,
}

impl Launch {
    /// The command inherits the standard streams and the calling thread's mask.
    pub fn start(words: &[String]) -> Result<Self, Error> {
        let failed = |program: &str| {
            let program = program.to_owned();
            |cause| Error::Start { program, cause }
        };
        // Orphans then become the monitor's children, so a daemon stays in sight.
        // SAFETY: this option takes one integer and touches no memory.
        unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong) };
        let guard = Command::new("/bin/sh")
            .args(["-c", GUARD_SCRIPT])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map_err(failed("/bin/sh"))?;
        let mut launch = Self { command_pid: 0, status: None, guard, guarded: Vec::new() };
        let program = words.first().map_or("", String::as_str);
        let command = Command::new(program).args(words.iter().skip(1)).spawn();
        launch.command_pid = command.map_err(failed(program))?.id();
        launch.guard(vec![launch.command_pid]);
        Ok(launch)
    }

    pub fn root(&self) -> Root {
        Root::ChildrenExcept(self.guard.id())
    }

    /// Tells the guard which processes are alive.
    pub fn guard(&mut self, pids: Vec<u32>) {
        if let Some(input) = self.guard.stdin.as_mut().filter(|_| pids != self.guarded) {
            let line: String = pids.iter().map(|pid| format!("{pid} ")).collect();
            _ = input.write_all((line + "\n").as_bytes());
            self.guarded = pids;
        }
    }

    /// Collects the children that have ended, and returns whether there were any.
    pub fn reap(&mut self) -> bool {
        let mut any = false;
        loop {
            let mut status = 0;
            // SAFETY: the call only writes to `status`, which outlives it.
            let pid = unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG) };
            if pid <= 0 {
                return any;
            }
            any = true;
            if pid as u32 == self.command_pid {
                self.status.get_or_insert(ExitStatus::from_raw(status));
            }
        }
    }

    /// How the command ended, once it has.
    pub fn ending(&self) -> Option<Ending> {
        let status = self.status?;
        Some(match status.code().or(status.signal().map(|signal| 128 + signal)) {
            Some(0) | None => Ending::Exited,
            Some(code) => Ending::CommandFailed(code),
        })
    }

    /// Sends `signal` once to each descendant, until none is left or patience runs out.
    fn end_all(&mut self, signal: libc::c_int) {
        let mut family = Family::new(self.root(), Vec::new(), Vec::new(), std::process::id());
        let mut signalled = std::collections::HashSet::new();
        let deadline = Instant::now() + PATIENCE;
        while let Ok(entries) = family::scan() {
            let members = family.update(&entries, |_| None);
            self.guard(members.iter().map(|(entry, _)| entry.process.id).collect());
            if (!self.reap() && members.is_empty()) || Instant::now() > deadline {
                return;
            }
            for (entry, _) in members {
                if signalled.insert(entry.process) {
                    // SAFETY: the call takes two integers and touches no memory.
                    unsafe { libc::kill(entry.process.id as i32, signal) };
                }
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }
}

impl Drop for Launch {
    fn drop(&mut self) {
        self.end_all(libc::SIGTERM);
        self.end_all(libc::SIGKILL);
        // Waiting closes the guard's input first.
        _ = self.guard.wait();
    }
}
