//! A sweep's two tables: the curve, and what the kernel counted.

use console::style;
use sweeps::{Estimate, Point, Summary};

const UNAVAILABLE: &str = "n/a";
/// As many as fit 80 columns.
const COUNTERS_PER_TABLE: usize = 4;

type Cell = fn(&Point) -> Option<String>;

/// A row for every count of the ladder.
pub fn curve(summary: &Summary) -> String {
    let mut columns: Vec<(&str, Cell)> = vec![
        ("nps", |p| Some(with_margin(Estimate { mean: p.nps, interval: p.nps_interval }, short))),
        ("Speed-up", |p| Some(format!("{:.2}", p.speedup?.mean))),
        ("Depth", |p| Some(with_margin(p.depth?, |plies| format!("{plies:.1}")))),
        ("Overrun", |p| Some(format!("{:.0} ms", p.worst_overrun_ms))),
        ("Memory", |p| Some(format!("{:.0} MiB", p.memory_mib?.mean))),
    ];
    if summary.method.cores.len() > 1 {
        columns.insert(2, ("Efficiency", |p| Some(format!("{:.0}%", p.efficiency?.mean * 100.0))));
    }
    let mut lines = aligned(summary, &columns).into_iter();
    let mut table = lines.next().unwrap_or_default() + "\n";
    let mut rows: Vec<(u32, String)> = Vec::new();
    for (point, line) in summary.points.iter().zip(lines) {
        let line = format!("{line}  {}", remarks(point, summary)).trim_end().to_owned();
        let is_answer = summary.recommended_threads == Some(point.threads);
        rows.push((point.threads, if is_answer { style(line).green().to_string() } else { line }));
    }
    for gap in &summary.gaps {
        let line = format!("{:>7}  {}: {}", gap.threads, gap.cause.label(), gap.reason);
        rows.push((gap.threads, line));
    }
    rows.sort();
    table.extend(rows.into_iter().map(|(_, line)| line + "\n"));
    table
}

/// Means per search with their intervals, for the counters that could be read.
pub fn counters(summary: &Summary) -> String {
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
    let tables = columns.chunks(COUNTERS_PER_TABLE).map(|part| aligned(summary, part).join("\n"));
    tables.collect::<Vec<_>>().join("\n\n") + "\n"
}

fn remarks(point: &Point, summary: &Summary) -> String {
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

/// The heading, then a line for each point.
fn aligned(summary: &Summary, columns: &[(&str, Cell)]) -> Vec<String> {
    let counts = summary.points.iter().map(|point| format!("{:>7}", point.threads));
    let mut lines: Vec<String> = ["Threads".to_owned()].into_iter().chain(counts).collect();
    for &(heading, cell) in columns {
        let cells =
            summary.points.iter().map(|point| cell(point).unwrap_or(UNAVAILABLE.to_owned()));
        let cells: Vec<String> = [heading.to_owned()].into_iter().chain(cells).collect();
        let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or_default();
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line += &format!("  {cell:>width$}");
        }
    }
    lines[0] = style(&lines[0]).bold().to_string();
    lines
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
