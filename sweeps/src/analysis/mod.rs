//! From samples to the summary. Nothing here touches a process or a clock.

mod pick;
mod point;
mod readings;
mod reason;
#[cfg(test)]
mod tests;
mod veto;
mod warnings;

use std::collections::BTreeMap;
use std::path::Path;

use crate::record::{FORMAT, KIND};
use crate::{Gap, GapCause, Method, PickRule, Point, Run, Sample, Summary};
use pick::Candidate;

/// A search that took less of its time than this found a mate or had no choice.
const EARLY_SHARE: f64 = 1.0 / 3.0;

type ByCount<'a> = BTreeMap<u32, Vec<&'a Sample>>;

impl Summary {
    /// Works the summary out again from `run.json` and `samples.csv` in `folder`.
    pub fn rebuild(folder: &Path) -> Result<Self, store::Error> {
        Ok(summarise(&Run::load(folder)?, &Sample::load(folder)?))
    }
}

pub(crate) fn summarise(run: &Run, samples: &[Sample]) -> Summary {
    let used = full_length(samples, &run.method);
    let mut by_count = ByCount::new();
    for &sample in &used {
        by_count.entry(sample.threads).or_default().push(sample);
    }
    let points = points(&by_count, samples, run);
    let candidates: Vec<Candidate> = points
        .iter()
        .filter(|point| point.vetoes.is_empty())
        .map(|point| Candidate {
            point,
            log_nps: point::uncontested_log_nps(&by_count[&point.threads]),
        })
        .collect();
    let safe = pick::safe_pick(&candidates);
    let peak = pick::fastest(&points);
    let upset = run.duels.iter().filter(|d| d.rival_wins).max_by(|a, b| a.elo.total_cmp(&b.elo));
    let (recommended_threads, reason) = match (upset, run.method.pick, &safe, peak) {
        (Some(duel), ..) => (Some(duel.threads), reason::for_duel(duel)),
        (_, PickRule::Nps, _, Some(peak)) => (Some(peak.threads), reason::for_peak(peak)),
        (_, PickRule::Safe, Some(safe), Some(peak)) => {
            (Some(safe.chosen.threads), reason::for_safe_pick(safe, peak, &points))
        }
        _ => (None, reason::for_no_pick(&points)),
    };
    let mut summary = Summary {
        format: FORMAT,
        kind: KIND.to_owned(),
        started: run.started.clone(),
        finished: run.finished,
        recommended_threads,
        safe_threads: safe.map(|safe| safe.chosen.threads),
        peak_nps_threads: peak.map(|peak| peak.threads),
        reason,
        gaps: gaps(run, samples, &by_count),
        duels: run.duels.clone(),
        warnings: Vec::new(),
        points,
        unavailable: run.unavailable.clone(),
        engine: run.engine.clone(),
        machine: run.machine.clone(),
        method: run.method.clone(),
    };
    summary.warnings = warnings::warnings(run, samples, &used, &summary);
    summary
}

fn points(by_count: &ByCount, all: &[Sample], run: &Run) -> Vec<Point> {
    let one_thread = by_count.get(&1).map_or(&[][..], Vec::as_slice);
    let mut points = Vec::<Point>::new();
    for samples in by_count.values() {
        let mut point = point::point(samples, one_thread, &run.method);
        let own: Vec<&Sample> = all.iter().filter(|s| s.threads == point.threads).collect();
        let overruns = own.iter().map(|sample| point::overrun_ms(sample, &run.method));
        point.worst_overrun_ms = overruns.fold(0.0, f64::max);
        point.vetoes = veto::vetoes(&point, points.first().unwrap_or(&point), &own, run);
        points.push(point);
    }
    points
}

fn ended_early(sample: &Sample, method: &Method) -> bool {
    sample.nodes == 0 || sample.elapsed_ms < f64::from(method.movetime_ms) * EARLY_SHARE
}

/// The searches that used their time. A position that mostly ends early goes altogether, so that
/// every count is judged on the same ones.
fn full_length<'a>(samples: &'a [Sample], method: &Method) -> Vec<&'a Sample> {
    let mut balance = BTreeMap::<u32, i64>::new();
    for sample in samples {
        *balance.entry(sample.position).or_default() +=
            if ended_early(sample, method) { -1 } else { 1 };
    }
    samples.iter().filter(|s| balance[&s.position] >= 0 && !ended_early(s, method)).collect()
}

fn gaps(run: &Run, samples: &[Sample], measured: &ByCount) -> Vec<Gap> {
    let gap = |&threads: &u32| {
        let recorded = run.gaps.iter().find(|gap| gap.threads == threads).cloned();
        recorded.or_else(|| {
            samples.iter().any(|sample| sample.threads == threads).then(|| Gap {
                threads,
                cause: GapCause::Failed,
                reason: "its searches ended before their time".to_owned(),
            })
        })
    };
    run.method
        .threads
        .iter()
        .filter(|count| !measured.contains_key(count))
        .filter_map(gap)
        .collect()
}

/// "1 thread" or "22 threads".
pub fn threads(count: u32) -> String {
    format!("{count} thread{}", if count == 1 { "" } else { "s" })
}
