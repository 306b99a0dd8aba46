//! Elo and the sequential test, as pure functions of pair counts.

mod elo;
mod likelihood;
mod sprt;

pub use elo::Elo;
pub use sprt::{EloModel, Sprt};

/// Pairs of games by the first engine's points in them: 0, ½, 1, 1½ and 2.
pub type PairCounts = [u32; 5];
