//! Who comes first, and what that shows.

use super::{Standing, TournamentSummary};
use stats::Ratings;

/// Sorts standings that are in the order of entry, and states the finding.
pub fn rank(summary: &mut TournamentSummary, ratings: &Ratings) {
    let standings = &mut summary.standings;
    let merit = |standing: &Standing| {
        // In a gauntlet the entrants play different numbers of games, so points cannot rank them.
        if summary.gauntlet {
            let strength = (ratings.strength(standing.entrant) * 1e6).round();
            return [f64::from(standing.rating.is_some()), strength];
        }
        let results = standing.against.iter().zip(standings.iter());
        let sonneborn_berger = results.map(|(result, opponent)| result.points * opponent.points);
        [standing.points, sonneborn_berger.sum()]
    };
    let merits = Vec::from_iter(standings.iter().map(merit));
    for standing in standings.iter_mut() {
        standing.place = 1 + merits.iter().filter(|&&it| it > merits[standing.entrant]).count();
    }
    standings.sort_by_key(|standing| standing.place);
    let order = Vec::from_iter(standings.iter().map(|standing| standing.entrant));
    for standing in standings.iter_mut() {
        standing.against = order.iter().map(|&opponent| standing.against[opponent]).collect();
    }
    summary.finding = finding(summary, ratings);
}

fn finding(summary: &TournamentSummary, ratings: &Ratings) -> String {
    let [leader, rivals @ ..] = &summary.standings[..] else { return String::new() };
    let Standing { name, points, games, .. } = leader;
    if summary.games == 0 {
        return "No game has been played".to_owned();
    }
    let so_far = if summary.finished && summary.settings.shard.is_none() { "" } else { " so far" };
    match &Vec::from_iter(rivals.iter().filter(|rival| rival.place == 1))[..] {
        [] => {}
        [equal] => return format!("{name} and {} share first place{so_far}", equal.name),
        equals => return format!("{} entrants share first place{so_far}", equals.len() + 1),
    }
    let first = format!("{name} is first{so_far} with {points} of {games} points");
    if !leader.violations.is_empty() {
        return format!("{first}, but has a violation");
    }
    match rivals.iter().find(|it| !ratings.is_clearly_stronger(leader.entrant, it.entrant)) {
        Some(rival) => format!("{first}, but is not clearly stronger than {}", rival.name),
        None => format!("{first}, and is clearly the strongest"),
    }
}
