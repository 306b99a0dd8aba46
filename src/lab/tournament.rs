//! `slopfish tournament`.

mod print;

use std::collections::BTreeSet;
use std::io::{Write, stderr, stdout};
use std::path::{Path, PathBuf};

use arbiter::{EngineError, Entrant, MatchError, Tournament, TournamentEvent, TournamentSummary};
use plots::Runs;

use super::games::{Engines, Flags};
use super::progress::Progress;
use crate::Outcome;

const EXAMPLES: &str = "Examples:
  slopfish tournament --entrants entrants.toml --check
  slopfish tournament --entrants entrants.toml --games 2 --tc 60 --openings startpos \\
      --max-memory 1G --log --out runs/contest
  slopfish tournament --gauntlet --engine cmd=./new --engine cmd=./old --engine cmd=./older \\
      --games 100 --tc 1+0.01 --out runs/gauntlet
  slopfish tournament --merge runs/shard-1 runs/shard-2 --out runs/whole

The same command resumes an interrupted tournament.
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
        (Tournament::merge(&args.merge, out)?, "a shard is missing or incomplete")
    };
    // The result is on disk, whatever became of standard output.
    _ = print::result(&mut stdout().lock(), &summary);
    let TournamentSummary { games, games_due, finished, .. } = summary;
    if !finished {
        _ = writeln!(stderr(), "The tournament stands at {games} of {games_due} games; {way_on}.");
    }
    if games > 0 {
        Runs::find(&[out.to_owned()])?.write_charts(None, |_, _| {})?;
    }
    let is_unproven = summary.standings.iter().any(|it| it.usage.games < it.games);
    Ok(if summary.standings.iter().any(|standing| !standing.violations.is_empty()) {
        Outcome::Violation
    } else if is_unproven {
        _ = writeln!(stderr(), "Not every game was measured, so the limits are not proven.");
        Outcome::Inconclusive
    } else if finished {
        Outcome::Done
    } else {
        Outcome::Inconclusive
    })
}

fn plan(args: &Args) -> anyhow::Result<Tournament> {
    let flags = &args.flags;
    let mut entrants = match &args.entrants {
        Some(path) => Entrant::load_all(path, &flags.each)?,
        None => {
            let specs = args.engines.specs(&flags.each)?.into_iter().zip(1..);
            specs.map(|(spec, number)| Entrant::new(spec, Engines::place(number))).collect()
        }
    };
    entrants.iter_mut().for_each(|entrant| entrant.spec.ponder |= flags.ponder);
    let settings = flags.settings(args.games.unwrap_or(2))?;
    let mut planned = Tournament::new(entrants, settings, flags.book()?, flags.venue()?);
    planned.gauntlet = args.gauntlet;
    Ok(planned)
}

fn check(planned: &Tournament) -> anyhow::Result<Outcome> {
    let mut outcome = Outcome::Done;
    let checked = planned.check(|event| {
        if let TournamentEvent::Checked(name, failure) = event {
            _ = writeln!(stdout(), "{}", print::preflight(name, failure));
            if failure.is_some() {
                outcome = Outcome::Violation;
            }
        }
    });
    match checked {
        Err(MatchError::Engine { cause: EngineError::Interrupted, .. }) => {
            Ok(Outcome::Inconclusive)
        }
        checked => Ok(checked.map(|()| outcome)?),
    }
}

fn play(planned: &Tournament, folder: &Path) -> anyhow::Result<TournamentSummary> {
    let (mut progress, mut forfeits_shown) = (None::<Progress>, BTreeSet::new());
    let summary = planned.run(folder, |event| {
        let note = match event {
            TournamentEvent::Checked(name, failure) => print::preflight(name, failure),
            TournamentEvent::Warning(warning) => format!("warning: {warning}"),
            TournamentEvent::Forfeit(name, it)
                if forfeits_shown.insert((name.to_owned(), it.ending)) =>
            {
                format!("{name} forfeits game {}: {}", it.game, it.ending)
            }
            TournamentEvent::Played(games, due) => {
                let is_resuming = progress.is_none() && games > 0;
                let progress =
                    progress.get_or_insert_with(|| Progress::new(due.into(), games.into()));
                if is_resuming {
                    progress.note(&format!("Resuming after {games} games."));
                }
                return progress.update(games.into(), "games");
            }
            _ => return,
        };
        match &progress {
            Some(progress) => progress.note(&note),
            None => _ = writeln!(stderr(), "{note}"),
        }
    })?;
    if progress.is_none() && summary.finished {
        _ = writeln!(stderr(), "This tournament is already finished; nothing was played.");
    }
    Ok(summary)
}
