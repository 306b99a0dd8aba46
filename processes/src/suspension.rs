//! Notices that the lab itself was stopped, by Ctrl-Z, a batch system or the machine's sleep.

use std::sync::{OnceLock, mpsc};
use std::thread;
use std::time::Duration;

use procfs::process::Process;
use rustix::time::ClockId;

use crate::identity::read_clock;

/// Reading two clocks in turn is never this far out.
const SHORTEST_SLEEP: Duration = Duration::from_millis(500);

/// The lab's suspensions up to some moment.
///
/// A thread that sleeps for ever is woken only when the whole process is stopped or frozen, and the
/// kernel counts that before the process runs on. A handler of `SIGCONT` could run too late, and
/// would miss a frozen container.
#[derive(Clone, Copy, Debug)]
pub struct Suspensions {
    wakings: Option<u64>,
    machine_slept: Duration,
}

impl Suspensions {
    /// Takes note of those so far.
    pub fn so_far() -> Self {
        static SLEEPER: OnceLock<Option<i32>> = OnceLock::new();
        let wakings = SLEEPER.get_or_init(start_sleeper).and_then(wakings);
        // The monotonic clock stands still while the machine sleeps.
        let awake = read_clock(ClockId::Monotonic);
        Self { wakings, machine_slept: read_clock(ClockId::Boottime).saturating_sub(awake) }
    }

    /// Whether the lab has been suspended since this was taken.
    pub fn any_since(&self) -> bool {
        let now = Self::so_far();
        now.wakings.zip(self.wakings).is_some_and(|(now, then)| now != then)
            || now.machine_slept > self.machine_slept + SHORTEST_SLEEP
    }
}

/// Returns the thread's id once it has fallen asleep.
fn start_sleeper() -> Option<i32> {
    let (tell, told) = mpsc::channel();
    let sleep = move || {
        // SAFETY: `sigfillset` initialises the set, and the mask is this thread's own. rustix has
        // no stable call for it. With every signal blocked, none that is handled wakes the thread.
        unsafe {
            let mut all = std::mem::zeroed();
            libc::sigfillset(&mut all);
            libc::pthread_sigmask(libc::SIG_BLOCK, &all, std::ptr::null_mut());
        }
        _ = tell.send(rustix::thread::gettid().as_raw_pid());
        loop {
            rustix::event::pause();
        }
    };
    thread::Builder::new().name("sleeper".to_owned()).spawn(sleep).ok()?;
    let tid = told.recv().ok()?;
    let task = Process::myself().ok()?.task_from_tid(tid).ok()?;
    let mut asleep_at = None;
    loop {
        thread::sleep(Duration::from_millis(1));
        let now = (task.stat().ok()?.state == 'S').then_some(wakings(tid)?);
        if now.is_some() && now == asleep_at {
            return Some(tid);
        }
        asleep_at = now;
    }
}

fn wakings(tid: i32) -> Option<u64> {
    Process::myself().ok()?.task_from_tid(tid).ok()?.status().ok()?.voluntary_ctxt_switches
}
