//! Hears of some of a tree's system calls as they are made, through seccomp's user notification.
//!
//! Every descendant inherits the filter, and none can shed it. A call that the filter names waits
//! until a thread of the lab has answered; all others pass at no cost worth the name.

mod affinity;
mod caller;
mod changes;
mod files;
mod filter;

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::OwnedFd;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;

pub use changes::{Change, Changes, Evidence, Outcome};
pub use files::FileLog;

use self::caller::{Answer, Caller};
use self::filter::Call;

/// The thread that answers a tree's calls, and what it has heard.
#[derive(Debug)]
pub(crate) struct Listener {
    heard: Heard,
    /// Closing the pipe stops the thread.
    thread: Option<(PipeWriter, JoinHandle<()>)>,
}

#[derive(Clone, Debug)]
struct Heard {
    changes: Changes,
    files: Option<FileLog>,
}

/// The filter that reports to a [`Listener`].
pub(crate) struct Filter {
    heard: Heard,
    to_listener: mpsc::Sender<OwnedFd>,
}

/// Starts a listener, on the calling thread's cores.
pub(crate) fn listen(files: Option<FileLog>) -> io::Result<(Listener, Filter)> {
    let heard = Heard { changes: Changes::default(), files };
    let ((stopped, stop), (to_listener, installed)) = (io::pipe()?, mpsc::channel());
    let own = heard.clone();
    let serve = move || installed.recv().iter().for_each(|calls| own.serve(calls, &stopped));
    let thread = thread::Builder::new().name("listener".to_owned()).spawn(serve)?;
    let listener = Listener { heard: heard.clone(), thread: Some((stop, thread)) };
    Ok((listener, Filter { heard, to_listener }))
}

impl Filter {
    /// Puts it on the calling thread for good. A refusal is no error: it shows in the [`Evidence`].
    pub fn install(self) {
        self.heard.changes.rest_on(match filter::install(self.heard.files.as_ref()) {
            Ok(calls) => {
                _ = self.to_listener.send(calls);
                self.heard.files.iter().for_each(FileLog::begin);
                Evidence::Calls
            }
            Err(reason) => Evidence::Sampling { reason },
        });
    }
}

impl Listener {
    pub fn changes(&self) -> Changes {
        self.heard.changes.clone()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.thread.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

impl Heard {
    /// If it returns early, the calls fail: none is ever made unheard.
    fn serve(&self, calls: &OwnedFd, stopped: &PipeReader) {
        loop {
            let mut events =
                [PollFd::new(calls, PollFlags::IN), PollFd::new(stopped, PollFlags::IN)];
            let polled = poll(&mut events, None);
            let [on_calls, on_stop] = events.map(|event| event.revents());
            if polled.is_err_and(|error| error != Errno::INTR)
                || on_calls.contains(PollFlags::HUP)
                || !on_stop.is_empty()
            {
                return;
            }
            // A caller that a signal has interrupted meanwhile is gone from the queue.
            if let Some(caller) =
                on_calls.contains(PollFlags::IN).then(|| Caller::next(calls)).flatten()
            {
                caller.answer(self.hear(&caller));
            }
        }
    }

    fn hear(&self, caller: &Caller) -> Answer {
        match (caller.call, &self.files) {
            (Some(Call::SetAffinity), _) => affinity::make(caller, &self.changes),
            (Some(Call::File(usage)), Some(files)) => {
                files.note(caller, usage);
                Answer::GoOn
            }
            _ => Answer::GoOn,
        }
    }
}
