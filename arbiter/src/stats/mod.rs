//! Elo, the sequential test and ratings, as pure functions of results.

mod elo;
mod likelihood;
mod ratings;
mod sprt;

pub use elo::{Elo, Lead};
pub use ratings::{Encounter, Ratings};
pub use sprt::{EloModel, Sprt};
use statrs::function::erf::erfc_inv;

/// The chance of seeing a difference where there is none.
const ERROR_RATE: f64 = 0.05;

/// Pairs of games by the first engine's points in them: 0, ½, 1, 1½ and 2.
pub type PairCounts = [u32; 5];

/// Where chi-squared with one degree of freedom shows a difference, if so many `comparisons` share
/// the error rate (Bonferroni).
fn critical_chi_squared(comparisons: usize) -> f64 {
    2.0 * erfc_inv(ERROR_RATE / comparisons.max(1) as f64).powi(2)
}
