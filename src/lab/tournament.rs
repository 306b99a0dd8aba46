//! `slopfish tournament`.

use std::io::{Write, stderr, stdout};
use std::path::{Path, PathBuf};

use arbiter::{Entrant, Event, Format, MatchError, Plan, TournamentSummary};
use plots::Kind;

use super::games::{Commentary, Engines, Flags};
use super::results;
use crate::Outcome;

const EXAMPLES: &str = "Examples:
  slopfish tournament --entrants entrants.toml --check
  slopfish tournament --entrants entrants.toml --games 2 --tc 60 --openings startpos \\
      --max-memory 1G --log --out runs/contest
  slopfish tournament --gauntlet --engine cmd=./new --engine cmd=./old --engine cmd=./older \\
      --games 100 --tc 1+0.01 --out runs/gauntlet
  slopfish tournament --merge runs/shard-1 runs/shard-2 --out runs/whole

The same command resumes an interrupted tournament. Add an entrant to the list or take one off it, and
only the games that this affects are played.
Exit code: 0 done, 1 an entrant has a violation, 2 could not run, 3 unfinished.";

/// Play a round-robin or a gauntlet, and check that every entrant keeps its limits
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("engine", |engine| engine.required_unless_present_any(["entrants", "merge"])))]
pub struct Args {
    #[command(flatten)]
    engines: Engines,
    /// A TOML file with an [[entrant]] table for each, whose keys are the words of --engine
    #[arg(long, value_name = "FILE", conflicts_with = "engine")]
    entrants: Option<PathBuf>,
    /// The first entrant plays all the others, and they do not play each other
    #[arg(long)]
    gauntlet: bool,
    /// Games for each pairing, in pairs with colours swapped
    #[arg(long, value_name = "N", required_unless_present_any = ["merge", "check"])]
    games: Option<u32>,
    #[command(flatten)]
    flags: Flags,
    /// Count none of this entrant's games so far, and play them again with its mended build (repeatable)
    #[arg(long, value_name = "NAME", conflicts_with_all = ["check", "merge"])]
    replace: Vec<String>,
    /// Run only the pre-flight: each entrant starts and answers a forced capture
    #[arg(long)]
    check: bool,
    /// Join these shards' folders, and play nothing
    #[arg(long, value_name = "DIR", num_args = 1.., conflicts_with_all =
        ["engine", "entrants", "each", "gauntlet", "games", "tc", "nodes", "openings", "shard", "check", "max_memory"])]
    merge: Vec<PathBuf>,
    /// The folder for games.pgn, summary.json, standings.csv and the chart
    #[arg(long, value_name = "DIR", required_unless_present = "check")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let Some(out) = args.out.as_deref().filter(|_| !args.check) else {
        return check(&plan(&args)?);
    };
    let (summary, way_on) = if args.merge.is_empty() {
        (play(&plan(&args)?, out)?, "the same command resumes it")
    } else {
        (TournamentSummary::merge(&args.merge, out)?, "a shard is missing or incomplete")
    };
    // The result is on disk, whatever became of standard output.
    _ = results::print(&summary);
    let TournamentSummary { games, games_due, finished, .. } = summary;
    if !finished {
        _ = writeln!(stderr(), "The tournament stands at {games} of {games_due} games; {way_on}.");
    }
    if games > 0 {
        results::draw(&summary.charts(), out)?;
    }
    Ok(if summary.has_violation() {
        Outcome::Violation
    } else if summary.is_unproven() {
        _ = writeln!(stderr(), "Not every game was measured, so the limits are not proven.");
        Outcome::Inconclusive
    } else if finished {
        Outcome::Done
    } else {
        Outcome::Inconclusive
    })
}

fn plan(args: &Args) -> anyhow::Result<Plan> {
    let flags = &args.flags;
    let entrants = match &args.entrants {
        Some(path) => Entrant::load_all(path, &flags.each)?,
        None => Entrant::numbered(args.engines.specs(&flags.each)?),
    };
    let format = if args.gauntlet { Format::Gauntlet } else { Format::RoundRobin };
    let plan = flags.plan(entrants, format, flags.settings(args.games.unwrap_or(2))?)?;
    Ok(Plan { replaced: args.replace.clone(), ..plan })
}

fn check(plan: &Plan) -> anyhow::Result<Outcome> {
    let mut outcome = Outcome::Done;
    let checked = plan.check(|event| {
        if let Event::Checked(check) = event {
            _ = writeln!(stdout(), "{check}");
            if check.failure.is_some() {
                outcome = Outcome::Violation;
            }
        }
    });
    match checked {
        Err(error) if error.is_interrupt() => Ok(Outcome::Inconclusive),
        checked => Ok(checked.map(|()| outcome)?),
    }
}

fn play(plan: &Plan, folder: &Path) -> Result<TournamentSummary, MatchError> {
    let mut commentary = Commentary::new(plan.format);
    TournamentSummary::play(plan, folder, |event| commentary.tell(event))
}
