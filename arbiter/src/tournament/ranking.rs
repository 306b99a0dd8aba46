//! Who comes first, and what that shows.

use stats::{Finding, Ratings, Verdict};

use super::Standing;

/// Sorts standings that are in the order of entry.
pub fn rank(mut standings: Vec<Standing>, is_gauntlet: bool, ratings: &Ratings) -> Vec<Standing> {
    let merit = |standing: &Standing| {
        // In a gauntlet the entrants play different numbers of games, so points cannot rank them.
        if is_gauntlet {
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
    standings
}

/// From ranked `standings`. They are not `is_whole` while games are missing, as in a shard.
pub fn finding(standings: &[Standing], is_whole: bool, ratings: &Ratings) -> Finding {
    let (leader, rivals) = (&standings[0], &standings[1..]);
    let Standing { name, points, games, .. } = leader;
    if standings.iter().all(|standing| standing.games == 0) {
        return Finding::inconclusive("No game has been played");
    }
    let so_far = if is_whole { "" } else { " so far" };
    let unclear = |headline| Finding::new(Verdict::NoClearDifference, headline);
    match &Vec::from_iter(rivals.iter().filter(|rival| rival.place == 1))[..] {
        [] => {}
        [equal] => return unclear(format!("{name} and {} share first place{so_far}", equal.name)),
        equals => {
            return unclear(format!("{} entrants share first place{so_far}", equals.len() + 1));
        }
    }
    let first = format!("{name} is first{so_far} with {points} of {games} points");
    if !leader.violations.is_empty() {
        return Finding::inconclusive(format!("{first}, but has a violation"));
    }
    match rivals.iter().find(|it| !ratings.is_clearly_stronger(leader.entrant, it.entrant)) {
        Some(rival) => unclear(format!("{first}, but is not clearly stronger than {}", rival.name)),
        None => Finding::new(Verdict::Differs, format!("{first}, and is clearly the strongest")),
    }
}
