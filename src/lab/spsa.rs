//! `slopfish spsa`: tune an engine's options by games.

use std::io::{Write, stderr};
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use arbiter::MatchError;
use arbiter::spsa::{Request, SpsaSummary, Stage, Tuning};
use plots::Kind;

use super::games::{Engines, Flags};
use super::progress::Progress;
use super::results;
use crate::Outcome;

const ENGINE_HELP: &str = "The UCI engine, as words

cmd=COMMAND          the program, with any arguments (quote the word)
name=NAME            in place of the engine's own
dir=FOLDER           its working folder
root-filter=true     pass it the captures that are due as searchmoves
option.Name=Value    set in the order given; a tuned option starts from this value";

/// Tune any spin options of a UCI engine by games, and check that they gained
#[derive(clap::Args)]
#[command(mut_arg("engine", |engine| engine.required(true).help(ENGINE_HELP)))]
#[command(mut_arg("shard", |shard| shard.hide(true)), after_help = "\
Examples:
  slopfish spsa --engine cmd=./engine --tune Margin Reduction=200..900 --games 4000 \\
      --nodes 5000 --concurrency 2 --out runs/margins

The same command resumes an interrupted run.
Exit code: 0 done, 1 the engine broke the rules or a limit, 2 could not run, 3 unfinished.")]
pub struct Args {
    #[command(flatten)]
    engines: Engines,
    /// The options to tune [default range: the engine's own]
    #[arg(long, value_name = "NAME[=LOW..HIGH]", num_args = 1.., required = true)]
    tune: Vec<Request>,
    /// Games to tune with, in pairs with colours swapped; real gains take thousands
    #[arg(long, value_name = "N")]
    games: u32,
    /// Games of the tuned values against the starting ones, or 0 [default: a quarter of --games]
    #[arg(long, value_name = "GAMES")]
    confirm: Option<u32>,
    #[command(flatten)]
    flags: Flags,
    /// The folder for the games, the summary and the chart
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let folder = &args.out;
    let summary = match play(&plan(&args)?, folder) {
        Err(error) if error.is_interrupt() => return Ok(Outcome::Inconclusive),
        played => played?,
    };
    results::print(&summary)?;
    results::draw(&summary.charts(), folder)?;
    if !summary.finished {
        _ = writeln!(stderr(), "Interrupted. The same command resumes.");
    }
    Ok(match summary.finished {
        _ if summary.has_violation() => Outcome::Violation,
        true => Outcome::Done,
        false => Outcome::Inconclusive,
    })
}

fn plan(args: &Args) -> anyhow::Result<Tuning> {
    let flags = &args.flags;
    let [mut engine] = <[_; 1]>::try_from(args.engines.specs(&flags.each)?)
        .map_err(|all| anyhow!("spsa tunes one --engine, not {}", all.len()))?;
    engine.ponder |= flags.ponder;
    Ok(Tuning {
        engine,
        requests: args.tune.clone(),
        settings: flags.settings(args.games)?,
        confirming_games: args.confirm,
        book: flags.book()?,
        venue: flags.venue()?,
    })
}

fn play(plan: &Tuning, folder: &Path) -> Result<SpsaSummary, MatchError> {
    let mut shown: Option<(Stage, Progress)> = None;
    plan.run(folder, |stage, games| {
        let ((played, due), forfeits) = (games.games(), games.forfeited());
        let mut line = if stage == Stage::Tuning { "tuning" } else { "confirming" }.to_owned();
        shown.take_if(|(earlier, _)| *earlier != stage);
        let (_, progress) = shown.get_or_insert_with(|| {
            let progress = Progress::new(due.into(), played.into());
            if played > 0 {
                progress.note(&format!("{played} {line} games are already played."));
            }
            (stage, progress)
        });
        line += " games";
        if forfeits > 0 {
            line += &format!(", {forfeits} forfeited");
        }
        progress.update(played.into(), &line);
    })
}
