//! `slopfish report`: one document about saved runs.

use std::io::{Write, stderr, stdout};
use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use plots::Runs;

use super::plot::require_all_read;
use crate::Outcome;

/// Write a self-contained HTML report of saved runs, with their games on a board, and its Markdown twin
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slopfish report results                              results/report.html and results/report.md
  slopfish report runs/contest runs/contest-analysis   the contest's games, with the marks of their analysis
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

    /// The most games that the page holds for replay. Runs share them equally, and forfeits come first
    #[arg(long, value_name = "N", default_value_t = plots::MOST_GAMES, value_parser = RangedU64ValueParser::<usize>::new().range(..=100_000))]
    max_games: usize,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let runs = Runs::find(&args.folders)?;
    let report = runs.write_report(args.out.as_deref(), &args.title, args.max_games)?;
    for omission in &report.omissions {
        _ = writeln!(stderr(), "note: {}", stats::text::clean(omission));
    }
    for path in report.paths {
        _ = writeln!(stdout(), "{}", path.display());
    }
    require_all_read(&runs)
}
