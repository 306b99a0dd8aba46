//! `slopfish train`

use std::io::{Write, stderr, stdout};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, ensure};
use clap::value_parser;
use engine::nnue::{Shape, Tactics};
use plots::Kind;
use trainer::{Dataset, Settings, Start, Training};

use super::interrupt;
use super::progress::Progress;
use crate::Outcome;

/// Train a network on self-play positions
///
/// Each epoch saves network.nnue, a checkpoint and the loss chart. The same command resumes.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  slopfish train data/first --width 128 --out networks/first
  slopfish train data/second-* --from networks/first/network.nnue --out networks/second")]
pub struct Args {
    /// Folders made by `datagen`, or bulletformat files
    #[arg(value_name = "DATA", required = true)]
    data: Vec<PathBuf>,
    /// The folder for the network, its checkpoint and its loss chart
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Neurons a side: a multiple of 64
    #[arg(long, value_name = "N", default_value_t = 128)]
    width: usize,
    /// Output layers, chosen by the number of men on the board
    #[arg(long, value_name = "N", default_value_t = 4)]
    buckets: usize,
    /// Leave out the inputs that show offers, checks and other patterns
    #[arg(long)]
    no_tactics: bool,
    /// Start from this network's weights and size
    #[arg(long, value_name = "FILE", conflicts_with_all = ["width", "buckets", "no_tactics"])]
    from: Option<PathBuf>,
    /// Passes over the data
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u32).range(1..=10_000))]
    epochs: u32,
    /// The peak learning rate
    #[arg(long, value_name = "RATE", default_value_t = 0.002)]
    learning_rate: f32,
    /// The share of the game's result in the target; the search's score is the rest
    #[arg(long, value_name = "0..1", default_value_t = 0.25)]
    result_weight: f32,
    /// Decides the initial weights and the shuffles
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Threads to train on [default: one per allowed core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let Args { epochs, learning_rate, result_weight, seed, .. } = args;
    ensure!((0.0..=1.0).contains(&result_weight), "--result-weight is from 0 to 1");
    ensure!(
        learning_rate > 0.0 && learning_rate <= 1.0,
        "--learning-rate is above 0 and at most 1"
    );
    let tactics = if args.no_tactics { Tactics::None } else { Tactics::All };
    let start = match &args.from {
        Some(path) => Start::From(super::input::read_network(path)?),
        None => Start::Fresh(
            Shape::new(args.width, args.buckets, tactics).context("cannot build that network")?,
        ),
    };
    let data = Dataset::load(&args.data)?;
    let [positions, held_out, skipped] = data.counts();
    _ = writeln!(
        stdout(),
        "{positions} positions to train on, {held_out} held out, {skipped} skipped for a check or a capture"
    );

    let settings = Settings { epochs, learning_rate, result_weight, seed };
    let mut training =
        Training::open(&args.out, &data, &start, settings, args.threads.map_or(0, usize::from))?;
    let (interrupted, first_epoch) = (interrupt::flag()?, training.history().losses.len());
    let progress =
        Progress::new(positions as u64 * u64::from(epochs), (positions * first_epoch) as u64);
    draw_losses(&training, &args)?;
    for epoch in first_epoch..epochs as usize {
        let started = Instant::now();
        let report = |done| progress.update((epoch * positions + done) as u64, "positions");
        let Some(continued) = training.epoch(&interrupted, report)? else {
            _ = writeln!(
                stderr(),
                "Interrupted. The same command resumes from epoch {}.",
                epoch + 1
            );
            return Ok(Outcome::Inconclusive);
        };
        training = continued;
        let (loss, speed) =
            (training.history().losses[epoch], positions as f64 / started.elapsed().as_secs_f64());
        progress.note(&format!(
            "epoch {}: training loss {:.6}, validation loss {:.6}, {speed:.0} positions a second",
            epoch + 1,
            loss.training,
            loss.validation
        ));
        draw_losses(&training, &args)?;
    }
    drop(progress);
    let validation =
        training.history().losses.last().context("the checkpoint holds no epoch")?.validation;
    _ = writeln!(
        stdout(),
        "Validation loss {validation:.6}. The network is {}",
        training.network_path().display()
    );
    Ok(Outcome::Done)
}

fn draw_losses(training: &Training, args: &Args) -> anyhow::Result<()> {
    if !training.history().losses.is_empty() {
        training.history().charts()[0].save(&args.out)?;
    }
    Ok(())
}
