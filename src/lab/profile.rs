//! `slopfish profile`

use std::io::Write;
use std::time::Duration;

use anyhow::Context;
use engine::{InstructionSet, bench};

use super::table;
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
    let (code, mut out) = (InstructionSet::fastest(), Stdout);
    let (mut timed, mut result) = (bench::searcher(code)?, (0, Duration::ZERO));
    let events = sweeps::count_events(|| result = bench::run(&mut timed));
    let (nodes, elapsed) = result;
    let per_node = |count: u64| count as f64 / nodes as f64;

    let timed = |nanoseconds: u64| format!("{:.1} ns", per_node(nanoseconds));
    let mut rows = vec![vec!["elapsed time".to_owned(), timed(elapsed.as_nanos() as u64)]];
    for (name, count) in events {
        let cost = match count {
            Ok(nanoseconds) if name == "task_clock" => timed(nanoseconds),
            Ok(count) if per_node(count) < 0.01 => format!("{count} in all"),
            Ok(count) => format!("{:.2}", per_node(count)),
            Err(reason) => format!("unavailable: {reason}"),
        };
        rows.push(vec![name.replace('_', " "), cost]);
    }
    writeln!(out, "{nodes} nodes with the {} code\n", code.name())?;
    writeln!(out, "{}", table::render(&["Cost per node", ""], &[0, 1], rows))?;

    // Counting slows the search, so the same tree is searched a second time for it.
    let mut counted = bench::searcher(code)?;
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
        let row = |&(label, count): &(&str, u64)| {
            vec![label.to_owned(), format!("{:.2} %", 100.0 * count as f64 / shape.nodes as f64)]
        };
        writeln!(out, "\n{}", table::render(&[title, ""], &[0], rows.iter().map(row).collect()))?;
    }
    Ok(Outcome::Done)
}
