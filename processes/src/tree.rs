//! A program and all that it starts, in a process group of their own.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::thread;

use cores::CoreSet;
use rustix::process::{Signal, getpid, kill_process, kill_process_group, set_child_subreaper};

use crate::guard::Guard;

/// Why a program did not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The operating system refused to run it.
    #[error(transparent)]
    Spawn(#[from] io::Error),
    /// Its cores cannot be had.
    #[error(transparent)]
    Pin(#[from] cores::PinError),
}

impl From<StartError> for io::Error {
    fn from(error: StartError) -> Self {
        match error {
            StartError::Spawn(cause) => cause,
            StartError::Pin(cause) => Self::other(cause),
        }
    }
}

/// A running program. It and its descendants are killed when this is dropped, or the lab dies.
#[derive(Debug)]
pub struct Tree {
    child: Child,
    guard: Guard,
}

impl Tree {
    /// Starts `command`. With `cores`, it has that mask from its first instruction.
    ///
    /// The program adopts its descendants' orphans, so that a daemon stays in its tree.
    pub fn start(command: &mut Command, cores: Option<&CoreSet>) -> Result<Self, StartError> {
        let guard = Guard::start()?;
        command.process_group(guard.pid().as_raw_pid());
        let adopt_orphans = || {
            // The setting outlasts `exec`. Without it, only a daemon that was seen in time counts.
            _ = set_child_subreaper(Some(getpid()));
            Ok(())
        };
        // SAFETY: between `fork` and `exec` it makes two system calls, and neither locks nor allocates.
        unsafe { command.pre_exec(adopt_orphans) };
        Ok(Self { child: spawn_on(command, cores)?, guard })
    }

    /// The process that was started.
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// The process that was started, for its pipes and its exit status.
    pub fn child(&mut self) -> &mut Child {
        &mut self.child
    }

    /// Keeps the tree off the processor until [`Self::resume`]. Both wake every thread of it.
    pub fn pause(&self) {
        _ = kill_process_group(self.guard.pid(), Signal::STOP);
        // The guard must stay able to act.
        _ = kill_process(self.guard.pid(), Signal::CONT);
    }

    /// Lets a paused tree run on.
    pub fn resume(&self) {
        _ = kill_process_group(self.guard.pid(), Signal::CONT);
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        _ = kill_process_group(self.guard.pid(), Signal::KILL);
        // It may have left the group.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A child inherits the mask of the thread that starts it, so a thread is made for the purpose.
pub(crate) fn spawn_on(
    command: &mut Command,
    cores: Option<&CoreSet>,
) -> Result<Child, StartError> {
    thread::scope(|scope| {
        let starter = thread::Builder::new().spawn_scoped(scope, || {
            cores.map(cores::pin_current_thread).transpose()?;
            Ok(command.spawn()?)
        });
        starter?.join().expect("spawning does not panic")
    })
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;
    use std::time::{Duration, Instant};

    use super::*;
    use crate::Census;
    use crate::table::tree_of;

    fn await_state(pid: &str, holds: impl Fn(Option<char>) -> bool) {
        let state =
            || Some(procfs::process::Process::new(pid.parse().ok()?).ok()?.stat().ok()?.state);
        let started = Instant::now();
        while !holds(state()) {
            assert!(started.elapsed() < Duration::from_secs(60), "{:?}", state());
            thread::sleep(Duration::from_millis(2));
        }
    }

    #[test]
    fn a_grandchild_is_pinned_counted_paused_and_ended_with_the_tree() {
        let core: CoreSet = cores::allowed().unwrap().iter().take(1).collect();
        let mut command = Command::new("sh");
        command.args(["-c", "sleep 600 & echo $!; wait"]).stdout(Stdio::piped());
        let mut tree = Tree::start(&mut command, Some(&core)).unwrap();
        let output = BufReader::new(tree.child().stdout.take().unwrap());
        let sleeper = output.lines().next().unwrap().unwrap();

        let census = Census::of(tree_of(tree.pid()).iter().map(|it| it.id)).unwrap();
        assert_eq!((census.threads, census.cores), (2, core));
        tree.pause();
        await_state(&sleeper, |state| state == Some('T'));
        tree.resume();
        await_state(&sleeper, |state| state == Some('S'));
        drop(tree);
        await_state(&sleeper, |state| matches!(state, None | Some('Z')));
    }
}
