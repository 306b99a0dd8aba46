//! A monitor on a background thread, for a program that drives the engine itself.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};

use cores::CoreSet;

use crate::{Ending, Error, Monitor, Settings, Target, WatchSummary};

/// How often the closing sample is tried while none has been complete.
const CLOSING_ATTEMPTS: usize = 5;

/// Samples a process and its descendants, with no grace, until it is finished or dropped.
#[derive(Debug)]
pub struct Watch {
    /// Dropping it stops the thread.
    running: Sender<()>,
    thread: JoinHandle<Result<WatchSummary, Error>>,
}

impl Watch {
    /// Returns at once. The thread keeps off `cores` if the caller's mask has another.
    pub fn start(pid: u32, cores: &CoreSet) -> Result<Self, Error> {
        let settings = Settings::new(Target::Pid(pid), cores.clone());
        let (running, stopped) = mpsc::channel();
        let watch = move || {
            let mut monitor = Monitor::start(settings)?;
            monitor.sample();
            while stopped.recv_timeout(monitor.pause()) == Err(RecvTimeoutError::Timeout) {
                monitor.sample();
            }
            for _ in 0..CLOSING_ATTEMPTS {
                monitor.sample();
                if monitor.summary().complete_samples > 0 {
                    break;
                }
            }
            let ending = monitor.ending().unwrap_or(Ending::Stopped);
            Ok(monitor.finish(ending).1)
        };
        let thread = thread::Builder::new().name("monitor".to_owned()).spawn(watch);
        let failed = |cause| Error::Start { program: "the monitor's thread".to_owned(), cause };
        Ok(Self { running, thread: thread.map_err(failed)? })
    }

    /// Takes a closing sample, so call it while the process lives, and after stopping any clock.
    pub fn finish(self) -> Result<WatchSummary, Error> {
        drop(self.running);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
