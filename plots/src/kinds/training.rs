//! A training run: its loss by epoch.

use std::path::Path;

use stats::{Finding, text};
use trainer::{EpochLoss, History};

use super::kind::{Chart, Kind, numbers};
use crate::draw::{Axis, Caption, Colour, Figure, Mark, Panel, Shape, Symbol};
use crate::table::{Block, Cell, Table};

/// With more epochs, symbols would hide the line.
const MOST_SYMBOLS: usize = 50;
const ROWS_IN_BRIEF: usize = 10;

impl Kind for History {
    fn is_begun_in(folder: &Path) -> bool {
        Self::is_in(folder)
    }

    fn open(folder: &Path, _: bool) -> Result<Self, store::Error> {
        Self::load(folder)
    }

    fn is_finished(&self) -> bool {
        self.losses.len() >= self.epochs as usize
    }

    fn finding(&self) -> Finding {
        self.finding()
    }

    fn charts(&self) -> Vec<Chart> {
        vec![Chart::new("loss", figure(self))]
    }

    fn table(&self) -> Table {
        losses(self, |_| true)
    }

    fn brief_table(&self) -> Option<Table> {
        let (step, last) =
            (self.losses.len().div_ceil(ROWS_IN_BRIEF) as u32, self.losses.len() as u32);
        let lowest = self.lowest().map(|(epoch, _)| epoch);
        Some(losses(self, |epoch| epoch % step == 0 || epoch == last || Some(epoch) == lowest))
    }

    fn numbers(&self) -> Vec<(String, Cell)> {
        let (epoch, loss) = self.lowest().unzip();
        numbers([
            ("Epochs", self.losses.len().into()),
            ("BestEpoch", Cell::number(epoch.map(f64::from), 0)),
            ("Loss", Cell::number(loss, loss.map_or(0, |it| text::decimals_for(it, 4)))),
        ])
    }

    fn results(&self) -> Vec<Block> {
        vec![Block::Warnings(self.finding().warnings)]
    }
}

fn losses(history: &History, is_shown: impl Fn(u32) -> bool) -> Table {
    Table::of((1_u32..).zip(&history.losses).filter(|(epoch, _)| is_shown(*epoch)))
        .column("Epoch", |(epoch, _)| *epoch)
        .column("Training loss", |(_, loss)| Cell::number(loss.training, 6))
        .column("Validation loss", |(_, loss)| Cell::number(loss.validation, 6))
        .done()
}

fn figure(history: &History) -> Figure {
    let series = |loss: fn(&EpochLoss) -> f64| -> Vec<(f64, f64)> {
        (1..).map(f64::from).zip(history.losses.iter().map(loss)).collect()
    };
    let (training, validation) = (series(|it| it.training), series(|it| it.validation));
    let y = Axis::linear("Mean loss", training.iter().chain(&validation).map(|point| point.1));
    let (mut marks, mut legend) = (Vec::new(), Vec::new());
    for (points, symbol, name) in [
        (training, Symbol(Shape::Dot, Colour::Blue), "Training"),
        (validation, Symbol(Shape::Square, Colour::Vermilion), "Validation"),
    ] {
        marks.push(Mark::Line(points.clone(), symbol.1));
        let shown = points.iter().step_by(points.len().div_ceil(MOST_SYMBOLS).max(1));
        marks.extend(shown.map(|&point| Mark::Symbol(point, symbol)));
        legend.push((symbol, name.to_owned()));
    }
    if let Some((epoch, loss)) = history.lowest() {
        let at = (f64::from(epoch), loss);
        marks.push(Mark::Symbol(at, Symbol(Shape::Ring, Colour::Ink)));
        marks.push(Mark::Callout(at, format!("Lowest: {}", text::significant(loss, 4))));
    }
    Figure {
        title: history.finding().headline,
        subtitle: "Loss after each epoch; lower is better.".to_owned(),
        legend,
        x: Axis::counting("Epoch", history.losses.len() as f64),
        panels: vec![Panel::new(y, 640, marks)],
        caption: Caption::of(format!("Trained with {}.", history.recipe)),
    }
}
