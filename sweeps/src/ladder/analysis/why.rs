//! The headline of a sweep in which depth, and not nps alone, decides the pick.

use stats::{Finding, Verdict, relative};

use super::threads;
use crate::{Point, SweepSummary, VetoCause};

/// More threads are "no faster" if none can have gained more than this ratio.
const TRIFLE: f64 = 1.03;

/// The finding on nps, with the depth that is lost in its headline.
pub(super) fn with_depth(sweep: &SweepSummary, finding: Finding) -> Finding {
    let is_judged = finding.verdict != Verdict::Inconclusive;
    let is_upset = sweep.duels.iter().any(|duel| duel.rival_wins);
    match headline(sweep, &finding).filter(|_| is_judged && !is_upset) {
        Some(headline) => Finding { headline, ..finding },
        None => finding,
    }
}

/// The start of a reason that goes on to say why nps could not be compared. It may be empty.
pub(super) fn depth_alone(sweep: &SweepSummary) -> String {
    let (depth, pick) = (sweep.depth_finding(), sweep.recommended_threads.unwrap_or(u32::MAX));
    let more = sweep.points.iter().filter(|point| point.threads > pick);
    let plies = more.filter_map(|point| plies_lost(&depth, point)).reduce(f64::max);
    plies.map(|plies| format!("more search up to {plies:.1} plies less deep; ")).unwrap_or_default()
}

/// How `point` differs from the baseline, if it clearly does.
fn real(finding: &Finding, point: &Point) -> Option<f64> {
    let difference = finding.differences.iter().find(|it| it.name == threads(point.threads));
    difference.map(|it| it.estimate.mean)
}

/// Only where that counts against it.
fn plies_lost(depth: &Finding, point: &Point) -> Option<f64> {
    let is_vetoed = point.vetoes.iter().any(|veto| veto.cause == VetoCause::Shallower);
    real(depth, point).filter(|&plies| is_vetoed && plies < 0.0).map(|plies| -plies)
}

fn headline(sweep: &SweepSummary, speed: &Finding) -> Option<String> {
    let (pick, baseline) = (sweep.point(sweep.recommended_threads?)?, sweep.baseline()?);
    let depth = sweep.depth_finding();
    let gain = |point: &Point| real(speed, point).filter(|&ratio| ratio > 1.0);
    let plies_lost = |point: &Point| plies_lost(&depth, point);
    let faster = |ratio: f64| format!("{} {}", relative(ratio.ln()), threads(baseline.threads));
    let more = || sweep.points.iter().filter(|point| point.threads > pick.threads);
    let fastest = more().filter_map(|it| Some((it, gain(it)?))).max_by(|a, b| a.1.total_cmp(&b.1));

    let reason = match (plies_lost(pick), gain(pick), fastest) {
        (Some(plies), Some(ratio), _) => {
            format!("it has {}, but searches {plies:.1} plies less deep", faster(ratio))
        }
        (Some(plies), None, _) => format!(
            "it is the nps peak, but is not clearly faster than {}, and searches {plies:.1} plies less deep",
            threads(baseline.threads)
        ),
        (None, Some(_), _) => return None,
        (None, None, Some((point, ratio))) => {
            let (count, plies) = (threads(point.threads), plies_lost(point)?);
            format!("{count} have {}, but search {plies:.1} plies less deep", faster(ratio))
        }
        (None, None, None) => {
            let plies = more().filter_map(plies_lost).reduce(f64::max)?;
            let is_bounded = |it: &Point| {
                it.speedup.and_then(|it| it.interval).is_some_and(|to| to.high <= TRIFLE)
            };
            let how = if more().all(is_bounded) { "no" } else { "not clearly" };
            format!("more are {how} faster, and search up to {plies:.1} plies less deep")
        }
    };
    Some(format!("Use {}: {reason}", threads(pick.threads)))
}
