//! The sentence that says why a count won.

use super::pick::TOLERANCE;
use super::threads;
use crate::{Duel, Point};
use stats::Finding;

pub(super) fn for_safe_pick(
    chosen: &Point,
    peak: &Point,
    points: &[Point],
    finding: &Finding,
) -> String {
    let eligible: Vec<&Point> = points.iter().filter(|point| point.vetoes.is_empty()).collect();
    let unbeaten =
        format!("no count without a veto is clearly more than {:.0}% faster", TOLERANCE * 100.0);
    let merit = match eligible[..] {
        _ if points.len() == 1 => "it is the only count measured".to_owned(),
        [_] => "it is the only count with no veto".to_owned(),
        [smallest, ..] if smallest.threads < chosen.threads => {
            let (ratio, smallest) = (chosen.nps / smallest.nps, threads(smallest.threads));
            format!("it has {ratio:.2} times the nps of {smallest}, and {unbeaten}")
        }
        _ => unbeaten,
    };
    // The finding has judged the peak only against the baseline.
    let count = threads(peak.threads);
    let is_baseline = chosen.speedup.is_some_and(|ratio| ratio.mean == 1.0);
    let real = finding.differences.iter().find(|it| it.name == count && is_baseline);
    let aside = real.zip(peak.vetoes.first()).map(|(gain, veto)| {
        let lead = (gain.estimate.mean - 1.0) * 100.0;
        format!(", while the bare peak at {count} has {lead:.1}% more nps but {}", veto.reason)
    });
    format!("Use {}: {merit}{}.", threads(chosen.threads), aside.unwrap_or_default())
}

pub(super) fn for_peak(peak: &Point) -> String {
    let despite = peak.vetoes.first().map(|veto| format!(", although it {}", veto.reason));
    let (count, despite) = (threads(peak.threads), despite.unwrap_or_default());
    format!("Use {count}: it has the highest nps, which is all that --pick nps asks{despite}.")
}

pub(super) fn for_duel(duel: &Duel) -> String {
    format!(
        "Use {}: it beat the measured pick, {}, by {:.0} Elo over {} games.",
        threads(duel.threads),
        threads(duel.against_threads),
        duel.elo,
        duel.games
    )
}

pub(super) fn for_no_pick(points: &[Point]) -> String {
    match points.iter().find_map(|point| Some((point.threads, point.vetoes.first()?))) {
        Some((count, veto)) => {
            format!("No pick: every count is vetoed; at {} it {}.", threads(count), veto.reason)
        }
        None => "No pick: no count was measured.".to_owned(),
    }
}
