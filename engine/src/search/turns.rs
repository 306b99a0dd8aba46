//! Taking turns, for when threads far outnumber cores.
//!
//! The kernel would queue the input thread, and the GUI too, behind a thousand searching threads,
//! and `stop` would wait for seconds. So a few threads per core run at a time. Each soon wakes the
//! next in its ring and sleeps, and all get an equal share. A sleeper keeps only the memory that
//! its path needs, so it waits for that path to be short.
//!
//! Waking a thousand threads takes longer than a quick move may. So only the first of each ring
//! starts with a job, and each of the others is invited when its first turn comes.

use std::sync::Arc;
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

/// The number of rings, or `None` if there are few enough `threads` to do without.
pub fn rings(threads: usize, cores: usize) -> Option<usize> {
    (threads > MOST_UNMANAGED_PER_CORE * cores).then_some(RINGS_PER_CORE * cores)
}

/// Whose turn it is, during one job.
pub struct Turns {
    threads: Arc<[Thread]>,
    /// Thread `n` is in ring `n` modulo their number.
    rings: Vec<Ring>,
}

struct Ring {
    /// The thread that may run.
    running: AtomicUsize,
    /// The last thread that is in the job.
    last_invited: AtomicUsize,
}

impl Turns {
    pub fn new(threads: Arc<[Thread]>, rings: usize) -> Self {
        let ring = |first: usize| Ring { running: first.into(), last_invited: first.into() };
        Self { threads, rings: (0..rings).map(ring).collect() }
    }

    /// Sleeps until it is thread `index`'s turn, or the job is halted.
    fn wait(&self, index: usize, job: &Job) {
        let ring = &self.rings[index % self.rings.len()];
        while ring.running.load(Ordering::Acquire) != index && !job.is_halted() {
            thread::park();
        }
    }

    /// Wakes the thread after `index`. Each does so as it leaves the job too, which empties the ring.
    pub fn pass(&self, index: usize, job: &Job, invite: &dyn Fn(usize)) {
        let (first, next) = (index % self.rings.len(), index + self.rings.len());
        let ring = &self.rings[first];
        let is_new = next > ring.last_invited.load(Ordering::Acquire);
        if is_new && next < self.threads.len() && !job.is_halted() {
            ring.last_invited.store(next, Ordering::Release);
            ring.running.store(next, Ordering::Release);
            return invite(next);
        }
        let next = if is_new { first } else { next };
        ring.running.store(next, Ordering::Release);
        self.threads[next].unpark();
    }
}

/// One thread's place in the [`Turns`].
pub struct Seat<'a> {
    turns: &'a Turns,
    index: usize,
    stack: &'a Stack,
    /// Hands the job to another thread.
    invite: &'a dyn Fn(usize),
    allowed_bytes: usize,
}

impl<'a> Seat<'a> {
    pub fn new(
        turns: &'a Turns,
        index: usize,
        stack: &'a Stack,
        invite: &'a dyn Fn(usize),
    ) -> Self {
        Self { turns, index, stack, invite, allowed_bytes: SHORT_PATH_BYTES }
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
        self.turns.pass(self.index, job, self.invite);
        self.turns.wait(self.index, job);
    }
}
