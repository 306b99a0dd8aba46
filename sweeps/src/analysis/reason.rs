//! The sentence that says why a count won.

use super::pick::{SafePick, TOLERANCE, within_tolerance};
use super::threads;
use crate::{Duel, Point};

pub(super) fn for_safe_pick(pick: &SafePick, peak: &Point, points: &[Point]) -> String {
    let SafePick { chosen, best } = *pick;
    let tolerance = TOLERANCE * 100.0;
    let eligible = points.iter().filter(|point| point.vetoes.is_empty()).count();
    let smallest = points.iter().find(|point| point.vetoes.is_empty());
    let merit = if points.len() == 1 {
        "it is the only count measured".to_owned()
    } else if eligible == 1 && chosen.threads == peak.threads {
        "it has the highest nps, and every other count is vetoed".to_owned()
    } else if eligible == 1 {
        "it is the only count with no veto".to_owned()
    } else if chosen.threads == best.threads {
        let among = if peak.vetoes.is_empty() { "" } else { " with no veto" };
        let lead = smallest.filter(|point| point.threads < chosen.threads).map(|point| {
            format!(
                ", at {:.2} times the nps of {}",
                chosen.nps / point.nps,
                threads(point.threads)
            )
        });
        format!("it is the fastest count{among}{}", lead.unwrap_or_default())
    } else if within_tolerance(chosen, best) {
        format!(
            "it is the smallest count within {tolerance:.0}% of the best nps with no veto, at {}",
            threads(best.threads)
        )
    } else {
        format!(
            "the {:.1}% more nps at {}, the best count with no veto, is within the noise",
            lead_percent(best, chosen),
            threads(best.threads)
        )
    };
    let aside = peak.vetoes.first().map(|veto| {
        let (count, lead) = (threads(peak.threads), lead_percent(peak, chosen));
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

fn lead_percent(faster: &Point, slower: &Point) -> f64 {
    (faster.nps / slower.nps - 1.0) * 100.0
}
