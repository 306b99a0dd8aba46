//! `slopfish bench`

use std::io::Write;

use engine::InstructionSet;

use crate::Outcome;
use crate::output::Stdout;
use crate::play::Pinning;

/// Search fixed positions on one thread, and print the node count and the speed
///
/// The count is the same on every machine, and changes only with the search or the network.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pinning: Pinning,
    /// Use the portable code, although the processor has faster instructions
    #[arg(long)]
    portable: bool,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    args.pinning.apply()?;
    let code = if args.portable { InstructionSet::Portable } else { InstructionSet::fastest() };
    let (nodes, elapsed) = engine::bench::run(&mut engine::bench::searcher(code)?);
    let (name, nps) = (code.name(), nodes as f64 / elapsed.as_secs_f64());
    writeln!(Stdout, "{name} code, {} ms\n{nodes} nodes {nps:.0} nps", elapsed.as_millis())?;
    Ok(Outcome::Done)
}
