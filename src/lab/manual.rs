//! `slopfish man`

use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;

use crate::{Cli, Outcome};

/// Write the man pages, one for each command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  slopfish man --out ~/.local/share/man/man1")]
pub struct Args {
    /// The folder for the pages
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    std::fs::create_dir_all(&args.out)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), &args.out))
        .with_context(|| format!("cannot write to {}", args.out.display()))?;
    Ok(Outcome::Done)
}
