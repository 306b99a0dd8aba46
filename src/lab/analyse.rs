//! `slopfish analyse`.

use std::io::{Write, stderr};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::ensure;
use arbiter::{AnalysisStep, AnalysisSummary, Opening, Subject, TimeControl};
use clap::value_parser;
use plots::Kind;

use super::progress::Progress;
use super::{input, results, scorer};
use crate::Outcome;
use crate::output::Stdout;

const EXAMPLES: &str = "Examples:
  slopfish analyse lost.pgn --out runs/lost
  slopfish analyse --fen 'rnbq1bnr/p1pppk1p/1p6/6p1/8/2P3P1/PP1PPPBP/RNBQK2R b KQ -' --out runs/fen
  slopfish analyse --fen 'startpos moves e2e4' --lines 5
  slopfish analyse contest.pgn --movetime 200 --out runs/second-opinion \\
      --engine cmd=fairy-stockfish option.VariantPath=capture.ini option.UCI_Variant=capture

Exit code: 0 done, 2 could not run, 3 interrupted, or a game could not be analysed to its end.";

/// Explain games: the turning point, each mistake, and each forced mate allowed or missed
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// PGN files, which may end in .gz; - is standard input
    #[arg(value_name = "FILE", required_unless_present = "fen")]
    files: Vec<PathBuf>,
    /// A position in place of games; "FEN moves e2e4 ..." is a game from there
    #[arg(long, value_name = "FEN", conflicts_with = "files")]
    fen: Option<Opening>,
    /// Rank the moves of the position that --fen reaches, and show the best N. Each move is searched
    #[arg(long, value_name = "N", requires = "fen", conflicts_with = "files", value_parser = value_parser!(u16).range(1..))]
    lines: Option<u16>,
    /// Nodes searched in each position
    #[arg(long, value_name = "N", default_value_t = 200_000, value_parser = value_parser!(u64).range(1..=1 << 40))]
    nodes: u64,
    /// Milliseconds for each position, in place of --nodes
    #[arg(long, value_name = "MS", conflicts_with = "nodes", value_parser = value_parser!(u64).range(1..=86_400_000))]
    movetime: Option<u64>,
    /// The engine that scores, in the words of `match` [default: this one]
    #[arg(long, value_name = "WORD", num_args = 1..)]
    engine: Vec<String>,
    /// The folder for games.pgn and the charts. The same command resumes there. --fen needs none
    #[arg(long, value_name = "DIR", required_unless_present = "fen")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let lines = args.lines.map(usize::from);
    let mut subjects = Vec::from_iter(args.fen.map(|fen| Subject::from_opening(fen, lines)));
    for path in &args.files {
        subjects.extend(input::read_games(path)?);
    }
    let mut is_whole = true;
    for subject in &subjects {
        if let Some(problem) = subject.problem() {
            let fate = if subject.positions() > 0 { "analysed up to there" } else { "left out" };
            let game = subject.number().map(|it| format!(" game {it}:")).unwrap_or_default();
            _ = writeln!(stderr(), "{}:{game} {problem}; {fate}", subject.source());
            is_whole = false;
        }
    }
    let positions: u64 = subjects.iter().map(|subject| subject.positions() as u64).sum();
    ensure!(positions > 0, "there is no game that can be analysed");

    let (spec, launch) = scorer::from_words(&args.engine)?;
    ensure!(
        spec.time_control.is_none() && !spec.ponder,
        "--engine takes no tc=, st=, nodes= or ponder= here; pass --nodes or --movetime"
    );
    let move_time = args.movetime.map(Duration::from_millis);
    let limit = move_time.map_or(TimeControl::Nodes(args.nodes), TimeControl::MoveTime);
    let interrupt = launch.interrupt.clone();
    let mut progress = None;
    let (mut done, mut done_before_game) = (0, 0);
    let analysis = arbiter::analyse(
        &subjects,
        &spec,
        launch,
        limit,
        args.out.as_deref(),
        |step| match step {
            AnalysisStep::Game(review) => {
                done_before_game += review.moves.len() as u64 + 1;
                done = done_before_game;
            }
            _ => {
                let progress = progress.get_or_insert_with(|| Progress::new(positions, done));
                done += 1;
                progress.update(done, "positions");
            }
        },
    )?;
    drop(progress);

    results::print(&analysis)?;
    if let Some(out) = args.out.filter(|_| !analysis.reviews.is_empty()) {
        draw(&analysis, &out, &interrupt)?;
    }
    let is_finished = analysis.finished && !interrupt.load(Relaxed);
    if !is_finished {
        _ = writeln!(stderr(), "Interrupted. The same command resumes.");
    }
    Ok(if is_finished && is_whole { Outcome::Done } else { Outcome::Inconclusive })
}

fn draw(analysis: &AnalysisSummary, out: &Path, interrupt: &AtomicBool) -> anyhow::Result<()> {
    let (games, file) = (analysis.reviews.len(), out.join("games.pgn"));
    writeln!(
        Stdout,
        "\n{games} game(s) annotated in {}, by {}.",
        file.display(),
        analysis.method()
    )?;
    let folder = out.to_string_lossy();
    writeln!(Stdout, "`slopfish report {}` replays them on a board.", shlex::try_quote(&folder)?)?;
    let charts = analysis.charts();
    let progress = Progress::new(charts.len() as u64, 0);
    for (drawn, chart) in (1..).zip(&charts).take_while(|_| !interrupt.load(Relaxed)) {
        chart.save(out)?;
        progress.update(drawn, "charts, as game-N, board-N and clocks-N");
    }
    Ok(())
}
