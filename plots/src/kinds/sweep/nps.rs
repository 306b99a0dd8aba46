//! The nps curve, as paired ratios, with the pick and the bare peak.

use stats::text;
use sweeps::{GapCause, Point, SweepSummary, threads};

use super::curve::{
    ELIGIBLE, Metric, VETOED, caption, curve, legend, nps, shade_gaps, subtitle, sweep_panel,
    thread_axis,
};
use crate::draw::{Colour, Figure, Mark, Panel, Shape, Symbol};
use crate::kinds::speed::ratio_axis;

const HEIGHT: i32 = 620;
const PEAK: Symbol = Symbol(Shape::Frame, Colour::Ink);
const SAFE_PICK: Symbol = Symbol(Shape::Ring, Colour::Purple);

pub fn figure(sweep: &SweepSummary) -> Figure {
    let is_compared = sweep.points.len() > 1 && sweep.points.iter().all(|it| it.speedup.is_some());
    let (mut panel, metric): (_, Metric) = match sweep.baseline().filter(|_| is_compared) {
        Some(baseline) => (ratio_panel(sweep, baseline), &|point| point.speedup),
        None => (sweep_panel(sweep, &nps, "Nodes per second", HEIGHT, &[]), &nps),
    };
    let safe = sweep.safe_threads.filter(|&safe| Some(safe) != sweep.recommended_threads);
    let roles = [
        (sweep.recommended_threads, "pick", None),
        (safe, "safe pick", Some(SAFE_PICK)),
        (sweep.peak_nps_threads, "peak", Some(PEAK)),
    ];
    for point in &sweep.points {
        let held: Vec<_> = roles.iter().filter(|role| role.0 == Some(point.threads)).collect();
        let at = (f64::from(point.threads), metric(point).unwrap_or_default().mean);
        panel.marks.extend(held.iter().filter_map(|role| Some(Mark::Symbol(at, role.2?))));
        if !held.is_empty() {
            let names = held.iter().map(|role| role.1).collect::<Vec<_>>().join(" and ");
            let (initial, rest) = names.split_at(1);
            let value = format!("{}, {}", threads(point.threads), text::si(point.nps));
            panel
                .marks
                .push(Mark::Callout(at, format!("{}{rest}: {value}", initial.to_uppercase())));
        }
    }
    let (panels, finding) = (vec![panel], sweep.finding());
    let mut caption = caption(sweep, &finding);
    caption.notes.insert(0, exclusions(sweep));
    Figure {
        caption,
        title: finding.headline,
        subtitle: subtitle(sweep),
        legend: legend(&panels, &[(SAFE_PICK, "Safe pick"), (PEAK, "Bare nps peak")]),
        x: thread_axis(sweep),
        panels,
    }
}

/// Ratios on the left, and on the right the nps that each stands for.
fn ratio_panel(sweep: &SweepSummary, baseline: &Point) -> Panel {
    let x = thread_axis(sweep);
    let mut marks = vec![Mark::Dashed(vec![(x.at(0.0), 1.0), (x.at(1.0), 1.0)], Colour::Muted)];
    marks.extend(curve(sweep, &|point| point.speedup, ELIGIBLE, &[VETOED]));
    let title = format!(
        "nps over that of {}, paired (left), and nodes per second (right)",
        threads(baseline.threads)
    );
    let y = ratio_axis(&title, marks.iter().flat_map(Mark::points).map(|(_, ratio)| ratio), 0.1);
    let absolute = |(ratio, _): &(f64, String)| (*ratio, text::si(ratio * baseline.nps));
    let side_notes = y.ticks.iter().rev().map(absolute).collect();
    let mut panel = Panel { y, height: HEIGHT, marks, side_notes };
    shade_gaps(sweep, &mut panel);
    panel
}

/// The counts that cannot be picked, grouped by cause.
fn exclusions(sweep: &SweepSummary) -> String {
    let vetoes = sweep.points.iter().flat_map(|point| {
        point.vetoes.iter().map(|veto| (format!("Vetoed ({})", veto.cause.label()), point.threads))
    });
    let gaps = sweep.gaps.iter().map(|gap| {
        let cause = if gap.cause == GapCause::Failed { "Failed" } else { "Skipped" };
        (cause.to_owned(), gap.threads)
    });
    let mut groups: Vec<(String, String)> = Vec::new();
    for (cause, count) in vetoes.chain(gaps) {
        match groups.iter_mut().find(|group| group.0 == cause) {
            Some((_, counts)) => *counts += &format!(", {count}"),
            None => groups.push((cause, count.to_string())),
        }
    }
    groups.iter().map(|(cause, counts)| format!("{cause}: {counts}. ")).collect()
}
