//! `slopfish book`

use std::io::{Write, stderr};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use arbiter::Opening;
use clap::value_parser;
use engine::{Color, Move, Position, Score};
use plots::{Block, Table};
use stats::text;
use trainer::book::{BOOK_FILE, Candidate, Growth, Rival, Tree};

use super::progress::Progress;
use super::{input, interrupt};
use crate::Outcome;
use crate::output::Stdout;

/// More would not fit a terminal's line. `--fen` shows how a line goes on.
const PLIES_SHOWN: usize = 8;
/// So many names are listed when `--player` matches none.
const NAMES_SHOWN: usize = 8;

/// Grow a searched opening book for both colours, or show a position's moves in one
///
/// The same command resumes after Ctrl-C or a kill, and a larger --positions extends the book.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  slopfish book --positions 1000 --nodes 1000000 --out runs/book
  slopfish book --positions 1500 --rival contest.pgn --player Grabber --out runs/book
  slopfish book --show runs/book --fen 'startpos moves e2e4'

Exit code: 0 done, 2 could not run, 3 interrupted, or the position is not in the book.")]
pub struct Args {
    /// The folder for book.bin, in Polyglot's format, and for the searches behind it
    #[arg(long, value_name = "DIR", required_unless_present = "show")]
    out: Option<PathBuf>,
    /// Stop when the book has this many searched positions
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..=1_000_000))]
    positions: u32,
    /// Nodes searched in each position. Estimates of its other moves take about a third more
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = value_parser!(u64).range(100..=1 << 40))]
    nodes: u64,
    /// PGN files, whose lines are searched first
    #[arg(long, value_name = "FILE", num_args = 1..)]
    rival: Vec<PathBuf>,
    /// The rival's name in those files [default: every player there]
    #[arg(long, value_name = "NAME", requires = "rival")]
    player: Option<String>,
    /// The network that searches [default: the embedded one]
    #[arg(long, value_name = "FILE")]
    network: Option<PathBuf>,
    /// Positions searched at once [default: one per allowed core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Search nothing, and show the book in this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["out", "positions", "nodes", "rival", "network", "threads"])]
    show: Option<PathBuf>,
    /// The position to show: a FEN or startpos, and then any moves
    #[arg(long, value_name = "FEN", default_value = "startpos")]
    fen: Opening,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    match (&args.out, &args.show) {
        (Some(out), _) => grow(&args, out),
        (None, Some(folder)) => {
            let (tree, nodes) = Tree::load(folder)?;
            show(&tree, nodes, &args.fen)
        }
        (None, None) => bail!("pass --out or --show"),
    }
}

fn grow(args: &Args, out: &Path) -> anyhow::Result<Outcome> {
    let rival = read_rival(&args.rival, args.player.as_deref())?;
    let mut growth = Growth::open(out, input::network(args.network.as_deref())?, args.nodes)?;
    let (target, before) = (args.positions as usize, growth.tree().positions());
    ensure!(
        args.rival.is_empty() || before < target,
        "the book has {before} positions already; pass a larger --positions to add the rival's lines"
    );
    let progress = Progress::new(target as u64, before as u64);
    let threads = args.threads.map_or(0, usize::from);
    let saved = |tree: &Tree| progress.update(tree.positions() as u64, "positions");
    growth.run(target, &rival, threads, &*interrupt::flag()?, saved)?;
    drop(progress);
    let shown = show(growth.tree(), args.nodes, &args.fen)?;
    writeln!(Stdout, "\nTo play from it, set BookFile to {}.", out.join(BOOK_FILE).display())?;
    if growth.tree().positions() < target {
        _ = writeln!(stderr(), "Interrupted. The same command resumes.");
        return Ok(Outcome::Inconclusive);
    }
    Ok(shown)
}

fn read_rival(files: &[PathBuf], player: Option<&str>) -> anyhow::Result<Rival> {
    let (mut rival, mut names, mut games) = (Rival::default(), Vec::new(), 0);
    for file in files {
        for game in input::read_games(file)? {
            if let Some(problem) = game.problem() {
                _ = writeln!(stderr(), "{}: {problem}; used up to there", game.source());
            }
            let moves = game.played().moves_from_the_start().filter(|moves| !moves.is_empty());
            let Some(moves) = moves else { continue };
            for (color, name) in Color::ALL.into_iter().zip(game.players()) {
                if player.is_none_or(|wanted| wanted.trim().to_lowercase() == name.to_lowercase()) {
                    rival.add_game(color, &moves);
                    games += 1;
                }
                if names.len() < NAMES_SHOWN && !names.contains(&name) {
                    names.push(name);
                }
            }
        }
    }
    ensure!(files.is_empty() || !names.is_empty(), "--rival has no game from the start position");
    if let Some(player) = player.filter(|_| games == 0) {
        bail!("--rival has no game of {player:?}; among its players are {}", names.join(", "));
    }
    Ok(rival)
}

fn show(tree: &Tree, nodes: u64, opening: &Opening) -> anyhow::Result<Outcome> {
    let fen = opening.position().to_string();
    let position: Position = fen.parse().context("cannot use --fen")?;
    let size = format!("{} searched at {nodes} nodes", text::count(tree.positions(), "position"));
    let Some(candidates) = tree.candidates(&position) else {
        writeln!(Stdout, "This position is not in the book, which has {size}.")?;
        return Ok(Outcome::Inconclusive);
    };
    let in_san = |line: &[Move]| {
        let moves = line.iter().take(PLIES_SHOWN).map(|played| format!(" {played}"));
        let line = format!("{fen} moves{}", moves.collect::<String>());
        line.parse::<Opening>().map_or(line, |line| line.movetext().replace(". ", "."))
    };
    let for_white = |candidate: &Candidate| {
        describe(if position.turn() == Color::White { candidate.score } else { -candidate.score })
    };
    let best = &candidates[0];
    let answer = format!(
        "The book's best move is {} ({} for White)",
        in_san(&best.line[..1]),
        for_white(best)
    );
    let table = Table::of(&candidates)
        .column("Move", |candidate| in_san(&candidate.line[..1]))
        .column("For White", |candidate| for_white(candidate))
        .column("Score from", |candidate| if candidate.is_searched { "search" } else { "estimate" })
        .column("Played, %", |candidate| plots::Cell::number(100.0 * candidate.share, 0))
        .column("Best line", |candidate| in_san(&candidate.line))
        .done();
    let blocks = [
        Block::Answer(answer),
        Block::Table(table),
        Block::Paragraph(format!("The book has {size}.")),
    ];
    write!(Stdout, "{}", plots::for_terminal(&blocks))?;
    Ok(Outcome::Done)
}

fn describe(score: Score) -> String {
    let centipawns = arbiter::Score::Centipawns(score.centipawns());
    score.mate_in_moves().map_or(centipawns, arbiter::Score::Mate).to_string()
}
