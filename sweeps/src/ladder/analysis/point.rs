//! One count's searches, reduced to a point of the curve.

use super::readings::Readings;
use crate::{Method, Point, Sample};
use stats::Estimate;

pub(super) fn overrun_ms(sample: &Sample, method: &Method) -> f64 {
    (sample.elapsed_ms - f64::from(method.movetime_ms)).max(0.0)
}

/// The point of `samples`, which are of one count and not empty, before its speed-up, and
/// before its worst overrun and its vetoes, for which every search counts.
pub(super) fn point(samples: &[&Sample], one_thread: &[&Sample], method: &Method) -> Point {
    let estimate = |value: &dyn Fn(&Sample) -> Option<f64>| {
        Some(Readings::of(samples, value).mean()?.estimate(|value| value.max(0.0)))
    };
    let counted = |count: fn(&Sample) -> Option<u64>| estimate(&|s| Some(count(s)? as f64));
    let depths = |samples| Readings::of(samples, |sample| sample.depth.map(f64::from));

    let threads = samples[0].threads;
    let Estimate { mean: nps, interval } = estimate(&|s| Some(s.nps())).unwrap_or_default();
    let depth_gain = depths(samples).minus(&depths(one_thread)).mean_of_searches();
    Point {
        threads,
        searches: samples.len(),
        nps,
        nps_interval: interval,
        speedup: None,
        efficiency: None,
        depth: estimate(&|s| s.depth.map(f64::from)),
        depth_gain: depth_gain.map(|mean| mean.estimate(|plies| plies)),
        overrun_ms: estimate(&|s| Some(overrun_ms(s, method))).unwrap_or_default(),
        worst_overrun_ms: 0.0,
        memory_mib: estimate(&|s| peak_memory_mib(samples, s.repeat)),
        os_threads: samples.iter().map(|s| s.os_threads).max().unwrap_or_default(),
        working_threads: counted(|s| s.working_threads.map(u64::from)),
        affinity_changes: (samples.iter())
            .try_fold(0, |sum: u64, sample| Some(sum.saturating_add(sample.affinity_changes?))),
        affinity_checks: samples.iter().map(|s| s.affinity_checks).fold(0, u64::saturating_add),
        context_switches: counted(|s| s.context_switches),
        run_queue_wait_ms: estimate(&|s| s.run_queue_wait_ms),
        migrations: counted(|s| s.migrations),
        page_faults: counted(|s| s.page_faults),
        cycles: counted(|s| s.cycles),
        instructions: counted(|s| s.instructions),
        ipc: estimate(&|s| Some(s.instructions? as f64 / s.cycles? as f64)),
        cache_misses: counted(|s| s.cache_misses),
        branch_misses: counted(|s| s.branch_misses),
        vetoes: Vec::new(),
    }
}

fn peak_memory_mib(samples: &[&Sample], repeat: u32) -> Option<f64> {
    samples.iter().filter(|s| s.repeat == repeat).filter_map(|s| s.memory_mib).reduce(f64::max)
}
