//! The search threads.

use std::sync::{Arc, OnceLock, mpsc};
use std::thread::{self, JoinHandle};
use std::{fmt, io};

use super::Job;
use super::turns::{Seat, Turns};
use super::worker::Workspace;
use crate::nnue::Network;
use crate::reclaim::Stack;
use crate::simd::InstructionSet;

/// Ample for the deepest line, and too small for the kernel to back with a huge page.
const STACK_BYTES: usize = 1920 << 10;
/// Address space that must be free before a thread starts, since failing inside one aborts.
const HEADROOM_BYTES: usize = 160 << 20;

/// A number of search threads, from 1 to [`ThreadCount::MAX`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "usize")]
pub struct ThreadCount(usize);

impl ThreadCount {
    /// The most threads that the engine runs.
    pub const MAX: usize = 1024;
    /// The default where `tune` has not run: the pick of the published sweep.
    pub const BUILT_IN: Self = Self(1);
    pub(crate) const ONE: Self = Self(1);

    /// `None` if `threads` is out of range.
    pub fn new(threads: usize) -> Option<Self> {
        (1..=Self::MAX).contains(&threads).then_some(Self(threads))
    }

    /// The number.
    pub fn get(self) -> usize {
        self.0
    }
}

impl TryFrom<usize> for ThreadCount {
    type Error = String;

    fn try_from(threads: usize) -> Result<Self, String> {
        Self::new(threads)
            .ok_or_else(|| format!("a thread count is from 1 to {}, not {threads}", Self::MAX))
    }
}

impl fmt::Display for ThreadCount {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// A link in the chain of jobs that every thread follows; `None` ends the chain.
///
/// Setting it wakes all threads with one system call, and none needs a lock that a thread waiting
/// for its turn might hold.
#[derive(Default)]
struct Link(OnceLock<Option<Assignment>>);

struct Assignment {
    job: Arc<Job>,
    turns: Option<Turns>,
    /// Each thread sends once it has left the job.
    left: mpsc::Sender<()>,
    next: Arc<Link>,
}

pub struct Pool {
    threads: Vec<JoinHandle<()>>,
    cores: usize,
    tail: Arc<Link>,
    current: Option<(Arc<Job>, mpsc::Receiver<()>)>,
}

impl Pool {
    /// Starts `count` threads, for networks of `network`'s width. They are ready on return.
    pub fn new(count: ThreadCount, network: &Network) -> io::Result<Self> {
        let cores = thread::available_parallelism().map_or(1, usize::from);

        let mut pool = Self { threads: Vec::new(), cores, tail: Arc::default(), current: None };
        for index in 0..count.get() {
            if index > 0 {
                memmap2::MmapMut::map_anon(HEADROOM_BYTES)?;
            }
            let space = Workspace::new(network).map_err(io::Error::other)?;
            let (link, (started, has_started)) = (Arc::clone(&pool.tail), mpsc::channel());
            let builder =
                thread::Builder::new().name(format!("search {index}")).stack_size(STACK_BYTES);
            pool.threads.push(builder.spawn(move || {
                _ = started.send(());
                follow(link, space, index);
            })?);
            _ = has_started.recv();
        }
        Ok(pool)
    }

    pub fn threads(&self) -> ThreadCount {
        ThreadCount(self.threads.len())
    }

    /// The latest search, which may be over.
    pub fn job(&self) -> Option<&Job> {
        self.current.as_ref().map(|(job, _)| &**job)
    }

    /// Starts `job` on every thread. Each takes it up once it has left the one before.
    pub fn start(&mut self, job: Job) {
        let (job, next, (left, has_left)) = (Arc::new(job), Arc::default(), mpsc::channel());
        self.current = Some((Arc::clone(&job), has_left));
        let link = std::mem::replace(&mut self.tail, Arc::clone(&next));
        let turns =
            Turns::new(self.threads.iter().map(|handle| handle.thread().clone()), self.cores);
        _ = link.0.set(Some(Assignment { job, turns, left, next }));
    }

    /// Stops the search, and waits until no thread is in it.
    pub fn settle(&mut self) {
        if let Some((job, has_left)) = self.current.take() {
            job.stop();
            has_left.iter().take(self.threads.len()).for_each(drop);
        }
    }
}

fn follow(mut link: Arc<Link>, mut space: Workspace, index: usize) {
    let code = InstructionSet::fastest();
    // SAFETY: this is among the first frames of a thread with twice that room.
    let stack = unsafe { Stack::beyond_here(STACK_BYTES / 2) };
    while let Some(assignment) = link.0.wait() {
        let turns = assignment.turns.as_ref();
        turns.inspect(|turns| turns.wait(index, &assignment.job));
        space.run(code, &assignment.job, index, turns.map(|turns| Seat::new(turns, index, &stack)));
        turns.inspect(|turns| turns.pass(index));
        // The job is let go first, so that its memory is free once every thread has reported.
        let left = assignment.left.clone();
        link = Arc::clone(&assignment.next);
        _ = left.send(());
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.settle();
        _ = self.tail.0.set(None);
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}
