//! Training and validation loss by epoch.

use std::path::Path;

use crate::Error;
use crate::draw::{Axis, Figure, Mark, Panel, Shape, Symbol, palette};
use stats::text;

/// With more epochs, symbols would hide the line.
const MOST_SYMBOLS: usize = 50;

/// The losses after one epoch of training.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EpochLoss {
    /// The epoch's number.
    pub epoch: u32,
    /// Mean loss on the training positions.
    pub training: f64,
    /// Mean loss on the held-out positions; NaN if there are none.
    pub validation: f64,
}

/// Writes `loss.svg` and `loss.png` into `folder`. `caption` says what was trained, on what.
pub fn write_loss_chart(epochs: &[EpochLoss], caption: &str, folder: &Path) -> Result<(), Error> {
    figure(epochs, caption).save(folder, "loss").map(drop)
}

/// Writes the same chart of a run's `losses`, which `recipe` gave.
pub fn write_training_chart(
    losses: &[trainer::EpochLoss],
    recipe: &str,
    folder: &Path,
) -> Result<(), Error> {
    training_figure(losses, recipe).save(folder, "loss").map(drop)
}

pub fn training_figure(losses: &[trainer::EpochLoss], recipe: &str) -> Figure {
    let epochs = losses.iter().zip(1..).map(|(loss, epoch)| EpochLoss {
        epoch,
        training: loss.training,
        validation: loss.validation,
    });
    figure(&Vec::from_iter(epochs), &format!("Trained with {recipe}."))
}

fn figure(epochs: &[EpochLoss], caption: &str) -> Figure {
    let series = |loss: fn(&EpochLoss) -> f64| -> Vec<(f64, f64)> {
        let points = epochs.iter().map(|epoch| (f64::from(epoch.epoch), loss(epoch)));
        points.filter(|(_, loss)| loss.is_finite()).collect()
    };
    let (training, validation) = (series(|e| e.training), series(|e| e.validation));
    let y = Axis::linear("Mean loss", training.iter().chain(&validation).map(|point| point.1));
    let (mut marks, mut legend) = (Vec::new(), Vec::new());
    for (points, symbol, name) in [
        (&training, Symbol(Shape::Dot, palette::BLUE), "Training"),
        (&validation, Symbol(Shape::Square, palette::VERMILION), "Validation"),
    ] {
        marks.push(Mark::Line(points.clone(), symbol.1));
        let shown = points.iter().step_by(points.len().div_ceil(MOST_SYMBOLS).max(1));
        marks.extend(shown.map(|&point| Mark::Symbol(point, symbol)));
        legend.extend((!points.is_empty()).then(|| (symbol, name.to_owned())));
    }

    let (judged, name) =
        if validation.is_empty() { (&training, "Training") } else { (&validation, "Validation") };
    let lowest = judged.iter().copied().min_by(|a, b| a.1.total_cmp(&b.1));
    if let Some(lowest) = lowest {
        marks.push(Mark::Symbol(lowest, Symbol(Shape::Ring, palette::INK)));
        marks.push(Mark::Callout(lowest, format!("Lowest: {}", text::significant(lowest.1, 4))));
    }
    let diverged = epochs.iter().find(|epoch| !epoch.training.is_finite());
    let title = match (diverged, lowest) {
        (Some(epoch), _) => format!("Training diverged at epoch {}", epoch.epoch),
        (None, None) => "No epoch has finished".to_owned(),
        (None, Some((epoch, loss))) => {
            let loss = text::significant(loss, 4);
            format!("{name} loss was lowest, {loss}, at epoch {epoch} of {}", last_epoch(epochs))
        }
    };
    Figure {
        title,
        subtitle: "Loss after each epoch; lower is better.".to_owned(),
        legend,
        x: Axis::counting("Epoch", f64::from(last_epoch(epochs))),
        panels: vec![Panel::new(y, 640, marks)],
        caption: vec![caption.to_owned()],
    }
}

fn last_epoch(epochs: &[EpochLoss]) -> u32 {
    epochs.iter().map(|epoch| epoch.epoch).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn title(losses: &[(f64, f64)]) -> String {
        let epochs = losses.iter().zip(1..);
        let epochs = epochs.map(|(&(training, validation), epoch)| EpochLoss {
            epoch,
            training,
            validation,
        });
        let figure = figure(&epochs.collect::<Vec<_>>(), "");
        assert!(!figure.to_svg(crate::draw::Fonts::OfThePage).unwrap().contains(">\nNaN"));
        figure.title
    }

    #[test]
    fn the_title_follows_the_losses() {
        let overfitted = [(0.03, 0.025), (0.02, 0.0125), (0.01, 0.02)];
        assert_eq!(title(&overfitted), "Validation loss was lowest, 0.01250, at epoch 2 of 3");
        assert_eq!(title(&[(0.5, f64::NAN)]), "Training loss was lowest, 0.5000, at epoch 1 of 1");
        assert_eq!(title(&[(0.5, 0.5), (f64::INFINITY, f64::NAN)]), "Training diverged at epoch 2");
        assert_eq!(title(&[]), "No epoch has finished");
    }
}
