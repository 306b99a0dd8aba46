//! `slopfish compare`: is this build, option or engine faster?

use std::io::{Write, stderr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::bail;
use arbiter::EngineSpec;
use cores::CoreChoice;
use plots::Kind;
use stats::Verdict;
use sweeps::Goal;
use sweeps::compare::{Comparison, Plan, Threshold};

use super::games::Engines;
use super::progress::Progress;
use super::{flags, interrupt, results};
use crate::Outcome;

const ENGINE_HELP: &str =
    "A UCI engine, as words; the others are measured against the first [default: this program]

cmd=COMMAND          the program, with any arguments (quote the word)
name=NAME            in place of the engine's own
dir=FOLDER           its working folder
option.Name=Value    set in the order given [default: option.Hash=16]";

/// Measure whether a build, an option or an engine is faster than another, to 1%
#[derive(clap::Args)]
#[command(mut_arg("engine", |engine| engine.help(ENGINE_HELP)), after_help = "\
Examples:
  slopfish compare --engine cmd=./old --engine cmd=./new --out runs/new
  slopfish compare --engine cmd=./old --engine cmd=./new --fail-below 0.98 --out runs/ci
  slopfish compare --engine cmd=stockfish --vary 'Use NNUE=true,false' --out runs/nnue
  slopfish compare --monitor-cost --out runs/monitor-cost

An interrupted comparison resumes when the same command is run again.
Exit code: 0 measured; 1 an engine is below --fail-below; 2 could not run; 3 the data cannot say.")]
pub struct Args {
    #[command(flatten)]
    engines: Engines,
    /// Compare values of one option of the one engine, such as Hash=16,64,256
    #[arg(long, value_name = "NAME=A,B", value_parser = variation)]
    vary: Option<(String, Vec<String>)>,
    /// Compare the one engine with itself while the affinity monitor watches it
    #[arg(long, conflicts_with = "vary")]
    monitor_cost: bool,
    /// Stop once every ratio's 95% interval is within this of it
    #[arg(long, value_name = "PERCENT", default_value = "1%", value_parser = flags::share)]
    precision: f64,
    /// Stop after this long in any case
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = flags::time)]
    max_time: Duration,
    /// Milliseconds for each search [default: 10; 250 if an engine has several threads or rests]
    #[arg(long, value_name = "MS")]
    movetime: Option<u32>,
    /// A FEN or EPD list to search [default: five built-in middlegames]
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    /// The engines' cores, such as 0 or 0-7 [default: the lowest allowed core]
    #[arg(long, value_name = "LIST|none")]
    core: Option<CoreChoice>,
    /// Exit with 1 if an engine has clearly less than this times the first's nps, such as 0.98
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
    let mut engines = args.engines.specs(&[])?;
    if engines.is_empty() {
        engines.push(EngineSpec::new(flags::this_program()?));
    }
    if let Some((name, values)) = args.vary {
        let [engine] = &engines[..] else {
            bail!("--vary takes one --engine, not {}", engines.len())
        };
        let variant = |value: String| {
            let mut variant = engine.clone();
            variant.name = engine.name.as_ref().map(|own| format!("{own} {name}={value}"));
            variant.name.get_or_insert(format!("{name}={value}"));
            variant.options.push((name.clone(), value));
            variant
        };
        engines = values.into_iter().map(variant).collect();
    }
    Ok(Plan {
        engines,
        monitor_cost: args.monitor_cost,
        goal: Goal { precision: args.precision, max_seconds: args.max_time.as_secs_f64() },
        positions: args.positions.map_or(Ok(sweeps::middlegames()), |it| flags::positions(&it))?,
        cores: args.core,
        movetime_ms: args.movetime,
        fail_below: args.fail_below,
        timeout: args.timeout,
    })
}

fn variation(text: &str) -> Result<(String, Vec<String>), &'static str> {
    const EXPECTED: &str = "write an option and two or more values, such as Hash=16,64,256";
    let (name, values) = text.split_once('=').ok_or(EXPECTED)?;
    let values: Vec<String> = values.split(',').map(|value| value.trim().to_owned()).collect();
    let is_whole = values.len() > 1 && values.iter().all(|value| !value.is_empty());
    let name = name.trim().trim_start_matches("option.");
    is_whole.then(|| (name.to_owned(), values)).ok_or(EXPECTED)
}
