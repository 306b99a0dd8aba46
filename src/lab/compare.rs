//! `slopfish compare`: is this build, option or engine faster?

use std::io::{Write, stderr};
use std::path::PathBuf;
use std::time::Duration;

use cores::CoreChoice;
use plots::Kind;
use stats::Verdict;
use sweeps::Goal;
use sweeps::compare::{Comparison, Plan, Threshold};

use super::games::Engines;
use super::progress::Progress;
use super::{flags, interrupt, results};
use crate::Outcome;

fn engine_help() -> String {
    let lead =
        "An engine, as words; the others are measured against the first [default: this program]";
    format!("{lead}\n\n{} [default: option.Hash=16]", flags::ENGINE_WORDS)
}

/// Measure whether a build, an option or an engine is faster than another, to 1%
#[derive(clap::Args)]
#[command(mut_arg("engine", |engine| engine.help(engine_help())), after_help = "\
Examples:
  slopfish compare --engine cmd=./old --engine cmd=./new --out runs/new
  slopfish compare --engine cmd=./old --engine cmd=./new --fail-below 0.98 --out runs/ci
  slopfish compare --engine cmd=stockfish --vary 'Use NNUE=true,false' --out runs/nnue
  slopfish compare --engine ./old.py proto=xboard --engine ./new.py proto=xboard --depth 4 --out runs/py
  slopfish compare --monitor-cost --out runs/monitor-cost

An interrupted comparison resumes when the same command is run again.
Exit code: 0 measured; 1 an engine is below --fail-below; 2 could not run; 3 the data cannot say.")]
pub struct Args {
    #[command(flatten)]
    engines: Engines,
    /// Compare values of one option of the one engine, such as Hash=16,64,256
    #[arg(long, value_name = "NAME=A,B", value_parser = flags::variation)]
    vary: Option<flags::Variation>,
    /// Compare the one engine with itself while the affinity monitor watches it
    #[arg(long, conflicts_with = "vary")]
    monitor_cost: bool,
    /// Stop once every ratio's 95% interval is within this of it
    #[arg(long, value_name = "PERCENT", default_value = "1%", value_parser = flags::share)]
    precision: f64,
    /// Stop after this long in any case
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = flags::time)]
    max_time: Duration,
    /// Milliseconds for each search [default: 10 for like builds of one engine, otherwise 250]
    #[arg(long, value_name = "MS")]
    movetime: Option<u32>,
    /// Compare the time to search to this depth, which needs no node counts
    #[arg(long, value_name = "N", conflicts_with = "movetime")]
    depth: Option<u32>,
    /// A FEN, EPD or PGN list to search [default: five built-in middlegames]
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    /// The engines' cores, such as 0 or 0-7 [default: the lowest allowed core]
    #[arg(long, value_name = "LIST|none")]
    core: Option<CoreChoice>,
    /// Exit with 1 if an engine has clearly less than this times the first's speed, such as 0.98
    #[arg(long, value_name = "RATIO")]
    fail_below: Option<f64>,
    /// How long an answer may be overdue before the engine counts as hung
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = flags::time)]
    timeout: Duration,
    /// The folder for the samples, the summary and the chart
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let folder = args.out.clone();
    let Some(comparison) =
        interrupt::cut_short(Comparison::prepare(plan(args)?, interrupt::flag()?))?
    else {
        return Ok(Outcome::Inconclusive);
    };
    let mut progress = None;
    let summary = comparison.run(&folder, |so_far, seconds| {
        let most = so_far.method.goal.max_seconds.ceil();
        let progress = progress.get_or_insert_with(|| Progress::new(most as u64, seconds as u64));
        if let Some(margin) = so_far.margin() {
            progress
                .update(seconds.min(most) as u64, &format!("s at most, ±{:.2}%", margin * 100.0));
        }
    })?;
    drop(progress);
    if !summary.finished {
        let folder = folder.display();
        _ = writeln!(stderr(), "Interrupted. {folder} has the samples; the same command resumes.");
        return Ok(Outcome::Inconclusive);
    }
    results::print(&summary)?;
    results::draw(&summary.charts(), &folder)?;
    Ok(match summary.threshold {
        Some(Threshold::Missed) => Outcome::Violation,
        Some(Threshold::Undecided) => Outcome::Inconclusive,
        _ if summary.finding.verdict == Verdict::Inconclusive => Outcome::Inconclusive,
        _ => Outcome::Done,
    })
}

fn plan(args: Args) -> anyhow::Result<Plan> {
    Ok(Plan {
        engines: flags::varied(args.engines.specs(&[])?, args.vary)?,
        monitor_cost: args.monitor_cost,
        goal: Goal { precision: args.precision, max_seconds: args.max_time.as_secs_f64() },
        positions: args.positions.map_or(Ok(sweeps::middlegames()), |it| flags::positions(&it))?,
        cores: args.core,
        movetime_ms: args.movetime,
        depth: args.depth,
        fail_below: args.fail_below,
        timeout: args.timeout,
    })
}
