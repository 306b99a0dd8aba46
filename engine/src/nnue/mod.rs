//! The evaluation: a quantised network, (768 → width) × 2 → 1, with squared clipped ReLU.
//!
//! The network is trained only on positions without a compulsory capture or a check, and is only
//! asked about those.

mod accumulator;
mod edits;
mod influence;
pub mod inputs;
mod motifs;
mod network;
mod tactics;

pub use accumulator::Accumulators;
pub use network::{
    ACTIVATION_ONE, MAX_OUTPUT_WEIGHT, Network, NetworkError, OUTPUT_ONE, SCORE_SCALE, Shape,
};
pub use tactics::Tactics;
