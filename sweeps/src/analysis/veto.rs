//! The reasons for which the safe pick may not take a count, however fast it is.

use super::point::overrun_ms;
use crate::{GapCause, Method, Point, Run, Sample, Veto, VetoCause};

pub(super) const OVERRUN_LIMIT_MS: f64 = 50.0;
/// With fewer searches than this, a single overrun is too large a share to be put down to chance.
const SEARCHES_TO_EXCUSE_ONE: usize = 4;

/// `smallest` is the lowest count measured, which shows how many threads the engine has anyway.
pub(super) fn vetoes(point: &Point, smallest: &Point, samples: &[&Sample], run: &Run) -> Vec<Veto> {
    let checks = [
        (VetoCause::Failed, failed(point, run)),
        (VetoCause::MissingThreads, missing_threads(point, smallest)),
        (VetoCause::LeftCores, left_cores(samples, &run.method)),
        (VetoCause::Unwatched, unwatched(point)),
        (VetoCause::Overran, overran(point, samples, &run.method)),
        (VetoCause::Shallower, shallower(point)),
    ];
    checks.into_iter().filter_map(|(cause, reason)| Some(Veto { cause, reason: reason? })).collect()
}

fn failed(point: &Point, run: &Run) -> Option<String> {
    let gap = run.gaps.iter().find(|gap| gap.threads == point.threads)?;
    (gap.cause == GapCause::Failed).then(|| format!("failed: {}", gap.reason))
}

fn missing_threads(point: &Point, smallest: &Point) -> Option<String> {
    let overhead = smallest.os_threads.saturating_sub(smallest.threads);
    let expected = point.threads.saturating_add(overhead);
    (point.affinity_checks > 0 && point.os_threads < expected).then(|| {
        format!("ran only {} of the {expected} threads expected in /proc", point.os_threads)
    })
}

fn left_cores(samples: &[&Sample], method: &Method) -> Option<String> {
    let strays = samples.iter().map(|sample| sample.stray_threads).max().filter(|&n| n > 0)?;
    Some(format!("let {} off core {}", super::threads(strays), method.cores))
}

fn unwatched(point: &Point) -> Option<String> {
    (point.affinity_checks == 0).then(|| "was never seen in /proc".to_owned())
}

fn overran(point: &Point, samples: &[&Sample], method: &Method) -> Option<String> {
    let is_late = |sample: &&&Sample| overrun_ms(sample, method) > OVERRUN_LIMIT_MS;
    let late: Vec<_> = samples.iter().filter(is_late).collect();
    match late[..] {
        [] => None,
        [lone] if samples.len() >= SEARCHES_TO_EXCUSE_ONE && !kept_running(lone, method) => None,
        _ => Some(format!(
            "overran its time by up to {:.0} ms, in {} of {} searches",
            point.worst_overrun_ms,
            late.len(),
            samples.len()
        )),
    }
}

/// Whether the engine itself spent the extra time. If not, the machine may have stalled it, and
/// one such accident must not decide the pick.
fn kept_running(sample: &Sample, method: &Method) -> bool {
    let cores_in_use = method.cores.len().min(sample.threads as usize).max(1) as f64;
    let allowed_ms = f64::from(method.movetime_ms) + OVERRUN_LIMIT_MS;
    sample.cpu_ms.is_some_and(|cpu_ms| cpu_ms / cores_in_use > allowed_ms)
}

/// Unlike the speed test, this one makes no allowance for the number of counts: a mistake here
/// falls back towards one thread, which is the safe side.
fn shallower(point: &Point) -> Option<String> {
    let gain = point.depth_gain?;
    (gain.interval?.high < 0.0)
        .then(|| format!("searched {:.1} plies less deep than 1 thread", -gain.mean))
}
