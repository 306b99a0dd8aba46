//! `slopfish profile`

use std::io::Write;
use std::time::Duration;

use anyhow::Context;
use engine::{Backend, bench};

use crate::Outcome;
use crate::output::Stdout;
use crate::play::Pinning;

/// Run the bench positions under the kernel's counters, and print the cost per node and the tree's shape
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pinning: Pinning,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    args.pinning.apply()?;
    let (backend, mut out) = (Backend::fastest(), Stdout);
    let (mut timed, mut result) = (bench::searcher(backend)?, (0, Duration::ZERO));
    let events = sweeps::count_events(|| result = bench::run(&mut timed));
    let (nodes, elapsed) = result;
    let per_node = |count: u64| count as f64 / nodes as f64;

    writeln!(out, "Cost per node, over {nodes} nodes with the {} code", backend.name())?;
    writeln!(out, "  {:<32}{:>10.1} ns", "elapsed time", per_node(elapsed.as_nanos() as u64))?;
    for (name, count) in events {
        let cost = match count {
            Ok(nanoseconds) if name == "task_clock" => {
                format!("{:>10.1} ns", per_node(nanoseconds))
            }
            Ok(count) if per_node(count) < 0.01 => format!("{count:>10} in all"),
            Ok(count) => format!("{:>10.2}", per_node(count)),
            Err(reason) => format!("unavailable: {reason}"),
        };
        writeln!(out, "  {:<32}{cost}", name.replace('_', " "))?;
    }

    // Counting slows the search, so the same tree is searched a second time for it.
    let mut counted = bench::searcher(backend)?;
    counted.count_shape();
    bench::run(&mut counted);
    let shape = counted.shape().context("the search kept no counts")?;
    let tree = [
        ("forced", shape.forced_nodes),
        ("forced, with one legal move", shape.single_reply_nodes),
        ("in quiescence", shape.quiescence_nodes),
        ("evaluated", shape.evaluations),
    ];
    let capture_tests = [
        ("yes: an unpinned piece captures", shape.unpinned_captures),
        ("yes: en passant", shape.en_passant_captures),
        ("no: nothing attacked or pinned", shape.nothing_attacked),
        ("after trying king captures", shape.king_walks),
        ("after walking the pins", shape.pin_walks),
    ];
    for (title, rows) in
        [("Share of nodes", &tree[..]), ("Share of capture tests settled", &capture_tests)]
    {
        writeln!(out, "\n{title}")?;
        for &(label, count) in rows {
            writeln!(out, "  {label:<32}{:>10.2} %", 100.0 * count as f64 / shape.nodes as f64)?;
        }
    }
    Ok(Outcome::Done)
}
