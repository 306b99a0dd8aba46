//! A sweep's tables, machine and method.

use stats::{Estimate, text};
use sweeps::{PickRule, Point, SweepSummary, Veto, VetoCause, threads};

use super::curve::{nps, searches};
use crate::kinds::{kind, speed};
use crate::table::{Block, Cell, Digits, Table};

const PAIRED: &str = "Each search is divided by the smallest count’s search of the same position, a \
    moment before or after it, and corrected by a probe of the core’s speed. A count’s nps is the \
    smallest count’s mean, times that ratio.";
const UNPAIRED: &str = "Each count searched alone. Its speed-up divides each search by the smallest \
    count’s of the same position and repeat, which can be a minute away.";
const VETOES: &str = "A difference is stated only if it survives Bonferroni’s correction for the \
    number of counts. A count is vetoed if it failed, did not start that many threads, was not seen \
    to stay on its cores, overran the move time by more than 50 ms, or searched significantly less \
    deep than one thread. The safe pick is the smallest count without a veto that no other such \
    count clearly beats by more than 3%.";
/// As many as fit 80 columns, or a page.
const METRICS_PER_TABLE: usize = 4;

type Metric = (&'static str, fn(&Point) -> Option<Estimate>);

const COUNTERS: [Metric; 9] = [
    ("Switches", |point| point.context_switches),
    ("Queue wait, ms", |point| point.run_queue_wait_ms),
    ("Migrations", |point| point.migrations),
    ("Page faults", |point| point.page_faults),
    ("Cycles", |point| point.cycles),
    ("Instructions", |point| point.instructions),
    ("IPC", |point| point.ipc),
    ("Cache misses", |point| point.cache_misses),
    ("Branch misses", |point| point.branch_misses),
];
/// The main table has no room for these intervals.
const MEANS: [Metric; 3] = [
    ("nps", nps),
    ("Mean overrun, ms", |point| Some(point.overrun_ms)),
    ("Peak memory, MiB", |point| point.memory_mib),
];

/// A row for every count of the ladder.
pub fn counts(sweep: &SweepSummary) -> Table {
    let measured = sweep.points.iter().map(|it| (it.threads, Some(it), status(sweep, it)));
    let missing = sweep.gaps.iter().map(|gap| (gap.threads, None, gap.cause.label().to_owned()));
    let mut rows = Vec::from_iter(measured.chain(missing));
    rows.sort_by_key(|row| row.0);
    let estimate = |point: Option<&Point>, metric: fn(&Point) -> Option<Estimate>, decimals| {
        Cell::Estimate(point.and_then(metric), Digits::places(decimals))
    };
    let mut table = Table::of(rows)
        .column("Threads", |row| row.0)
        .column("nps", |row| Cell::Number(row.1.map(|it| it.nps), Digits::Short))
        .column("Speed-up", |row| estimate(row.1, |it| it.speedup, 3));
    if sweep.method.cores.len() > 1 {
        table = table.column("Efficiency", |row| estimate(row.1, |it| it.efficiency, 2));
    }
    let memory = |point: &Point| Some(point.memory_mib?.mean);
    table
        .column("Depth", |row| estimate(row.1, |it| it.depth, 1))
        .column("Overrun", |row| {
            Cell::Number(row.1.map(|it| it.worst_overrun_ms), Digits::Fixed(1, " ms"))
        })
        .in_csv("Overrun (ms)")
        .minor()
        .column("Memory", |row| Cell::Number(row.1.and_then(memory), Digits::Fixed(0, " MiB")))
        .in_csv("MiB")
        .minor()
        .column("Status", |row| row.2.clone())
        .done()
}

fn pick(sweep: &SweepSummary) -> Option<&Point> {
    sweep.point(sweep.recommended_threads?)
}

/// A row for each named sweep.
pub fn picks(sweeps: &[(&str, &SweepSummary)]) -> Table {
    Table::of(sweeps.iter().map(|(name, sweep)| (*name, pick(sweep))))
        .column("Run", |row| row.0)
        .column("Pick", |row| Cell::number(row.1.map(|it| f64::from(it.threads)), 0))
        .column("nps", |row| Cell::Estimate(row.1.and_then(nps), Digits::Short))
        .column("Depth", |row| Cell::Estimate(row.1.and_then(|it| it.depth), Digits::places(1)))
        .done()
}

pub fn numbers(sweep: &SweepSummary) -> Vec<(String, Cell)> {
    let (pick, peak) = (pick(sweep), sweep.peak_nps_threads.and_then(|it| sweep.point(it)));
    let count = |point: Option<&Point>| Cell::number(point.map(|it| f64::from(it.threads)), 0);
    let gains = sweep.depth_finding().differences.into_iter().map(|it| -it.estimate.mean);
    kind::numbers([
        ("Pick", count(pick)),
        ("Nps", Cell::Estimate(pick.and_then(nps), Digits::Short)),
        ("Speedup", Cell::Estimate(pick.and_then(|it| it.speedup), Digits::places(2))),
        ("Depth", Cell::Estimate(pick.and_then(|it| it.depth), Digits::places(1))),
        ("Peak", count(peak)),
        ("PeakSpeedup", Cell::Estimate(peak.and_then(|it| it.speedup), Digits::places(2))),
        ("PliesLost", Cell::number(gains.filter(|&lost| lost > 0.0).reduce(f64::max), 1)),
    ])
}

/// Such as "nps peak, veto: shallower".
fn status(sweep: &SweepSummary, point: &Point) -> String {
    let roles = [
        (sweep.recommended_threads.filter(|&pick| Some(pick) != sweep.safe_threads), "pick"),
        (sweep.safe_threads, "safe pick"),
        (sweep.peak_nps_threads, "nps peak"),
    ];
    let roles = roles.into_iter().filter(|role| role.0 == Some(point.threads));
    let causes = Vec::from_iter(point.vetoes.iter().map(|veto| veto.cause.label()));
    let veto = (!causes.is_empty()).then(|| format!("veto: {}", causes.join(", ")));
    Vec::from_iter(roles.map(|role| role.1.to_owned()).chain(veto)).join(", ")
}

/// The pick comes again at the end, where it stays on the screen.
pub fn results(sweep: &SweepSummary) -> Vec<Block> {
    let gaps = (sweep.gaps.iter())
        .map(|gap| format!("{} {}: {}.", threads(gap.threads), gap.cause.label(), gap.reason));
    let remarks = affinity(sweep).into_iter().chain(sweep.turns());
    let remarks = remarks.chain(vetoes(sweep, |veto| !is_shown_by_table(veto))).chain(gaps);
    let mut blocks =
        Block::Table(counts(sweep)).under("Means with 95% intervals, and the worst overrun");
    blocks.extend(remarks.map(Block::Paragraph));
    blocks.extend(duels(sweep));
    if !sweep.points.is_empty() {
        blocks.push(Block::heading("Counted by the kernel, per search, with 95% intervals"));
        blocks.extend(means(sweep, &COUNTERS).into_iter().chain(unavailable(sweep)));
    }
    let [safe, peak] = [sweep.safe_threads, sweep.peak_nps_threads]
        .map(|pick| pick.map_or("none".to_owned(), threads));
    blocks.extend([
        Block::Warnings(sweep.finding().warnings),
        Block::Answer(sweep.reason.clone()),
        Block::Paragraph(format!("Safe pick: {safe}. Bare nps peak: {peak}.")),
    ]);
    blocks
}

pub fn details(sweep: &SweepSummary) -> Vec<Block> {
    let method = &sweep.method;
    let pinning = if method.pinned { "pinned" } else { "not pinned" };
    let sharing =
        if sweep.machine.lab_shares_cores { ", shared with the sweep itself" } else { "" };
    let rule = if method.pick == PickRule::Safe { "safe" } else { "bare nps peak" };
    let mut blocks = vec![Block::heading("Further means")];
    blocks.extend(means(sweep, &MEANS));
    blocks.extend(Block::List(vetoes(sweep, is_shown_by_table).collect()).under("Vetoes"));
    blocks.extend(speed::machine(&sweep.machine));
    blocks.extend([
        Block::heading("Method"),
        Block::facts([
            ("Engine", speed::engine(&sweep.engine.name, &sweep.engine)),
            ("Engine’s cores", format!("{} ({pinning}{sharing})", method.cores)),
            ("Searches per count", searches(sweep)),
            ("Pick rule", rule.to_owned()),
            ("Started", sweep.started.clone()),
        ]),
        Block::paragraph(if method.paired { PAIRED } else { UNPAIRED }),
        Block::paragraph(VETOES),
    ]);
    blocks
}

/// Tables of those `metrics` that could be read.
fn means(sweep: &SweepSummary, metrics: &[Metric]) -> Vec<Block> {
    let was_read = |metric: &&Metric| sweep.points.iter().any(|point| metric.1(point).is_some());
    let read = Vec::from_iter(metrics.iter().filter(was_read));
    let tables = read.chunks(METRICS_PER_TABLE).map(|columns| {
        let mut table = Table::of(&sweep.points).column("Threads", |point| point.threads);
        for (heading, metric) in columns {
            table = table.column(heading, |point| Cell::Estimate(metric(point), Digits::Short));
        }
        table.into()
    });
    tables.collect()
}

fn unavailable(sweep: &SweepSummary) -> impl Iterator<Item = Block> {
    text::distinct(sweep.unavailable.values().cloned()).into_iter().map(|reason| {
        let names = sweep.unavailable.iter().filter(|(_, own)| **own == reason);
        let names = Vec::from_iter(names.map(|(name, _)| name.replace('_', " ")));
        Block::Paragraph(format!("Unavailable: {} ({reason}).", names.join(", ")))
    })
}

fn affinity(sweep: &SweepSummary) -> Option<String> {
    let is_doubt = |veto: &Veto| matches!(veto.cause, VetoCause::LeftCores | VetoCause::Unwatched);
    let most = threads(sweep.points.iter().map(|point| point.os_threads).max()?);
    let checks = sweep.points.iter().map(|it| it.affinity_checks).fold(0, u64::saturating_add);
    let cores = sweep.method.cores.in_words();
    (sweep.method.pinned && vetoes(sweep, is_doubt).next().is_none()).then(|| {
        format!("Every thread stayed on {cores}: {checks} readings of /proc, of up to {most}.")
    })
}

fn is_shown_by_table(veto: &Veto) -> bool {
    matches!(veto.cause, VetoCause::Shallower | VetoCause::Overran)
}

/// The evidence for each veto that `is_wanted`.
fn vetoes(sweep: &SweepSummary, is_wanted: fn(&Veto) -> bool) -> impl Iterator<Item = String> {
    sweep.points.iter().flat_map(move |point| {
        let wanted = point.vetoes.iter().filter(move |veto| is_wanted(veto));
        wanted.map(|veto| format!("At {} it {}.", threads(point.threads), veto.reason))
    })
}

fn duels(sweep: &SweepSummary) -> Vec<Block> {
    let table = Table::of(&sweep.duels)
        .column("Pairing", |it| format!("{} against {}", threads(it.threads), it.against_threads))
        .column("Games", |duel| duel.games)
        .column("Lost by an illegal move", |duel| duel.illegal_games)
        .column("Elo", |duel| Cell::Elo(Some(duel.rating(1).0)));
    let filter = if sweep.method.root_filter { ", with the root filter" } else { "" };
    Block::from(table).under(&format!("Matches at {}{filter}", sweep.method.confirm_tc))
}
