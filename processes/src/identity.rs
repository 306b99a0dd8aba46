//! Telling one process or thread from a later one with the same number.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use procfs::process::{Process, Stat};
use procfs::{FromRead, ProcError, ProcResult};
use rustix::io::Errno;
use rustix::time::{ClockId, clock_gettime};

/// A process or a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity {
    /// Its process or thread id.
    pub id: u32,
    /// When it began, in clock ticks since boot.
    pub start_ticks: u64,
}

/// Why a number names no process.
#[derive(Debug, thiserror::Error)]
pub enum IdentityError {
    /// `/proc` does not show it.
    #[error("there is no process {0}, or it is hidden from this user; --name waits for one")]
    Missing(u32),
    /// The first number names a thread of the second.
    #[error("{0} is a thread of process {1}; pass --pid {1}")]
    Thread(u32, u32),
}

impl Identity {
    /// The process that has this number now.
    pub fn find(pid: u32) -> Result<Self, IdentityError> {
        let process = Process::new(pid as i32).map_err(|_| IdentityError::Missing(pid))?;
        match process.status().map(|status| status.tgid as u32) {
            Ok(owner) if owner != pid => Err(IdentityError::Thread(pid, owner)),
            _ => Ok(Self::of(&process.stat().map_err(|_| IdentityError::Missing(pid))?)),
        }
    }

    /// How long ago it began.
    pub fn age(self) -> Duration {
        read_clock(ClockId::Boottime).saturating_sub(from_ticks(self.start_ticks))
    }

    pub(crate) fn of(stat: &Stat) -> Self {
        Self { id: stat.pid as u32, start_ticks: stat.starttime }
    }
}

pub(crate) fn stat_of(pid: u32) -> ProcResult<Stat> {
    read_stat(&File::open(format!("/proc/{pid}/stat"))?)
}

pub(crate) fn thread_stat_of(pid: u32, tid: u32) -> ProcResult<Stat> {
    read_stat(&File::open(format!("/proc/{pid}/task/{tid}/stat"))?)
}

pub(crate) fn read_stat(stat: &File) -> ProcResult<Stat> {
    // The kernel gives the whole line at once: a name, and some fifty numbers of up to 20 digits.
    let mut line = [0; 2048];
    let length = stat.read_at(&mut line, 0)?;
    Stat::from_read(&line[..length])
}

/// Whether the process or thread merely ended while it was read.
pub(crate) fn is_gone(error: &ProcError) -> bool {
    match error {
        ProcError::NotFound(_) | ProcError::Incomplete(_) => true,
        ProcError::Io(cause, _) => Errno::from_io_error(cause) == Some(Errno::SRCH),
        _ => false,
    }
}

/// A zombie keeps its mask but can never run again.
pub(crate) fn is_dead(stat: &Stat) -> bool {
    matches!(stat.state, 'Z' | 'X')
}

/// A process whose main thread has ended looks like a zombie while the others run.
pub(crate) fn has_ended(stat: &Stat) -> bool {
    is_dead(stat) && stat.num_threads <= 1
}

pub(crate) fn from_ticks(ticks: u64) -> Duration {
    Duration::from_millis(ticks * 1000 / procfs::ticks_per_second())
}

pub(crate) fn read_clock(clock: ClockId) -> Duration {
    clock_gettime(clock).try_into().unwrap_or_default()
}
