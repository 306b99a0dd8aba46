//! What only Slopfish's own search can show: its stages, and the shape of its tree.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, ensure};
use arbiter::Opening;
use engine::{InstructionSet, Position, Searcher, bench};
use plots::{Cell, Digits, Table};
use sweeps::profile::{Naming, Plan};

use crate::output::Stdout;
use crate::play::Pinning;

pub fn bench_positions() -> anyhow::Result<Vec<Opening>> {
    Ok(bench::positions().iter().map(|it| it.to_string().parse()).collect::<Result<_, _>>()?)
}

/// Makes the plan's searches those of `bench`, whatever tuning is saved.
pub fn ask_for_stages(plan: &mut Plan) -> anyhow::Result<()> {
    ensure!(
        plan.movetime_ms.is_none() && plan.depth.is_none(),
        "--movetime and --depth need an --engine; the stages are those of a search to depth {}",
        bench::DEPTH
    );
    (plan.names, plan.depth) = (Naming::Stages, Some(bench::DEPTH as u32));
    plan.remark = format!(", with the {} code", InstructionSet::fastest().name());
    plan.engines[0].options.push(("Threads".to_owned(), "1".to_owned()));
    Ok(())
}

/// Sampling and counting each slow the search, so the positions are searched again for them.
pub fn print_counts(plan: &Plan, pinning: &Pinning) -> anyhow::Result<()> {
    let parse = |fen: String| fen.parse().with_context(|| format!("cannot search {fen}"));
    let fens = plan.positions.iter().map(|opening| opening.position().to_string());
    let positions: Vec<Position> = fens.map(parse).collect::<Result<_, _>>()?;
    pinning.apply()?;
    let code = InstructionSet::fastest();
    let (mut searcher, mut result) = (bench::searcher(code)?, (0, Duration::ZERO));
    let events = sweeps::count_events(|| result = bench::run_on(&mut searcher, &positions));
    writeln!(Stdout, "\n{} nodes with the {} code\n", result.0, code.name())?;
    print_costs(result, events)?;
    searcher.clear();
    searcher.count_shape();
    bench::run_on(&mut searcher, &positions);
    print_shape(&searcher)
}

fn print_costs(
    (nodes, elapsed): (u64, Duration),
    events: Vec<(&str, Result<u64, String>)>,
) -> std::io::Result<()> {
    let per_node = |count: u64| count as f64 / nodes as f64;

    let timed = |nanoseconds: u64| format!("{:.1} ns", per_node(nanoseconds));
    let mut rows = vec![("elapsed time".to_owned(), timed(elapsed.as_nanos() as u64))];
    for (name, count) in events {
        let cost = match count {
            Ok(nanoseconds) if name == "task_clock" => timed(nanoseconds),
            Ok(count) if per_node(count) < 0.01 => format!("{count} in all"),
            Ok(count) => format!("{:.2}", per_node(count)),
            Err(reason) => format!("unavailable: {reason}"),
        };
        rows.push((name.replace('_', " "), cost));
    }
    let table =
        Table::of(rows).column("Cost per node", |it| it.0.clone()).column("", |it| it.1.clone());
    write!(Stdout, "{}", plots::for_terminal(&[table.into()]))
}

fn print_shape(counted: &Searcher) -> anyhow::Result<()> {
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
        let percent = |count: u64| Some(100.0 * count as f64 / shape.nodes as f64);
        let table = Table::of(rows)
            .column(title, |it| it.0)
            .column("", |it| Cell::Number(percent(it.1), Digits::Fixed(2, " %")));
        write!(Stdout, "\n{}", plots::for_terminal(&[table.into()]))?;
    }
    Ok(())
}
