//! What a set of measurements supports saying, once the number of comparisons is allowed for.

use std::f64::consts::LN_2;

use crate::mean::TAIL;
use crate::{Difference, Finding, Interval, Mean, Verdict};

/// Keeps the rounding of exact data from passing for a difference.
const ROUNDING: f64 = 1e-9;

/// One difference, with an interval so wide that all of its set hold together in 95% of runs.
#[derive(Clone, Debug)]
pub struct Contrast<T> {
    /// What differs from the baseline.
    pub subject: T,
    /// By how much.
    pub mean: Mean,
    /// The widened interval.
    pub range: Interval,
}

/// Differences from one baseline, judged together by Bonferroni's correction.
pub struct Contrasts<T>(pub Vec<Contrast<T>>);

impl<T> Contrasts<T> {
    /// `None` if there are no differences, or one of them has no interval.
    pub fn judge(means: impl IntoIterator<Item = (T, Mean)>) -> Option<Self> {
        let means: Vec<(T, Mean)> = means.into_iter().collect();
        let tail = TAIL / means.len() as f64;
        let contrast = |(subject, mean): (T, Mean)| {
            let margin = mean.margin(tail).filter(|_| mean.value.is_finite())? + ROUNDING;
            let range = Interval { low: mean.value - margin, high: mean.value + margin };
            Some(Contrast { subject, mean, range })
        };
        let all: Vec<_> = means.into_iter().map(contrast).collect::<Option<_>>()?;
        (!all.is_empty()).then_some(Self(all))
    }

    /// Those whose widened interval misses zero.
    pub fn real(&self) -> impl Iterator<Item = &Contrast<T>> {
        self.0.iter().filter(|contrast| contrast.is_real())
    }

    /// Among the real ones.
    pub fn greatest_gain(&self) -> Option<&Contrast<T>> {
        let gains = self.real().filter(|contrast| contrast.mean.value > 0.0);
        gains.max_by(|a, b| a.mean.value.total_cmp(&b.mean.value))
    }

    /// Among the real ones.
    pub fn greatest_loss(&self) -> Option<&Contrast<T>> {
        let losses = self.real().filter(|contrast| contrast.mean.value < 0.0);
        losses.min_by(|a, b| a.mean.value.total_cmp(&b.mean.value))
    }

    /// How large any difference that is not real can be; `None` if all are real.
    pub fn bound_of_the_rest(&self) -> Option<f64> {
        let rest = self.0.iter().filter(|contrast| !contrast.is_real());
        rest.map(|contrast| contrast.range.high.max(-contrast.range.low)).reduce(f64::max)
    }

    /// For logarithms of ratios: whether none is real, and one might yet be a factor of two.
    pub fn say_little(&self) -> bool {
        self.real().count() == 0 && self.bound_of_the_rest().is_some_and(|bound| bound > LN_2)
    }

    /// `scale` turns a mean into the unit of [`Difference::estimate`].
    pub fn finding(
        &self,
        headline: String,
        name: impl Fn(&T) -> String,
        scale: fn(f64) -> f64,
    ) -> Finding {
        let difference = |contrast: &Contrast<T>| Difference {
            name: name(&contrast.subject),
            estimate: contrast.mean.estimate(scale),
        };
        let differences: Vec<_> = self.real().map(difference).collect();
        let verdict =
            if differences.is_empty() { Verdict::NoClearDifference } else { Verdict::Differs };
        Finding { differences, ..Finding::new(verdict, headline) }
    }
}

impl<T> Contrast<T> {
    fn is_real(&self) -> bool {
        self.range.low > 0.0 || self.range.high < 0.0
    }
}

/// A bound on the logarithm of a ratio, as a percentage that is rounded up: "2.4%" or "13%".
pub fn percent(log_bound: f64) -> String {
    match (log_bound.exp_m1() * 1000.0).ceil() / 10.0 {
        small @ ..10.0 => format!("{small:.1}%"),
        large => format!("{:.0}%", large.ceil()),
    }
}

/// The logarithm of a ratio of nps in words that a name follows: "2.1% more nps than".
pub fn relative(log_ratio: f64) -> String {
    match log_ratio.exp() {
        ratio @ (..0.6 | 1.5..) => format!("{ratio:.2} times the nps of"),
        ratio @ ..1.0 => format!("{:.1}% less nps than", (1.0 - ratio) * 100.0),
        ratio => format!("{:.1}% more nps than", (ratio - 1.0) * 100.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_of_twenty_equal_points_is_seldom_called_a_gain() {
        let mut random = fastrand::Rng::with_seed(20);
        let normal = |random: &mut fastrand::Rng| (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
        let mut claims = || {
            let mut mean = || Mean::of(&[(); 10].map(|()| normal(&mut random))).unwrap();
            Contrasts::judge((0..20).map(|point| (point, mean()))).unwrap().real().count() > 0
        };
        let false_claims = (0..300).filter(|_| claims()).count();
        assert!((5..=24).contains(&false_claims), "{false_claims} of 300");
    }

    #[test]
    fn a_bound_is_never_rounded_down() {
        assert_eq!([1.0201_f64, 1.121].map(|ratio| percent(ratio.ln())), ["2.1%", "13%"]);
    }
}
