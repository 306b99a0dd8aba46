//! The reasons for which the safe pick may not take a count, however fast it is.

use statrs::statistics::{Data, Median};

use super::point::overrun_ms;
use crate::{GapCause, Method, Point, Run, Sample, Veto, VetoCause};

pub(super) const OVERRUN_LIMIT_MS: f64 = 50.0;
/// With fewer searches than this, a single overrun is too large a share to be put down to chance.
const SEARCHES_TO_EXCUSE_ONE: usize = 4;

/// `smallest` is the lowest count measured, which shows how many threads the engine has anyway.
/// `samples` are all of the count's searches, even those that its means leave out.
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
    Some(format!("let {} off {}", super::threads(strays), method.cores.in_words()))
}

fn unwatched(point: &Point) -> Option<String> {
    (point.affinity_checks == 0).then(|| "was never seen in /proc".to_owned())
}

fn overran(point: &Point, samples: &[&Sample], method: &Method) -> Option<String> {
    let is_late = |sample: &&&Sample| overrun_ms(sample, method) > OVERRUN_LIMIT_MS;
    let late: Vec<_> = samples.iter().filter(is_late).collect();
    match late[..] {
        [] => None,
        [lone] if samples.len() >= SEARCHES_TO_EXCUSE_ONE && was_stalled(lone, samples, method) => {
            None
        }
        _ => Some(format!(
            "overran its time by up to {:.0} ms, in {} of {} searches",
            point.worst_overrun_ms,
            late.len(),
            samples.len()
        )),
    }
}

/// Whether the machine, and not the engine, made a search late: one such accident must not decide
/// the pick. An engine that sleeps or blocks is not running either, so the kernel must show where
/// the time went. What the machine takes from every search explains nothing.
fn was_stalled(late: &Sample, samples: &[&Sample], method: &Method) -> bool {
    let taken = |sample: &Sample| Some(sample.busy_share? + sample.steal_share?);
    let usual: Vec<f64> = samples.iter().filter_map(|sample| taken(sample)).collect();
    taken(late).is_some_and(|share| {
        let stall_ms = (share - Data::new(usual).median()) * late.elapsed_ms;
        overrun_ms(late, method) - stall_ms <= OVERRUN_LIMIT_MS && !kept_running(late, method)
    })
}

/// Whether the engine itself spent the extra time, as it can while another of its cores is taken.
fn kept_running(sample: &Sample, method: &Method) -> bool {
    let cores_in_use = method.cores_in_use(sample.threads);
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
