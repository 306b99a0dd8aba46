//! The engine and, as its subcommands, the lab.

mod bench;
#[cfg(all(feature = "lab", target_os = "linux"))]
mod lab;
mod output;
mod play;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

/// How a command ended. An error is exit code 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Done, or the check passed.
    Done = 0,
    /// The check found a violation.
    Violation = 1,
    /// The run ended without an answer.
    Inconclusive = 3,
}

/// A forced-capture chess engine for one core, and the lab that picks its thread count
///
/// With no command it is the engine. It speaks UCI or XBoard, whichever the first line of input is.
#[derive(Parser)]
#[command(name = "slopfish", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Examples:
  slopfish                  play on core 0, with the tuned thread count
  slopfish --core 2 --threads 4
  slopfish bench

Exit codes: 0 done or passed; 1 the check found a violation; 2 bad usage, bad input or could not
run; 3 inconclusive.")]
struct Cli {
    #[command(flatten)]
    play: play::Args,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    Bench(bench::Args),
    #[cfg(all(feature = "lab", target_os = "linux"))]
    #[command(flatten)]
    Lab(Box<lab::Command>),
}

fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|refusal| {
        // Setting the help out takes time that an engine's start should not spend.
        #[cfg(all(feature = "lab", target_os = "linux"))]
        lab::help::grouped(<Cli as clap::CommandFactory>::command()).get_matches();
        refusal.exit()
    });
    let outcome = match cli.command {
        None => play::run(cli.play),
        Some(Command::Bench(args)) => bench::run(args),
        #[cfg(all(feature = "lab", target_os = "linux"))]
        Some(Command::Lab(command)) => command.run(),
    };
    match outcome {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(error) => {
            _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::from(2)
        }
    }
}
