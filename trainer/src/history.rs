//! The settings and the losses of a training run, and what they show.

use std::path::Path;

use serde::{Deserialize, Serialize};
use stats::{Finding, Verdict, Warning, WarningKind, text};

use crate::checkpoint;
use crate::training::{CHECKPOINT_FILE, NETWORK_FILE};

/// Mean squared errors of the expected result.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EpochLoss {
    /// On the training positions, during the epoch.
    pub training: f64,
    /// On the held-out games, after it.
    pub validation: f64,
}

/// A training run so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// The data and the settings, in words.
    pub recipe: String,
    /// How many epochs the whole run has.
    #[serde(default)]
    pub epochs: u32,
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
        Ok(checkpoint::load(&folder.join(CHECKPOINT_FILE))?.0)
    }

    /// The epoch, counted from 1, with the lowest validation loss, and that loss.
    pub fn lowest(&self) -> Option<(u32, f64)> {
        let losses = (1..).zip(self.losses.iter().map(|loss| loss.validation));
        losses.min_by(|one, other| one.1.total_cmp(&other.1))
    }

    /// Where the validation loss was lowest, and whether the run is unfinished.
    pub fn finding(&self) -> Finding {
        let Some((epoch, loss)) = self.lowest() else {
            return Finding::inconclusive("No epoch has finished");
        };
        let lowest = format!("loss was lowest, {}, at epoch {epoch}", text::significant(loss, 4));
        let done = self.losses.len();
        if done >= self.epochs as usize {
            return Finding::new(Verdict::Measured, format!("Validation {lowest} of {done}"));
        }
        let progress = format!("{done} of {} epochs", self.epochs);
        let warning = Warning::new(
            WarningKind::Unfinished,
            format!("The training is unfinished, after {progress}."),
        );
        Finding {
            warnings: [warning.advising("The same command resumes it.")].into_iter().collect(),
            ..Finding::inconclusive(format!("Unfinished after {progress}: validation {lowest}"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finding(epochs: u32, validation: &[f64]) -> Finding {
        let losses = validation.iter().map(|&validation| EpochLoss { training: 0.01, validation });
        History { recipe: String::new(), epochs, losses: losses.collect() }.finding()
    }

    #[test]
    fn the_finding_names_the_lowest_loss_and_marks_an_interrupted_run() {
        let whole = finding(3, &[0.025, 0.0125, 0.02]);
        assert_eq!(whole.headline, "Validation loss was lowest, 0.01250, at epoch 2 of 3");
        assert!(whole.warnings.is_empty());

        let cut = finding(8, &[0.025, 0.0125]);
        assert!(cut.headline.starts_with("Unfinished after 2 of 8 epochs: "), "{cut:?}");
        assert!(cut.verdict == Verdict::Inconclusive && cut.warnings.has(WarningKind::Unfinished));
        assert_eq!(finding(8, &[]).headline, "No epoch has finished");
    }
}
