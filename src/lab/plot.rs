//! `slopfish plot`: charts from saved runs.

use std::collections::BTreeSet;
use std::io::{Write, stderr, stdout};
use std::path::PathBuf;

use plots::{Format, Runs, Size, Style, Theme};
use stats::text::clean;

use crate::Outcome;

/// Draw charts of saved runs as SVG, PNG or PDF, and give their numbers as tables
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slopfish plot runs/laptop                            every chart of one run, into its folder
  slopfish plot runs/laptop runs/server --out charts   also the two curves overlaid
  slopfish plot results                                every run below results/
  slopfish plot runs/laptop --format pdf,tex --size 85mm --title '' --out paper
  slopfish plot runs/laptop --format png --size 1920x1080 --theme dark --out slides")]
pub struct Args {
    /// A run's folder, or a folder with runs below it
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,

    /// Put every chart here [default: a run's charts in its folder; comparisons in DIR, or in the
    /// current folder if there are several DIRs]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Any of svg, png and pdf for charts, and csv, md and tex for their numbers
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "svg,png")]
    format: Vec<Format>,

    /// Every chart's title, in place of its finding; '' leaves the title out
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,

    /// The PNG's pixels, as 1600x900, or millimetres, as 85x100mm; a width alone leaves the height
    /// to the content [default: 1800]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,

    /// light or dark
    #[arg(long, default_value = "light")]
    theme: Theme,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let runs = Runs::find(&args.folders)?;
    let formats = BTreeSet::from_iter(args.format).into_iter().collect();
    let style = Style { formats, title: args.title, size: args.size, theme: args.theme };
    runs.plot(&style, args.out.as_deref(), |files, finding| {
        let extensions = files[1..].iter().filter_map(|file| file.extension());
        let others: String = extensions.map(|it| format!(" and .{}", it.display())).collect();
        // The name of a folder that a search found must not steer the terminal.
        _ = writeln!(stdout(), "{}{others}: {finding}", clean(&files[0].to_string_lossy()));
    })?;
    require_all_read(&runs)
}

/// The other runs are drawn, but a script must learn that some are missing.
pub fn require_all_read(runs: &Runs) -> anyhow::Result<Outcome> {
    for error in runs.unreadable() {
        _ = writeln!(stderr(), "left out: {}", clean(&error.to_string()));
    }
    let left_out = runs.unreadable().len();
    anyhow::ensure!(left_out == 0, "{left_out} of the runs could not be read; the rest are drawn");
    Ok(Outcome::Done)
}
