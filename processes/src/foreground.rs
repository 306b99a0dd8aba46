//! A command that keeps the lab's terminal, and whose orphans the lab adopts.

use std::collections::HashSet;
use std::process::Command;
use std::time::{Duration, Instant};

use cores::CoreSet;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, wait};

use crate::guard::Guard;
use crate::tree::spawn_on;
use crate::{Entry, StartError, Table};

/// How long the command's processes get to obey each signal.
const PATIENCE: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A running command that owns every child of this process. They end when it is dropped.
///
/// A process group would cut the command off from the terminal, so the guard is told of its
/// processes one by one.
#[derive(Debug)]
pub struct Foreground {
    command_pid: u32,
    exit_code: Option<i32>,
    guard: Guard,
}

impl Foreground {
    /// Starts `command`. Without `cores`, it inherits the calling thread's mask.
    pub fn start(command: &mut Command, cores: Option<&CoreSet>) -> Result<Self, StartError> {
        // Orphans then become this process's children, so a daemon stays in sight.
        _ = set_child_subreaper(Some(getpid()));
        let mut guard = Guard::start()?;
        let command_pid = spawn_on(command, cores)?.id();
        guard.tell(vec![command_pid]);
        Ok(Self { command_pid, exit_code: None, guard })
    }

    /// The one child of this process that is not the command's.
    pub fn guard_pid(&self) -> u32 {
        self.guard.pid().as_raw_pid() as u32
    }

    /// Names the processes to be killed if the lab is.
    pub fn guard(&mut self, pids: Vec<u32>) {
        self.guard.tell(pids);
    }

    /// Collects the children that have ended, and returns whether there were any.
    pub fn reap(&mut self) -> bool {
        let mut any = false;
        while let Ok(Some((pid, status))) = wait(WaitOptions::NOHANG) {
            any = true;
            if pid.as_raw_pid() as u32 == self.command_pid {
                let by_signal = status.terminating_signal().map(|signal| 128 + signal);
                self.exit_code = self.exit_code.or(status.exit_status()).or(by_signal);
            }
        }
        any
    }

    /// The command's exit code as a shell gives it, once it has been reaped.
    pub fn exit_code(&self) -> Option<i32> {
        self.exit_code
    }

    /// Sends `signal` once to each descendant, until none is left or patience runs out.
    fn end_all(&mut self, signal: Signal) {
        let (own_pid, guard_pid) = (std::process::id(), self.guard_pid());
        let is_root = |entry: &Entry| entry.parent == own_pid && entry.process.id != guard_pid;
        let mut signalled = HashSet::new();
        let deadline = Instant::now() + PATIENCE;
        while let Ok(table) = Table::scan() {
            let mut members = table.trees(is_root);
            members.retain(|entry| !entry.has_ended);
            self.guard(members.iter().map(|entry| entry.process.id).collect());
            if (!self.reap() && members.is_empty()) || Instant::now() > deadline {
                return;
            }
            let fresh = members.iter().filter(|entry| signalled.insert(entry.process));
            for pid in fresh.filter_map(|entry| Pid::from_raw(entry.process.id as i32)) {
                _ = kill_process(pid, signal);
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }
}

impl Drop for Foreground {
    fn drop(&mut self) {
        self.end_all(Signal::TERM);
        self.end_all(Signal::KILL);
    }
}
