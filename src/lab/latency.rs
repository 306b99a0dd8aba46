//! `slopfish latency`: how promptly an engine answers at one thread count.

use std::io::Write;
use std::time::Duration;

use cores::CoreChoice;
use sweeps::{Latency, threads};

use super::{flags, interrupt};
use crate::Outcome;
use crate::output::Stdout;

/// Measure how late an engine's moves come with many threads, and how soon it obeys `stop`
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slopfish latency                                    this engine, with 1024 threads on one core
  slopfish latency --engine stockfish --threads 22")]
pub struct Args {
    /// The engine, in the words of `match` [default: this program]
    #[arg(long, value_name = "WORD", num_args = 1.., action = clap::ArgAction::Set)]
    engine: Vec<String>,
    /// The thread count
    #[arg(long, value_name = "N", default_value_t = 1024)]
    threads: u32,
    /// Searches of each kind, which last from 10 to 500 ms
    #[arg(long, value_name = "N", default_value_t = 20)]
    rounds: u32,
    /// The engine's cores, such as 0 or 0-7 [default: the lowest allowed core]
    #[arg(long, value_name = "LIST|none")]
    core: Option<CoreChoice>,
    /// An option; repeat for more [default: Hash=64]
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = flags::option)]
    options: Vec<(String, String)>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let Args { engine, threads: count, rounds, core, options } = args;
    let mut engine = flags::engine(&engine)?;
    engine.options.extend(options);
    let measured = Latency::measure(&engine, count, core.as_ref(), rounds, &interrupt::flag()?);
    let Some(worst) = interrupt::cut_short(measured)? else { return Ok(Outcome::Inconclusive) };
    let ms = |time: Duration| format!("{:.1} ms", time.as_secs_f64() * 1000.0);
    let stop = worst.slowest_stop.map_or("unavailable (it never waited for it)".to_owned(), ms);
    let memory = worst.memory_mib.map_or("unavailable".to_owned(), |mib| format!("{mib:.0} MiB"));
    writeln!(
        Stdout,
        "With {}, the worst overrun of {rounds} searches was {}.\n\
         Slowest answer to stop: {stop}\nReady after: {}\nPeak memory: {memory}",
        threads(count),
        ms(worst.worst_overrun),
        ms(worst.ready_after)
    )?;
    Ok(Outcome::Done)
}
