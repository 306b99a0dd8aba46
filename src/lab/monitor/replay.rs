//! `--replay`: verdicts from stored logs.

use std::collections::BTreeMap;
use std::io::{Write, stderr, stdout};
use std::path::{Path, PathBuf};

use monitor::{LOG_FILE, WatchSummary};

use super::verdict;
use crate::Outcome;

pub fn run(path: &Path) -> anyhow::Result<Outcome> {
    let numbered = numbered_folders(path);
    if numbered.is_empty() {
        return Ok(verdict::outcome(&[print_one(path)?]));
    }
    let mut summaries = Vec::new();
    for folder in &numbered {
        match print_one(folder) {
            Ok(summary) => summaries.push(summary),
            Err(error) => _ = writeln!(stderr(), "left out: {error}"),
        }
        _ = writeln!(stdout());
    }
    _ = writeln!(stdout(), "{}", verdict::score(&summaries, numbered.len()));
    let outcome = verdict::outcome(&summaries);
    anyhow::ensure!(
        summaries.len() == numbered.len() || matches!(outcome, Outcome::Violation),
        "not every watch could be read"
    );
    Ok(outcome)
}

/// The numbered watches in `parent`, in order, unless it holds a watch of its own.
pub fn numbered_folders(parent: &Path) -> Vec<PathBuf> {
    if parent.join(LOG_FILE).exists() {
        return Vec::new();
    }
    let entries = parent.read_dir().into_iter().flatten().flatten();
    let by_number: BTreeMap<u64, PathBuf> = entries
        .filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.path())))
        .collect();
    by_number.into_values().collect()
}

fn print_one(path: &Path) -> anyhow::Result<WatchSummary> {
    let log = if path.is_dir() { path.join(LOG_FILE) } else { path.to_owned() };
    let summary = WatchSummary::replay(&log)?;
    _ = writeln!(stdout(), "{}", verdict::describe(&summary, Some(&log)));
    Ok(summary)
}
