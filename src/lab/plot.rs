//! `slopfish plot`: charts from saved runs.

use std::collections::BTreeSet;
use std::io::{Write, stderr, stdout};
use std::path::PathBuf;

use plots::{Block, Format, Runs, Size, Style, Theme};
use stats::text::clean;

use crate::Outcome;

/// Draw charts of saved runs as SVG, PNG or PDF, and give their numbers as tables
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slopfish plot runs/laptop                            every chart of one run, into its folder
  slopfish plot runs/laptop runs/server --out charts   also the two curves overlaid
  slopfish plot results                                every run below results/
  slopfish plot runs --paper --out paper               floats, macros and paper.tex
  slopfish plot Laptop=runs/tune-1 Server=runs/tune-2 --charts nps-compared --paper
  slopfish plot runs/laptop --format png --size 1920x1080 --theme dark --out slides")]
pub struct Args {
    /// A run's folder, or a folder with runs below it; NAME=DIR gives it a name
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,

    /// Put every chart here [default: a run's charts in its folder; comparisons in DIR, or in the
    /// current folder if there are several DIRs]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// For LaTeX: bare figures, floats with captions, tables that fit a column of --size (85mm),
    /// macros of the headline numbers, and a paper.tex that inputs them, by default in DIR/paper
    #[arg(long, conflicts_with = "title")]
    paper: bool,

    /// Only the charts of these names, as in nps,elo, and their tables [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    charts: Vec<String>,

    /// Any of svg, png and pdf for charts, and csv, md and tex for their numbers [default:
    /// svg,png; --paper adds pdf,tex to those that are named]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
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
    let mut formats = Vec::from_iter(BTreeSet::from_iter(args.format));
    if formats.is_empty() && !args.paper {
        formats = Style::default().formats;
    }
    let (title, size, theme) = (args.title, args.size, args.theme);
    let style = Style { formats, title, size, theme, is_bare: args.paper };
    let charts = Vec::from_iter(args.charts.iter().map(|name| name.trim().to_lowercase()));
    let tell = |files: &[PathBuf], finding: &str| {
        let extensions = files[1..].iter().filter_map(|file| file.extension());
        let others: String = extensions.map(|it| format!(" and .{}", it.display())).collect();
        // The name of a folder that a search found must not steer the terminal.
        _ = writeln!(stdout(), "{}{others}: {finding}", clean(&files[0].to_string_lossy()));
    };
    match args.paper {
        true => runs.write_paper(&charts, &style, args.out.as_deref(), tell)?,
        false => runs.plot(&charts, &style, args.out.as_deref(), tell)?,
    }
    _ = write!(stderr(), "{}", plots::for_terminal(&[Block::Warnings(runs.warnings())]));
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
