//! What a sweep says before and after it runs.

use std::collections::BTreeMap;

use console::style;
use sweeps::{Duel, Run, SweepSummary, VetoCause, threads};

use super::table;

pub fn introduction(run: &Run) -> String {
    let Run { engine, machine, method, .. } = run;
    let cores = method.cores.in_words();
    let place = if method.pinned { format!("on {cores}") } else { format!("unpinned ({cores})") };
    let goal = method
        .goal
        .map(|goal| format!(", then on to ±{}% or {} s", goal.precision * 100.0, goal.max_seconds));
    format!(
        "Sweeping {} {place} of {}\nCounts: {}; positions: {} of {} ms each; repeats: {}{}",
        engine.name,
        machine.processor,
        method.threads.iter().map(u32::to_string).collect::<Vec<_>>().join(" "),
        method.positions.len(),
        method.movetime_ms,
        method.repeats,
        goal.unwrap_or_default()
    )
}

/// The finding leads, and the pick comes again at the end, where it stays on the screen.
pub fn render(summary: &SweepSummary) -> String {
    let finding = summary.finding();
    let mut lines = vec![style(finding.headline + ".").bold().to_string()];
    if !summary.points.is_empty() {
        lines.push(format!(
            "\nCounted by the kernel, per search, with 95% intervals:\n{}",
            table::counters(summary)
        ));
        lines.extend(unavailable(summary));
    }
    lines.push(format!(
        "\nMeans with 95% intervals, and the worst overrun:\n{}",
        table::curve(summary)
    ));
    lines.extend(affinity(summary));
    lines.extend(summary.turns());
    lines.extend(faults(summary));
    let gap = |gap: &sweeps::Gap| {
        format!("{} {}: {}.", threads(gap.threads), gap.cause.label(), gap.reason)
    };
    lines.extend(summary.gaps.iter().map(gap));
    lines.extend(summary.duels.iter().map(duel));
    let warning = style("warning:").yellow();
    lines.extend(finding.warnings.iter().map(|text| format!("{warning} {text}")));
    let name = |pick: Option<u32>| pick.map_or("none".to_owned(), threads);
    let (safe, peak) = (name(summary.safe_threads), name(summary.peak_nps_threads));
    lines.push(format!("\nSafe pick: {safe}. Bare nps peak: {peak}."));
    lines.push(style(&summary.reason).bold().to_string());
    lines.join("\n") + "\n"
}

fn unavailable(summary: &SweepSummary) -> Vec<String> {
    let mut by_reason = BTreeMap::<&str, Vec<String>>::new();
    for (column, reason) in &summary.unavailable {
        by_reason.entry(reason).or_default().push(column.replace('_', " "));
    }
    let line =
        |(reason, names): (_, Vec<_>)| format!("Unavailable: {} ({reason}).", names.join(", "));
    by_reason.into_iter().map(line).collect()
}

fn affinity(summary: &SweepSummary) -> Option<String> {
    let doubts = [VetoCause::LeftCores, VetoCause::Unwatched];
    let mut vetoes = summary.points.iter().flat_map(|point| &point.vetoes);
    let most = summary.points.iter().map(|point| point.os_threads).max()?;
    let checks: u64 = summary.points.iter().map(|point| point.affinity_checks).sum();
    (summary.method.pinned && !vetoes.any(|veto| doubts.contains(&veto.cause))).then(|| {
        let cores = summary.method.cores.in_words();
        format!(
            "Every thread stayed on {cores}: {checks} readings of /proc, of up to {}.",
            threads(most)
        )
    })
}

/// The evidence for the vetoes that the table's own figures do not explain.
fn faults(summary: &SweepSummary) -> impl Iterator<Item = String> {
    summary.points.iter().flat_map(|point| {
        let unexplained = point
            .vetoes
            .iter()
            .filter(|veto| !matches!(veto.cause, VetoCause::Shallower | VetoCause::Overran));
        unexplained.map(|veto| format!("At {} it {}.", threads(point.threads), veto.reason))
    })
}

fn duel(duel: &Duel) -> String {
    let (elo, _) = duel.rating(1);
    let (rival, pick) = (threads(duel.threads), threads(duel.against_threads));
    format!("{rival} against {pick}, {} games: Elo {elo}.", duel.games)
}
