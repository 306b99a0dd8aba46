//! `summary.json`: the curve and the pick.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use stats::{Estimate, Finding, Interval, Warning, WarningKind, Warnings};

use super::{Duel, Gap, Method, Run};
use crate::rig::{EngineInfo, FORMAT, Machine, Record, SUMMARY_FILE};

/// What a sweep found. It follows from the folder's `run.json` and `samples.csv` alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SweepSummary {
    /// The version of this file.
    pub format: u32,
    /// Always "sweep".
    pub kind: String,
    /// When the sweep began, in RFC 3339.
    pub started: String,
    /// False while the run can still be resumed.
    pub finished: bool,
    /// The answer: the pick of `method.pick`, unless a rival beat it over the board.
    pub recommended_threads: Option<u32>,
    /// The safe pick; `None` if every count is vetoed.
    pub safe_threads: Option<u32>,
    /// The bare peak; `None` if nothing was measured.
    pub peak_nps_threads: Option<u32>,
    /// One sentence that says why the recommended count won, or why none did.
    pub reason: String,
    /// Read it through [`Self::finding`], which also serves a summary that was saved without one.
    #[serde(default)]
    pub(crate) finding: Option<Finding>,
    /// The measured counts, ascending.
    pub points: Vec<Point>,
    /// The counts that have no point, ascending.
    pub gaps: Vec<Gap>,
    /// The matches of `--confirm`: each rival against the pick.
    pub duels: Vec<Duel>,
    /// What may have spoiled the measurement, and what to do about it.
    #[serde(flatten)]
    pub warnings: Warnings,
    /// Why a counter could not be read, by its column in the samples.
    pub unavailable: BTreeMap<String, String>,
    /// What was measured.
    pub engine: EngineInfo,
    /// Where it was measured.
    pub machine: Machine,
    /// How it was measured.
    pub method: Method,
}

impl SweepSummary {
    /// Reads `summary.json` in `folder`.
    pub fn load(folder: &Path) -> Result<Self, store::Error> {
        let summary: Self = store::read_json(&folder.join(SUMMARY_FILE), FORMAT)?;
        Ok(Self { warnings: summary.warnings.iter().map(with_its_kind).collect(), ..summary })
    }

    /// Works the summary out again from `run.json` and `samples.csv` in `folder`.
    pub fn rebuild(folder: &Path) -> Result<Self, store::Error> {
        Run::rebuild(folder)
    }

    /// The point of a count, if it was measured.
    pub fn point(&self, threads: u32) -> Option<&Point> {
        self.points.iter().find(|point| point.threads == threads)
    }

    /// The count that the speed-ups are ratios to.
    pub fn baseline(&self) -> Option<&Point> {
        let is_itself = |ratio: Estimate| ratio.mean == 1.0;
        self.points.iter().find(|point| point.speedup.is_some_and(is_itself))
    }

    /// The baseline and the counts whose nps differs from it most, if any clearly does.
    pub fn counts_that_differ(&self) -> Option<Vec<u32>> {
        let finding = self.finding();
        let is_real = |point: &&Point| {
            finding.differences.iter().any(|it| it.name == super::threads(point.threads))
        };
        let real = || self.points.iter().filter(is_real);
        let by_speed = |a: &&Point, b: &&Point| a.nps.total_cmp(&b.nps);
        let ends = [self.baseline()?, real().min_by(by_speed)?, real().max_by(by_speed)?];
        Some(BTreeSet::from(ends.map(|point| point.threads)).into_iter().collect())
    }

    /// The counts that `--confirm` plays `pick` against.
    pub(crate) fn rivals(&self, pick: u32) -> BTreeSet<u32> {
        let usual = [self.point(1).map(|_| 1), self.peak_nps_threads, self.safe_threads];
        let named = self.method.rivals.iter().copied();
        usual.into_iter().flatten().chain(named).filter(|&rival| rival != pick).collect()
    }
}

/// Earlier releases stored only a warning's words, and one kind decides whether sweeps compare.
fn with_its_kind(stored: &Warning) -> Warning {
    let tells_of_busy_cores = stored.kind == WarningKind::Unknown
        && stored.fact.to_lowercase().contains("other programs took");
    let kind = if tells_of_busy_cores { WarningKind::BusyCores } else { stored.kind };
    Warning { kind, ..stored.clone() }
}

/// One thread count. Estimates are means per search; `None` means unavailable.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// The count.
    pub threads: u32,
    /// The searches behind these figures.
    pub searches: usize,
    /// Nodes per second. In a paired sweep it is the smallest count's mean, times `speedup`.
    pub nps: f64,
    /// Its 95% interval; `None` for a single search.
    pub nps_interval: Option<Interval>,
    /// The paired ratio of its nps to the smallest count's.
    pub speedup: Option<Estimate>,
    /// The speed-up per core in use: per thread, up to the number of cores.
    pub efficiency: Option<Estimate>,
    /// Depth reached, in plies.
    pub depth: Option<Estimate>,
    /// Plies deeper than one thread on the same position; negative is shallower.
    pub depth_gain: Option<Estimate>,
    /// Time past the move time; 0 for a search that ended within it.
    pub overrun_ms: Estimate,
    /// The longest overrun.
    pub worst_overrun_ms: f64,
    /// Peak resident memory of one engine process.
    pub memory_mib: Option<Estimate>,
    /// The most threads that `/proc` showed at once.
    pub os_threads: u32,
    /// The threads that had a turn at a search's work, and were not only woken.
    #[serde(default)]
    pub working_threads: Option<Estimate>,
    /// How often every thread's affinity was read.
    pub affinity_checks: u64,
    /// The calls that set a mask, if all such calls were seen.
    #[serde(default)]
    pub affinity_changes: Option<u64>,
    /// Context switches of all threads.
    pub context_switches: Option<Estimate>,
    /// Time spent waiting for a core, summed over the threads.
    pub run_queue_wait_ms: Option<Estimate>,
    /// Moves of a thread to another core.
    pub migrations: Option<Estimate>,
    /// Page faults.
    pub page_faults: Option<Estimate>,
    /// Processor cycles.
    pub cycles: Option<Estimate>,
    /// Instructions retired.
    pub instructions: Option<Estimate>,
    /// Instructions per cycle.
    pub ipc: Option<Estimate>,
    /// Cache misses, at the level that the kernel chooses for this processor.
    pub cache_misses: Option<Estimate>,
    /// Mispredicted branches.
    pub branch_misses: Option<Estimate>,
    /// Why the safe pick may not take this count; empty if it may.
    pub vetoes: Vec<Veto>,
}

/// A reason not to use a count.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Veto {
    /// The kind of reason.
    pub cause: VetoCause,
    /// The evidence, as a clause: "searched 3.2 plies less deep than 1 thread".
    pub reason: String,
}

/// The kinds of veto.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VetoCause {
    /// The engine crashed or hung after some searches.
    Failed,
    /// `/proc` showed fewer threads than were asked for.
    MissingThreads,
    /// A thread left the cores.
    LeftCores,
    /// The threads' affinity was never seen.
    Unwatched,
    /// Searches ended more than 50 ms late.
    Overran,
    /// Its threads shared a core, and searched significantly less deep than one thread.
    Shallower,
}

impl VetoCause {
    /// A word or two, for a table or a legend.
    pub fn label(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::MissingThreads => "too few threads",
            Self::LeftCores => "left its cores",
            Self::Unwatched => "unwatched",
            Self::Overran => "overran",
            Self::Shallower => "shallower",
        }
    }
}
