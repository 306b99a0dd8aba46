//! `slopfish profile`

mod own_search;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::bail;
use clap::ValueEnum;
use plots::Kind;
use stats::Verdict;
use sweeps::profile::{
    FIREFOX_FILE, Naming, Plan, ProfileFolder, ProfileSummary, STACKS_FILE, Sampling,
};

use super::games::Engines;
use super::progress::Progress;
use super::{flags, interrupt, results};
use crate::Outcome;
use crate::output::Stdout;
use crate::play::Pinning;

fn engine_help() -> String {
    let lead = "An engine, as words; the others are compared with the first";
    format!("{lead}\n\n{} [default: option.Hash=16]", flags::ENGINE_WORDS)
}

/// Show where an engine's time goes, or which function differs between engines
#[derive(clap::Args)]
#[command(mut_arg("engine", |engine| engine.help(engine_help())), after_help = "\
Examples:
  slopfish profile --engine 'cmd=python3 bot.py' proto=xboard --out runs/bot
  slopfish profile --engine cmd=./old --engine cmd=./new --out runs/change
  slopfish profile --engine cmd=./stockfish --vary Threads=1,22,128 --out runs/why
  slopfish profile --positions endgames.epd --out runs/endgames

With neither --engine nor --vary, it shows the stages of Slopfish's own search, its cost per node
and its tree's shape.
Exit code: 0 measured; 2 could not run, or an engine failed; 3 the data cannot say.")]
pub struct Args {
    #[command(flatten)]
    engines: Engines,
    /// Compare values of one option of the one engine, such as Threads=1,22,128
    #[arg(long, value_name = "NAME=A,B", value_parser = flags::variation)]
    vary: Option<flags::Variation>,
    /// A FEN, EPD or PGN list to search [default: five built-in middlegames; for the stages, those of `bench`]
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    /// Begin no round of searches after this long
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = flags::time)]
    max_time: Duration,
    /// Milliseconds for each search [default: 100; 250 with several threads; 1000 over XBoard]
    #[arg(long, value_name = "MS")]
    movetime: Option<u32>,
    /// Search to this depth, in place of a time
    #[arg(long, value_name = "PLIES", conflicts_with = "movetime")]
    depth: Option<u32>,
    /// How to sample [default: perf where it is allowed, but trace for Python]
    #[arg(long, value_name = "HOW")]
    sampler: Option<Sampler>,
    #[command(flatten)]
    pinning: Pinning,
    /// How long an answer may be overdue before the engine counts as hung
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = flags::time)]
    timeout: Duration,
    /// Save the samples, a chart, a flame graph and a file for the Firefox Profiler in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Sampler {
    /// Perf events, which disturb the engine least
    Perf,
    /// Stop a thread for a moment, which needs no permission and gives whole stacks
    Trace,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let engines = args.engines.specs(&[])?;
    let wants_stages = engines.is_empty() && args.vary.is_none();
    let positions = args.positions.as_deref().map(flags::positions).transpose()?;
    let mut plan = Plan {
        engines: flags::varied(engines, args.vary.clone())?,
        positions: match positions {
            Some(listed) => listed,
            None if wants_stages => own_search::bench_positions()?,
            None => sweeps::middlegames(),
        },
        cores: args.pinning.choice().cloned(),
        movetime_ms: args.movetime,
        depth: args.depth,
        max_time: args.max_time,
        timeout: args.timeout,
        sampler: args.sampler.map(|sampler| match sampler {
            Sampler::Perf => Sampling::Perf,
            Sampler::Trace => Sampling::Trace,
        }),
        names: Naming::Functions,
        remark: String::new(),
    };
    if wants_stages {
        own_search::ask_for_stages(&mut plan)?;
    }
    plan.check()?;
    let mut folder = args.out.as_deref().map(ProfileFolder::claim).transpose()?;
    let summary = match interrupt::cut_short(take(&plan, folder.as_mut())?) {
        Ok(Some(summary)) => summary,
        Ok(None) => return Ok(Outcome::Inconclusive),
        // The counts need no sampler.
        Err(cause @ sweeps::Error::Unmeasurable { .. }) if wants_stages && folder.is_none() => {
            writeln!(Stdout, "The shares of time are unavailable: {cause}.")?;
            return own_search::print_counts(&plan, &args.pinning).map(|()| Outcome::Done);
        }
        Err(cause) => return Err(cause.into()),
    };
    results::print(&summary)?;
    if wants_stages && summary.finished {
        own_search::print_counts(&plan, &args.pinning)?;
    }
    args.out.iter().try_for_each(|folder| draw(&summary, folder))?;
    if let Some(failure) = &summary.failure {
        bail!("{failure}");
    }
    let is_telling = summary.finished && summary.finding().verdict != Verdict::Inconclusive;
    Ok(if is_telling { Outcome::Done } else { Outcome::Inconclusive })
}

fn take(
    plan: &Plan,
    folder: Option<&mut ProfileFolder>,
) -> std::io::Result<Result<ProfileSummary, sweeps::Error>> {
    let most = plan.max_time.as_secs_f64().ceil() as u64;
    let mut progress = None;
    let unit = if plan.names == Naming::Stages { "s at most" } else { "s" };
    let show = |so_far: Duration| {
        let progress = progress.get_or_insert_with(|| Progress::new(most, 0));
        progress.update(so_far.as_secs().min(most - 1), unit);
    };
    Ok(sweeps::profile::take(plan, folder, &interrupt::flag()?, show))
}

fn draw(summary: &ProfileSummary, folder: &Path) -> anyhow::Result<()> {
    results::draw(&summary.charts(), folder)?;
    Ok(writeln!(
        Stdout,
        "The flame graph is flame.svg, its stacks are in {STACKS_FILE}, and the Firefox Profiler \
         opens {FIREFOX_FILE}."
    )?)
}
