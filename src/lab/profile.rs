//! `slopfish profile`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use engine::{InstructionSet, Position, Searcher, bench};
use plots::{Cell, Digits, Kind, Table};
use sweeps::profile::{Profile, STACKS_FILE};

use super::flags;
use super::results;
use crate::Outcome;
use crate::output::Stdout;
use crate::play::Pinning;

/// Show where this engine's search spends its time, its cost per node and its tree's shape
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slopfish profile
  slopfish profile --positions endgames.epd --out runs/endgames
  slopfish plot runs/endgames runs/middlegames      two saved profiles side by side")]
pub struct Args {
    #[command(flatten)]
    pinning: Pinning,
    /// A FEN or EPD list to search [default: the positions of `bench`]
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    /// Save the samples and a chart in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

const MOST_POSITIONS: usize = 1000;

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let positions = args.positions.as_deref().map_or_else(|| Ok(bench::positions()), read)?;
    let folder = args.out.as_deref().map(sweeps::profile::claim).transpose()?;
    args.pinning.apply()?;
    let code = InstructionSet::fastest();
    let (mut searcher, mut result) = (bench::searcher(code)?, (0, Duration::ZERO));
    let events = sweeps::count_events(|| result = bench::run_on(&mut searcher, &positions));
    let subject = format!("{} nodes with the {} code", result.0, code.name());

    // Sampling and counting each slow the search, so the same tree is searched again for them.
    let search = |searcher: &mut Searcher| _ = bench::run_on(searcher, &positions);
    let sampled = Profile::take(&mut searcher, Searcher::clear, search);
    let sampled = sampled.map(|profile| (profile.summary(subject.clone()), profile));
    match &sampled {
        Ok((summary, _)) => writeln!(Stdout, "{}", results::text(summary))?,
        Err(reason) => writeln!(Stdout, "The shares of time are unavailable: {reason}.\n")?,
    }
    writeln!(Stdout, "{subject}\n")?;
    print_costs(result, events)?;
    searcher.clear();
    searcher.count_shape();
    search(&mut searcher);
    print_shape(&searcher)?;

    let Some(folder) = folder else { return Ok(Outcome::Done) };
    let (summary, profile) = sampled.ok().context("there are no samples to save")?;
    profile.save(&summary, &folder)?;
    results::draw(&summary.charts(), folder.path())?;
    writeln!(Stdout, "The samples are in {STACKS_FILE}.")?;
    Ok(Outcome::Done)
}

fn read(path: &Path) -> anyhow::Result<Vec<Position>> {
    let listed = flags::positions(path)?;
    anyhow::ensure!(
        listed.len() <= MOST_POSITIONS,
        "{} has {} positions, and a profile takes at most {MOST_POSITIONS}",
        path.display(),
        listed.len()
    );
    let parse = |fen: String| fen.parse().with_context(|| format!("cannot search {fen}"));
    listed.iter().map(|opening| opening.position().to_string()).map(parse).collect()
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
