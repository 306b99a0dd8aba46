//! A sweep of thread counts.

mod curve;
mod nps;
mod overlay;
mod panels;
mod scaling;
mod tables;

use std::path::Path;

use stats::Finding;
use sweeps::SweepSummary;

use super::by_threads;
use super::kind::{Chart, Kind, Part, evenly};
use crate::draw::Figure;
use crate::table::{Block, Cell, Table};

impl Kind for SweepSummary {
    fn is_begun_in(folder: &Path) -> bool {
        folder.join("samples.csv").is_file()
    }

    fn open(folder: &Path, is_cut: bool) -> Result<Self, store::Error> {
        if is_cut { Self::rebuild(folder) } else { Self::load(folder) }
    }

    fn together(sweeps: &[(&str, &Self)]) -> Option<Part> {
        Some(compared(sweeps, false))
    }

    fn together_by_name(sweeps: &[(&str, &Self)]) -> Option<Part> {
        Some(compared(sweeps, true))
    }

    fn is_finished(&self) -> bool {
        self.finished
    }

    fn finding(&self) -> Finding {
        self.finding()
    }

    fn charts(&self) -> Vec<Chart> {
        let figures = [
            ("nps", Some(nps::figure(self))),
            ("panels", Some(panels::figure(self))),
            ("scaling", scaling::figure(self)),
            ("elo-by-threads", elo_by_threads(self)),
        ];
        figures.into_iter().filter_map(|(stem, figure)| Some(Chart::new(stem, figure?))).collect()
    }

    fn table(&self) -> Table {
        tables::counts(self)
    }

    fn numbers(&self) -> Vec<(String, Cell)> {
        tables::numbers(self)
    }

    fn results(&self) -> Vec<Block> {
        tables::results(self)
    }

    fn details(&self) -> Vec<Block> {
        tables::details(self)
    }
}

fn compared(sweeps: &[(&str, &SweepSummary)], are_named: bool) -> Part {
    let figures = evenly(sweeps, overlay::MOST_SWEEPS).map(|it| overlay::figure(it, are_named));
    let charts = figures.map(|figure| Chart::new("nps-compared", figure));
    let brief_table = Some(tables::picks(sweeps));
    Part { brief_table, ..Part::comparing("Sweeps compared", sweeps, charts.collect()) }
}

fn elo_by_threads(sweep: &SweepSummary) -> Option<Figure> {
    let (reference, rivals) = curve::rivals(sweep)?;
    let method = curve::method(sweep, curve::games(sweep));
    Some(by_threads::figure(&curve::subject(sweep), reference, rivals, method))
}
