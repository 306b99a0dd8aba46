//! Who comes first, and what that shows.

use stats::{Elo, Finding, Lead, Ratings, Verdict};

use super::{HeadToHead, Standing};
use crate::driver::Setup;
use crate::{Format, Tally};

/// Those on the list, best first.
pub fn standings(setup: &Setup, tally: &Tally, ratings: &Ratings) -> Vec<Standing> {
    let list = &setup.roster.list;
    let mut standings = Vec::from_iter(list.iter().map(|&it| Standing::of(it, setup, tally)));
    let points = Vec::from_iter(standings.iter().map(|it| (it.entrant, it.points)));
    let average = ratings.average();
    for standing in &mut standings {
        let entrant = standing.entrant;
        standing.is_in_average = Some(average.contains(&entrant));
        standing.rating = match list[..] {
            // Two entrants play a match, and each lies half of its difference from their average.
            [one, other] => {
                let opponent = if entrant == one { other } else { one };
                Elo::from_pairs(tally.meeting([entrant, opponent]).new_pairs).map(Elo::halved)
            }
            _ => ratings.over(&average, entrant),
        };
        let weighted =
            points.iter().map(|&(it, total)| tally.meeting([entrant, it]).points[0] * total);
        standing.tie_break = (setup.format == Format::RoundRobin).then(|| weighted.sum());
    }

    let merit = |standing: &Standing| match standing.tie_break {
        Some(tie_break) => [standing.points, tie_break],
        // In a gauntlet the entrants play different numbers of games, so points cannot rank them.
        None => [
            f64::from(standing.rating.is_some()),
            (ratings.strength(standing.entrant) * 1e3).round(),
        ],
    };
    let merits = Vec::from_iter(standings.iter().map(merit));
    for (standing, own) in standings.iter_mut().zip(&merits) {
        standing.place = 1 + merits.iter().filter(|&other| other > own).count();
    }
    standings.sort_by_key(|standing| standing.place);
    let order = Vec::from_iter(standings.iter().map(|standing| standing.entrant));
    for standing in &mut standings {
        let meetings = order.iter().map(|&opponent| tally.meeting([standing.entrant, opponent]));
        standing.against =
            meetings.map(|it| HeadToHead { points: it.points[0], games: it.games }).collect();
    }
    standings
}

/// From ranked `standings`. They are not `is_whole` while games are missing, as in a shard.
pub fn finding(
    standings: &[Standing],
    is_whole: bool,
    tally: &Tally,
    ratings: &Ratings,
) -> Finding {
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
    let is_tied = leader.tie_break.is_some() && rivals[0].points == *points;
    let how = if is_tied { " on the tie-break" } else { "" };
    let first = format!("{name} is first{so_far}{how} with {points} of {games} points");
    if !leader.violations.is_empty() {
        return Finding::inconclusive(format!("{first}, but has a violation"));
    }
    let is_beaten = |rival: &&Standing| {
        let (players, comparisons) = ([leader.entrant, rival.entrant], rivals.len());
        Lead::among(tally.meeting(players).new_pairs, comparisons) == Lead::Ahead
            || comparisons > 1 && ratings.is_clearly_stronger(players, comparisons)
    };
    match rivals.iter().find(|rival| !is_beaten(rival)) {
        Some(rival) => unclear(format!("{first}, but is not clearly stronger than {}", rival.name)),
        None => Finding::new(Verdict::Differs, format!("{first}, and is clearly the strongest")),
    }
}
