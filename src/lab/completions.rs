//! `slopfish completions`

use std::io::Write;

use clap::CommandFactory;

use crate::output::Stdout;
use crate::{Cli, Outcome};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(slopfish completions bash)")]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    // Into memory first: the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "slopfish", &mut script);
    Stdout.write_all(&script)?;
    Ok(Outcome::Done)
}
