//! One count's searches, reduced to a point of the curve.

use super::readings::Readings;
use crate::{Estimate, Method, Point, Sample};

/// A smaller share of other programs may be only the rounding of the kernel's ticks.
pub(super) const BUSY_SHARE: f64 = 0.10;

/// Speeds are compared by ratio, so their logarithms are what is paired.
fn log_nps(samples: &[&Sample]) -> Readings {
    Readings::of(samples, |sample| Some(sample.nps().ln()))
}

/// As [`log_nps`], had other programs left the cores alone. More threads win more of a contested
/// core, and so steadily that it would pass for a real gain.
pub(super) fn uncontested_log_nps(samples: &[&Sample]) -> Readings {
    Readings::of(samples, |sample| {
        let lost = sample.busy_share.filter(|&share| share > BUSY_SHARE).unwrap_or(0.0);
        Some((sample.nps() / (1.0 - lost)).ln())
    })
}

pub(super) fn overrun_ms(sample: &Sample, method: &Method) -> f64 {
    (sample.elapsed_ms - f64::from(method.movetime_ms)).max(0.0)
}

/// The point of `samples`, which are of one count and not empty, before its worst overrun and
/// its vetoes, for which every search counts.
pub(super) fn point(samples: &[&Sample], one_thread: &[&Sample], method: &Method) -> Point {
    let estimate = |value: &dyn Fn(&Sample) -> Option<f64>| {
        Some(Readings::of(samples, value).mean()?.estimate(|value| value.max(0.0)))
    };
    let counted = |count: fn(&Sample) -> Option<u64>| estimate(&|s| Some(count(s)? as f64));
    let depths = |samples| Readings::of(samples, |sample| sample.depth.map(f64::from));

    let threads = samples[0].threads;
    let Estimate { mean: nps, interval } = estimate(&|s| Some(s.nps())).unwrap_or_default();
    let log_speedup = log_nps(samples).minus(&log_nps(one_thread)).mean();
    let depth_gain = depths(samples).minus(&depths(one_thread)).mean_of_searches();
    let cores_in_use = method.cores_in_use(threads);
    Point {
        threads,
        searches: samples.len(),
        nps,
        nps_interval: interval,
        speedup: log_speedup.map(|mean| mean.estimate(f64::exp)),
        efficiency: log_speedup.map(|mean| mean.estimate(|log| log.exp() / cores_in_use)),
        depth: estimate(&|s| s.depth.map(f64::from)),
        depth_gain: depth_gain.map(|mean| mean.estimate(|plies| plies)),
        overrun_ms: estimate(&|s| Some(overrun_ms(s, method))).unwrap_or_default(),
        worst_overrun_ms: 0.0,
        memory_mib: estimate(&|s| peak_memory_mib(samples, s.repeat)),
        os_threads: samples.iter().map(|s| s.os_threads).max().unwrap_or_default(),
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
