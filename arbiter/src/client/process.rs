//! An engine's pipes.

use std::io::{ErrorKind, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use processes::{Changes, StartError, Tree};
use rustix::event::{PollFd, PollFlags, Timespec};

use super::transcript::Stream;
use super::{EngineError, Launch, Transcript};
use crate::text::excerpt;

/// The rest of a longer line is dropped.
const LINE_LIMIT_BYTES: usize = 64 * 1024;
/// The longest sleep between looks at the interrupt flag.
const WAIT_SLICE: Duration = Duration::from_millis(50);
/// How long an engine has to exit by itself.
const EXIT_GRACE: Duration = Duration::from_millis(200);

pub struct Process {
    tree: Tree,
    is_paused: bool,
    input: ChildStdin,
    output: ChildStdout,
    errors: Option<ChildStderr>,
    unread: Vec<u8>,
    last_error_line: String,
    transcript: Option<Transcript>,
    /// Set once it has closed a pipe or been told to quit, so that it gets its grace only once.
    exit_deadline: Option<Instant>,
    interrupt: Arc<AtomicBool>,
    pub patience: Duration,
}

impl Process {
    pub fn spawn(launch: &Launch) -> Result<Self, EngineError> {
        let (program, arguments) = launch.resolve()?;
        launch.rehearse_if_due()?;
        let place = launch.folder.as_ref().map(|folder| format!(" in {}", folder.display()));
        let described = format!("{}{}", program.display(), place.unwrap_or_default());
        let failed = |cause| EngineError::Spawn { program: described.clone(), cause };
        let mut command = Command::new(&program);
        command.args(arguments).envs(launch.environment.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(folder) = &launch.folder {
            command.current_dir(folder);
        }
        let started =
            Tree::start_noting_files(&mut command, launch.cores.as_ref(), launch.file_log());
        let mut tree = started.map_err(|error| match error {
            StartError::Spawn(cause) => failed(cause),
            StartError::Pin(cause) => cause.into(),
        })?;
        let (input, output, errors) = tree.take_pipes();
        let (input, output) = input.zip(output).expect("piped above");
        rustix::io::ioctl_fionbio(&input, true).map_err(|cause| failed(cause.into()))?;
        Ok(Self {
            input,
            output,
            errors,
            tree,
            is_paused: false,
            unread: Vec::new(),
            last_error_line: String::new(),
            transcript: launch.transcript.clone(),
            exit_deadline: None,
            interrupt: Arc::clone(&launch.interrupt),
            patience: launch.patience,
        })
    }

    pub fn pid(&self) -> u32 {
        self.tree.pid()
    }

    pub fn changes(&self) -> Changes {
        self.tree.changes()
    }

    /// Keeps it off the processor until the next command.
    pub fn pause(&mut self) {
        self.tree.pause();
        self.is_paused = true;
    }

    pub fn wake(&mut self) {
        if std::mem::take(&mut self.is_paused) {
            self.tree.resume();
        }
    }

    /// Writes `lines` and a final newline.
    pub fn send(&mut self, lines: &str) -> Result<(), EngineError> {
        self.wake();
        let text = format!("{lines}\n");
        let mut rest = text.as_bytes();
        self.note(Stream::Input, rest);
        let deadline = Instant::now() + self.patience;
        while !rest.is_empty() {
            match self.input.write(rest) {
                Ok(written) => rest = &rest[written..],
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(self.crashed()),
                Err(_) if Instant::now() >= deadline => return Err(self.hung("sign of reading")),
                Err(_) => {
                    self.check_interrupt()?;
                    poll([Some(self.input.as_fd())], PollFlags::OUT, WAIT_SLICE);
                }
            }
        }
        Ok(())
    }

    /// The first answer that `read` makes of a line, or `None` at the deadline.
    ///
    /// The pipe is read once more after the deadline, so an answer that is waiting is never missed
    /// and an engine that floods it cannot prolong the wait.
    pub fn read_until<T>(
        &mut self,
        deadline: Instant,
        mut read: impl FnMut(&str) -> Option<T>,
    ) -> Result<Option<T>, EngineError> {
        let mut expired = false;
        loop {
            let mut taken = 0;
            let mut lines = self.unread.split_inclusive(|&byte| byte == b'\n');
            let answer = lines.find_map(|line| {
                taken += line.strip_suffix(b"\n")?.len() + 1;
                read(String::from_utf8_lossy(line).trim())
            });
            self.unread.drain(..taken);
            if answer.is_some() || expired {
                return Ok(answer);
            }
            self.unread.truncate(LINE_LIMIT_BYTES);
            self.check_interrupt()?;
            let left = deadline.saturating_duration_since(Instant::now());
            expired = left.is_zero();
            self.fill(left.min(WAIT_SLICE))?;
        }
    }

    /// As [`Self::read_until`], for an answer that is due now.
    pub fn expect<T>(
        &mut self,
        awaited: &'static str,
        read: impl FnMut(&str) -> Option<T>,
    ) -> Result<T, EngineError> {
        self.read_until(Instant::now() + self.patience, read)?.ok_or(self.hung(awaited))
    }

    pub fn hung(&self, awaited: &'static str) -> EngineError {
        EngineError::Hung { awaited, waited: self.patience }
    }

    fn note(&self, stream: Stream, bytes: &[u8]) {
        if let Some(transcript) = &self.transcript {
            transcript.record(stream, bytes);
        }
    }

    fn check_interrupt(&self) -> Result<(), EngineError> {
        if self.interrupt.load(Ordering::Relaxed) { Err(EngineError::Interrupted) } else { Ok(()) }
    }

    fn errors_fd(&self) -> Option<BorrowedFd<'_>> {
        self.errors.as_ref().map(AsFd::as_fd)
    }

    fn fill(&mut self, wait: Duration) -> Result<(), EngineError> {
        let pipes = [Some(self.output.as_fd()), self.errors_fd()];
        let [mut has_output, has_errors] = poll(pipes, PollFlags::IN, wait);
        if has_errors {
            self.read_errors();
        }
        // A grandchild can hold the pipes open after the engine has died.
        if !has_output && self.tree.exit_status().is_some() {
            [has_output] = poll([Some(self.output.as_fd())], PollFlags::IN, Duration::ZERO);
            if !has_output {
                return Err(self.crashed());
            }
        }
        if has_output {
            let mut chunk = [0; LINE_LIMIT_BYTES];
            match self.output.read(&mut chunk) {
                Ok(0) | Err(_) => return Err(self.crashed()),
                Ok(length) => {
                    self.note(Stream::Output, &chunk[..length]);
                    self.unread.extend_from_slice(&chunk[..length]);
                }
            }
        }
        Ok(())
    }

    fn read_errors(&mut self) {
        let mut chunk = [0; LINE_LIMIT_BYTES];
        match self.errors.as_mut().map(|pipe| pipe.read(&mut chunk)) {
            Some(Ok(length @ 1..)) => {
                self.note(Stream::Errors, &chunk[..length]);
                let text = String::from_utf8_lossy(&chunk[..length]);
                if let Some(line) = text.lines().rfind(|line| !line.trim().is_empty()) {
                    self.last_error_line = excerpt(line);
                }
            }
            _ => self.errors = None,
        }
    }

    fn await_exit(&mut self) -> Option<ExitStatus> {
        let deadline = *self.exit_deadline.get_or_insert(Instant::now() + EXIT_GRACE);
        loop {
            match self.tree.exit_status() {
                None if Instant::now() < deadline => thread::sleep(Duration::from_millis(2)),
                status => return status,
            }
        }
    }

    fn crashed(&mut self) -> EngineError {
        let mut how = match self.await_exit() {
            Some(status) => format!("ended ({status})"),
            None => "closed its input or output".to_owned(),
        };
        if poll([self.errors_fd()], PollFlags::IN, Duration::ZERO) == [true] {
            self.read_errors();
        }
        if !self.last_error_line.is_empty() {
            how += &format!(" after saying: {}", self.last_error_line);
        }
        // A batch system signals the engines along with the lab; that is no fault of theirs.
        self.check_interrupt().err().unwrap_or(EngineError::Crashed(how))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.wake();
        // Both protocols spell it so.
        if self.input.write(b"quit\n").is_ok() {
            self.await_exit();
        }
    }
}

/// Which of the `pipes` became ready, or were closed, within `wait`.
fn poll<const N: usize>(
    pipes: [Option<BorrowedFd>; N],
    ready: PollFlags,
    wait: Duration,
) -> [bool; N] {
    let mut open: Vec<_> = pipes.iter().flatten().map(|pipe| PollFd::new(pipe, ready)).collect();
    _ = rustix::event::poll(&mut open, Some(&Timespec::try_from(wait).unwrap_or_default()));
    let mut answers = open.iter().map(|entry| !entry.revents().is_empty());
    pipes.each_ref().map(|pipe| pipe.is_some() && answers.next() == Some(true))
}
