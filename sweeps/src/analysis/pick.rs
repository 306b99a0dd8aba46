//! The safe pick: the smallest count with no veto that is as fast as the best such count.

use super::readings::{Mean, Readings};
use crate::Point;

/// A count this close to the best is as good, however precise the measurement.
pub(super) const TOLERANCE: f64 = 0.03;
/// The chance that noise alone moves the pick off the smallest of several equally fast counts.
const FALSE_ALARM: f64 = 0.01;

pub(super) struct Candidate<'a> {
    pub point: &'a Point,
    pub log_nps: Readings,
}

pub(super) struct SafePick<'a> {
    pub chosen: &'a Point,
    /// The fastest count with no veto.
    pub best: &'a Point,
}

/// The fastest point; the smaller count wins a tie.
pub(super) fn fastest<'a>(points: impl IntoIterator<Item = &'a Point>) -> Option<&'a Point> {
    points.into_iter().reduce(|best, point| if point.nps > best.nps { point } else { best })
}

pub(super) fn within_tolerance(point: &Point, best: &Point) -> bool {
    point.nps >= best.nps * (1.0 - TOLERANCE)
}

/// `candidates` are the counts with no veto, ascending.
pub(super) fn safe_pick<'a>(candidates: &[Candidate<'a>]) -> Option<SafePick<'a>> {
    let best = fastest(candidates.iter().map(|candidate| candidate.point))?;
    let leader = candidates.iter().find(|candidate| candidate.point.threads == best.threads)?;
    let noise = pooled_noise(candidates);
    // The best is the luckiest of all the others, so they share the chance of a false alarm.
    let tail = FALSE_ALARM / (candidates.len() - 1).max(1) as f64;
    let significantly_slower = |candidate: &Candidate| {
        let lead = leader.log_nps.minus(&candidate.log_nps).mean()?;
        // A pair's own error prevails where it is larger: one spoiled repeat must not decide.
        let lead = Mean { value: lead.value, error: lead.error.max(noise.error), ..noise };
        Some(lead.value > lead.margin(tail)?)
    };
    let as_fast = |candidate: &&Candidate| {
        within_tolerance(candidate.point, best) || significantly_slower(candidate) != Some(true)
    };
    Some(SafePick { chosen: candidates.iter().find(as_fast)?.point, best })
}

/// The error of a difference between two counts, from all pairs of them. That is the residual of
/// a two-way analysis of variance, which a few repeats measure far better than one pair's error.
fn pooled_noise(candidates: &[Candidate]) -> Mean {
    let mut differences = Vec::new();
    for (index, first) in candidates.iter().enumerate() {
        let against = |second: &Candidate| first.log_nps.minus(&second.log_nps).mean();
        differences.extend(candidates[..index].iter().filter_map(against));
    }
    let variance: f64 = differences.iter().map(|difference| difference.error.powi(2)).sum();
    let freedom = differences.iter().map(|difference| difference.freedom).min().unwrap_or(0);
    Mean {
        value: 0.0,
        error: (variance / differences.len().max(1) as f64).sqrt(),
        freedom: freedom * (candidates.len() - 1),
    }
}
