//! The parent of each program that the lab starts. It adopts and reaps the program's orphans, and
//! kills every descendant once the lab lets go of it or dies, by `kill -9` too.
//!
//! It is a fork of the lab that never runs `exec`. Another thread may have held a lock at the
//! fork, so the keeper makes system calls and nothing else: it neither allocates nor panics.

use std::ffi::CStr;
use std::io::{self, Read};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::ops::Range;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::ptr;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{Mode, OFlags, RawDir};
use rustix::io::Errno;
use rustix::process::{
    Pid, Resource, Signal, WaitId, WaitIdOptions, WaitOptions, getpgid, getpid, getrlimit,
    kill_process, kill_process_group, set_child_subreaper, set_parent_process_death_signal,
    setpgid, wait, waitid,
};

use crate::identity::thread_stat_of;

/// What `ps` shows. It is not the lab's name, so that killing the lab by name spares its keepers.
pub const KEEPER_NAME: &str = "tree-keeper";

/// Only a process that is stuck in the kernel takes this long to die. Its keeper then waits alone.
const LONGEST_END: Duration = Duration::from_secs(5);
const DESCRIPTORS: &CStr = c"/proc/self/fd";
const PEEK: WaitIdOptions =
    WaitIdOptions::EXITED.union(WaitIdOptions::NOHANG).union(WaitIdOptions::NOWAIT);

/// Whether a program shares the lab's process group, and so its terminal and its Ctrl-C.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Group {
    Labs,
    Own,
}

/// The lab's end of a keeper.
#[derive(Debug)]
pub(crate) struct Keeper {
    /// It has the pipes of the program.
    pub process: Child,
    pub program_pid: u32,
    /// The keeper sends the program's id, and later its exit status. Closing it ends the tree.
    line: UnixStream,
    status: Option<ExitStatus>,
}

impl Keeper {
    /// Starts `command`, which must not be used again. The keeper takes its name from the calling
    /// thread.
    pub fn spawn(command: &mut Command, group: Group) -> io::Result<Self> {
        let (mut line, far_end) = UnixStream::pair()?;
        let (descriptor, arguments) = (far_end.as_raw_fd(), own_arguments());
        // SAFETY: `split` is fit to run between `fork` and `exec`, and `far_end` is open until then.
        unsafe {
            command.pre_exec(move || {
                split(BorrowedFd::borrow_raw(descriptor), group, arguments.clone())
            })
        };
        let process = command.spawn()?;
        drop(far_end);
        let program_pid = receive(&mut line)? as u32;
        line.set_nonblocking(true)?;
        Ok(Self { process, program_pid, line, status: None })
    }

    /// How the program ended, once it has. A keeper that is killed takes the program with it.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.status = self.status.or_else(|| match receive(&mut self.line) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => None,
            status => Some(ExitStatus::from_raw(status.unwrap_or(libc::SIGKILL))),
        });
        self.status
    }

    /// Whether it has no descendant left. It stays unreaped, and so keeps their accounts.
    pub fn has_ended(&self) -> bool {
        !matches!(waitid(WaitId::Pid(Pid::from_child(&self.process)), PEEK), Ok(None))
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        _ = self.line.shutdown(Shutdown::Write);
        // Someone may have stopped it.
        _ = kill_process(Pid::from_child(&self.process), Signal::CONT);
        _ = self.line.set_nonblocking(false).and(self.line.set_read_timeout(Some(LONGEST_END)));
        if self.line.read_to_end(&mut Vec::new()).is_ok() {
            _ = self.process.wait();
        }
    }
}

/// The keeper of `pid`, if this process started that program.
pub fn keeper_of(pid: u32) -> Option<u32> {
    let parent = thread_stat_of(pid, pid).ok()?.ppid as u32;
    let stat = thread_stat_of(parent, parent).ok()?;
    (stat.comm == KEEPER_NAME && stat.ppid as u32 == std::process::id()).then_some(parent)
}

fn receive(line: &mut UnixStream) -> io::Result<i32> {
    let mut bytes = [0; 4];
    line.read_exact(&mut bytes).map(|()| i32::from_ne_bytes(bytes))
}

/// Where this process's command line lies in its memory.
fn own_arguments() -> Range<usize> {
    let own = std::process::id();
    let ends = thread_stat_of(own, own).ok().and_then(|stat| stat.arg_start.zip(stat.arg_end));
    ends.map_or(0..0, |(start, end)| start as usize..end as usize)
}

/// Forks. It returns in the child, which goes on to become the program; the parent is the keeper.
fn split(line: BorrowedFd, group: Group, arguments: Range<usize>) -> io::Result<()> {
    set_child_subreaper(Some(getpid()))?;
    // SAFETY: this process has one thread, and each signal set is filled in before it is read.
    // rustix has no stable calls for these. With every signal blocked, the keeper runs none of the
    // lab's handlers, and outlasts a signal to the lab's whole group or job.
    unsafe {
        let (mut all, mut inherited) = (std::mem::zeroed(), std::mem::zeroed());
        libc::sigfillset(&mut all);
        libc::sigprocmask(libc::SIG_BLOCK, &all, &mut inherited);
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        let signals = match libc::signalfd(-1, &all, libc::SFD_CLOEXEC) {
            -1 => return Err(io::Error::last_os_error()),
            descriptor => OwnedFd::from_raw_fd(descriptor),
        };
        match libc::fork() {
            -1 => return Err(io::Error::last_os_error()),
            0 => libc::sigprocmask(libc::SIG_SETMASK, &inherited, ptr::null_mut()),
            program => {
                _ = setpgid(None, None);
                rename(arguments);
                keep(Pid::from_raw_unchecked(program), line, signals.as_fd());
                libc::_exit(0)
            }
        };
    }
    if group == Group::Own {
        setpgid(None, None)?;
    }
    Ok(set_parent_process_death_signal(Some(Signal::KILL))?)
}

/// Replaces the lab's command line, by which `pkill -f` would find the keeper.
///
/// # Safety
/// `arguments` must be those of this process, and nothing may read them again.
unsafe fn rename(arguments: Range<usize>) {
    let name = KEEPER_NAME.bytes().take(arguments.len().saturating_sub(1));
    for (address, letter) in arguments.zip(name.chain(std::iter::repeat(0))) {
        // SAFETY: the kernel put the arguments on the stack, which is writable.
        unsafe { ptr::with_exposed_provenance_mut::<u8>(address).write(letter) };
    }
}

fn keep(program: Pid, line: BorrowedFd, signals: BorrowedFd) {
    // The lab waits for pipes to close, and other keepers for their lines.
    let close = |descriptor| {
        if ![line.as_raw_fd(), signals.as_raw_fd()].contains(&descriptor) {
            // SAFETY: no owner of a descriptor runs again in this process.
            unsafe { libc::close(descriptor) };
        }
    };
    if !for_each_number(DESCRIPTORS, close) {
        (0..getrlimit(Resource::Nofile).current.unwrap_or(0) as i32).for_each(close);
    }
    _ = rustix::io::write(line, &program.as_raw_pid().to_ne_bytes());
    let mut is_wanted = true;
    while reap(program, line) {
        if !is_wanted {
            kill_children(program);
        }
        let mut events = [signals, line].map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN));
        _ = poll(&mut events[..if is_wanted { 2 } else { 1 }], None);
        if !events[0].revents().is_empty() {
            _ = rustix::io::read(signals, &mut [0; size_of::<libc::signalfd_siginfo>()]);
        }
        is_wanted &= events[1].revents().is_empty();
    }
}

/// Collects the children that have ended. Returns whether any is left.
fn reap(program: Pid, line: BorrowedFd) -> bool {
    loop {
        match wait(WaitOptions::NOHANG) {
            Ok(Some((pid, status))) if pid == program => {
                _ = rustix::io::write(line, &status.as_raw().to_ne_bytes());
            }
            Ok(Some(_)) | Err(Errno::INTR) => {}
            left => return left.is_ok(),
        }
    }
}

/// Their own children then pass to the keeper, for the next round. An unreaped child's id cannot
/// have gone to another process, and neither can that of its group.
fn kill_children(program: Pid) {
    let kill = |number| {
        let is_child = |&pid: &Pid| waitid(WaitId::Pid(pid), PEEK).is_ok();
        let Some(child) = Pid::from_raw(number).filter(is_child) else { return };
        // A group dies at once, however fast it forks.
        if let Some(group) = getpgid(Some(child)).ok().filter(|it| [program, child].contains(it)) {
            _ = kill_process_group(group, Signal::KILL);
        }
        _ = kill_process(child, Signal::KILL);
    };
    kill(program.as_raw_pid());
    for_each_number(c"/proc", kill);
}

/// Calls `visit` with each name in `folder` that is a number. Returns whether it could be opened.
fn for_each_number(folder: &CStr, visit: impl Fn(i32)) -> bool {
    let Ok(listing) = rustix::fs::open(folder, OFlags::DIRECTORY, Mode::empty()) else {
        return false;
    };
    let mut buffer = [MaybeUninit::uninit(); 4096];
    let mut entries = RawDir::new(&listing, &mut buffer);
    while let Some(Ok(entry)) = entries.next() {
        let number = entry.file_name().to_str().ok().and_then(|name| name.parse().ok());
        // Among descriptors, the listing finds itself.
        let is_itself = |&number: &i32| folder == DESCRIPTORS && number == listing.as_raw_fd();
        number.filter(|number| !is_itself(number)).into_iter().for_each(&visit);
    }
    true
}
