//! Finds where an engine's threads are while it searches, by perf events or by tracing them.

mod perf;
mod ptrace;
mod python;
mod tracer;

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::Duration;
use std::{io, thread};

pub use perf::Perf;
pub use ptrace::try_tracing;
pub use python::is_python;
pub use tracer::Tracer;

use super::code::{Images, Stack};

/// What is sampled.
#[derive(Clone, Copy)]
pub struct Settings {
    /// The processor time that one sample stands for.
    pub period: Duration,
    /// Whether a sample has the whole stack, or only the innermost call.
    pub with_callers: bool,
}

/// The samples of one search.
#[derive(Default)]
pub struct Hits {
    pub stacks: HashMap<Stack, u64>,
    /// One look at a thread can count for several samples. This sums the squares of those numbers.
    pub squared_weights: u64,
    /// How long the sampler kept threads stopped.
    pub held: Duration,
}

impl Hits {
    fn add(&mut self, stack: Stack, samples: u64) {
        if samples > 0 {
            *self.stacks.entry(stack).or_default() += samples;
            self.squared_weights += samples * samples;
        }
    }
}

/// One way to sample. The steps of a search all run on one thread, which ends with the search.
pub trait Sampler: Send {
    /// The search is about to begin.
    fn begin(&mut self, images: &mut Images) -> io::Result<()>;

    /// Adds what is new to `hits`, and says how long to wait before the next step.
    fn step(&mut self, images: &mut Images, hits: &mut Hits) -> Duration;

    /// The search is over.
    fn end(&mut self, images: &mut Images, hits: &mut Hits) -> io::Result<()>;
}

/// Marks the beginning and the end of the search.
pub struct Switch(SyncSender<()>);

impl Switch {
    /// Turns sampling on or off, and returns once that is done.
    pub fn flip(&self) {
        // The channel has no room, so the second waits until the sampler has acted on the first.
        _ = self.0.send(());
        _ = self.0.send(());
    }
}

/// Runs `search`, and samples for as long as it has the switch on.
pub fn sample<T>(
    sampler: &mut dyn Sampler,
    images: &mut Images,
    search: impl FnOnce(&Switch) -> T,
) -> io::Result<(T, Hits)> {
    let (switch, flips) = mpsc::sync_channel(0);
    thread::scope(|scope| {
        let sampling = thread::Builder::new().name("sampler".to_owned());
        let sampling = sampling.spawn_scoped(scope, move || follow(&flips, sampler, images))?;
        let result = search(&Switch(switch));
        Ok((result, sampling.join().expect("sampling does not panic")?))
    })
}

fn follow(
    flips: &Receiver<()>,
    sampler: &mut dyn Sampler,
    images: &mut Images,
) -> io::Result<Hits> {
    let mut hits = Hits::default();
    if flips.recv().is_ok() {
        sampler.begin(images)?;
        _ = flips.recv();
        while flips.recv_timeout(sampler.step(images, &mut hits)) == Err(RecvTimeoutError::Timeout)
        {
        }
        sampler.end(images, &mut hits)?;
    }
    Ok(hits)
}
