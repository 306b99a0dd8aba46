//! `slopfish match`.

use std::io::{Write, stderr};
use std::path::PathBuf;

use anyhow::Context;
use arbiter::{Entrant, Format, MatchSummary, Settings};

use super::games::{Commentary, Engines, Flags, from_words};
use super::results;
use crate::Outcome;

const EXAMPLES: &str = "Examples:
  slopfish match --engine cmd=slopfish option.Threads=22 name=22 --engine cmd=slopfish \\
      option.Threads=1 name=1 --games 100 --tc 5+0.05 --out runs/threads
  slopfish match --engine cmd=./new --engine cmd=./old --nodes 5000 --sprt elo0=0 elo1=5 \\
      --out runs/patch
  slopfish match --merge runs/shard-1 runs/shard-2 --out runs/whole

The same command resumes an interrupted match.
Exit code: 0 done, 1 an engine broke the rules or a limit, 2 could not run, 3 unfinished or SPRT undecided.";
/// Where a sequential test gives up unless `--games` says otherwise.
const SPRT_GAMES: u32 = 100_000;

/// Play two engines against each other, judging every move
#[derive(clap::Args)]
#[command(mut_arg("engine", |engine| engine.required_unless_present("merge")))]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    engines: Engines,
    /// Games to play, in pairs with colours swapped; with --sprt, the most to play
    #[arg(long, value_name = "N", required_unless_present_any = ["sprt", "merge"])]
    games: Option<u32>,
    /// Stop once decided: elo0=0 elo1=5 [alpha=0.05] [beta=0.05] [model=normalized|logistic]
    #[arg(long, value_name = "WORD", num_args = 1.., allow_negative_numbers = true)]
    sprt: Vec<String>,
    #[command(flatten)]
    flags: Flags,
    /// Join these shards' folders, and play nothing
    #[arg(long, value_name = "DIR", num_args = 1..,
        conflicts_with_all = ["engine", "each", "games", "tc", "nodes", "openings", "sprt", "shard", "max_memory"])]
    merge: Vec<PathBuf>,
    /// The folder for games.pgn and summary.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let (summary, way_on) = if args.merge.is_empty() {
        (play(&args)?, "the same command resumes it")
    } else {
        (MatchSummary::merge(&args.merge, &args.out)?, "a shard is missing or incomplete")
    };
    // The result is on disk, whatever became of standard output.
    _ = results::print(&summary);
    if !summary.finished {
        let (played, due) = (summary.games(), summary.games_due());
        _ = writeln!(stderr(), "The match stands at {played} of {due} games; {way_on}.");
    }
    let is_unproven = summary.is_unproven();
    if is_unproven {
        _ = writeln!(stderr(), "Not every game was measured, so the memory limit is not proven.");
    }
    let is_undecided = summary.sprt.as_ref().is_some_and(|test| !test.is_decided());
    Ok(if summary.has_violation() {
        Outcome::Violation
    } else if !summary.finished || is_undecided || is_unproven {
        Outcome::Inconclusive
    } else {
        Outcome::Done
    })
}

fn play(args: &Args) -> anyhow::Result<MatchSummary> {
    let flags = &args.flags;
    let sprt = from_words(&args.sprt, arbiter::parse_sprt).context("--sprt")?;
    let settings = Settings { sprt, ..flags.settings(args.games.unwrap_or(SPRT_GAMES))? };
    let entrants = Entrant::numbered(args.engines.specs(&flags.each)?);
    let plan = flags.plan(entrants, Format::Match, settings)?;
    let mut commentary = Commentary::new(plan.format);
    Ok(MatchSummary::play(&plan, &args.out, |event| commentary.tell(event))?)
}
