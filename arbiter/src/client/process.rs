//! An engine's process group and pipes.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use super::{EngineError, Launch};
use crate::text::excerpt;

/// The rest of a longer line is dropped.
const LINE_LIMIT_BYTES: usize = 64 * 1024;
/// The longest sleep between looks at the interrupt flag.
const WAIT_SLICE: Duration = Duration::from_millis(50);
/// How long an engine has to exit by itself.
const EXIT_GRACE: Duration = Duration::from_millis(200);

/// Leads the engine's process group, and kills the group when its own input closes.
///
/// The kernel closes that pipe however the lab ends, `kill -9` included. `PR_SET_PDEATHSIG`
/// would miss grandchildren, and would fire as soon as the spawning thread ended.
struct Watchdog(Child);

impl Watchdog {
    fn start() -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "trap '' HUP INT TERM; read _; kill -KILL 0"]).process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // SAFETY: no memory is passed, and the id is ours until the leader is reaped below.
        unsafe { libc::killpg(self.0.id() as libc::pid_t, libc::SIGKILL) };
        _ = self.0.wait();
    }
}

pub struct Process {
    child: Child,
    input: ChildStdin,
    output: ChildStdout,
    errors: Option<ChildStderr>,
    unread: Vec<u8>,
    last_error_line: String,
    /// Set once it has closed a pipe or been told to quit, so that it gets its grace only once.
    exit_deadline: Option<Instant>,
    interrupt: Arc<AtomicBool>,
    pub patience: Duration,
    _watchdog: Watchdog,
}

impl Process {
    pub fn spawn(launch: &Launch) -> Result<Self, EngineError> {
        let (program, arguments) = launch.resolve()?;
        let place = launch.folder.as_ref().map(|folder| format!(" in {}", folder.display()));
        let described = format!("{}{}", program.display(), place.unwrap_or_default());
        let failed = |cause| EngineError::Spawn { program: described.clone(), cause };
        let watchdog = Watchdog::start().map_err(failed)?;
        let mut command = Command::new(&program);
        command.args(arguments).envs(launch.environment.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.process_group(watchdog.0.id() as i32);
        if let Some(folder) = &launch.folder {
            command.current_dir(folder);
        }
        // A child inherits the mask of the thread that starts it.
        let mut child = thread::scope(|scope| {
            let starter = thread::Builder::new().spawn_scoped(scope, || {
                launch.cores.as_ref().map(cores::pin_current_thread).transpose()?;
                command.spawn().map_err(failed)
            });
            starter.map_err(failed)?.join().expect("spawning does not panic")
        })?;
        let input = child.stdin.take().expect("piped above");
        // SAFETY: the descriptor is open, and the call takes no memory.
        unsafe { libc::fcntl(input.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) };
        Ok(Self {
            input,
            output: child.stdout.take().expect("piped above"),
            errors: child.stderr.take(),
            child,
            unread: Vec::new(),
            last_error_line: String::new(),
            exit_deadline: None,
            interrupt: Arc::clone(&launch.interrupt),
            patience: launch.patience,
            _watchdog: watchdog,
        })
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Writes `lines` and a final newline.
    pub fn send(&mut self, lines: &str) -> Result<(), EngineError> {
        let text = format!("{lines}\n");
        let mut rest = text.as_bytes();
        let deadline = Instant::now() + self.patience;
        while !rest.is_empty() {
            match self.input.write(rest) {
                Ok(written) => rest = &rest[written..],
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(self.crashed()),
                Err(_) if Instant::now() >= deadline => return Err(self.hung("sign of reading")),
                Err(_) => {
                    self.check_interrupt()?;
                    poll([(self.input.as_raw_fd(), libc::POLLOUT)], WAIT_SLICE);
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

    fn check_interrupt(&self) -> Result<(), EngineError> {
        if self.interrupt.load(Ordering::Relaxed) { Err(EngineError::Interrupted) } else { Ok(()) }
    }

    fn errors_fd(&self) -> RawFd {
        // `poll` ignores a negative descriptor.
        self.errors.as_ref().map_or(-1, AsRawFd::as_raw_fd)
    }

    fn fill(&mut self, wait: Duration) -> Result<(), EngineError> {
        let pipes = [(self.output.as_raw_fd(), libc::POLLIN), (self.errors_fd(), libc::POLLIN)];
        let [mut has_output, has_errors] = poll(pipes, wait);
        if has_errors {
            self.read_errors();
        }
        // A grandchild can hold the pipes open after the engine has died.
        if !has_output && matches!(self.child.try_wait(), Ok(Some(_))) {
            [has_output] = poll([pipes[0]], Duration::ZERO);
            if !has_output {
                return Err(self.crashed());
            }
        }
        if has_output {
            let mut chunk = [0; LINE_LIMIT_BYTES];
            match self.output.read(&mut chunk) {
                Ok(0) | Err(_) => return Err(self.crashed()),
                Ok(length) => self.unread.extend_from_slice(&chunk[..length]),
            }
        }
        Ok(())
    }

    fn read_errors(&mut self) {
        let mut chunk = [0; LINE_LIMIT_BYTES];
        match self.errors.as_mut().map(|pipe| pipe.read(&mut chunk)) {
            Some(Ok(length @ 1..)) => {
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
            match self.child.try_wait() {
                Ok(None) if Instant::now() < deadline => thread::sleep(Duration::from_millis(2)),
                status => return status.ok().flatten(),
            }
        }
    }

    fn crashed(&mut self) -> EngineError {
        let mut how = match self.await_exit() {
            Some(status) => format!("ended ({status})"),
            None => "closed its input or output".to_owned(),
        };
        if poll([(self.errors_fd(), libc::POLLIN)], Duration::ZERO) == [true] {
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
        // Both protocols spell it so.
        if self.input.write(b"quit\n").is_ok() {
            self.await_exit();
        }
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Which of the descriptors became ready, or were closed, within `wait`.
fn poll<const N: usize>(wanted: [(RawFd, libc::c_short); N], wait: Duration) -> [bool; N] {
    let mut entries = wanted.map(|(fd, events)| libc::pollfd { fd, events, revents: 0 });
    let milliseconds = wait.as_micros().div_ceil(1000) as libc::c_int;
    // SAFETY: the pointer and the length describe `entries`, which outlives the call.
    unsafe { libc::poll(entries.as_mut_ptr(), N as libc::nfds_t, milliseconds) };
    entries.map(|entry| entry.revents != 0)
}
