//! `slopfish tune`: sweeps this engine and saves the pick as its default.

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::Context;
use engine::ThreadCount;
use sweeps::{Sweep, SweepSummary};

use super::{flags, interrupt, sweep};
use crate::Outcome;

/// Find the best thread count for this machine, chart it, and save it as the engine's default
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slopfish tune                    1 to 1024 threads on one core, in under three minutes
  slopfish tune --quick --dry-run  a rough look that changes nothing
  slopfish tune --confirm 100      also play the pick against its rivals

An interrupted run resumes when the same command is run again.
The default is saved in your configuration folder, or in the file that SLOPFISH_CONFIG names.")]
pub struct Args {
    /// Measure and chart, but leave the engine's default as it is
    #[arg(long)]
    dry_run: bool,
    /// The folder for the samples, the summary and the chart [default: runs/tune-N]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    flags: sweep::Flags,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let (engine, positions) = (flags::engine(&[])?, args.flags.positions.clone());
    let plan = args.flags.plan(engine.clone())?;
    let prepared = Sweep::prepare(plan, interrupt::flag()?);
    let Some(prepared) = interrupt::cut_short(prepared)? else { return Ok(Outcome::Inconclusive) };
    let folder = args.out.map_or_else(|| prepared.default_folder("tune"), Ok)?;
    let summary = match prepared.finished_in(&folder).filter(|it| !args.dry_run && is_unsaved(it)) {
        Some(summary) => {
            _ = writeln!(
                stdout(),
                "{} holds this sweep, finished. {}",
                folder.display(),
                summary.reason
            );
            summary
        }
        None => sweep::measure(prepared, &folder)?,
    };
    // A chart that cannot be written must not cost the user the default.
    let drawn = sweep::draw(&summary, &folder);
    sweep::explain::offer(&summary, &engine, positions.as_deref(), &folder);
    let ending = match summary.recommended_threads.filter(|_| summary.finished) {
        Some(threads) if !args.dry_run => save(threads, &summary)?,
        _ => "The engine's default is unchanged.".to_owned(),
    };
    _ = writeln!(stdout(), "{ending}");
    drawn.map(|()| sweep::outcome(&summary))
}

/// As after a dry run, or a tuning file that could not be written.
fn is_unsaved(summary: &SweepSummary) -> bool {
    let saved = engine::tuning::saved_threads().map(|count| count.get() as u32);
    summary.recommended_threads.is_some_and(|pick| saved != Some(pick))
}

fn save(threads: u32, summary: &SweepSummary) -> anyhow::Result<String> {
    let count = ThreadCount::new(threads as usize).context("the engine does not offer the pick")?;
    let path = engine::tuning::save(count)
        .with_context(|| format!("the pick, Threads={threads}, was measured but not saved; mend this, and repeat the command"))?;
    let mut ending =
        format!("Saved Threads={threads} as the engine's default in {}.", path.display());
    if summary.method.cores.len() > 1 {
        let cores = &summary.method.cores;
        ending += &format!("\nThe engine takes one core unless you start it with --core {cores}.");
    }
    Ok(ending)
}
