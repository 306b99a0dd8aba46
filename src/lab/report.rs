//! `slopfish report`: one document about saved runs.

use std::io::{Write, stdout};
use std::path::PathBuf;

use plots::Runs;

use super::plot::require_all_read;
use crate::Outcome;

/// Write a self-contained HTML report of saved runs, and its Markdown twin
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slopfish report results                              results/report.html and results/report.md
  slopfish report runs/laptop runs/server --out write-up --title \"Threads on one core\"")]
pub struct Args {
    /// A run's folder, or a folder with runs below it
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,

    /// Put the report here [default: DIR, or the current folder if there are several DIRs]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// The report's heading
    #[arg(long, default_value = "Slopfish lab report")]
    title: String,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let runs = Runs::find(&args.folders)?;
    for path in runs.write_report(args.out.as_deref(), &args.title)? {
        _ = writeln!(stdout(), "{}", path.display());
    }
    require_all_read(&runs)
}
