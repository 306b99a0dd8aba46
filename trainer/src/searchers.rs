//! A searcher for each core.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use engine::nnue::Network;
use engine::{InstructionSet, Searcher};
use rayon::prelude::*;

use crate::Error;

pub struct Searchers {
    pool: rayon::ThreadPool,
    by_thread: Vec<Mutex<Searcher>>,
}

impl Searchers {
    /// With 0 `threads`, there is one for each allowed core.
    pub fn new(
        threads: usize,
        network: &Arc<Network>,
        hash_mebibytes: usize,
    ) -> Result<Self, Error> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let searcher = |_| {
            Searcher::new(InstructionSet::fastest(), Arc::clone(network), hash_mebibytes)
                .map(Mutex::new)
        };
        let by_thread = (0..pool.current_num_threads()).map(searcher).collect::<Result<_, _>>()?;
        Ok(Self { pool, by_thread })
    }

    pub fn count(&self) -> usize {
        self.by_thread.len()
    }

    /// The result of each task, in order. A task that `interrupted` kept from starting has none.
    pub fn map<T: Send, R: Send>(
        &self,
        tasks: Vec<T>,
        interrupted: &AtomicBool,
        work: impl Fn(&mut Searcher, T) -> R + Sync,
    ) -> Vec<Option<R>> {
        let run = |task| {
            let own = &self.by_thread[rayon::current_thread_index().unwrap_or(0)];
            (!interrupted.load(Relaxed))
                .then(|| work(&mut own.lock().expect("no task panics"), task))
        };
        self.pool.install(|| tasks.into_par_iter().with_max_len(1).map(run).collect())
    }
}
