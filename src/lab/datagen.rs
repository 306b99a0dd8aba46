//! `slopfish datagen`

use std::io::{Write, stderr, stdout};
use std::path::PathBuf;
use std::sync::Arc;

use clap::value_parser;
use trainer::{Datagen, Shard};

use super::progress::Progress;
use super::{input, interrupt};
use crate::Outcome;

/// Make training positions by self-play
///
/// The same command resumes after Ctrl-C or a kill, and a larger --positions extends the run.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  slopfish datagen --network material --positions 500000 --out data/first
  slopfish datagen --seed 2 --shard 3/8 --positions 2500000 --out data/second-3")]
pub struct Args {
    /// The folder for positions.bin (bulletformat) and datagen.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Stop when the folder holds this many positions
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    positions: u64,
    /// The network that plays: a file, or "material" to count material [default: the embedded one]
    #[arg(long, value_name = "FILE")]
    network: Option<PathBuf>,
    /// Start no new iteration of a move's search after this many nodes
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u64).range(1..=1_000_000))]
    nodes: u64,
    /// Decides the openings
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Play only part K of N; parts share no game
    #[arg(long, value_name = "K/N", default_value = "1/1")]
    shard: Shard,
    /// Games played at once [default: one per allowed core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let network = match args.network {
        Some(name) if name.as_os_str() == "material" => Arc::new(trainer::material_network()),
        path => input::network(path.as_deref())?,
    };
    let mut datagen = Datagen::open(&args.out, network, args.seed, args.nodes, args.shard)?;
    let progress = Progress::new(args.positions, datagen.positions());
    datagen.run(
        args.positions,
        args.threads.map_or(0, usize::from),
        &*interrupt::flag()?,
        |saved| {
            let message = format!("positions from {} games", saved.games());
            progress.update(saved.positions().min(args.positions), &message);
        },
    )?;
    drop(progress);
    let (positions, games) = (datagen.positions(), datagen.games());
    _ = writeln!(stdout(), "{positions} positions from {games} games in {}", args.out.display());
    if positions < args.positions {
        _ = writeln!(stderr(), "Interrupted. The same command resumes.");
        return Ok(Outcome::Inconclusive);
    }
    Ok(Outcome::Done)
}
