//! From samples to the summary. Nothing here touches a process or a clock.

mod finding;
mod pick;
mod point;
mod readings;
mod reason;
mod speed;
#[cfg(test)]
mod tests;
mod veto;
mod warnings;
mod why;

use std::collections::BTreeMap;

use super::threads;
use crate::rig::{FORMAT, Record, ended_early};
use crate::{Gap, GapCause, Method, PickRule, Point, Run, Sample, SweepSummary};
use pick::Candidate;
use speed::Speeds;
pub(crate) use veto::is_late;

type ByCount<'a> = BTreeMap<u32, Vec<&'a Sample>>;

impl SweepSummary {
    /// A sentence on how the largest count's threads shared the cores, if they were a crowd.
    pub fn turns(&self) -> Option<String> {
        let (crowd, movetime_ms) = (self.method.crowd(), self.method.movetime_ms);
        let largest = self.points.last().filter(|point| point.threads > crowd)?;
        let who = match largest.working_threads.map(|working| working.mean.round()) {
            Some(working) if working >= largest.threads.into() => "all got one".to_owned(),
            Some(working) => format!("about {working} got one"),
            None => "not all may have got one".to_owned(),
        };
        Some(format!(
            "Above {crowd}, threads take turns: of {}, {who} in a search of {movetime_ms} ms.",
            largest.threads
        ))
    }
}

pub(crate) fn summarise(run: &Run, samples: &[Sample]) -> SweepSummary {
    let standing = latest(samples);
    let used = full_length(&standing, &run.method);
    let mut by_count = ByCount::new();
    for &sample in &used {
        by_count.entry(sample.threads).or_default().push(sample);
    }
    let speeds = Speeds::measured(&by_count, run);
    let points = points(&by_count, &speeds, samples, run);
    let fair = Speeds::uncontested(&by_count, run).log_ratios;
    let eligible = points.iter().filter(|point| point.vetoes.is_empty());
    let candidates: Vec<Candidate> = eligible
        .map(|point| Candidate { point, speed: fair.get(&point.threads).copied() })
        .collect();
    let (safe, peak) = (pick::safe_pick(&candidates), pick::fastest(&points));
    let upset = run.duels.iter().filter(|d| d.rival_wins).max_by(|a, b| a.elo.total_cmp(&b.elo));
    let by_rule = if run.method.pick == PickRule::Nps { peak } else { safe };
    let mut summary = SweepSummary {
        format: FORMAT,
        kind: Run::KIND.to_owned(),
        started: run.started.clone(),
        finished: run.finished,
        recommended_threads: upset.map(|duel| duel.threads).or(by_rule.map(|it| it.threads)),
        safe_threads: safe.map(|safe| safe.threads),
        peak_nps_threads: peak.map(|peak| peak.threads),
        gaps: gaps(run, &standing, &by_count),
        duels: run.duels.clone(),
        points: points.clone(),
        unavailable: run.unavailable.clone(),
        engine: run.engine.clone(),
        machine: run.machine.clone(),
        method: run.method.clone(),
        ..SweepSummary::default()
    };
    summary.warnings = warnings::warnings(run, samples, &used, &summary);
    let finding = finding::of_speed(&summary, &speeds);
    summary.reason = match (upset, run.method.pick, safe, peak) {
        (Some(duel), ..) => reason::for_duel(duel),
        (_, PickRule::Nps, _, Some(peak)) => reason::for_peak(peak),
        (.., Some(safe), Some(peak)) => reason::for_safe_pick(safe, peak, &points, &finding),
        _ => reason::for_no_pick(&points),
    };
    SweepSummary { finding: Some(finding), ..summary }
}

/// The searches that were not repeated later.
fn latest<'a>(samples: impl IntoIterator<Item = &'a Sample>) -> Vec<&'a Sample> {
    let mut by_key = BTreeMap::new();
    samples.into_iter().for_each(|sample| _ = by_key.insert(sample.key(), sample));
    by_key.into_values().collect()
}

fn points(by_count: &ByCount, speeds: &Speeds, all: &[Sample], run: &Run) -> Vec<Point> {
    let one_thread = by_count.get(&1).map_or(&[][..], Vec::as_slice);
    let mut points = Vec::<Point>::new();
    for samples in by_count.values() {
        let mut point = point::point(samples, one_thread, &run.method);
        speeds.fill_in(&mut point, by_count, run);
        let own: Vec<&Sample> = all.iter().filter(|s| s.threads == point.threads).collect();
        let standing = latest(own.iter().copied());
        let overruns = standing.iter().map(|sample| point::overrun_ms(sample, &run.method));
        point.worst_overrun_ms = overruns.fold(0.0, f64::max);
        point.vetoes = veto::vetoes(&point, points.first().unwrap_or(&point), &own, run);
        points.push(point);
    }
    points
}

/// The searches that used their time and counted nodes. A position that mostly does not goes
/// altogether, so that every count is judged on the same ones.
fn full_length<'a>(samples: &[&'a Sample], method: &Method) -> Vec<&'a Sample> {
    let is_full = |s: &Sample| s.nodes > 0 && !ended_early(s.elapsed_ms, method.movetime_ms);
    let mut balance = BTreeMap::<u32, i64>::new();
    for sample in samples {
        *balance.entry(sample.position).or_default() += if is_full(sample) { 1 } else { -1 };
    }
    samples.iter().copied().filter(|s| balance[&s.position] >= 0 && is_full(s)).collect()
}

fn gaps(run: &Run, samples: &[&Sample], measured: &ByCount) -> Vec<Gap> {
    let gap = |&threads: &u32| {
        let recorded = run.gaps.iter().find(|gap| gap.threads == threads).cloned();
        let own = || samples.iter().filter(|sample| sample.threads == threads);
        let reason = match own().all(|s| ended_early(s.elapsed_ms, run.method.movetime_ms)) {
            false if own().all(|sample| sample.nodes == 0) => "it reported 0 nodes",
            _ => "its searches ended before their time",
        };
        let failed = |_| Gap { threads, cause: GapCause::Failed, reason: reason.to_owned() };
        recorded.or(own().next().map(failed))
    };
    let missing = run.method.threads.iter().filter(|count| !measured.contains_key(count));
    missing.filter_map(gap).collect()
}
