//! Ratings from all the games of a tournament together: the Bradley-Terry model.
//!
//! A draw is half a win and half a loss. Draws and paired openings vary less than that assumes, so
//! the intervals err on the wide side. Each player also has one imaginary draw against a player of
//! strength 0, which keeps every strength finite.

use std::f64::consts::LN_10;

use crate::Elo;
use crate::likelihood::critical_chi_squared;

const ELO_PER_LOGIT: f64 = 400.0 / LN_10;
const MOST_NEWTON_STEPS: usize = 100;
const SETTLED_LOGITS: f64 = 1e-9;

type Matrix = Vec<Vec<f64>>;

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
}

impl<'a> Ratings<'a> {
    /// Fits so many `players`.
    pub fn fit(players: usize, encounters: &'a [Encounter]) -> Self {
        let mut fit = Self { encounters, strengths: vec![0.0; players], covariance: Vec::new() };
        for _ in 0..MOST_NEWTON_STEPS {
            let (gradient, information) = fit.derivatives();
            fit.covariance = inverse(information);
            let steps: Vec<f64> = fit.covariance.iter().map(|row| dot(row, &gradient)).collect();
            // Far from the answer, a whole step can overshoot it.
            let longest = steps.iter().fold(0.0, |most: f64, step| most.max(step.abs()));
            fit.strengths
                .iter_mut()
                .zip(steps)
                .for_each(|(it, step)| *it += step / longest.max(1.0));
            if longest < SETTLED_LOGITS {
                break;
            }
        }
        fit
    }

    /// Each player's Elo over the average, or `None` before its first game.
    ///
    /// One that won or lost every game has a bound and no estimate. It is left out of the average,
    /// whose interval it would otherwise widen for everyone.
    pub fn over_average(&self) -> Vec<Option<Elo>> {
        let mut totals = vec![(0.0, 0.0); self.strengths.len()];
        for &Encounter { players, games, points } in self.encounters {
            for (player, own) in players.into_iter().zip([points, games - points]) {
                totals[player] = (totals[player].0 + own, totals[player].1 + games - own);
            }
        }
        let mut counted: Vec<_> = totals.iter().map(|&(won, lost)| won * lost > 0.0).collect();
        if counted.iter().filter(|&&it| it).count() < 2 {
            counted = totals.iter().map(|&(won, lost)| won + lost > 0.0).collect();
        }
        let share = 1.0 / counted.iter().filter(|&&it| it).count().max(1) as f64;
        let rating = |(player, &(won, lost)): (usize, &(f64, f64))| {
            let mut contrast = Vec::from_iter(counted.iter().map(|&it| -share * f64::from(it)));
            contrast[player] += 1.0;
            let spread = Vec::from_iter(self.covariance.iter().map(|row| dot(row, &contrast)));
            let margin = ELO_PER_LOGIT * (critical_chi_squared(1) * dot(&spread, &contrast)).sqrt();
            let elo = ELO_PER_LOGIT * dot(&self.strengths, &contrast);
            (won + lost > 0.0).then(|| Elo {
                estimate: (won * lost > 0.0).then_some(elo),
                low: (won > 0.0).then_some(elo - margin),
                high: (lost > 0.0).then_some(elo + margin),
            })
        };
        totals.iter().enumerate().map(rating).collect()
    }

    /// A finite figure to rank by, also for a perfect score.
    pub fn strength(&self, player: usize) -> f64 {
        self.strengths[player]
    }

    /// Whether a likelihood-ratio test finds `player` stronger than `rival`, allowing for its being
    /// compared with everyone.
    pub fn is_clearly_stronger(&self, player: usize, rival: usize) -> bool {
        let as_one = |encounter: &Encounter| Encounter {
            players: encounter.players.map(|it| if it == rival { player } else { it }),
            ..*encounter
        };
        let (players, merged) =
            (self.strengths.len(), Vec::from_iter(self.encounters.iter().map(as_one)));
        self.strengths[player] > self.strengths[rival]
            && 2.0 * (self.log_likelihood() - Ratings::fit(players, &merged).log_likelihood())
                > critical_chi_squared(players - 1)
    }

    fn log_likelihood(&self) -> f64 {
        let term = |&Encounter { players: [one, other], games, points }: &Encounter| {
            let lead = self.strengths[one] - self.strengths[other];
            points * expected_score(lead).ln() + (games - points) * expected_score(-lead).ln()
        };
        self.encounters.iter().map(term).sum()
    }

    /// The gradient of the log-likelihood, imaginary draws included, and its negated Hessian.
    fn derivatives(&self) -> (Vec<f64>, Matrix) {
        let players = self.strengths.len();
        let (mut gradient, mut information) = (Vec::new(), vec![vec![0.0; players]; players]);
        for (player, score) in self.strengths.iter().copied().map(expected_score).enumerate() {
            gradient.push(0.5 - score);
            information[player][player] = score * (1.0 - score);
        }
        for &Encounter { players: [one, other], games, points } in self.encounters {
            let score = expected_score(self.strengths[one] - self.strengths[other]);
            let (surprise, weight) = (points - games * score, games * score * (1.0 - score));
            for (own, opponent, sign) in [(one, other, 1.0), (other, one, -1.0)] {
                gradient[own] += sign * surprise;
                information[own][own] += weight;
                information[own][opponent] -= weight;
            }
        }
        (gradient, information)
    }
}

fn expected_score(lead: f64) -> f64 {
    1.0 / (1.0 + (-lead).exp())
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

/// Gauss-Jordan elimination in place. A positive definite matrix needs no search for a pivot.
fn inverse(mut matrix: Matrix) -> Matrix {
    for pivot in 0..matrix.len() {
        let mut pivot_row = std::mem::take(&mut matrix[pivot]);
        let divisor = std::mem::replace(&mut pivot_row[pivot], 1.0);
        pivot_row.iter_mut().for_each(|cell| *cell /= divisor);
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut().zip(&pivot_row).for_each(|(cell, above)| *cell -= factor * above);
        }
        matrix[pivot] = pivot_row;
    }
    matrix
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLANTED: [f64; 6] = [300.0, 150.0, 50.0, -50.0, -150.0, -300.0];

    /// A round-robin of `games` for each pairing, with `draws` as the share of draws among equals.
    fn simulate(elos: &[f64], games: u32, draws: f64, seed: u64) -> Vec<Encounter> {
        let mut random = fastrand::Rng::with_seed(seed);
        let pairings = (0..elos.len()).flat_map(|one| (0..one).map(move |other| [one, other]));
        let play = |players: [usize; 2]| {
            let score = 1.0 / (1.0 + 10_f64.powf((elos[players[1]] - elos[players[0]]) / 400.0));
            let half_draw = 2.0 * draws * score * (1.0 - score);
            let game =
                |luck| f64::from(luck < score - half_draw) + f64::from(luck < score + half_draw);
            let points = (0..games).map(|_| game(random.f64()) / 2.0).sum();
            Encounter { players, games: games.into(), points }
        };
        pairings.map(play).collect()
    }

    #[test]
    fn planted_strengths_are_recovered() {
        let encounters = simulate(&PLANTED, 2000, 0.3, 1);
        for (found, planted) in Ratings::fit(6, &encounters).over_average().iter().zip(PLANTED) {
            assert!((found.unwrap().estimate.unwrap() - planted).abs() < 10.0, "{found:?}");
        }
    }

    #[test]
    fn intervals_hold_the_planted_strength_nineteen_times_in_twenty() {
        for (draws, expected) in [(0.0, 0.935..0.965), (0.3, 0.95..0.995)] {
            let held = (0..500).map(|seed| {
                let found = Ratings::fit(6, &simulate(&PLANTED, 20, draws, seed)).over_average();
                let holds = |(found, planted): &(Elo, f64)| {
                    found.low.unwrap() < *planted && *planted < found.high.unwrap()
                };
                found.into_iter().flatten().zip(PLANTED).filter(holds).count()
            });
            let share = held.sum::<usize>() as f64 / 3000.0;
            assert!(expected.contains(&share), "{share} with draws at {draws}");
        }
    }

    #[test]
    fn among_equals_a_clear_winner_is_rare_and_a_real_one_is_found() {
        let has_winner = |elos: &[f64], games, seed| {
            let encounters = simulate(elos, games, 0.0, seed);
            let fit = Ratings::fit(6, &encounters);
            (0..6)
                .any(|one| (0..6).all(|other| one == other || fit.is_clearly_stronger(one, other)))
        };
        let two_equal_leaders = [200.0, 200.0, 0.0, 0.0, 0.0, 0.0];
        assert!((0..200).filter(|&seed| has_winner(&two_equal_leaders, 40, seed)).count() < 10);
        assert!(has_winner(&PLANTED, 100, 1));
    }

    #[test]
    fn a_perfect_score_is_a_bound_and_leaves_the_others_alone() {
        let mut encounters = simulate(&[50.0, -50.0], 400, 0.3, 1);
        let alone = Ratings::fit(2, &encounters).over_average()[0].unwrap();
        for opponent in 0..2 {
            encounters.push(Encounter { players: [2, opponent], games: 400.0, points: 400.0 });
            encounters.push(Encounter { players: [3, opponent], games: 400.0, points: 0.0 });
        }
        let [Some(first), _, Some(won), Some(lost), None] =
            Ratings::fit(5, &encounters).over_average()[..]
        else {
            panic!("the fifth has not played")
        };
        assert!((first.low.unwrap() - alone.low.unwrap()).abs() < 1.0);
        assert!(won.estimate.or(won.high).is_none() && (500.0..1500.0).contains(&won.low.unwrap()));
        assert!(lost.estimate.or(lost.low).is_none() && lost.high.unwrap() < -500.0);
    }
}
