//! The sequential probability ratio test.

use std::f64::consts::{LN_10, SQRT_2};

use serde::{Deserialize, Serialize};

use crate::likelihood::{PairCounts, Sample};

const TRACE_POINTS: u32 = 1000;

/// The scale of a test's hypotheses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EloModel {
    /// The score's lead over its standard deviation, so a test's length ignores the draw rate.
    Normalized,
    /// Ordinary Elo.
    Logistic,
}

/// A test of "the first engine leads by `elo1`" (H1) against "by `elo0`" (H0).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sprt {
    /// The lead under H0.
    pub elo0: f64,
    /// The lead under H1.
    pub elo1: f64,
    /// The chance of accepting H1 when H0 holds.
    pub alpha: f64,
    /// The chance of accepting H0 when H1 holds.
    pub beta: f64,
    /// The scale of the two leads.
    pub model: EloModel,
}

/// What a sequential test concluded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SprtVerdict {
    /// The ratio reached the lower bound first.
    AcceptedH0,
    /// The ratio reached the upper bound first.
    AcceptedH1,
    /// It has reached neither.
    Undecided,
}

/// The course of a sequential test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SprtCourse {
    /// The log-likelihood ratio that accepts H0.
    pub lower_bound: f64,
    /// The log-likelihood ratio that accepts H1.
    pub upper_bound: f64,
    /// The ratio at the verdict, or now.
    pub llr: f64,
    /// The conclusion.
    pub verdict: SprtVerdict,
    /// Pairs played and the ratio then, thinned to about a thousand points.
    pub trace: Vec<(u32, f64)>,
}

impl SprtCourse {
    /// Whether it has accepted either hypothesis.
    pub fn is_decided(&self) -> bool {
        self.verdict != SprtVerdict::Undecided
    }

    /// Takes in the `counts` after one more pair. Pairs after the verdict change nothing.
    pub fn advance(&mut self, test: &Sprt, counts: PairCounts) {
        if self.is_decided() {
            return;
        }
        self.llr = test.log_likelihood_ratio(counts);
        let pairs: u32 = counts.iter().sum();
        // The trace keeps every multiple of this, and the latest.
        let stride = pairs.div_ceil(TRACE_POINTS).next_power_of_two();
        self.trace.retain(|(pairs, _)| pairs.is_multiple_of(stride));
        self.trace.push((pairs, (self.llr * 1e4).round() / 1e4));
        if self.llr >= self.upper_bound {
            self.verdict = SprtVerdict::AcceptedH1;
        } else if self.llr <= self.lower_bound {
            self.verdict = SprtVerdict::AcceptedH0;
        }
    }
}

impl Sprt {
    /// Its course before any game.
    pub fn begin(&self) -> SprtCourse {
        SprtCourse {
            lower_bound: (self.beta / (1.0 - self.alpha)).ln(),
            upper_bound: ((1.0 - self.beta) / self.alpha).ln(),
            llr: 0.0,
            verdict: SprtVerdict::Undecided,
            trace: Vec::new(),
        }
    }

    fn log_likelihood_ratio(&self, counts: PairCounts) -> f64 {
        let sample = Sample::new(counts);
        let [h0, h1] = [self.elo0, self.elo1].map(|elo| {
            sample.log_likelihood(match self.model {
                EloModel::Normalized => sample.likeliest_with_t_value(elo * SQRT_2 * LN_10 / 800.0),
                EloModel::Logistic => {
                    sample.likeliest_with_mean(1.0 / (1.0 + 10_f64.powf(-elo / 400.0)))
                }
            })
        });
        h1 - h0
    }
}

#[cfg(test)]
mod tests {
    use super::EloModel::{Logistic, Normalized};
    use super::*;

    #[test]
    fn the_ratio_matches_the_reference_values_of_fastchess() {
        for (model, elo0, elo1, counts, reference) in [
            (Normalized, 0.0, 2.0, [365, 16618, 36229, 16974, 390], 2.25),
            (Normalized, -1.75, 0.25, [127, 4883, 10712, 5150, 104], 3.01),
            (Logistic, 0.5, 2.5, [223, 9863, 21279, 10037, 246], -3.07),
            (Logistic, 0.0, 2.0, [871, 26175, 55983, 26678, 821], -4.98),
        ] {
            let test = Sprt { elo0, elo1, alpha: 0.05, beta: 0.05, model };
            let found = test.log_likelihood_ratio(counts);
            assert!((found - reference).abs() < 0.01, "{found} for {reference}");
            assert!((test.begin().upper_bound - 2.944).abs() < 0.001);
        }
    }

    #[test]
    fn one_sided_results_give_a_finite_ratio_of_the_right_sign() {
        for model in [Normalized, Logistic] {
            for (elo0, elo1) in [(0.0, 5.0), (-200.0, 200.0), (0.0, 200.0)] {
                let test = Sprt { elo0, elo1, alpha: 0.05, beta: 0.05, model };
                for pairs in [1, 30, 5000] {
                    let [won, lost] = [[0, 0, 0, 0, pairs], [pairs, 0, 0, 0, 0]]
                        .map(|counts| test.log_likelihood_ratio(counts));
                    assert!(won > 0.0 && lost < 0.0 && (won - lost).is_finite(), "{test:?}");
                }
            }
        }
    }
}
