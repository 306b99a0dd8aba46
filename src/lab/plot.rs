//! `slopfish plot`: charts from saved runs.

use std::io::{Write, stderr, stdout};
use std::path::PathBuf;

use plots::Runs;

use crate::Outcome;

/// Draw charts of saved runs, as SVG and PNG
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slopfish plot runs/laptop                            every chart of one run, into its folder
  slopfish plot runs/laptop runs/server --out charts   also the two curves overlaid
  slopfish plot results                                every run below results/")]
pub struct Args {
    /// A run's folder, or a folder with runs below it
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,

    /// Put every chart here [default: a run's charts in its folder; comparisons in DIR, or in the
    /// current folder if there are several DIRs]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let runs = Runs::find(&args.folders)?;
    runs.write_charts(args.out.as_deref(), |[svg, _], title| {
        _ = writeln!(stdout(), "{} and .png: {title}", printable(svg.display()));
    })?;
    require_all_read(&runs)
}

/// The other runs are drawn, but a script must learn that some are missing.
pub fn require_all_read(runs: &Runs) -> anyhow::Result<Outcome> {
    for error in runs.unreadable() {
        _ = writeln!(stderr(), "left out: {}", printable(error));
    }
    let left_out = runs.unreadable().len();
    anyhow::ensure!(left_out == 0, "{left_out} of the runs could not be read; the rest are drawn");
    Ok(Outcome::Done)
}

/// The name of a folder that a search found must not steer the terminal.
fn printable(text: impl ToString) -> String {
    text.to_string().replace(char::is_control, "?")
}
