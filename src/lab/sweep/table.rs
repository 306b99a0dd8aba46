//! A sweep's two tables: the curve, and what the kernel counted.

use stats::Estimate;
use sweeps::{Point, SweepSummary};

use crate::lab::table;

const UNAVAILABLE: &str = "n/a";
/// As many as fit 80 columns.
const COUNTERS_PER_TABLE: usize = 4;

type Cell = fn(&Point) -> Option<String>;

/// A row for every count of the ladder.
pub fn curve(summary: &SweepSummary) -> String {
    let mut columns: Vec<(&str, Cell)> = vec![
        ("nps", |p| Some(short(p.nps))),
        ("Speed-up", |p| Some(with_margin(p.speedup?, |ratio| format!("{ratio:.3}")))),
        ("Depth", |p| Some(with_margin(p.depth?, |plies| format!("{plies:.1}")))),
        ("Overrun", |p| Some(format!("{:.0} ms", p.worst_overrun_ms))),
        ("Memory", |p| Some(format!("{:.0} MiB", p.memory_mib?.mean))),
    ];
    if summary.method.cores.len() > 1 {
        columns.insert(2, ("Efficiency", |p| Some(format!("{:.0}%", p.efficiency?.mean * 100.0))));
    }
    let mut rows: Vec<_> = summary
        .points
        .iter()
        .map(|point| {
            (point.threads, [row(point, &columns), vec![remarks(point, summary)]].concat())
        })
        .collect();
    for gap in &summary.gaps {
        let mut cells = vec![String::new(); columns.len() + 2];
        cells[0] = gap.threads.to_string();
        cells[columns.len() + 1] = gap.cause.label().to_owned();
        rows.push((gap.threads, cells));
    }
    rows.sort();
    let headings = [headings(&columns), vec![""]].concat();
    table::render(&headings, &[columns.len() + 1], rows.into_iter().map(|row| row.1).collect())
        + "\n"
}

/// Means per search with their intervals, for the counters that could be read.
pub fn counters(summary: &SweepSummary) -> String {
    let mut columns: Vec<(&str, Cell)> = vec![
        ("Switches", |p| Some(with_margin(p.context_switches?, short))),
        ("Queue wait, ms", |p| Some(with_margin(p.run_queue_wait_ms?, short))),
        ("Migrations", |p| Some(with_margin(p.migrations?, short))),
        ("Page faults", |p| Some(with_margin(p.page_faults?, short))),
        ("Cycles", |p| Some(with_margin(p.cycles?, short))),
        ("Instructions", |p| Some(with_margin(p.instructions?, short))),
        ("IPC", |p| Some(with_margin(p.ipc?, |ipc| format!("{ipc:.2}")))),
        ("Cache misses", |p| Some(with_margin(p.cache_misses?, short))),
        ("Branch misses", |p| Some(with_margin(p.branch_misses?, short))),
    ];
    columns.retain(|(_, cell)| summary.points.iter().any(|point| cell(point).is_some()));
    let tables = columns.chunks(COUNTERS_PER_TABLE).map(|part| {
        let rows = summary.points.iter().map(|point| row(point, part));
        table::render(&headings(part), &[], rows.collect())
    });
    tables.collect::<Vec<_>>().join("\n\n") + "\n"
}

fn remarks(point: &Point, summary: &SweepSummary) -> String {
    let is = |pick: Option<u32>| pick == Some(point.threads);
    let picks =
        [(is(summary.safe_threads), "safe pick"), (is(summary.peak_nps_threads), "nps peak")];
    let mut remarks: Vec<String> =
        picks.iter().filter(|(is, _)| *is).map(|&(_, name)| name.to_owned()).collect();
    let vetoes: Vec<&str> = point.vetoes.iter().map(|veto| veto.cause.label()).collect();
    if !vetoes.is_empty() {
        remarks.push(format!("veto: {}", vetoes.join(", ")));
    }
    remarks.join(", ")
}

fn headings<'a>(columns: &[(&'a str, Cell)]) -> Vec<&'a str> {
    ["Threads"].into_iter().chain(columns.iter().map(|column| column.0)).collect()
}

fn row(point: &Point, columns: &[(&str, Cell)]) -> Vec<String> {
    let cells = columns.iter().map(|(_, cell)| cell(point).unwrap_or(UNAVAILABLE.to_owned()));
    [point.threads.to_string()].into_iter().chain(cells).collect()
}

fn with_margin(estimate: Estimate, show: fn(f64) -> String) -> String {
    let margin =
        estimate.interval.map(|interval| format!(" ±{:>5}", show(interval.high - estimate.mean)));
    show(estimate.mean) + &margin.unwrap_or_default()
}

/// Three significant digits, such as 1.25M.
pub fn short(value: f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    match units.into_iter().find(|(unit, _)| value >= unit * 0.9995) {
        Some((unit, suffix)) => {
            let decimals = [99.95, 9.995].iter().filter(|&&limit| value / unit < limit).count();
            format!("{:.decimals$}{suffix}", value / unit)
        }
        None => format!("{value:.0}"),
    }
}
