//! What every kind of run gives to the terminal, the charts and the report.

use std::any::Any;
use std::path::Path;

use arbiter::AnalysisSummary;
use stats::Finding;

use crate::advice;
use crate::draw::Figure;
use crate::table::{Block, Cell, Table};

/// A kind of run, implemented by its summary.
pub trait Kind: Any {
    /// Whether `folder` holds the file that such a run writes before it has a summary.
    fn is_begun_in(_folder: &Path) -> bool
    where
        Self: Sized,
    {
        false
    }

    /// Reads the run in `folder`. It `is_cut` if its samples may have outrun its summary.
    fn open(folder: &Path, is_cut: bool) -> Result<Self, store::Error>
    where
        Self: Sized;

    /// What two or more runs, each with its name, show side by side.
    fn together(_runs: &[(&str, &Self)]) -> Option<Part>
    where
        Self: Sized,
    {
        None
    }

    /// The same for runs that the user has named, if it would not otherwise show their names.
    fn together_by_name(runs: &[(&str, &Self)]) -> Option<Part>
    where
        Self: Sized,
    {
        Self::together(runs)
    }

    /// Whether nothing is left to resume.
    fn is_finished(&self) -> bool;

    /// Its conclusion.
    fn finding(&self) -> Finding;

    /// The first line of the terminal's result.
    fn answer(&self) -> String {
        self.finding().headline + "."
    }

    /// The main one first.
    fn charts(&self) -> Vec<Chart>;

    /// The numbers behind the charts.
    fn table(&self) -> Table;

    /// The name of that table's file, if it is not the first chart's.
    fn table_stem(&self) -> Option<&'static str> {
        None
    }

    /// The table for a paper, if the whole one would fill pages.
    fn brief_table(&self) -> Option<Table> {
        None
    }

    /// The headline numbers, each under the end of its macro's name.
    fn numbers(&self) -> Vec<(String, Cell)> {
        Vec::new()
    }

    /// What follows the answer, in the terminal and in the report.
    fn results(&self) -> Vec<Block>;

    /// What only the report adds, such as the machine and the method.
    fn details(&self) -> Vec<Block> {
        Vec::new()
    }

    /// Those that a report can replay.
    fn games(&self) -> Option<Games<'_>> {
        None
    }
}

/// Where a run has its games.
pub enum Games<'a> {
    /// In the PGN in its folder.
    Saved,
    /// In its reviews.
    Reviewed(&'a AnalysisSummary),
}

/// A figure with a name.
#[derive(Clone)]
pub struct Chart {
    /// Its file name, less the extension, in the run's own folder.
    pub stem: String,
    pub(crate) figure: Figure,
}

impl Chart {
    pub(crate) fn new(stem: &str, figure: Figure) -> Self {
        let title = advice::headline_without(&figure.title).to_owned();
        Self { stem: stem.to_owned(), figure: Figure { title, ..figure } }
    }
}

/// All that is shown of one run, or of several side by side.
#[derive(Default)]
pub struct Part {
    pub(crate) heading: String,
    pub(crate) finding: Finding,
    pub(crate) charts: Vec<Chart>,
    pub(crate) table: Table,
    pub(crate) table_stem: Option<&'static str>,
    pub(crate) brief_table: Option<Table>,
    pub(crate) blocks: Vec<Block>,
}

impl Part {
    /// The `charts` of several `runs`, over all their tables. Its finding is the first chart's.
    pub(crate) fn comparing<K: Kind>(
        heading: &str,
        runs: &[(&str, &K)],
        charts: Vec<Chart>,
    ) -> Self {
        let tables = Vec::from_iter(runs.iter().map(|(name, run)| (*name, run.table())));
        let warnings = runs.iter().flat_map(|(name, run)| {
            Vec::from_iter(run.finding().warnings.iter().map(|warning| warning.about(name)))
        });
        let headline = charts.first().map(|chart| chart.figure.title.clone()).unwrap_or_default();
        Self {
            heading: heading.to_owned(),
            finding: Finding { headline, warnings: warnings.collect(), ..Finding::default() },
            charts,
            table: Table::stacked(&tables),
            ..Self::default()
        }
    }
}

/// For [`Kind::numbers`].
pub fn numbers<const N: usize>(named: [(&str, Cell); N]) -> Vec<(String, Cell)> {
    named.map(|(name, cell)| (name.to_owned(), cell)).into()
}

/// As few pieces as `most` allows, of about equal size.
pub fn evenly<T>(items: &[T], most: usize) -> impl Iterator<Item = &[T]> {
    let pieces = items.len().div_ceil(most);
    (0..pieces).map(move |n| &items[n * items.len() / pieces..(n + 1) * items.len() / pieces])
}
