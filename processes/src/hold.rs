//! Whether a pause has taken hold of every thread, and whether anything has undone it.

use std::collections::HashSet;

use procfs::process::Process;

use crate::Identity;
use crate::identity::thread_stat_of;
use crate::table::thread_ids;

/// How a pause stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Held {
    /// Every thread has stopped.
    Stopped,
    /// The others have, but a thread waits in the kernel, and will stop when it returns.
    Blocked,
    /// A thread has yet to act on its signal.
    Stopping,
    /// A thread has lost its signal and is not stopped, so something has continued it.
    Continued,
}

/// One pause of some processes. `SIGCONT` to each of them ends it.
///
/// Each thread gets a stop signal of its own. A process's signal waits until one chosen thread has
/// the core, and the others run on meanwhile.
#[derive(Debug, Default)]
pub struct Hold {
    signalled: HashSet<u32>,
}

impl Hold {
    /// Signals any thread of `members` that is new, and then looks at all of them.
    pub fn tighten(&mut self, members: &[Identity]) -> Held {
        let threads_of = |process: &Identity| {
            let pid = process.id;
            thread_ids(pid).unwrap_or_default().into_iter().map(move |tid| (pid, tid))
        };
        let threads: Vec<_> = members.iter().flat_map(threads_of).collect();
        for &(pid, tid) in threads.iter().filter(|(_, tid)| self.signalled.insert(*tid)) {
            // SAFETY: no memory is passed. rustix has no stable call that signals one thread.
            unsafe { libc::syscall(libc::SYS_tgkill, pid, tid, libc::SIGSTOP) };
        }
        let mut whole = Held::Stopped;
        for (pid, tid) in threads {
            match state_of(pid, tid) {
                Held::Stopped => {}
                Held::Blocked => whole = Held::Blocked,
                Held::Stopping => return Held::Stopping,
                Held::Continued => {
                    self.signalled.clear();
                    return Held::Continued;
                }
            }
        }
        whole
    }
}

fn state_of(pid: u32, tid: u32) -> Held {
    let letter = || thread_stat_of(pid, tid).map_or('X', |stat| stat.state);
    let is_stopped = |letter| matches!(letter, 'T' | 't' | 'Z' | 'X');
    match letter() {
        letter if is_stopped(letter) => Held::Stopped,
        'D' => Held::Blocked,
        _ if has_stop_pending(pid, tid) != Some(false) => Held::Stopping,
        // It may have taken its signal since the first reading.
        _ if is_stopped(letter()) => Held::Stopped,
        _ => Held::Continued,
    }
}

fn has_stop_pending(pid: u32, tid: u32) -> Option<bool> {
    let status = Process::new(pid as i32).ok()?.task_from_tid(tid as i32).ok()?.status().ok()?;
    Some(status.sigpnd >> (libc::SIGSTOP - 1) & 1 == 1)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use rustix::process::{Pid, Signal, kill_process};

    use super::*;

    #[test]
    fn a_pause_holds_until_something_continues_the_process() {
        let mut child = Command::new("sh").args(["-c", "while :; do :; done"]).spawn().unwrap();
        let (members, mut hold) = ([Identity::find(child.id()).unwrap()], Hold::default());
        let mut settle = || loop {
            match hold.tighten(&members) {
                Held::Stopping | Held::Blocked => std::thread::yield_now(),
                settled => return settled,
            }
        };
        let first = settle();
        kill_process(Pid::from_child(&child), Signal::CONT).unwrap();
        let seen = [first, settle(), settle()];
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(seen, [Held::Stopped, Held::Continued, Held::Stopped]);
    }
}
