//! The likeliest distribution of pair results under a constraint, as in Van den Bergh's GSPRT.

use std::array::from_fn;

use statrs::function::erf::erfc_inv;

/// The chance of seeing a difference where there is none.
pub const ERROR_RATE: f64 = 0.05;

/// Pairs of games by the first engine's points in them: 0, ½, 1, 1½ and 2.
pub type PairCounts = [u32; 5];

type Distribution = [f64; 5];

/// The score per game of each pair result.
const SCORES: Distribution = [0.0, 0.25, 0.5, 0.75, 1.0];
/// The count given to a result that has not been seen, which keeps it possible.
const UNSEEN_COUNT: f64 = 1e-3;
const BISECTION_STEPS: usize = 50;
const FIXED_POINT_STEPS: usize = 10;

pub struct Sample {
    size: f64,
    pub frequencies: Distribution,
}

impl Sample {
    pub fn new(counts: PairCounts) -> Self {
        let counts = counts.map(|count| f64::from(count).max(UNSEEN_COUNT));
        let size = counts.iter().sum();
        Self { size, frequencies: counts.map(|count| count / size) }
    }

    pub fn log_likelihood(&self, distribution: Distribution) -> f64 {
        self.size * expectation(self.frequencies, distribution.map(f64::ln))
    }

    pub fn likeliest_with_mean(&self, mean: f64) -> Distribution {
        self.likeliest_balancing(SCORES.map(|score| score - mean))
    }

    /// With its mean `t` standard deviations above an even score.
    pub fn likeliest_with_t_value(&self, t: f64) -> Distribution {
        (0..FIXED_POINT_STEPS).fold([0.2; 5], |guess, _| {
            let mean = expectation(guess, SCORES);
            let deviation = expectation(guess, SCORES.map(|score| (score - mean).powi(2))).sqrt();
            self.likeliest_balancing(SCORES.map(|score| {
                score - 0.5 - t * deviation * (1.0 + ((score - mean) / deviation).powi(2)) / 2.0
            }))
        })
    }

    /// With the expectation of `values` zero, by a Lagrange multiplier.
    fn likeliest_balancing(&self, values: Distribution) -> Distribution {
        let tilted = |by: f64| from_fn(|i| self.frequencies[i] / (1.0 + by * values[i]));
        let lowest = values.into_iter().fold(f64::INFINITY, f64::min);
        let highest = values.into_iter().fold(f64::NEG_INFINITY, f64::max);
        tilted(bisect(-1.0 / highest, -1.0 / lowest, |by| expectation(tilted(by), values) > 0.0))
    }
}

/// Where chi-squared with one degree of freedom shows a difference, if so many `comparisons` share
/// the error rate (Bonferroni).
pub fn critical_chi_squared(comparisons: usize) -> f64 {
    2.0 * erfc_inv(ERROR_RATE / comparisons.max(1) as f64).powi(2)
}

pub fn mean_score(counts: PairCounts) -> f64 {
    let counts = counts.map(f64::from);
    expectation(counts, SCORES) / counts.iter().sum::<f64>()
}

/// The point between `inside` and `outside` where `holds` stops holding.
pub fn bisect(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..BISECTION_STEPS {
        let middle = inside.midpoint(outside);
        *(if holds(middle) { &mut inside } else { &mut outside }) = middle;
    }
    inside.midpoint(outside)
}

fn expectation(weights: Distribution, values: Distribution) -> f64 {
    (0..weights.len()).map(|i| weights[i] * values[i]).sum()
}
