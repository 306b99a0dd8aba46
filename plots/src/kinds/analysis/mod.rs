//! Analysed games: the score of each, move by move, its marked moves, and its turning point.

mod course;
mod diagram;

use std::path::Path;

use arbiter::{Advantage, AnalysisSummary, Diagram, Review, Scoresheet};
use stats::Finding;

use super::clocks;
use super::kind::{Chart, Games, Kind, numbers};
use crate::table::{Block, Cell, Link, Table};

/// A table shows this many plies of a line.
const PLIES_SHOWN: usize = 3;

impl Kind for AnalysisSummary {
    fn open(folder: &Path, _: bool) -> Result<Self, store::Error> {
        Self::load(folder)
    }

    fn is_finished(&self) -> bool {
        self.finished
    }

    fn finding(&self) -> Finding {
        self.finding()
    }

    /// Each game has its own.
    fn answer(&self) -> String {
        String::new()
    }

    fn charts(&self) -> Vec<Chart> {
        let charts = self.keys().into_iter().zip(&self.reviews).flat_map(|(key, review)| {
            let board = Diagram::of(review).map(|it| diagram::figure(self, review, &it));
            let named =
                |stem, figure: Option<_>| Some(Chart::new(&format!("{stem}-{key}"), figure?));
            [
                named("game", course::figure(self, review)),
                named("board", board),
                named(clocks::STEM, clocks::figure(&Scoresheet::reviewed(review))),
            ]
        });
        charts.flatten().collect()
    }

    fn table(&self) -> Table {
        if let [position] = &self.reviews[..]
            && !position.lines.is_empty()
        {
            return ranking(position);
        }
        let moves =
            self.reviews.iter().flat_map(|it| it.moves.iter().map(move |played| (it, played)));
        let table = Table::of(moves)
            .column("Game", |(review, _)| review.number)
            .column("Move", |(_, played)| played.to_string())
            .column("White’s lead", |(_, played)| lead(played.advantage))
            .column("Mate", |(_, played)| mate(played.advantage));
        match has_shared_numbers(self) {
            true => table.column("Source", |(review, _)| review.source.clone()).done(),
            false => table.done(),
        }
    }

    /// The marked moves.
    fn brief_table(&self) -> Option<Table> {
        if self.reviews.iter().any(|it| !it.lines.is_empty()) {
            return None;
        }
        let marked = self.reviews.iter().flat_map(|review| {
            review
                .moves
                .iter()
                .filter(|played| played.is_notable())
                .map(move |played| (review, played))
        });
        let table = Table::of(marked)
            .column("Game", |(review, _)| review.number)
            .column("Move", |(_, played)| played.to_string())
            .key()
            .column("After", |(_, played)| {
                played.advantage.map(|it| it.to_string()).unwrap_or_default()
            })
            .set_right()
            .column("Better", |(_, played)| start_of(&played.better, 1))
            .column("Refutation", |(_, played)| start_of(&played.refutation, PLIES_SHOWN));
        Some(table.done())
    }

    fn numbers(&self) -> Vec<(String, Cell)> {
        let marked = |mark: &str| {
            self.reviews.iter().flat_map(|it| &it.moves).filter(|it| it.mark == mark).count()
        };
        numbers([
            ("Games", self.reviews.len().into()),
            ("Blunders", marked("??").into()),
            ("Mistakes", marked("?").into()),
        ])
    }

    fn table_stem(&self) -> Option<&'static str> {
        Some("moves")
    }

    fn results(&self) -> Vec<Block> {
        let (reviews, names_source) =
            (self.reviews.iter().zip(self.keys()), has_shared_numbers(self));
        reviews.flat_map(|(review, key)| describe(review, &key, names_source)).collect()
    }

    fn details(&self) -> Vec<Block> {
        vec![Block::Paragraph(format!("Scored by {}.", self.method()))]
    }

    fn games(&self) -> Option<Games<'_>> {
        Some(Games::Reviewed(self))
    }
}

/// As the games of several files do.
fn has_shared_numbers(analysis: &AnalysisSummary) -> bool {
    analysis.keys().iter().any(|key| key.contains('-'))
}

/// The finding and its board, then every move that has a mark or concerns a mate.
fn describe(review: &Review, key: &str, names_source: bool) -> Vec<Block> {
    let Review { number, white, black, result, source, .. } = review;
    let board =
        Block::Sketch(Diagram::of(review).map(|it| diagram::sketch(&it)).unwrap_or_default());
    if review.moves.is_empty() && review.forfeit().is_none() {
        return vec![Block::Answer(review.finding()), board, Block::Table(ranking(review))];
    }
    let shown =
        |advantage: Option<Advantage>| advantage.map(|it| it.to_string()).unwrap_or_default();
    let table =
        Table::of(review.moves.iter().enumerate().filter(|(_, played)| played.is_notable()))
            .column("Move", |(_, played)| played.to_string())
            .linking(|(index, _)| Link::Move(key.to_owned(), index + 1))
            .column("By", |(_, played)| review.player_of(played))
            .column("Before", |(index, _)| shown(review.advantage_before(*index)))
            .set_right()
            .column("After", |(_, played)| shown(played.advantage))
            .set_right()
            .column("Better", |(_, played)| start_of(&played.better, 1))
            .column("Refutation", |(_, played)| start_of(&played.refutation, PLIES_SHOWN));
    let place = if names_source { format!(" at {source}") } else { String::new() };
    let game = format!("game {number}{place}: {white} against {black}, {result}");
    vec![Block::Answer(format!("{} ({game}).", review.finding())), board, table.into()]
}

fn start_of(line: &Option<String>, plies: usize) -> String {
    let line = compact(line.as_deref().unwrap_or_default());
    Vec::from_iter(line.split(' ').take(plies)).join(" ")
}

fn ranking(position: &Review) -> Table {
    let table = Table::of((1_usize..).zip(&position.lines))
        .column("Rank", |(rank, _)| *rank)
        .column("White’s lead", |(_, it)| lead(it.advantage));
    let has_mate = position.lines.iter().any(|it| !mate(it.advantage).is_empty());
    let table = if has_mate { table.column("Mate", |(_, it)| mate(it.advantage)) } else { table };
    table.column("Line", |(_, it)| compact(&it.line)).done()
}

/// Each move joined to its number.
fn compact(line: &str) -> String {
    line.replace(". ", ".")
}

fn lead(advantage: Option<Advantage>) -> Cell {
    match advantage {
        Some(Advantage::Centipawns(lead)) => Cell::number(f64::from(lead) / 100.0, 2),
        _ => Cell::number(None, 2),
    }
}

fn mate(advantage: Option<Advantage>) -> String {
    match advantage {
        Some(Advantage::WhiteMates(0) | Advantage::BlackMates(0)) => "Checkmate".to_owned(),
        Some(Advantage::WhiteMates(moves)) => format!("White in {moves}"),
        Some(Advantage::BlackMates(moves)) => format!("Black in {moves}"),
        _ => String::new(),
    }
}
