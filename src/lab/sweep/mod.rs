//! `slopfish sweep`, and the parts of it that `tune` shares.

pub mod explain;
mod flags;

use std::io::{Write, stderr};
use std::path::{Path, PathBuf};

use plots::Kind;
use stats::text;
use sweeps::{Event, Plan, Run, Sweep, SweepSummary, VetoCause, threads};

use super::flags::{ENGINE_WORDS, engine};
use super::progress::Progress;
use super::{interrupt, results};
use crate::Outcome;
pub use flags::Flags;

/// Measure any engine at a ladder of thread counts, and pick one
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slopfish sweep --threads 1,2,22 --out runs/few
  slopfish sweep --engine stockfish --max-memory 2G --out runs/stockfish
  slopfish sweep --engine cmd=./bot proto=xboard --threads 1-4 --out runs/bot
  slopfish sweep --core 0-7 --threads 1-8 --out runs/scaling
  slopfish sweep --quick --confirm 100 --rivals 22 --out runs/confirmed

An interrupted sweep resumes when the same command is run again.
Exit code: 0 a count was picked; 1 none, and threads left their cores; 2 could not run; 3 no pick.")]
pub struct Args {
    #[arg(long, value_name = "WORD", num_args = 1.., action = clap::ArgAction::Set)]
    #[arg(help = format!("The engine, as words [default: this program]\n\n{ENGINE_WORDS}"))]
    engine: Vec<String>,
    /// The folder for the samples, the summary and the chart
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    flags: Flags,
    /// The option that sets the count [default: Threads, a usual other name, or XBoard's cores]
    #[arg(long, value_name = "NAME")]
    threads_option: Option<String>,
    /// In those games, pass the legal captures as searchmoves, for an ordinary chess engine
    #[arg(long, requires = "confirm", help_heading = flags::CONFIRM_HEADING)]
    root_filter: bool,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let (mut engine, positions) = (engine(&args.engine)?, args.flags.positions.clone());
    engine.root_filter |= args.root_filter;
    let plan = Plan { threads_option: args.threads_option, ..args.flags.plan(engine.clone())? };
    let Some(sweep) = interrupt::cut_short(Sweep::prepare(plan, interrupt::flag()?))? else {
        return Ok(Outcome::Inconclusive);
    };
    let summary = measure(sweep, &args.out)?;
    draw(&summary, &args.out)?;
    explain::offer(&summary, &engine, positions.as_deref(), &args.out);
    Ok(outcome(&summary))
}

/// Runs the sweep in `folder`, and prints what it found.
pub fn measure(sweep: Sweep, folder: &Path) -> anyhow::Result<SweepSummary> {
    let introduction = introduction(sweep.setting());
    let method = sweep.setting().method.clone();
    let mut progress: Option<Progress> = None;
    let mut playing = None;
    let summary = sweep.run(folder, |event| match (event, &progress) {
        (Event::Started { done, total }, _) => {
            let verb = if done > 0 { "Resuming" } else { "Writing to" };
            _ = writeln!(stderr(), "{introduction}\n{verb} {}", folder.display());
            progress = Some(Progress::new(total, done));
        }
        (Event::Searched { done, sample }, Some(progress)) => {
            let (count, nps) = (threads(sample.threads), text::si(sample.nps()));
            // Any longer, and an 80-column terminal cuts off the time left.
            progress.update(done, &format!("at {count}: {nps} nps"));
        }
        (Event::GaveUp(gap), Some(progress)) => {
            progress.note(&format!(
                "{} {}: {}",
                threads(gap.threads),
                gap.cause.label(),
                gap.reason
            ));
        }
        (Event::Played { rival, pick, games }, _) => {
            if playing.replace(rival) != Some(rival) {
                progress = Some(Progress::new(method.confirm_games.into(), games.into()));
            }
            let message = format!("games, {} against {pick}", threads(rival));
            progress.iter().for_each(|progress| progress.update(games.into(), &message));
        }
        _ => {}
    })?;
    drop(progress);
    if summary.finished {
        _ = results::print(&summary);
    } else {
        let folder = folder.display();
        _ = writeln!(stderr(), "Interrupted. {folder} has the samples; the same command resumes.");
    }
    Ok(summary)
}

fn introduction(run: &Run) -> String {
    let Run { engine, machine, method, .. } = run;
    let cores = method.cores.in_words();
    let place = if method.pinned { format!("on {cores}") } else { format!("unpinned ({cores})") };
    let goal = method
        .goal
        .map(|goal| format!(", then on to ±{}% or {} s", goal.precision * 100.0, goal.max_seconds));
    format!(
        "Sweeping {} {place} of {}\nCounts: {}; positions: {} of {} ms each; repeats: {}{}",
        engine.name,
        machine.processor,
        method.threads.iter().map(u32::to_string).collect::<Vec<_>>().join(" "),
        method.positions.len(),
        method.movetime_ms,
        method.repeats,
        goal.unwrap_or_default()
    )
}

pub fn draw(summary: &SweepSummary, folder: &Path) -> anyhow::Result<()> {
    if summary.finished && !summary.points.is_empty() {
        results::draw(&summary.charts()[..1], folder)?;
    }
    Ok(())
}

pub fn outcome(summary: &SweepSummary) -> Outcome {
    let mut vetoes = summary.points.iter().flat_map(|point| &point.vetoes);
    match summary.recommended_threads {
        _ if !summary.finished => Outcome::Inconclusive,
        Some(_) => Outcome::Done,
        None if vetoes.any(|veto| veto.cause == VetoCause::LeftCores) => Outcome::Violation,
        None => Outcome::Inconclusive,
    }
}
