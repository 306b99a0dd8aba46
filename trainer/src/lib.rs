//! Self-play data, NNUE training and quantisation.

mod adjudicator;
mod checkpoint;
mod datagen;
mod dataset;
mod error;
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
pub use material::material_network;
pub use training::{EpochLoss, Settings, Start, Training};
