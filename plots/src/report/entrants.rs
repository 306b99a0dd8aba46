//! What the engines of a match or a tournament were, and what they used.

use arbiter::{EngineSpec, Protocol, UsageTotals};

use super::document::{Block, Table};
use stats::text;

pub fn usage<'a>(entrants: impl IntoIterator<Item = (&'a String, &'a UsageTotals)>) -> Vec<Block> {
    let entrants = Vec::from_iter(entrants);
    if entrants.iter().all(|(_, used)| used.games == 0) {
        return Vec::new();
    }
    let seconds = |ms: u64| text::decimal(ms as f64 / 1000.0, 2);
    let rows = entrants.into_iter().map(|(name, used)| {
        let figures = used.peak_memory_mib.map(|memory_mib| {
            let (own, opponents) = (used.own_turn_cpu_ms, used.opponent_turn_cpu_ms);
            let (cores, threads) = (used.cores.to_string(), used.most_threads.to_string());
            [cores, threads, text::memory(memory_mib), seconds(own), seconds(opponents)]
        });
        let unavailable = || std::array::from_fn(|_| "unavailable".to_owned());
        [name.clone()].into_iter().chain(figures.unwrap_or_else(unavailable)).collect()
    });
    let headings =
        ["Engine", "Cores", "Threads", "Peak memory", "CPU s, own turn", "CPU s, opponent’s turn"];
    vec![
        Block::Subsection("What each used".to_owned()),
        Table::block(&headings, &[0, 1], rows.collect()),
    ]
}

/// Its name, how it was run, and the checksum of each of its `files`.
pub fn describe<'a>(
    name: &str,
    spec: &EngineSpec,
    files: impl Iterator<Item = (&'a str, &'a str)>,
) -> String {
    let protocol = if spec.protocol == Protocol::Uci { "UCI" } else { "XBoard" };
    let filter = if spec.root_filter { ", root filter" } else { "" };
    let ponder = if spec.ponder { ", pondering" } else { "" };
    let options = super::options(&spec.options);
    let files: String = files.map(|(file, sum)| format!("; {file} has SHA-256 {sum}")).collect();
    format!("{name} ({}; {protocol}{filter}{ponder}; options: {options}){files}", spec.command)
}
