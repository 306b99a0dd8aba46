//! Taking turns, for when threads far outnumber cores.
//!
//! The kernel would queue the input thread, and the GUI too, behind a thousand searching threads,
//! and `stop` would wait for seconds. So a few threads per core run at a time. Each soon wakes the
//! next in its ring and sleeps, and all get an equal share. A sleeper keeps only the memory that
//! its path needs, so it waits for that path to be short.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Thread};

use super::Job;
use crate::reclaim::Stack;

/// Up to this many threads a core, the kernel alone schedules them.
const MOST_UNMANAGED_PER_CORE: usize = 32;
const RINGS_PER_CORE: usize = 4;
/// A turn that is due to end goes on until the thread needs no more stack than this.
const SHORT_PATH_BYTES: usize = 8 << 10;
/// It looks again after so many nodes, and each time allows so much more stack.
const NODES_BETWEEN_LOOKS: u64 = 8;
const BYTES_PER_LOOK: usize = 384;

/// Whose turn it is, during one job.
pub struct Turns {
    threads: Vec<Thread>,
    /// By ring: the thread that may run. Thread `n` is in ring `n` modulo their number.
    running: Vec<AtomicUsize>,
}

impl Turns {
    /// `None` if there are few enough `threads` to do without.
    pub fn new(threads: impl ExactSizeIterator<Item = Thread>, cores: usize) -> Option<Self> {
        (threads.len() > MOST_UNMANAGED_PER_CORE * cores).then(|| Self {
            threads: threads.collect(),
            running: (0..RINGS_PER_CORE * cores).map(AtomicUsize::new).collect(),
        })
    }

    /// Sleeps until it is thread `index`'s turn, or the job is halted.
    pub fn wait(&self, index: usize, job: &Job) {
        while self.running[index % self.running.len()].load(Ordering::Acquire) != index
            && !job.is_halted()
        {
            thread::park();
        }
    }

    /// Wakes the thread after `index`. Each does so as it leaves the job too, which empties the ring.
    pub fn pass(&self, index: usize) {
        let (ring, next) = (index % self.running.len(), index + self.running.len());
        let next = if next < self.threads.len() { next } else { ring };
        self.running[ring].store(next, Ordering::Release);
        self.threads[next].unpark();
    }
}

/// One thread's place in the [`Turns`].
pub struct Seat<'a> {
    turns: &'a Turns,
    index: usize,
    stack: &'a Stack,
    allowed_bytes: usize,
}

impl<'a> Seat<'a> {
    pub fn new(turns: &'a Turns, index: usize, stack: &'a Stack) -> Self {
        Self { turns, index, stack, allowed_bytes: SHORT_PATH_BYTES }
    }

    /// For a turn that is due to end: the nodes to search first, in the hope of a shorter path.
    pub fn extension(&mut self) -> Option<u64> {
        self.allowed_bytes += BYTES_PER_LOOK;
        (self.stack.bytes_in_use() > self.allowed_bytes).then_some(NODES_BETWEEN_LOOKS)
    }

    /// Ends the turn, and sleeps until the next one or until the job is halted.
    pub fn sit_out(&mut self, job: &Job) {
        self.allowed_bytes = SHORT_PATH_BYTES;
        self.stack.release_unused();
        self.turns.pass(self.index);
        self.turns.wait(self.index, job);
    }
}
