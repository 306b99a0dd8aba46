//! What the verdicts of one or more watches come to.

use std::path::Path;

use monitor::{Verdict, WatchSummary};
use plots::Watch;

use crate::Outcome;
use crate::lab::results;

/// The worst of the verdicts.
pub fn outcome(summaries: &[WatchSummary]) -> Outcome {
    let any = |verdict| summaries.iter().any(|summary| summary.verdict == verdict);
    if any(Verdict::Violation) {
        Outcome::Violation
    } else if any(Verdict::Inconclusive) {
        Outcome::Inconclusive
    } else {
        Outcome::Done
    }
}

/// The last line after the verdicts of several `watches`.
pub fn score(summaries: &[WatchSummary], watches: usize) -> String {
    let passed = summaries.iter().filter(|summary| summary.verdict == Verdict::Pass).count();
    format!("Watches passed: {passed} of {watches}")
}

/// The verdict and its evidence, with no final newline.
pub fn describe(summary: &WatchSummary, log: Option<&Path>) -> String {
    results::text(&Watch::new(summary.clone(), log.map(Path::to_owned))).trim_end().to_owned()
}
