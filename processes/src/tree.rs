//! A program and all that it starts.

use std::collections::HashSet;
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{io, thread};

use cores::CoreSet;
use rustix::process::Signal;

use crate::Lineage;
use crate::calls::{self, Changes, FileLog, Listener};
use crate::keeper::{Group, KEEPER_NAME, Keeper};
use crate::lineage::send;
use crate::mask::copy_own_mask_to;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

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
    /// It comes first, so that the listener answers calls for as long as any can be made.
    keeper: Keeper,
    listener: Listener,
    lineage: Lineage,
}

impl Tree {
    /// Starts `command` in a process group of its own. With `cores`, it has that mask from its
    /// first instruction, and otherwise the calling thread's.
    pub fn start(command: &mut Command, cores: Option<&CoreSet>) -> Result<Self, StartError> {
        Self::spawn(command, cores, Group::Own, None)
    }

    /// As [`Self::start`], for a command that keeps the lab's terminal.
    pub fn start_in_foreground(
        command: &mut Command,
        cores: Option<&CoreSet>,
    ) -> Result<Self, StartError> {
        Self::spawn(command, cores, Group::Labs, None)
    }

    /// As [`Self::start`], and notes in any `log` the files that it uses.
    pub fn start_noting_files(
        command: &mut Command,
        cores: Option<&CoreSet>,
        log: Option<FileLog>,
    ) -> Result<Self, StartError> {
        Self::spawn(command, cores, Group::Own, log)
    }

    fn spawn(
        command: &mut Command,
        cores: Option<&CoreSet>,
        group: Group,
        files: Option<FileLog>,
    ) -> Result<Self, StartError> {
        let (listener, filter) = calls::listen(files)?;
        // A child inherits the mask and the filter of the thread that starts it, and a thread can
        // never shed a filter. So one is made for the purpose.
        let start = || -> Result<_, StartError> {
            cores.map(cores::pin_current_thread).transpose()?;
            filter.install();
            Ok(Keeper::spawn(command, group)?)
        };
        let keeper = thread::scope(|scope| {
            let starter = thread::Builder::new().name(KEEPER_NAME.to_owned());
            starter.spawn_scoped(scope, start)?.join().expect("spawning does not panic")
        })?;
        // Behind a thousand threads on the program's core, the keeper would be slow to act.
        copy_own_mask_to(keeper.process.id());
        Ok(Self { lineage: Lineage::kept_by(keeper.process.id()), keeper, listener })
    }

    /// The program that was started.
    pub fn pid(&self) -> u32 {
        self.keeper.program_pid
    }

    /// The program's parent, from which every process of the tree descends.
    pub fn keeper_pid(&self) -> u32 {
        self.keeper.process.id()
    }

    /// Those of the program's standard streams that were piped.
    pub fn take_pipes(&mut self) -> (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>) {
        let process = &mut self.keeper.process;
        (process.stdin.take(), process.stdout.take(), process.stderr.take())
    }

    /// How the program ended, once it has. What it started may still be running.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.keeper.exit_status()
    }

    /// Whether every process has ended.
    pub fn has_ended(&self) -> bool {
        self.keeper.has_ended()
    }

    /// The calls by which its threads set a mask.
    pub fn changes(&self) -> Changes {
        self.listener.changes()
    }

    /// See [`Lineage::pause`].
    pub fn pause(&mut self) {
        self.lineage.pause();
    }

    /// Lets a paused tree run on.
    pub fn resume(&mut self) {
        self.lineage.resume();
    }

    /// Sends each process SIGTERM, and kills what is left when `is_urgent` or after `patience`.
    pub fn end_gently(mut self, patience: Duration, is_urgent: impl Fn() -> bool) {
        let (deadline, mut asked) = (Instant::now() + patience, HashSet::new());
        while !self.has_ended() && Instant::now() < deadline && !is_urgent() {
            let fresh = self.lineage.members().iter().filter(|&&process| asked.insert(process));
            fresh.for_each(|process| send(process.id, Signal::TERM));
            thread::sleep(POLL_INTERVAL);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    use super::*;
    use crate::Census;
    use crate::identity::stat_of;

    fn state(pid: u32) -> Option<char> {
        Some(stat_of(pid).ok()?.state)
    }

    fn wait_until(mut holds: impl FnMut() -> bool) {
        let started = Instant::now();
        while !holds() {
            assert!(started.elapsed() < Duration::from_secs(60));
            thread::sleep(Duration::from_millis(2));
        }
    }

    /// Starts a script that prints a process id.
    fn start(script: &str, cores: Option<&CoreSet>) -> (Tree, u32) {
        let mut command = Command::new("sh");
        command.args(["-c", script]).stdout(Stdio::piped());
        let mut tree = Tree::start(&mut command, cores).unwrap();
        let output = BufReader::new(tree.take_pipes().1.unwrap());
        (tree, output.lines().next().unwrap().unwrap().parse().unwrap())
    }

    #[test]
    fn a_grandchild_or_a_daemon_is_pinned_counted_paused_and_ended_with_the_tree() {
        let core: CoreSet = cores::allowed().unwrap().iter().take(1).collect();
        let daemon = "echo $(setsid sleep 600 > /dev/null & echo $!); exec sleep 600";
        for script in ["sleep 600 & echo $!; wait", daemon] {
            let (mut tree, sleeper) = start(script, Some(&core));
            let mut lineage = Lineage::of(tree.pid()).unwrap();
            let census = Census::of(lineage.members().iter().map(|it| it.id)).unwrap();
            assert_eq!((census.threads, &census.cores), (2, &core));
            tree.pause();
            wait_until(|| state(sleeper) == Some('T'));
            tree.resume();
            wait_until(|| state(sleeper) == Some('S'));
            tree.pause();
            let all = [sleeper, tree.pid(), tree.keeper_pid()];
            drop(tree);
            assert_eq!(all.map(state), [None; 3]);
        }
    }

    #[test]
    fn an_orphan_is_reaped_and_its_time_still_counts() {
        let work = "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done";
        let (mut tree, orphan) = start(&format!("({work}) & echo $!; exit 7"), None);
        wait_until(|| tree.has_ended());
        assert_eq!((state(orphan), tree.exit_status().unwrap().code()), (None, Some(7)));
        assert!(tree.lineage.cpu_time() >= Duration::from_millis(10));
    }

    #[test]
    fn a_program_that_cannot_run_is_an_error() {
        let error = io::Error::from(Tree::start(&mut Command::new("/"), None).unwrap_err());
        assert_eq!(error.kind(), io::ErrorKind::PermissionDenied);
    }
}
