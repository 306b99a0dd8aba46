//! A mean with its standard error, and Student's intervals around it.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::{Data, Median, Statistics};

/// The chance in each tail of a 95% interval.
pub const TAIL: f64 = 0.025;

/// A mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Its 95% interval; `None` for a single value.
    pub interval: Option<Interval>,
}

impl Estimate {
    /// The longer side of the interval, as a share of the mean.
    pub fn relative_margin(self) -> Option<f64> {
        self.interval.map(|to| (to.high - self.mean).max(self.mean - to.low) / self.mean)
    }
}

/// A 95% confidence interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// A mean with its standard error.
#[derive(Clone, Copy, Debug)]
pub struct Mean {
    /// The mean.
    pub value: f64,
    /// Its standard error.
    pub error: f64,
    /// Degrees of freedom of the error; with none it is unknown.
    pub freedom: f64,
}

impl Mean {
    /// The baseline's difference from itself.
    pub const EXACTLY_ZERO: Self = Self { value: 0.0, error: 0.0, freedom: 1.0 };

    /// Of independent `values`; `None` if there are none.
    pub fn of(values: &[f64]) -> Option<Self> {
        let freedom = values.len().checked_sub(1)? as f64;
        let variance = if freedom > 0.0 { values.variance() } else { 0.0 };
        let error = (variance.max(0.0) / values.len() as f64).sqrt();
        Some(Self { value: values.mean(), error, freedom })
    }

    /// The inverse of [`Self::estimate`], for a stored one: `unscale` undoes its `scale`.
    pub fn behind(estimate: Estimate, freedom: f64, unscale: fn(f64) -> f64) -> Self {
        let value = unscale(estimate.mean);
        let quantile = Self { value, error: 1.0, freedom }.margin(TAIL);
        match estimate.interval.zip(quantile) {
            Some((to, quantile)) => {
                Self { value, error: (unscale(to.high) - value) / quantile, freedom }
            }
            None => Self { value, error: 0.0, freedom: 0.0 },
        }
    }

    /// The difference from an independent mean, with Welch's degrees of freedom.
    pub fn minus(self, other: Self) -> Self {
        let error = self.error.hypot(other.error);
        let doubt = |mean: Self| mean.error.powi(4) / mean.freedom;
        let fewest = self.freedom.min(other.freedom);
        let is_known = fewest > 0.0 && error > 0.0;
        let freedom = if is_known { error.powi(4) / (doubt(self) + doubt(other)) } else { fewest };
        Self { value: self.value - other.value, error, freedom }
    }

    /// How far above the truth noise carries the mean with chance `tail`.
    pub fn margin(self, tail: f64) -> Option<f64> {
        let student = StudentsT::new(0.0, 1.0, self.freedom).ok()?;
        Some(student.inverse_cdf(1.0 - tail) * self.error).filter(|margin| margin.is_finite())
    }

    /// The mean and its 95% interval, each passed through the rising function `scale`.
    pub fn estimate(self, scale: impl Fn(f64) -> f64) -> Estimate {
        let around =
            |margin| Interval { low: scale(self.value - margin), high: scale(self.value + margin) };
        Estimate { mean: scale(self.value), interval: self.margin(TAIL).map(around) }
    }
}

/// The median variance of some like measurements.
#[derive(Clone, Copy)]
pub struct UsualVariance(f64);

impl UsualVariance {
    /// Its weight against a measurement's own variance, in degrees of freedom.
    const WEIGHT: f64 = 10.0;

    /// From the variance of each.
    pub fn of(variances: impl Iterator<Item = f64>) -> Self {
        Self(Data::new(variances.collect::<Vec<_>>()).median())
    }

    /// Draws a smaller variance towards this one. Among many measurements, the few values of one
    /// will agree by chance, and its narrow interval would pass for a finding.
    pub fn moderate(self, own: f64, freedom: f64) -> f64 {
        own + (self.0 - own).max(0.0) * Self::WEIGHT / (Self::WEIGHT + freedom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_estimate_gives_back_its_mean() {
        let mean = Mean::of(&[0.1, 0.3, 0.2, 0.6]).unwrap();
        let again = Mean::behind(mean.estimate(f64::exp), 3.0, f64::ln);
        assert!((again.value - 0.3).abs() < 1e-9 && (again.error - mean.error).abs() < 1e-9);
    }

    #[test]
    fn equal_errors_add_their_freedom_and_an_exact_value_adds_nothing() {
        let mean = Mean { value: 1.0, error: 0.3, freedom: 4.0 };
        assert!((mean.minus(mean).freedom - 8.0).abs() < 1e-9);
        assert!((mean.minus(Mean::EXACTLY_ZERO).freedom - 4.0).abs() < 1e-9);
        assert_eq!(mean.minus(Mean::of(&[2.0]).unwrap()).margin(TAIL), None);
    }
}
