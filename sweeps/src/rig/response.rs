//! How an engine's speed follows the speed probe's: a rising broken line, fitted from the run.
//!
//! One straight line is too stiff. A host's lighter loads slow the engine more than the probe, and
//! its heavier ones slow the probe alone.

use statrs::statistics::{Data, OrderStatistics};

pub(super) const PIECES: usize = 3;
/// A slope from fewer spare pairs would add more noise than it removes.
const FREEDOM_TO_FIT: f64 = 12.0;
const FREEDOM_TO_BEND: f64 = 100.0;
/// No engine slows down this much more than the probe does, so a steeper fit is an accident.
const STEEPEST_SLOPE: f64 = 2.5;
/// The slopes are fitted in turn, which settles well within this many passes.
const PASSES: usize = 50;

/// A change of the probe's rate, as the logarithm that falls within each piece of the line.
pub(super) type Change = [f64; PIECES];

/// The rates at which the pieces meet. Each piece holds as many of the readings.
pub(super) struct Bends([f64; PIECES + 1]);

impl Bends {
    pub fn among(rates: Vec<f64>) -> Self {
        let mut rates = Data::new(rates);
        Self(std::array::from_fn(|bend| rates.quantile(bend as f64 / PIECES as f64)))
    }

    pub fn change(&self, from: f64, to: f64) -> Change {
        std::array::from_fn(|piece| {
            let within = |rate: f64| rate.max(self.0[piece]).min(self.0[piece + 1]);
            (within(to) / within(from)).ln()
        })
    }
}

pub(super) struct Response([f64; PIECES]);

impl Response {
    /// By least squares, from changes of the probe with the change of speed that went with each.
    /// It is fitted, because an engine that waits for something else does not follow at all.
    pub fn fit(changes: &[(Change, f64)], freedom: f64) -> Self {
        let mut response = Self([0.0; PIECES]);
        if freedom >= FREEDOM_TO_FIT {
            response.0 = [response.best_slope(changes, 0.0, |it| it.iter().sum()); PIECES];
        }
        if freedom >= FREEDOM_TO_BEND {
            for piece in (0..PIECES).cycle().take(PIECES * PASSES) {
                response.0[piece] = response.best_slope(changes, response.0[piece], |it| it[piece]);
            }
        }
        response
    }

    /// The change of speed that the probe's `change` explains.
    pub fn to(&self, change: &Change) -> f64 {
        self.0.iter().zip(change).map(|(slope, part)| slope * part).sum()
    }

    /// What `slope`, which applies to one `part` of a change, should be with the others as they are.
    fn best_slope(
        &self,
        changes: &[(Change, f64)],
        slope: f64,
        part: impl Fn(&Change) -> f64,
    ) -> f64 {
        let unexplained = changes.iter().map(|(it, speed)| (speed - self.to(it)) * part(it));
        let scatter: f64 = changes.iter().map(|(it, _)| part(it).powi(2)).sum();
        let step = unexplained.sum::<f64>() / scatter;
        if step.is_finite() { (slope + step).clamp(0.0, STEEPEST_SLOPE) } else { slope }
    }
}
