//! The reasons for which the safe pick may not take a count, however fast it is.

use super::point::overrun_ms;
use crate::{GapCause, Method, Point, Run, Sample, Veto, VetoCause};

const OVERRUN_LIMIT_MS: f64 = 50.0;

pub(crate) fn is_late(sample: &Sample, method: &Method) -> bool {
    overrun_ms(sample, method) > OVERRUN_LIMIT_MS
}

/// `smallest` is the lowest count measured, which shows how many threads the engine has anyway.
/// `samples` are all of the count's searches, even those that its means leave out, in order.
pub(super) fn vetoes(point: &Point, smallest: &Point, samples: &[&Sample], run: &Run) -> Vec<Veto> {
    let checks = [
        (VetoCause::Failed, failed(point, run)),
        (VetoCause::MissingThreads, missing_threads(point, smallest)),
        (VetoCause::LeftCores, left_cores(samples, &run.method)),
        (VetoCause::Unwatched, unwatched(point)),
        (VetoCause::Overran, overran(point, samples, &run.method)),
        (VetoCause::Shallower, shallower(point, run)),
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
    // An engine that starts all its threads at once has no more of them at a larger count.
    let all_worked =
        point.working_threads.is_some_and(|it| it.mean.round() >= point.threads.into());
    (point.affinity_checks > 0 && point.os_threads < expected && !all_worked).then(|| {
        format!("ran only {} of the {expected} threads expected in /proc", point.os_threads)
    })
}

fn left_cores(samples: &[&Sample], method: &Method) -> Option<String> {
    let strays = samples.iter().map(|sample| sample.stray_threads).max().filter(|&n| n > 0)?;
    Some(format!("let {} off {}", super::threads(strays), method.cores.in_words()))
}

fn unwatched(point: &Point) -> Option<String> {
    (point.affinity_checks == 0).then(|| "was never seen in /proc".to_owned())
}

/// A late search that was repeated, and was then on time, does not count.
fn overran(point: &Point, samples: &[&Sample], method: &Method) -> Option<String> {
    let late = samples.iter().filter(|sample| is_late(sample, method)).count();
    let stands = super::latest(samples.iter().copied()).iter().any(|it| is_late(it, method));
    let (worst_ms, searches) = (point.worst_overrun_ms, samples.len());
    stands.then(|| {
        format!("overran its time by up to {worst_ms:.0} ms, in {late} of {searches} searches")
    })
}

/// Threads that have a core each widen the search, and are stronger at less depth.
///
/// Unlike the speed test, this one makes no allowance for the number of counts: a mistake here
/// falls back towards one thread, which is the safe side.
fn shallower(point: &Point, run: &Run) -> Option<String> {
    let cores = run.machine.cpu_quota_cores.unwrap_or(f64::MAX).min(run.method.cores.len() as f64);
    let shares_a_core = f64::from(point.threads) > cores.ceil();
    let gain = point.depth_gain.filter(|_| shares_a_core)?;
    (gain.interval?.high < 0.0)
        .then(|| format!("searched {:.1} plies less deep than 1 thread", -gain.mean))
}
