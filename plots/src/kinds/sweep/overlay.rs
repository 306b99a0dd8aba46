//! Several engines or machines on one axis.

use stats::text;
use sweeps::SweepSummary;

use super::curve::{
    Metric, PICK, caption_parts, curve, nps, panel_from_zero, searches, statistic, subject,
};
use crate::draw::{Caption, Colour, Figure, Shape, Symbol};
use crate::kinds::speed::axis_of_threads;

const SERIES: [Symbol; 6] = [
    Symbol(Shape::Dot, Colour::Blue),
    Symbol(Shape::Square, Colour::Vermilion),
    Symbol(Shape::Triangle, Colour::Purple),
    Symbol(Shape::Diamond, Colour::Orange),
    Symbol(Shape::Wedge, Colour::Sky),
    Symbol(Shape::Dot, Colour::Ink),
];
/// More curves could not be told apart.
pub const MOST_SWEEPS: usize = SERIES.len();

/// `sweeps` holds each run's name and summary, at most [`MOST_SWEEPS`].
pub fn figure(sweeps: &[(&str, &SweepSummary)], are_named: bool) -> Figure {
    let names = names(sweeps, are_named);
    let marks = |metric: Metric| {
        let series = sweeps.iter().zip(SERIES);
        series
            .flat_map(|((_, sweep), own)| {
                curve(sweep, metric, own, &[own, Symbol(Shape::Hole, own.1)])
            })
            .collect()
    };
    let mut panels = vec![panel_from_zero("Nodes per second", 480, marks(&nps))];
    let relative: Vec<_> = marks(&|point| point.speedup);
    if !relative.is_empty() {
        panels.push(panel_from_zero(
            "Multiple of its own nps at its smallest count",
            320,
            relative,
        ));
    }

    let labels = names.iter().zip(sweeps).map(|(name, (_, sweep))| {
        format!("{name}{}", if sweep.finished { "" } else { " (unfinished)" })
    });
    let mut legend: Vec<_> = SERIES.into_iter().zip(labels).collect();
    if sweeps.iter().flat_map(|(_, sweep)| &sweep.points).any(|point| !point.vetoes.is_empty()) {
        legend.push((Symbol(Shape::Hollow, Colour::Muted), "Hollow: vetoed".to_owned()));
    }
    legend.push((PICK, "Pick".to_owned()));
    let summaries = || sweeps.iter().map(|&(_, sweep)| sweep);
    let points = || summaries().flat_map(|sweep| &sweep.points);
    let has_gaps = summaries().any(|sweep| !sweep.gaps.is_empty());
    let gaps = if has_gaps { " A curve breaks where a count failed or was skipped." } else { "" };
    let named: Vec<_> = names.iter().map(String::as_str).zip(summaries()).collect();
    let finding = SweepSummary::finding_between(&named);
    Figure {
        caption: Caption { warnings: finding.warnings, ..caption(&names, summaries()) },
        title: finding.headline,
        subtitle: format!("{} Each sweep was measured at another time.{gaps}", statistic(points())),
        legend,
        x: axis_of_threads(points().map(|point| point.threads)),
        panels,
    }
}

/// What is particular to each sweep, then what they have in common.
fn caption<'a>(names: &[String], sweeps: impl Iterator<Item = &'a SweepSummary>) -> Caption {
    let parts = |sweep: &SweepSummary| {
        [vec![text::name(&sweep.engine.name)], caption_parts(sweep, searches(sweep))].concat()
    };
    let each = Vec::from_iter(sweeps.map(parts));
    let joined = |parts: &[String], common: bool, name: &str| {
        let chosen =
            parts.iter().filter(|part| each.iter().all(|all| all.contains(part)) == common);
        // A sweep may be named after its engine or its processor.
        Vec::from_iter(chosen.filter(|part| !name.contains(&text::name(part))).cloned()).join(" · ")
    };
    let own = names.iter().zip(&each).map(|(name, parts)| (name, joined(parts, false, name)));
    let own = own.filter(|(_, own)| !own.is_empty()).map(|(name, own)| format!("{name}: {own}"));
    let notes: Vec<_> = own.collect();
    let common = each.first().map(|parts| joined(parts, true, "")).filter(|line| !line.is_empty());
    let lead = if notes.is_empty() { "" } else { "All: " };
    Caption { notes, ..Caption::of(common.map(|line| format!("{lead}{line}")).unwrap_or_default()) }
}

/// Unless they `are_named` by the user, the first of engine, processor, both, and folder that tells
/// the sweeps apart.
fn names(sweeps: &[(&str, &SweepSummary)], are_named: bool) -> Vec<String> {
    let ways: [fn(&SweepSummary) -> String; 4] = [
        |sweep| text::name(&sweep.engine.name),
        |sweep| text::name(&sweep.machine.processor),
        subject,
        |sweep| format!("{}, {}", subject(sweep), text::name(&sweep.machine.processor)),
    ];
    let mut choices = ways.iter().map(|way| sweeps.iter().map(|(_, sweep)| way(sweep)).collect());
    let distinct = choices.find(|names: &Vec<String>| !are_named && text::all_differ(names));
    distinct.unwrap_or_else(|| sweeps.iter().map(|(run, _)| text::name(run)).collect())
}
