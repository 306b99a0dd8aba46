//! What a training folder says of its run, for a chart.

use std::path::Path;

use crate::checkpoint;
use crate::training::{CHECKPOINT_FILE, EpochLoss, NETWORK_FILE};

/// The settings and the losses of a training run.
#[derive(Clone, Debug)]
pub struct History {
    /// The data and the settings, in words.
    pub recipe: String,
    /// The losses of the finished epochs.
    pub losses: Vec<EpochLoss>,
}

impl History {
    /// Whether a run has finished an epoch in `folder`.
    pub fn is_in(folder: &Path) -> bool {
        [CHECKPOINT_FILE, NETWORK_FILE].iter().all(|file| folder.join(file).is_file())
    }

    /// Reads it from the checkpoint in `folder`.
    pub fn load(folder: &Path) -> Result<Self, store::Error> {
        let (header, _) = checkpoint::load(&folder.join(CHECKPOINT_FILE))?;
        Ok(Self { recipe: header.recipe, losses: header.losses })
    }
}
