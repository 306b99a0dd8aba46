//! A row of a sweep's `samples.csv`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Run;
use crate::rig::{Record, Row};

/// One timed search.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// The version of this row.
    pub format: u32,
    /// The value of the engine's `Threads` option.
    pub threads: u32,
    /// The sitting, from 1. Searches of the same sitting and position are paired.
    pub repeat: u32,
    /// The position, from 1.
    pub position: u32,
    /// The engine's final node count.
    pub nodes: u64,
    /// From `go` to `bestmove`, by the sweep's clock.
    pub elapsed_ms: f64,
    /// The last depth that the engine reported.
    pub depth: Option<u32>,
    /// The most threads that `/proc` showed at once.
    pub os_threads: u32,
    /// How often every thread's affinity was read.
    pub affinity_checks: u64,
    /// Threads that were allowed on, or ran on, another core.
    pub stray_threads: u32,
    /// The engine's peak resident memory since it started.
    pub memory_mib: Option<f64>,
    /// The engine's processor time.
    pub cpu_ms: Option<f64>,
    /// Time spent waiting for a core, summed over the threads.
    pub run_queue_wait_ms: Option<f64>,
    /// The share of the cores' time that went to other programs.
    pub busy_share: Option<f64>,
    /// The share of the cores' time that the hypervisor kept.
    pub steal_share: Option<f64>,
    /// Context switches of all threads.
    pub context_switches: Option<u64>,
    /// Moves of a thread to another core.
    pub migrations: Option<u64>,
    /// Page faults.
    pub page_faults: Option<u64>,
    /// Processor cycles in user space.
    pub cycles: Option<u64>,
    /// Instructions retired in user space.
    pub instructions: Option<u64>,
    /// Cache misses, at the level that the kernel chooses for this processor.
    pub cache_misses: Option<u64>,
    /// Mispredicted branches.
    pub branch_misses: Option<u64>,
    /// From `go` to the line that gave `nodes`.
    pub nodes_ms: Option<f64>,
    /// The threads that had a turn at the work, and were not only woken.
    pub working_threads: Option<u32>,
    /// The speed probe's steps per microsecond, if the engine kept its one core busy.
    pub probe_rate: Option<f64>,
    /// The calls that set a mask since the last search, if all such calls were seen.
    pub affinity_changes: Option<u64>,
}

impl Sample {
    /// Reads `samples.csv` in `folder`, without a last row that a kill tore.
    pub fn load(folder: &Path) -> Result<Vec<Self>, store::Error> {
        Run::load(folder)?.samples(folder)
    }

    /// Nodes per second, up to the moment when the nodes were reported.
    pub fn nps(&self) -> f64 {
        self.nodes as f64 * 1000.0 / self.nodes_ms.unwrap_or(self.elapsed_ms)
    }

    /// Which search it is. A later row with the same key repeats this one, and replaces it.
    pub(crate) fn key(&self) -> (u32, u32, u32) {
        (self.threads, self.repeat, self.position)
    }
}

impl Row for Sample {
    fn format(&self) -> u32 {
        self.format
    }

    fn times_ms(&self) -> [Option<f64>; 2] {
        [Some(self.elapsed_ms), self.nodes_ms]
    }
}
