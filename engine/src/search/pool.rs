//! The search threads.

use std::sync::{Arc, OnceLock, mpsc};
use std::thread::{self, JoinHandle, Thread};
use std::{fmt, io};

use super::Job;
use super::turns::{self, Seat, Turns};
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

/// A link in the chain of jobs, which the threads that start with a job follow; `None` ends it.
///
/// Setting it wakes all of them with one system call, and none needs a lock that a thread waiting
/// for its turn might hold.
#[derive(Default)]
struct Link(OnceLock<Option<(Arc<Assignment>, Arc<Link>)>>);

type Inboxes = Arc<[mpsc::Sender<Arc<Assignment>>]>;

struct Assignment {
    job: Arc<Job>,
    turns: Option<Turns>,
    inboxes: Inboxes,
    /// Dropped last, so that the job's memory is free by the time that the pool has settled.
    _unsettled: mpsc::Sender<()>,
}

pub struct Pool {
    handles: Vec<JoinHandle<()>>,
    threads: Arc<[Thread]>,
    /// By thread: where it is invited to a job, if it does not follow the chain.
    inboxes: Inboxes,
    rings: Option<usize>,
    tail: Arc<Link>,
    latest: Option<Arc<Job>>,
    /// Nothing is sent. Each assignment holds a sender until its last thread has left it.
    unsettled: (mpsc::Sender<()>, mpsc::Receiver<()>),
}

impl Pool {
    /// Starts `count` threads, for networks of `network`'s width. They are ready on return.
    pub fn new(count: ThreadCount, network: &Network) -> io::Result<Self> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let (inboxes, invitations): (Vec<_>, Vec<_>) =
            (0..count.get()).map(|_| mpsc::channel()).unzip();
        let mut pool = Self {
            handles: Vec::new(),
            threads: Arc::default(),
            inboxes: inboxes.into(),
            rings: turns::rings(count.get(), cores),
            tail: Arc::default(),
            latest: None,
            unsettled: mpsc::channel(),
        };
        for (index, invitations) in invitations.into_iter().enumerate() {
            if index > 0 {
                memmap2::MmapMut::map_anon(HEADROOM_BYTES)?;
            }
            let space = Workspace::new(network).map_err(io::Error::other)?;
            let link = pool.rings.is_none_or(|rings| index < rings).then(|| Arc::clone(&pool.tail));
            let (started, has_started) = mpsc::channel();
            let builder =
                thread::Builder::new().name(format!("search {index}")).stack_size(STACK_BYTES);
            pool.handles.push(builder.spawn(move || {
                _ = started.send(());
                match link {
                    Some(link) => serve(&mut follow(link), space, index),
                    None => serve(&mut invitations.iter(), space, index),
                }
            })?);
            _ = has_started.recv();
        }
        pool.threads = pool.handles.iter().map(|handle| handle.thread().clone()).collect();
        Ok(pool)
    }

    pub fn threads(&self) -> ThreadCount {
        ThreadCount(self.handles.len())
    }

    /// The latest search, which may be over.
    pub fn job(&self) -> Option<&Job> {
        self.latest.as_deref()
    }

    /// Starts `job`. Each thread takes it up once it has left the one before.
    pub fn start(&mut self, job: Job) {
        let assignment = Assignment {
            job: Arc::clone(self.latest.insert(Arc::new(job))),
            turns: self.rings.map(|rings| Turns::new(Arc::clone(&self.threads), rings)),
            inboxes: Arc::clone(&self.inboxes),
            _unsettled: self.unsettled.0.clone(),
        };
        let link = std::mem::take(&mut self.tail);
        _ = link.0.set(Some((Arc::new(assignment), Arc::clone(&self.tail))));
    }

    /// Stops the search, and waits until no thread is in it or in an earlier one.
    pub fn settle(&mut self) {
        self.latest.take().inspect(|job| job.stop());
        let (own_sender, settled) = std::mem::replace(&mut self.unsettled, mpsc::channel());
        drop(own_sender);
        _ = settled.recv();
    }
}

fn follow(mut link: Arc<Link>) -> impl Iterator<Item = Arc<Assignment>> {
    std::iter::from_fn(move || {
        let (assignment, next) = link.0.wait().clone()?;
        link = next;
        Some(assignment)
    })
}

fn serve(
    assignments: &mut dyn Iterator<Item = Arc<Assignment>>,
    mut space: Workspace,
    index: usize,
) {
    let code = InstructionSet::fastest();
    // SAFETY: this is among the first frames of a thread with twice that room.
    let stack = unsafe { Stack::beyond_here(STACK_BYTES / 2) };
    for assignment in assignments {
        let Assignment { job, turns, inboxes, .. } = &*assignment;
        let invite = |other: usize| _ = inboxes[other].send(Arc::clone(&assignment));
        let seat = turns.as_ref().map(|turns| Seat::new(turns, index, &stack, &invite));
        space.run(code, job, index, seat);
        turns.as_ref().inspect(|turns| turns.pass(index, job, &invite));
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.settle();
        _ = self.tail.0.set(None);
        self.inboxes = Arc::default();
        self.handles.drain(..).for_each(|thread| _ = thread.join());
    }
}
