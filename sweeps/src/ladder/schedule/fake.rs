//! An engine that exists only as a formula.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use processes::Build;

use super::Ladder;
use crate::rig::{Executor, FORMAT, Fault};
use crate::{Duel, Method, Run, Sample};

/// A sweep of `threads` on one core: 4 repeats of 5 positions at 100 ms.
pub(crate) fn run_of(threads: &[u32]) -> Run {
    let method = Method {
        threads: threads.to_vec(),
        cores: cores::CoreSet::single(0),
        pinned: true,
        movetime_ms: 100,
        repeats: 4,
        positions: vec![String::new(); 5],
        paired: true,
        ..Method::default()
    };
    Run { format: FORMAT, method, ..Run::default() }
}

/// A search with nothing to object to, at a million nodes a second.
pub(crate) fn clean_search(threads: u32) -> Sample {
    Sample {
        threads,
        nodes: 100_000,
        elapsed_ms: 100.0,
        depth: Some(15),
        os_threads: threads + 1,
        affinity_checks: 3,
        cpu_ms: Some(100.0),
        memory_mib: Some(100.0 + 20.0 * f64::from(threads)),
        ..Sample::default()
    }
}

type Shape = Box<dyn FnMut(usize, &mut Sample) -> Result<(), Fault>>;

#[derive(Default)]
pub(super) struct FakeExecutor {
    /// The count of every launch, in order.
    pub launches: Vec<u32>,
    pub searches: usize,
    pub duels: Vec<u32>,
    pub interrupt_after_searches: Option<usize>,
    /// A count that crashes at its second launch.
    pub flaky: Option<u32>,
    /// A count that cannot start.
    pub broken: Option<u32>,
    /// A count that beats any other.
    pub strongest: Option<u32>,
    pub running: Vec<u32>,
    pub most_memory_mib: f64,
    /// Adjusts a search, given how many came before it.
    pub shape: Option<Shape>,
}

impl Executor for FakeExecutor {
    type Sample = Sample;

    fn launch(&mut self, threads: u32) -> Result<Option<f64>, Fault> {
        assert!(!self.running.contains(&threads), "two engines of one count");
        self.running.push(threads);
        let held = self.running.iter().filter_map(|&count| clean_search(count).memory_mib);
        self.most_memory_mib = self.most_memory_mib.max(held.sum());
        let again = self.launches.contains(&threads);
        self.launches.push(threads);
        if self.broken == Some(threads) || (again && self.flaky == Some(threads)) {
            return Err(Fault::Failed("it crashed".to_owned()));
        }
        Ok(clean_search(threads).memory_mib)
    }

    fn search(&mut self, threads: u32, _position: usize) -> Result<Sample, Fault> {
        if self.interrupt_after_searches == Some(self.searches) {
            return Err(Fault::Interrupted);
        }
        assert!(self.running.contains(&threads), "a launch comes first");
        let mut sample = Sample { nodes: 100_000 + u64::from(threads), ..clean_search(threads) };
        self.searches += 1;
        self.shape.as_mut().map_or(Ok(()), |shape| shape(self.searches - 1, &mut sample))?;
        Ok(sample)
    }

    fn shut_down(&mut self, threads: u32) {
        self.running.retain(|&count| count != threads);
    }

    fn elapsed(&self) -> Duration {
        Duration::from_millis(100) * self.searches as u32
    }
}

impl Ladder for FakeExecutor {
    fn offered_threads(&self) -> (u32, u32) {
        (1, 1024)
    }

    fn build(&self) -> Build {
        Build::default()
    }

    fn unavailable(&self) -> BTreeMap<String, String> {
        BTreeMap::new()
    }

    fn duel(
        &mut self,
        rival: u32,
        pick: u32,
        _: &Path,
        _: &mut dyn FnMut(u32),
    ) -> Result<Duel, Fault> {
        self.duels.push(rival);
        let rival_wins = self.strongest == Some(rival);
        let elo = if rival_wins { 120.0 } else { 5.0 };
        Ok(Duel { threads: rival, against_threads: pick, elo, rival_wins, ..Duel::default() })
    }
}
