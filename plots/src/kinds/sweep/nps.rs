//! The main chart: nps by thread count, over the depth and the Elo that say what it is worth.

use stats::{Estimate, Finding, Interval, text};
use sweeps::{GapCause, PickRule, Point, SweepSummary, threads};

use super::curve::{
    ELIGIBLE, VETOED, caption, curve, games, legend, nps, rivals, shade_gaps, subtitle,
    sweep_panel, thread_axis,
};
use crate::draw::{Axis, Colour, Figure, Mark, Panel, Shape, Symbol};
use crate::kinds::by_threads;

const HEIGHT: i32 = 400;
const LOWER_HEIGHT: i32 = 280;
const PEAK: Symbol = Symbol(Shape::Frame, Colour::Ink);
const SAFE_PICK: Symbol = Symbol(Shape::Ring, Colour::Purple);

pub fn figure(sweep: &SweepSummary) -> Figure {
    let (finding, x) = (sweep.finding(), thread_axis(sweep));
    let mut panels = vec![speed_panel(sweep, &finding), depth_panel(sweep)];
    let mut legend = legend(&panels, &[(SAFE_PICK, "Safe pick"), (PEAK, "nps peak")]);
    let mut caption = caption(sweep, &finding);
    caption.notes.insert(0, exclusions(sweep));
    if let Some((reference, rivals)) = rivals(sweep) {
        let (panel, meanings) = by_threads::panel(&x, reference, &rivals, LOWER_HEIGHT);
        panels.push(panel);
        // The panel's title names the reference, and a colour may mean something else above.
        let meanings = meanings.into_iter().skip(1);
        legend.extend(
            meanings.map(|(symbol, name)| (symbol, format!("Elo: {}", name.to_lowercase()))),
        );
        caption.method += &format!(" · {}", games(sweep));
    }
    Figure { caption, title: finding.headline, subtitle: subtitle(sweep), legend, x, panels }
}

/// From zero, so that noise looks as small as it is. Where it can, an interval is that of the
/// paired ratio, which leaves out how positions differ.
fn speed_panel(sweep: &SweepSummary, finding: &Finding) -> Panel {
    let is_paired = sweep.points.len() > 1 && sweep.points.iter().all(|it| it.speedup.is_some());
    let baseline = sweep.baseline().filter(|_| is_paired);
    let paired = |point: &Point| {
        let (ratio, scale) = (point.speedup?, baseline?.nps);
        let interval =
            ratio.interval.map(|to| Interval { low: to.low * scale, high: to.high * scale });
        Some(Estimate { mean: ratio.mean * scale, interval })
    };
    let metric = |point: &Point| paired(point).or(nps(point));
    let level = Vec::from_iter(baseline.map(|it| level_line(sweep, it.nps)));
    let mut panel = sweep_panel(sweep, &metric, "Nodes per second", HEIGHT, &level);

    // Some count is always the fastest, if only by luck.
    let is_real = |&peak: &u32| {
        finding.differences.iter().any(|it| it.name == threads(peak) && it.estimate.mean > 1.0)
    };
    let peak =
        sweep.peak_nps_threads.filter(|it| sweep.method.pick == PickRule::Nps || is_real(it));
    let safe = sweep.safe_threads.filter(|&safe| Some(safe) != sweep.recommended_threads);
    let roles = [
        (sweep.recommended_threads, "pick", None),
        (safe, "safe pick", Some(SAFE_PICK)),
        (peak, "peak", Some(PEAK)),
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
    panel
}

/// Beside one thread's on the same positions, which is what a veto rests on.
fn depth_panel(sweep: &SweepSummary) -> Panel {
    let is_compared = sweep.points.iter().any(|it| it.threads > 1 && it.depth_gain.is_some());
    let Some(own) = sweep.point(1).and_then(|one| one.depth).filter(|_| is_compared) else {
        return sweep_panel(
            sweep,
            &|point| point.depth,
            "Depth reached (plies)",
            LOWER_HEIGHT,
            &[],
        );
    };
    let gain = |point: &Point| {
        if point.threads == 1 { Some(Estimate::default()) } else { point.depth_gain }
    };
    let marks = [vec![level_line(sweep, 0.0)], curve(sweep, &gain, ELIGIBLE, &[VETOED])].concat();
    let title =
        format!("Depth gained over 1 thread, which reached {} (plies)", text::decimal(own.mean, 1));
    let plies = marks.iter().flat_map(Mark::points).map(|(_, plies)| plies);
    let y = Axis::linear(&title, plies.chain([-1.0, 1.0])).thinned_for(LOWER_HEIGHT);
    let mut panel = Panel::new(y, LOWER_HEIGHT, marks);
    shade_gaps(sweep, &mut panel);
    panel
}

fn level_line(sweep: &SweepSummary, height: f64) -> Mark {
    let x = thread_axis(sweep);
    Mark::Dashed(vec![(x.at(0.0), height), (x.at(1.0), height)], Colour::Muted)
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
