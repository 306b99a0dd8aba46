//! `slopfish bench`

use std::io::Write;

use engine::Backend;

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
    /// Use the portable code, although the processor has AVX2
    #[arg(long)]
    portable: bool,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    args.pinning.apply()?;
    let backend = if args.portable { Backend::Portable } else { Backend::fastest() };
    let (nodes, elapsed) = engine::bench::run(&mut engine::bench::searcher(backend)?);
    let (code, nps) = (backend.name(), nodes as f64 / elapsed.as_secs_f64());
    writeln!(Stdout, "{code} code, {} ms\n{nodes} nodes {nps:.0} nps", elapsed.as_millis())?;
    Ok(Outcome::Done)
}
