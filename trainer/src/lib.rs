//! Self-play data, NNUE training and quantisation.

mod datagen;
mod error;
mod material;
mod record;
mod self_play;

pub use datagen::{Datagen, Shard};
pub use error::Error;
pub use material::material_network;
