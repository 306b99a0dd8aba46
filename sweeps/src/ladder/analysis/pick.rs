//! The safe pick: the smallest count with no veto that no other such count clearly beats.

use crate::Point;
use stats::Mean;

/// A count this close to the best is as good, however precise the measurement.
pub(super) const TOLERANCE: f64 = 0.03;
/// The chance that noise alone moves the pick off the smallest of several counts that are as good.
const FALSE_ALARM: f64 = 0.01;

pub(super) struct Candidate<'a> {
    pub point: &'a Point,
    /// The logarithm of its speed over the baseline's.
    pub speed: Option<Mean>,
}

/// The fastest point; the smaller count wins a tie.
pub(super) fn fastest(points: &[Point]) -> Option<&Point> {
    points.iter().reduce(|best, point| if point.nps > best.nps { point } else { best })
}

/// `candidates` are the counts with no veto, ascending.
pub(super) fn safe_pick<'a>(candidates: &[Candidate<'a>]) -> Option<&'a Point> {
    // Any of the others could be the lucky one, so they share the chance of a false alarm.
    let tail = FALSE_ALARM / candidates.len().saturating_sub(1).max(1) as f64;
    let least_lead = |rival: &Candidate, over: &Candidate| {
        let lead = rival.speed?.minus(over.speed?);
        Some(lead.value - lead.margin(tail)?)
    };
    let is_beaten = |candidate: &Candidate| {
        let mut leads = candidates.iter().filter_map(|rival| least_lead(rival, candidate));
        leads.any(|lead| lead > TOLERANCE.ln_1p())
    };
    Some(candidates.iter().find(|candidate| !is_beaten(candidate))?.point)
}
