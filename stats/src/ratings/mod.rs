//! Ratings from all the games of a tournament together: the Bradley-Terry model.
//!
//! A draw is half a win and half a loss. Draws and paired openings vary less than that assumes, so
//! the intervals err on the wide side. Where one group won every game against another, the gap
//! between them has no estimate, and whatever depends on it has at most a bound.

mod fit;
#[cfg(test)]
mod tests;

use std::f64::consts::LN_10;

use statrs::distribution::{ChiSquared, ContinuousCDF};

use self::fit::{Matrix, Tether, dot, log_likelihood, maximise};
use crate::Elo;
use crate::likelihood::{ERROR_RATE, critical_chi_squared};

const ELO_PER_LOGIT: f64 = 400.0 / LN_10;
const BOUND_PRECISION_LOGITS: f64 = 1e-3;

/// The games between two players, and the points that the first took from them.
#[derive(Clone, Copy, Debug)]
pub struct Encounter {
    /// Their indices.
    pub players: [usize; 2],
    /// How many games they played.
    pub games: f64,
    /// The first one's points.
    pub points: f64,
}

/// The strengths that explain some encounters best.
pub struct Ratings<'a> {
    encounters: &'a [Encounter],
    /// In logits.
    strengths: Vec<f64>,
    covariance: Matrix,
    /// Whether a chain of wins and draws leads from one player to another. Where none does, nothing
    /// limits how much weaker the first may be.
    reaches: Vec<Vec<bool>>,
}

impl<'a> Ratings<'a> {
    /// Fits so many `players`.
    pub fn fit(players: usize, encounters: &'a [Encounter]) -> Self {
        let mut strengths = vec![0.0; players];
        let covariance = maximise(encounters, &mut strengths, None);
        Self { encounters, strengths, covariance, reaches: chains(players, encounters) }
    }

    /// The players whose average the ratings are counted from. One that is not within a finite
    /// distance of the others would take everyone's estimate away, so it is left out if it can be.
    pub fn average(&self) -> Vec<usize> {
        let played = Vec::from_iter((0..self.strengths.len()).filter(|&it| self.has_played(it)));
        let group_of = |&player: &usize| {
            Vec::from_iter(
                played
                    .iter()
                    .copied()
                    .filter(|&it| self.reaches[player][it] && self.reaches[it][player]),
            )
        };
        let majority = played.iter().map(group_of).find(|group| 2 * group.len() > played.len());
        let has_mixed_results = |&player: &usize| {
            let others = || played.iter().filter(move |&&it| it != player);
            others().any(|&it| self.reaches[player][it])
                && others().any(|&it| self.reaches[it][player])
        };
        let mixed = Vec::from_iter(played.iter().copied().filter(has_mixed_results));
        majority.unwrap_or(if mixed.len() > 1 { mixed } else { played })
    }

    /// The Elo of `player` over the mean of the `average` players, or `None` before its first game.
    pub fn over(&self, average: &[usize], player: usize) -> Option<Elo> {
        let mut weights = vec![0.0; self.strengths.len()];
        average.iter().for_each(|&it| weights[it] = -1.0 / average.len() as f64);
        weights[player] += 1.0;
        let has_floor = average.iter().all(|&it| self.reaches[player][it]);
        let has_ceiling = average.iter().all(|&it| self.reaches[it][player]);
        self.has_played(player).then(|| {
            if !has_floor || !has_ceiling {
                let bound = |way| ELO_PER_LOGIT * self.bound(&weights, way);
                return Elo {
                    estimate: None,
                    low: has_floor.then(|| bound(-1.0)),
                    high: has_ceiling.then(|| bound(1.0)),
                };
            }
            let spread = Vec::from_iter(self.covariance.iter().map(|row| dot(row, &weights)));
            let margin = ELO_PER_LOGIT * (critical_chi_squared(1) * dot(&spread, &weights)).sqrt();
            let elo = ELO_PER_LOGIT * dot(&self.strengths, &weights);
            Elo { estimate: Some(elo), low: Some(elo - margin), high: Some(elo + margin) }
        })
    }

    /// A finite figure to rank by, also for a perfect score.
    pub fn strength(&self, player: usize) -> f64 {
        self.strengths[player]
    }

    /// Whether a likelihood-ratio test finds `player` stronger than `rival`, as one of so many
    /// `comparisons`. As in a match, the two games of an opening count as one observation.
    pub fn is_clearly_stronger(&self, [player, rival]: [usize; 2], comparisons: usize) -> bool {
        let mut weights = vec![0.0; self.strengths.len()];
        (weights[player], weights[rival]) = (1.0, -1.0);
        let equal = Tether { weights: &weights, value: 0.0 };
        self.strengths[player] > self.strengths[rival]
            && self.deviance(equal, &mut self.strengths.clone()) / 2.0
                > critical_chi_squared(comparisons)
    }

    /// One fewer than the groups that lie an unlimited distance apart.
    fn endless_gaps(&self) -> usize {
        let is_first_of_group = |&player: &usize| {
            self.has_played(player)
                && (0..player).all(|it| !(self.reaches[player][it] && self.reaches[it][player]))
        };
        (0..self.strengths.len()).filter(is_first_of_group).count().saturating_sub(1)
    }

    fn has_played(&self, player: usize) -> bool {
        self.encounters.iter().any(|encounter| encounter.players.contains(&player))
    }

    /// The farthest value of a weighted sum, down or up as `way` is −1 or 1, that a
    /// likelihood-ratio test does not reject.
    fn bound(&self, weights: &[f64], way: f64) -> f64 {
        // Every endless gap explains its games perfectly, so each takes a degree of freedom.
        let gaps = ChiSquared::new(self.endless_gaps().max(1) as f64).expect("above zero");
        let critical = gaps.inverse_cdf(1.0 - ERROR_RATE);
        let (mut value, mut step) = (dot(&self.strengths, weights), 1.0);
        let (mut strengths, mut has_overshot) = (self.strengths.clone(), false);
        while step > BOUND_PRECISION_LOGITS {
            let tether = Tether { weights, value: value + way * step };
            if self.deviance(tether, &mut strengths) < critical {
                value = tether.value;
            } else {
                has_overshot = true;
            }
            step *= if has_overshot { 0.5 } else { 2.0 };
        }
        value
    }

    /// How much worse the games are explained under a `tether`. The fit begins at `strengths`.
    fn deviance(&self, tether: Tether, strengths: &mut Vec<f64>) -> f64 {
        maximise(self.encounters, strengths, Some(tether));
        2.0 * (log_likelihood(self.encounters, &self.strengths)
            - log_likelihood(self.encounters, strengths))
    }
}

/// Floyd and Warshall's closure of "took a point or half of one from".
fn chains(players: usize, encounters: &[Encounter]) -> Vec<Vec<bool>> {
    let own = |player| Vec::from_iter((0..players).map(|other| other == player));
    let mut reaches = Vec::from_iter((0..players).map(own));
    for &Encounter { players: [one, other], games, points } in encounters {
        reaches[one][other] |= points > 0.0;
        reaches[other][one] |= points < games;
    }
    for via in 0..players {
        let onward = reaches[via].clone();
        for row in reaches.iter_mut().filter(|row| row[via]) {
            row.iter_mut().zip(&onward).for_each(|(cell, next)| *cell |= next);
        }
    }
    reaches
}
