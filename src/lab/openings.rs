//! `slopfish openings`.

use std::io::{BufWriter, Write, stderr};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use arbiter::{Book, BookRecipe, EngineError, EngineSpec, Opening, UciEngine};
use clap::value_parser;

use super::progress::Progress;
use super::scorer;
use crate::Outcome;
use crate::output::Stdout;

const EXAMPLES: &str = "Examples:
  slopfish openings --count 5000 --seed 7 --out book.pgn
  slopfish openings --from book.pgn --nodes 100000 --proof-nodes 100000 --out level.pgn
  slopfish openings --engine cmd=fairy-stockfish option.VariantPath=capture.ini \\
      option.UCI_Variant=capture --count 100 --out book.epd

Exit code: 0 done, 2 could not run, 3 fewer positions than asked for (they are still written).";

/// Make a seeded book of distinct, balanced openings that are legal under the rule
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Positions to make [default: 1000, or with --from all that pass]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    count: Option<u32>,
    /// Sift this book, in place of random moves
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "plies"])]
    from: Option<PathBuf>,
    /// The same seed and engine give the same book
    #[arg(long, value_name = "N", default_value_t = BookRecipe::default().seed)]
    seed: u64,
    /// Random moves from the start, counting each side's
    #[arg(long, value_name = "N", default_value_t = BookRecipe::default().plies, value_parser = value_parser!(u32).range(1..=100))]
    plies: u32,
    /// Nodes searched to score each position
    #[arg(long, value_name = "N", default_value_t = BookRecipe::default().nodes, value_parser = value_parser!(u64).range(1..=1_000_000_000))]
    nodes: u64,
    /// Smaller searches that a position must pass first, such as 1000,10000
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = value_parser!(u64).range(1..=1_000_000_000))]
    screen: Vec<u64>,
    /// Drop a position if a proof search of this size finds a forced mate for either side
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u32).range(..=10_000_000))]
    proof_nodes: u32,
    /// The largest score, for either side, that counts as balanced
    #[arg(long, value_name = "CENTIPAWNS", default_value_t = BookRecipe::default().max_centipawns)]
    max_score: u32,
    /// The UCI engine that scores: cmd=COMMAND [dir=FOLDER] [option.Name=Value]... [default: this one]
    #[arg(long, value_name = "WORD", num_args = 1..)]
    engine: Vec<String>,
    /// The file to write: moves if its name ends in .pgn, or else one FEN a line [default: standard output]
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
    (recipe.screening_nodes, recipe.proof_nodes) = (args.screen, args.proof_nodes as usize);
    let source = args.from.as_deref().map(load_book).transpose()?;
    let count = args.count.unwrap_or(source.as_ref().map_or(1000, |it| it.positions.len() as u32));
    let extension = args.out.as_deref().and_then(Path::extension);
    let as_moves = extension.is_some_and(|it| it.eq_ignore_ascii_case("pgn"));
    let mut engine = start_engine(&args.engine)?;
    let sift = |opening| recipe.keep_if_balanced(opening, &mut engine).transpose();
    let found: Box<dyn Iterator<Item = Result<Opening, EngineError>>> = match &source {
        Some(source) => Box::new(source.openings().filter_map(sift)),
        None => Box::new(recipe.openings(&mut engine)),
    };

    let progress = Progress::new(count.into(), 0);
    let (mut book, mut made) = (String::new(), 0);
    let mut shortfall = None;
    for opening in found.take(count as usize) {
        match opening {
            Ok(opening) if as_moves => book += &(opening.to_pgn() + "\n"),
            Ok(opening) => book += &format!("{}\n", opening.position()),
            Err(error) if made == 0 && !matches!(error, EngineError::Interrupted) => {
                return Err(error.into());
            }
            Err(error) => {
                shortfall = Some(error.to_string());
                break;
            }
        }
        made += 1;
        progress.update(made.into(), "openings");
    }
    drop(progress);

    match &args.out {
        Some(path) if made > 0 => store::write_atomically(path, book)?,
        _ => Stdout.write_all(book.as_bytes())?,
    }
    let is_sifted = source.is_some() && args.count.is_none() && made > 0 && shortfall.is_none();
    if made == count || is_sifted {
        return Ok(Outcome::Done);
    }
    let shortfall = shortfall.as_deref().unwrap_or(match source {
        Some(_) => "no more passed; raise --max-score",
        None => "no more were found; raise --plies or --max-score",
    });
    _ = writeln!(stderr(), "Made {made} of {count} openings: {shortfall}.");
    Ok(Outcome::Inconclusive)
}

/// The book that a flag names. Each line that is left out is reported.
pub fn load_book(path: &Path) -> anyhow::Result<Book> {
    if path.as_os_str() == "startpos" && !path.is_file() {
        return Ok(Book::start_position());
    }
    let book = Book::load(path)?;
    let mut notes = BufWriter::new(stderr());
    for dropped in &book.dropped {
        _ = writeln!(notes, "{}: dropped {dropped}", path.display());
    }
    let (kept, dropped) = (book.positions.len(), book.dropped.len());
    _ = writeln!(notes, "{}: {kept} opening(s) kept, {dropped} dropped", path.display());
    Ok(book)
}

fn start_engine(words: &[String]) -> anyhow::Result<UciEngine> {
    let (spec, launch) = scorer::from_words(words)?;
    let mut usable = EngineSpec::new(&spec.command);
    (usable.folder, usable.options) = (spec.folder.clone(), spec.options.clone());
    ensure!(
        spec == usable,
        "--engine takes only cmd=, dir= and option.Name= here, for a UCI engine"
    );

    let context = || format!("engine {:?}", spec.command);
    let mut engine = UciEngine::start(&launch).with_context(context)?;
    for (name, value) in &spec.options {
        engine.set_option(name, value).with_context(context)?;
    }
    Ok(engine)
}
