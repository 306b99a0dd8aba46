//! A sweep's tables, machine and method.

use stats::Estimate;
use sweeps::{Machine, PickRule, Point, SweepSummary, threads};

use super::document::{Block, Table};
use crate::charts::elo::Rating;
use crate::charts::sweep::{nps, searches};
use stats::text;

pub const UNAVAILABLE: &str = "unavailable";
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

type Counter = (&'static str, fn(&Point) -> Option<Estimate>);

const COUNTERS: [Counter; 11] = [
    ("Mean overrun (ms)", |point| Some(point.overrun_ms)),
    ("Peak memory (MiB)", |point| point.memory_mib),
    ("Context switches", |point| point.context_switches),
    ("Run-queue wait (ms)", |point| point.run_queue_wait_ms),
    ("Migrations", |point| point.migrations),
    ("Page faults", |point| point.page_faults),
    ("Cycles", |point| point.cycles),
    ("Instructions", |point| point.instructions),
    ("IPC", |point| point.ipc),
    ("Cache misses", |point| point.cache_misses),
    ("Branch misses", |point| point.branch_misses),
];

pub fn details(sweep: &SweepSummary) -> Vec<Block> {
    let mut blocks = Block::titled_list("Warnings", sweep.finding().warnings.sentences());
    blocks.extend([
        Block::Subsection("Thread counts".to_owned()),
        Block::Paragraph("Means per search, with 95% intervals in brackets.".to_owned()),
        counts(sweep),
    ]);
    blocks.extend(sweep.turns().map(Block::Paragraph));
    blocks.extend(counters(sweep));
    if !sweep.duels.is_empty() {
        let rows = sweep.duels.iter().map(|duel| {
            let pairing = format!("{} against {}", threads(duel.threads), duel.against_threads);
            let elo = Rating::of_duel(duel, 1).describe();
            vec![pairing, duel.games.to_string(), duel.illegal_games.to_string(), elo]
        });
        let filter = if sweep.method.root_filter { ", with the root filter" } else { "" };
        blocks.push(Block::Subsection(format!("Matches at {}{filter}", sweep.method.confirm_tc)));
        blocks.push(Table::block(
            &["Pairing", "Games", "Lost by an illegal move", "Elo (95%)"],
            &[0],
            rows.collect(),
        ));
    }
    blocks.extend([
        Block::Subsection("Machine".to_owned()),
        machine(&sweep.machine),
        Block::Subsection("Method".to_owned()),
        method(sweep),
        Block::Paragraph(if sweep.method.paired { PAIRED } else { UNPAIRED }.to_owned()),
        Block::Paragraph(VETOES.to_owned()),
    ]);
    blocks
}

/// The mean and its interval, in one unit and to `decimals`, or to three digits.
pub fn estimate(value: Option<Estimate>, decimals: Option<usize>) -> String {
    let Some(Estimate { mean, interval }) = value else { return UNAVAILABLE.to_owned() };
    let (unit, suffix) = text::si_unit(mean.abs());
    let decimals = decimals.unwrap_or(text::decimals_for(mean / unit, 3).min(2));
    let show = |value: f64| text::decimal(value / unit, decimals) + suffix;
    let interval = interval.filter(|to| to.low < to.high);
    let spread = interval.map(|to| format!(" ({}–{})", show(to.low), show(to.high)));
    show(mean) + &spread.unwrap_or_default()
}

fn counts(sweep: &SweepSummary) -> Block {
    let mut headings = vec!["Threads", "nps", "Speed-up"];
    let has_several_cores = sweep.method.cores.len() > 1;
    headings.extend(has_several_cores.then_some("Efficiency"));
    headings.extend(["Depth (plies)", "Worst overrun (ms)", "Memory", "Status"]);
    let measured = sweep.points.iter().map(|point| {
        let mut cells = vec![estimate(nps(point), None), estimate(point.speedup, Some(3))];
        cells.extend(has_several_cores.then(|| estimate(point.efficiency, Some(2))));
        cells.extend([
            estimate(point.depth, Some(1)),
            text::decimal(point.worst_overrun_ms, 1),
            point.memory_mib.map_or(UNAVAILABLE.to_owned(), |mib| text::memory(mib.mean)),
        ]);
        (point.threads, cells, status(sweep, point))
    });
    let missing = sweep.gaps.iter().map(|gap| {
        let cause = gap.cause.label();
        (gap.threads, vec!["–".to_owned(); headings.len() - 2], format!("{cause}: {}", gap.reason))
    });
    let mut rows: Vec<_> = measured.chain(missing).collect();
    rows.sort_by_key(|row| row.0);
    let rows = rows
        .into_iter()
        .map(|(count, cells, status)| [vec![count.to_string()], cells, vec![status]].concat());
    Table::block(&headings, &[headings.len() - 1], rows.collect())
}

fn status(sweep: &SweepSummary, point: &Point) -> String {
    let vetoes = point.vetoes.iter().map(|veto| format!("vetoed: {}", veto.reason));
    roles(sweep, point).chain(vetoes).collect::<Vec<_>>().join("; ")
}

/// Such as "pick".
pub fn roles(sweep: &SweepSummary, point: &Point) -> impl Iterator<Item = String> {
    let safe = sweep.safe_threads.filter(|&safe| Some(safe) != sweep.recommended_threads);
    let roles = [
        (sweep.recommended_threads, "pick"),
        (safe, "safe pick"),
        (sweep.peak_nps_threads, "nps peak"),
    ];
    roles.into_iter().filter(|role| role.0 == Some(point.threads)).map(|role| role.1.to_owned())
}

fn counters(sweep: &SweepSummary) -> Vec<Block> {
    let was_read = |counter: &&Counter| sweep.points.iter().any(|point| counter.1(point).is_some());
    let read: Vec<_> = COUNTERS.iter().filter(was_read).collect();
    let mut blocks = vec![Block::Subsection("Counters".to_owned())];
    // Four columns of figures are as many as fit a page.
    for columns in read.chunks(4) {
        let headings: Vec<_> = ["Threads"].into_iter().chain(columns.iter().map(|c| c.0)).collect();
        let rows = sweep.points.iter().map(|point| {
            let cells = columns.iter().map(|counter| estimate(counter.1(point), None));
            [point.threads.to_string()].into_iter().chain(cells).collect()
        });
        blocks.push(Table::block(&headings, &[], rows.collect()));
    }
    for reason in text::distinct(sweep.unavailable.values().cloned()) {
        let names = sweep.unavailable.iter().filter(|(_, own)| **own == reason);
        let names: Vec<_> = names.map(|(name, _)| name.replace('_', " ")).collect();
        blocks.push(Block::Paragraph(format!("Unavailable ({}): {reason}", names.join(", "))));
    }
    blocks
}

pub fn machine(machine: &Machine) -> Block {
    let or =
        |value: &Option<String>, otherwise: &str| value.clone().unwrap_or(otherwise.to_owned());
    let physical = machine.physical_cores.map(|cores| format!(", {cores} physical"));
    let caches = (!machine.caches.is_empty()).then(|| machine.caches.join(", "));
    Block::facts([
        ("Processor", machine.processor.clone()),
        ("Cores", format!("{} logical{}", machine.logical_cores, or(&physical, ""))),
        ("Caches", or(&caches, UNAVAILABLE)),
        ("Memory", text::memory(machine.memory_mib as f64)),
        ("System", or(&machine.system, UNAVAILABLE)),
        ("Kernel", or(&machine.kernel, UNAVAILABLE)),
        ("Governor", or(&machine.governor, UNAVAILABLE)),
        ("Virtualisation", or(&machine.virtualisation, "none detected")),
        ("CPU quota", or(&machine.cpu_quota_cores.map(|cores| text::count(cores, "core")), "none")),
    ])
}

fn method(sweep: &SweepSummary) -> Block {
    let (engine, method) = (&sweep.engine, &sweep.method);
    let pinning = if method.pinned { "pinned" } else { "not pinned" };
    let sharing =
        if sweep.machine.lab_shares_cores { ", shared with the sweep itself" } else { "" };
    let rule = if method.pick == PickRule::Safe { "safe" } else { "bare nps peak" };
    Block::facts([
        ("Engine", engine.name.clone()),
        ("Command", engine.command.join(" ")),
        ("Options", super::options(&engine.options)),
        ("SHA-256", engine.sha256.clone().unwrap_or(UNAVAILABLE.to_owned())),
        ("Engine’s cores", format!("{} ({pinning}{sharing})", method.cores)),
        ("Searches per count", searches(sweep)),
        ("Pick rule", rule.to_owned()),
        ("Started", sweep.started.clone()),
    ])
}
