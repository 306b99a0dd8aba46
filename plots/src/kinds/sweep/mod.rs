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

use super::by_threads::{self, Rival};
use super::kind::{Chart, Kind, Part, evenly};
use super::rating::Rating;
use crate::draw::Figure;
use crate::table::{Block, Table};

impl Kind for SweepSummary {
    fn is_begun_in(folder: &Path) -> bool {
        folder.join("samples.csv").is_file()
    }

    fn open(folder: &Path, is_cut: bool) -> Result<Self, store::Error> {
        if is_cut { Self::rebuild(folder) } else { Self::load(folder) }
    }

    fn together(sweeps: &[(&str, &Self)]) -> Option<Part> {
        let figures = evenly(sweeps, overlay::MOST_SWEEPS).map(overlay::figure);
        let charts = figures.map(|figure| Chart::new("nps-compared", figure));
        Some(Part::comparing("Sweeps compared", sweeps, charts.collect()))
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

    fn results(&self) -> Vec<Block> {
        tables::results(self)
    }

    fn details(&self) -> Vec<Block> {
        tables::details(self)
    }
}

/// From the matches of `--confirm`. One with illegal moves says nothing about threads.
fn elo_by_threads(sweep: &SweepSummary) -> Option<Figure> {
    let fair = sweep.duels.iter().filter(|duel| duel.illegal_games == 0);
    let reference = fair.clone().next()?.against_threads;
    let duels = fair.filter(|duel| duel.against_threads == reference);
    let rating = |duel| Rating::of_duel(duel, sweep.duels.len());
    let rivals =
        duels.map(|duel| Rival { threads: duel.threads, rating: rating(duel), games: duel.games });
    let method = curve::method(sweep, format!("time control {}", sweep.method.confirm_tc));
    Some(by_threads::figure(&curve::subject(sweep), reference, rivals.collect(), method))
}
