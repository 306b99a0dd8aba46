//! Self-play data, NNUE training and quantisation.

mod adjudicator;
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
mod self_play;
mod training;
mod weights;

pub use datagen::{Datagen, Shard};
pub use dataset::Dataset;
pub use error::Error;
pub use history::History;
pub use material::material_network;
pub use training::{EpochLoss, Settings, Start, Training};

/// Internals that the `relabel` example needs. They may change in any release.
#[doc(hidden)]
pub mod unstable {
    pub use crate::record::{RECORD_BYTES, from_bytes, to_bytes, unpack};
}
