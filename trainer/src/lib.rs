//! Self-play data, NNUE training and the opening book.

mod adjudicator;
pub mod book;
mod checkpoint;
mod datagen;
mod dataset;
mod error;
mod hindsight;
mod history;
mod material;
mod model;
mod optimiser;
mod passes;
mod record;
mod searchers;
mod self_play;
mod training;
mod weights;

pub use datagen::{Datagen, Shard};
pub use dataset::Dataset;
pub use error::Error;
pub use history::{EpochLoss, History};
pub use material::material_network;
pub use record::{RECORD_BYTES, from_bytes, to_bytes, unpack};
pub use training::{Settings, Start, Training};

#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
