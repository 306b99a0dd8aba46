//! The engine and, as its subcommands, the lab.

#[cfg(feature = "lab")]
mod lab;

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

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: lab::Command,
}

fn main() -> ExitCode {
    match Cli::parse().command.run() {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
