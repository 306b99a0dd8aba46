//! `slopfish` with no command: the engine.

use std::io::{self, BufReader, Write};

use clap::builder::RangedU64ValueParser;
use cores::CoreChoice;
use engine::{Startup, ThreadCount};

use crate::Outcome;

#[derive(clap::Args)]
pub struct Pinning {
    /// The cores to run on [default: core 0, or else the lowest allowed]
    #[arg(long, value_name = "LIST|none", env = "SLOPFISH_CORE", value_parser = parse_cores)]
    core: Option<CoresOrDefault>,
}

type CoresOrDefault = Option<CoreChoice>;

/// An empty variable counts as unset.
fn parse_cores(text: &str) -> Result<CoresOrDefault, cores::ParseCoresError> {
    (!text.is_empty()).then(|| text.parse()).transpose()
}

impl Pinning {
    /// `None` leaves it to the default.
    pub fn choice(&self) -> Option<&CoreChoice> {
        self.core.as_ref()?.as_ref()
    }

    /// Pins the process. A notice about the core is printed, and returned too.
    pub fn apply(&self) -> anyhow::Result<Option<String>> {
        let notice = engine::pin_process(self.choice())?;
        Ok(notice.inspect(|notice| _ = writeln!(io::stderr(), "{notice}")))
    }
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    pinning: Pinning,
    /// The default for the Threads option, in place of the count that `tune` saved
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<ThreadCount>,
    /// Offer no Threads option, so that no GUI or adapter changes the count
    #[arg(long)]
    fixed_threads: bool,
    /// The default for the Hash option, in MiB [default: 64]
    #[arg(long, value_name = "MIB", value_parser = hash_sizes())]
    hash: Option<usize>,
}

fn hash_sizes() -> RangedU64ValueParser<usize> {
    (1..=Startup::MAX_HASH_MEBIBYTES as u64).into()
}

fn parse_threads(text: &str) -> Result<ThreadCount, String> {
    text.parse::<usize>().map_err(|cause| cause.to_string())?.try_into()
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let notice = args.pinning.apply()?;
    let Args { threads, fixed_threads, hash: hash_mebibytes, .. } = args;
    let startup = Startup { notice, threads, fixed_threads, hash_mebibytes };
    engine::serve(BufReader::new(io::stdin()), io::stdout(), startup)?;
    Ok(Outcome::Done)
}
