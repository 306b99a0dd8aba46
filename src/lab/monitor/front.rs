//! Lets a monitor that stands in for an engine be killed like one, and still write its verdict.
//!
//! XBoard sends `quit` to an engine, and SIGKILL a second later if it is still thinking. So the
//! process that the client knows is only a front, and its child keeps the watch.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::{Pid, Signal, WaitOptions, getpid, getppid, kill_process, waitpid};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM, SIGUSR1};
use signal_hook::iterator::Signals;

use crate::Outcome;
use crate::lab::interrupt::is_ignored;

/// The front, as the watch sees it.
pub struct Front {
    pid: Pid,
    /// Not the flag of interrupts: Ctrl-C reaches both processes, and must count once.
    has_signalled: Arc<AtomicBool>,
}

impl Front {
    /// Forks, and returns in the child. Call it while there is one thread, and once `interrupted`
    /// is set by signals.
    pub fn split_off(interrupted: &AtomicBool) -> io::Result<Self> {
        let front = Self { pid: getpid(), has_signalled: Arc::default() };
        signal_hook::flag::register(SIGUSR1, Arc::clone(&front.has_signalled))?;
        let wanted = [SIGCHLD, SIGINT, SIGTERM].into_iter();
        let signals = Signals::new(wanted.chain((!is_ignored(SIGHUP)).then_some(SIGHUP)))?;
        // SAFETY: there is no other thread, so the child has all that this process had.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => Ok(front),
            child => stand_by(Pid::from_raw(child).expect("not 0"), signals, interrupted),
        }
    }

    /// Whether it was interrupted, or is gone.
    pub fn wants_the_end(&self) -> bool {
        self.has_signalled.load(Ordering::Relaxed) || self.is_gone()
    }

    pub fn is_gone(&self) -> bool {
        getppid() != Some(self.pid)
    }
}

/// Passes an interrupt on, and ends as the watch does.
fn stand_by(watch: Pid, mut signals: Signals, interrupted: &AtomicBool) -> ! {
    loop {
        if let Ok(Some((_, status))) = waitpid(Some(watch), WaitOptions::NOHANG) {
            std::process::exit(status.exit_status().unwrap_or(Outcome::Inconclusive as i32));
        }
        if interrupted.load(Ordering::Relaxed) {
            _ = kill_process(watch, Signal::USR1);
        }
        signals.wait().for_each(drop);
    }
}
