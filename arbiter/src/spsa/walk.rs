//! The course of the values, as a pure function of the games' results in the order of their saving.

use std::collections::HashMap;

use crate::driver::openings::mix;
use serde::{Deserialize, Serialize};

use super::Parameter;

/// How many steps chance alone moves an option in a whole run, as a standard deviation, if a pair's
/// wins less losses have a deviation of 1. It sets the rate, so a run of any length gets as far as
/// its games can justify.
const CHANCE_STEPS: f64 = 0.5;
const MOST_SNAPSHOTS: u32 = 200;
const DEVIATIONS_IN_95_PERCENT: f64 = 1.96;

/// The values after some games.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// The games that have moved them.
    pub games: u32,
    /// One for each option, before rounding to a whole number.
    pub values: Vec<f64>,
    /// An option with no effect is within this many of its steps of its first value, 19 times in 20.
    pub chance_steps: f64,
}

pub(super) struct Walk {
    parameters: Vec<Parameter>,
    pairs_due: u32,
    seed: u64,
    values: Vec<f64>,
    pairs_done: u32,
    /// The sum of the squares of all moves so far, in steps.
    scatter: f64,
    /// The result of each pair that has one game so far. It waits for the other, so that both are
    /// played with the same values and the luck of the opening cancels.
    open_pairs: HashMap<u32, i32>,
    trace: Vec<Snapshot>,
}

impl Walk {
    pub fn new(parameters: Vec<Parameter>, pairs_due: u32, seed: u64) -> Self {
        let values = parameters.iter().map(|it| it.first_value() as f64).collect();
        let (pairs_done, scatter, open_pairs, trace) = Default::default();
        Self { parameters, pairs_due, seed, values, pairs_done, scatter, open_pairs, trace }
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The values of the first and the second engine in `pair`. They differ in every option.
    pub fn trial(&self, pair: u32) -> [Vec<i64>; 2] {
        [1.0, -1.0].map(|side| {
            let options = self.parameters.iter().zip(&self.values).zip(self.directions(pair));
            let push = |((it, value), direction): ((&Parameter, &f64), f64)| {
                let pushed = (value + side * direction * it.step + 0.5).floor() as i64;
                let is_up = side * direction > 0.0;
                pushed.clamp(it.low + i64::from(is_up), it.high - i64::from(!is_up))
            };
            options.map(push).collect()
        })
    }

    /// Counts a game of `pair` that gave the first engine a `result` of 1, 0 or −1.
    pub fn learn(&mut self, pair: u32, result: i32) {
        let Some(other_result) = self.open_pairs.remove(&pair) else {
            self.open_pairs.insert(pair, result);
            return;
        };
        if self.pairs_done.is_multiple_of(self.pairs_due.div_ceil(MOST_SNAPSHOTS)) {
            self.trace.push(self.snapshot());
        }
        let steps = self.rate() * f64::from(result + other_result);
        let directions = self.directions(pair);
        for ((value, it), towards) in self.values.iter_mut().zip(&self.parameters).zip(directions) {
            *value = (*value + steps * towards * it.step).clamp(it.low as f64, it.high as f64);
        }
        self.scatter += steps.powi(2);
        self.pairs_done += 1;
    }

    /// From the first values to the present ones.
    pub fn trace(&self) -> Vec<Snapshot> {
        self.trace.iter().cloned().chain([self.snapshot()]).collect()
    }

    pub fn whole_values(&self) -> impl Iterator<Item = i64> {
        self.values.iter().map(|value| value.round() as i64)
    }

    fn snapshot(&self) -> Snapshot {
        let short = |value: f64| (value * 1000.0).round() / 1000.0;
        Snapshot {
            games: 2 * self.pairs_done,
            values: self.values.iter().copied().map(short).collect(),
            chance_steps: short(DEVIATIONS_IN_95_PERCENT * self.scatter.sqrt()),
        }
    }

    /// Steps for each net win. It falls in a straight line, so that the values settle, and its
    /// squares add up to about that of `CHANCE_STEPS`.
    fn rate(&self) -> f64 {
        let (due, done) = (f64::from(self.pairs_due), f64::from(self.pairs_done));
        CHANCE_STEPS * (3.0 / due).sqrt() * (1.0 - done / due)
    }

    /// Whether each option is pushed up or down for the first engine of `pair`.
    fn directions(&self, pair: u32) -> impl Iterator<Item = f64> + use<> {
        let of_pair = mix(mix(self.seed) ^ u64::from(pair));
        (0..).map(move |option: u64| if mix(of_pair ^ option) & 1 == 0 { 1.0 } else { -1.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parameter(start: i64, high: i64) -> Parameter {
        let step = (high as f64 / 10.0).max(0.5);
        Parameter { name: String::new(), start, low: 0, high, step }
    }

    /// Games between engines whose Elo is a function of their values; a third are drawn.
    fn tune(parameters: &[Parameter], pairs: u32, seed: u64, elo: fn(&[i64]) -> f64) -> Snapshot {
        let mut walk = Walk::new(parameters.to_vec(), pairs, seed);
        let mut random = fastrand::Rng::with_seed(seed);
        for pair in (0..2 * pairs).map(|game| game / 2) {
            let [first, second] = walk.trial(pair).map(|values| elo(&values));
            let score = 1.0 / (1.0 + 10_f64.powf((second - first) / 400.0));
            let luck = random.f64() - score;
            walk.learn(pair, i32::from(luck < -1.0 / 6.0) - i32::from(luck > 1.0 / 6.0));
        }
        walk.trace().pop().unwrap()
    }

    #[test]
    fn a_planted_optimum_is_found_and_an_option_with_no_effect_stays_near_its_start() {
        let parameters = [parameter(30, 100), parameter(800, 1000), parameter(50, 100)];
        let elo = |values: &[i64]| {
            -((values[0] - 60).pow(2) as f64 / 12.0 + (values[1] - 550).pow(2) as f64 / 1200.0)
        };
        let ends: Vec<_> = (0..100).map(|seed| tune(&parameters, 4000, seed, elo)).collect();
        for end in &ends {
            let [first, second, idle] = end.values[..] else { panic!() };
            assert!((first - 60.0).abs() < 7.0 && (second - 550.0).abs() < 70.0, "{end:?}");
            assert!((idle - 50.0).abs() < 20.0, "{end:?}");
        }
        let within = |end: &&Snapshot| (end.values[2] - 50.0).abs() <= end.chance_steps * 10.0;
        let count = ends.iter().filter(within).count();
        assert!((89..100).contains(&count), "{count} of 100");
    }

    #[test]
    fn a_switch_is_tuned_too() {
        let end = tune(&[parameter(0, 1)], 1000, 1, |values| 40.0 * values[0] as f64);
        assert!(end.values[0] > 0.8, "{end:?}");
    }

    #[test]
    fn the_two_sides_always_differ_and_keep_to_the_range() {
        for (start, high) in [(0, 1), (1, 1), (3, 3), (0, 100), (100, 100), (500, 100)] {
            let walk = Walk::new(vec![parameter(start, high)], 10, 1);
            for pair in 0..10 {
                let [first, second] = walk.trial(pair).map(|values| values[0]);
                assert!(
                    first != second && [first, second].iter().all(|it| (0..=high).contains(it))
                );
            }
        }
    }

    /// A saved run's values are worked out from these again whenever it resumes.
    #[test]
    fn the_directions_and_the_rate_never_change() {
        let mut walk = Walk::new(vec![parameter(50, 100); 4], 3, 1);
        for (pair, result) in [(0, 1), (1, -1), (0, 1), (2, 0), (1, 0), (2, 1)] {
            walk.learn(pair, result);
        }
        assert_eq!(walk.trace().pop().unwrap().values, [45.0, 38.333, 45.0, 55.0]);
    }
}
