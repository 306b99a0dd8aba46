//! Sees to it that nothing that the lab starts outlives it.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::Pid;

/// The kernel closes the shell's input however the lab ends, `kill -9` included. A parent-death
/// signal would miss grandchildren, and would fire as soon as the starting thread ended.
const SCRIPT: &str =
    "trap '' HUP INT TERM; while read -r line; do pids=$line; done; kill -KILL $pids 0";

/// A shell that leads a process group. When it is dropped or the lab dies, it kills that group and
/// the processes that it was last told of.
#[derive(Debug)]
pub(crate) struct Guard {
    shell: Child,
    told: Vec<u32>,
}

impl Guard {
    pub fn start() -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT]).process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { shell: shell.spawn()?, told: Vec::new() })
    }

    /// The id of the shell and of its group. It is ours until the shell is reaped.
    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.shell)
    }

    /// Names the live processes outside the group that must die with the lab.
    pub fn tell(&mut self, pids: Vec<u32>) {
        if let Some(input) = self.shell.stdin.as_mut().filter(|_| pids != self.told) {
            let line: String = pids.iter().map(|pid| format!("{pid} ")).collect();
            _ = input.write_all((line + "\n").as_bytes());
            self.told = pids;
        }
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // Waiting closes the shell's input first.
        _ = self.shell.wait();
    }
}
