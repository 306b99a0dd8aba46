//! `slopfish openings`.

use std::io::{Write, stderr, stdout};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use arbiter::{BookRecipe, EngineError, EngineSpec, Launch, UciEngine};
use clap::value_parser;
use cores::CoreChoice;

use super::interrupt;
use super::progress::Progress;
use crate::Outcome;

const EXAMPLES: &str = "Examples:
  slopfish openings --count 5000 --seed 7 --out book.epd
  slopfish openings --engine cmd=fairy-stockfish option.VariantPath=capture.ini \\
      option.UCI_Variant=capture --count 100 --out book.epd

Exit code: 0 done, 2 could not run, 3 fewer positions than asked for (they are still written).";

/// Make a seeded book of distinct, balanced openings that are legal under the rule
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Positions to make
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..=1_000_000))]
    count: u32,
    /// The same seed and engine give the same book
    #[arg(long, value_name = "N", default_value_t = BookRecipe::default().seed)]
    seed: u64,
    /// Random moves from the start, counting each side's
    #[arg(long, value_name = "N", default_value_t = BookRecipe::default().plies, value_parser = value_parser!(u32).range(1..=100))]
    plies: u32,
    /// Nodes searched to score each position
    #[arg(long, value_name = "N", default_value_t = BookRecipe::default().nodes, value_parser = value_parser!(u64).range(1..=1_000_000_000))]
    nodes: u64,
    /// The largest score, for either side, that counts as balanced
    #[arg(long, value_name = "CENTIPAWNS", default_value_t = BookRecipe::default().max_centipawns)]
    max_score: u32,
    /// The UCI engine that scores: cmd=COMMAND [dir=FOLDER] [option.Name=Value]... [default: this one]
    #[arg(long, value_name = "WORD", num_args = 1..)]
    engine: Vec<String>,
    /// The file to write, one FEN a line [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    if let Some(path) = &args.out {
        ensure!(
            args.force || !path.exists(),
            "{} exists; pass --force to replace it",
            path.display()
        );
        let folder = std::path::absolute(path)?.with_file_name("");
        ensure!(folder.is_dir(), "there is no folder {}; create it first", folder.display());
    }
    let mut recipe = BookRecipe::default();
    (recipe.seed, recipe.plies) = (args.seed, args.plies);
    (recipe.nodes, recipe.max_centipawns) = (args.nodes, args.max_score);
    let mut engine = start_engine(&args.engine)?;

    let progress = Progress::new(args.count.into(), 0);
    let (mut book, mut made) = (String::new(), 0);
    let mut shortfall = "no more were found; raise --plies or --max-score".to_owned();
    for position in recipe.positions(&mut engine).take(args.count as usize) {
        match position {
            Ok(position) => book += &format!("{position}\n"),
            Err(error) if made == 0 && !matches!(error, EngineError::Interrupted) => {
                return Err(error.into());
            }
            Err(error) => {
                shortfall = error.to_string();
                break;
            }
        }
        made += 1;
        progress.update(made.into(), "openings");
    }
    drop(progress);

    match &args.out {
        Some(path) if made > 0 => store::write_atomically(path, book)?,
        _ => match stdout().write_all(book.as_bytes()) {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                return Err(error.into());
            }
            _ => {}
        },
    }
    if made == args.count {
        return Ok(Outcome::Done);
    }
    _ = writeln!(stderr(), "Made {made} of {} openings: {shortfall}.", args.count);
    Ok(Outcome::Inconclusive)
}

fn start_engine(words: &[String]) -> anyhow::Result<UciEngine> {
    let spec = if words.is_empty() {
        let mut own = EngineSpec::new(std::env::current_exe()?.to_string_lossy());
        // A tuned thread count would make the scores differ from run to run.
        own.options.push(("Threads".to_owned(), "1".to_owned()));
        own
    } else {
        EngineSpec::from_words(words).context("--engine")?
    };
    let mut usable = EngineSpec::new(&spec.command);
    (usable.folder, usable.options) = (spec.folder.clone(), spec.options.clone());
    ensure!(
        spec == usable,
        "--engine takes only cmd=, dir= and option.Name= here, for a UCI engine"
    );

    let mut launch = Launch::new(&spec.command);
    launch.folder = spec.folder;
    launch.announce_cores(&CoreChoice::Unpinned);
    launch.interrupt = interrupt::flag()?;
    let context = || format!("engine {:?}", spec.command);
    let mut engine = UciEngine::start(&launch).with_context(context)?;
    for (name, value) in &spec.options {
        engine.set_option(name, value).with_context(context)?;
    }
    Ok(engine)
}
