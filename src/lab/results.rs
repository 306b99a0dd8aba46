//! Shows a run's result, in one way for every command.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Context;
use plots::{Block, Chart, Kind};

use crate::output::Stdout;

/// The answer, and then its evidence.
pub fn text(run: &dyn Kind) -> String {
    plots::for_terminal(&[vec![Block::Answer(run.answer())], run.results()].concat())
}

pub fn print(run: &dyn Kind) -> io::Result<()> {
    write!(Stdout, "{}", text(run))
}

/// Writes the `charts` into the run's `folder`, and names the first.
pub fn draw(charts: &[Chart], folder: &Path) -> anyhow::Result<()> {
    let again = || format!("the run is saved; `slopfish plot {}` draws it", folder.display());
    for chart in charts {
        chart.save(folder).with_context(again)?;
    }
    if let Some(Chart { stem, .. }) = charts.first() {
        let path = folder.join(format!("{stem}.svg"));
        writeln!(Stdout, "\nChart: {}, beside {stem}.png and the data.", path.display())?;
    }
    Ok(())
}
