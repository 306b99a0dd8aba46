//! `slopfish match`.

mod engines;
mod print;

use std::io::{Write, stderr, stdout};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, ensure};
use arbiter::{Match, ParseSettingError, Settings, Shard, SprtVerdict, Summary, TimeControl};
use cores::CoreChoice;

use super::interrupt;
use super::progress::Progress;
use super::usage::MemoryLimit;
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
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    engines: engines::Engines,
    /// Words for both engines, as for --engine
    #[arg(long, value_name = "WORD", num_args = 1..)]
    each: Vec<String>,
    /// Games to play, in pairs with colours swapped; with --sprt, the most to play
    #[arg(long, value_name = "N", required_unless_present_any = ["sprt", "merge"])]
    games: Option<u32>,
    /// Seconds: 5+0.05 (base and increment), 40/60 (moves per period), st=0.1 (each move); or nodes=5000
    #[arg(long, value_name = "CONTROL", default_value = "5+0.05")]
    tc: TimeControl,
    /// Short for --tc nodes=N
    #[arg(long, value_name = "N", conflicts_with = "tc")]
    nodes: Option<u64>,
    /// The start position, or an EPD, FEN or PGN file [default: the embedded book]
    #[arg(long, value_name = "startpos|FILE")]
    openings: Option<PathBuf>,
    /// Shuffles the openings
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Stop once decided: elo0=0 elo1=5 [alpha=0.05] [beta=0.05] [model=normalized|logistic]
    #[arg(long, value_name = "WORD", num_args = 1.., allow_negative_numbers = true)]
    sprt: Vec<String>,
    /// End a game that both engines call lost: score=CENTIPAWNS [moves=3] [after=0]
    #[arg(long, value_name = "WORD", num_args = 1..)]
    resign: Vec<String>,
    /// End a game that both engines call level: score=CENTIPAWNS [moves=3] [after=0]
    #[arg(long, value_name = "WORD", num_args = 1..)]
    draw: Vec<String>,
    /// Let both engines think on the opponent's time; each then needs a core
    #[arg(long)]
    ponder: bool,
    /// Games to play at once, each on its own core
    #[arg(long, value_name = "N", default_value_t = 1)]
    concurrency: usize,
    /// Cores to share out among the games [default: one each, from the lowest allowed]
    #[arg(long, value_name = "LIST|none")]
    core: Option<CoreChoice>,
    /// Let games share a core
    #[arg(long)]
    oversubscribe: bool,
    /// Milliseconds by which an engine may overstep its time
    #[arg(long, value_name = "MS", default_value_t = 0)]
    time_margin: u32,
    /// How long an answer may be overdue before the engine counts as hung
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = humantime::parse_duration)]
    patience: Duration,
    #[command(flatten)]
    max_memory: MemoryLimit,
    /// Play only part K of N, for --merge to join
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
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
        (play(&plan(&args)?, &args.out)?, "the same command resumes it")
    } else {
        (arbiter::merge(&args.merge, &args.out)?, "a shard is missing or incomplete")
    };
    // The result is on disk, whatever became of standard output.
    _ = print::result(&mut stdout().lock(), &summary);
    if !summary.finished {
        let (played, due) = (summary.games(), summary.settings.games_here());
        _ = writeln!(stderr(), "The match stands at {played} of {due} games; {way_on}.");
    }
    let usage = summary.engines.each_ref().map(|engine| &engine.usage);
    let is_unproven = summary.settings.max_memory_mib.is_some()
        && usage.iter().any(|used| used.games < summary.games());
    if is_unproven {
        _ = writeln!(stderr(), "Not every game was measured, so the memory limit is not proven.");
    }
    let has_violation = summary.incidents.iter().any(|incident| incident.ending.is_violation())
        || usage.iter().any(|used| !used.violations.is_empty());
    let is_undecided = summary.sprt.is_some_and(|test| test.verdict == SprtVerdict::Undecided);
    Ok(if has_violation {
        Outcome::Violation
    } else if !summary.finished || is_undecided || is_unproven {
        Outcome::Inconclusive
    } else {
        Outcome::Done
    })
}

fn plan(args: &Args) -> anyhow::Result<Match> {
    ensure!(
        (1..=86_400_000).contains(&args.patience.as_millis()),
        "--patience must be from 1ms to 24h"
    );
    let nodes = args.nodes.map(|nodes| format!("nodes={nodes}").parse()).transpose()?;
    let mut settings = Settings::new(args.games.unwrap_or(SPRT_GAMES), nodes.or(Some(args.tc)));
    settings.time_margin_ms = args.time_margin;
    settings.seed = args.seed;
    settings.sprt = from_words(&args.sprt).context("--sprt")?;
    settings.resign = from_words(&args.resign).context("--resign")?;
    settings.draw = from_words(&args.draw).context("--draw")?;
    settings.shard = args.shard;
    settings.max_memory_mib = args.max_memory.mib;
    let mut engines = args.engines.specs(&args.each)?;
    engines.iter_mut().for_each(|engine| engine.ponder |= args.ponder);

    let mut planned = Match::new(engines, settings);
    if let Some(path) = &args.openings {
        planned.book = super::openings::load_book(path)?;
    }
    planned.concurrency = args.concurrency;
    planned.cores = args.core.clone();
    planned.oversubscribe = args.oversubscribe;
    planned.patience = args.patience;
    planned.interrupt = interrupt::flag()?;
    Ok(planned)
}

fn from_words<T: FromStr<Err = ParseSettingError>>(words: &[String]) -> Result<Option<T>, T::Err> {
    (!words.is_empty()).then(|| words.join(" ").parse()).transpose()
}

fn play(planned: &Match, folder: &Path) -> anyhow::Result<Summary> {
    let mut progress = None;
    let (mut incidents_seen, mut warnings_seen) = (0, 0);
    let summary = planned.run(folder, |summary| {
        let played = summary.games();
        let progress = progress.get_or_insert_with(|| {
            let progress = Progress::new(summary.settings.games_here().into(), played.into());
            if summary.finished {
                progress.note("This match is already finished; nothing was played.");
            } else if played > 0 {
                progress.note(&format!("Resuming after {played} games."));
            }
            (incidents_seen, warnings_seen) = (summary.incidents.len(), summary.warnings.len());
            progress
        });
        for incident in summary.incidents.iter().take(print::INCIDENTS_SHOWN).skip(incidents_seen) {
            let name = &summary.engines[incident.engine].name;
            progress.note(&format!("{name} forfeits game {}: {}", incident.game, incident.ending));
        }
        for warning in &summary.warnings[warnings_seen..] {
            progress.note(&format!("warning: {warning}"));
        }
        (incidents_seen, warnings_seen) = (summary.incidents.len(), summary.warnings.len());
        progress.update(played.into(), &print::standing(summary));
    })?;
    Ok(summary)
}
