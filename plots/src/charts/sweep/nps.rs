//! The nps curve, with the pick and the bare peak.

use std::path::Path;

use sweeps::{GapCause, PickRule, Point, Summary};

use super::{legend, nps, setting, subtitle, sweep_panel, thread_axis, threads};
use crate::draw::{Figure, Mark, Shape, Symbol, palette};
use crate::{Error, text};

/// The safe pick passes over a larger lead than this only when it is not significant.
const SLIGHT_LEAD: f64 = 0.05;
const PEAK: Symbol = Symbol(Shape::Frame, palette::INK);
const SAFE_PICK: Symbol = Symbol(Shape::Ring, palette::PURPLE);

/// Writes `nps.svg` and `nps.png` into `folder`.
pub fn write_nps_chart(sweep: &Summary, folder: &Path) -> Result<(), Error> {
    figure(sweep).save(folder, "nps").map(drop)
}

pub fn figure(sweep: &Summary) -> Figure {
    let mut panel = sweep_panel(sweep, &nps, "Nodes per second", 620, &[]);
    let safe = sweep.safe_threads.filter(|&safe| Some(safe) != sweep.recommended_threads);
    let roles = [
        (sweep.recommended_threads, "pick", None),
        (safe, "safe pick", Some(SAFE_PICK)),
        (sweep.peak_nps_threads, "peak", Some(PEAK)),
    ];
    for point in &sweep.points {
        let held: Vec<_> = roles.iter().filter(|role| role.0 == Some(point.threads)).collect();
        let at = (f64::from(point.threads), point.nps);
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
    let panels = vec![panel];
    Figure {
        title: title(sweep),
        subtitle: subtitle(sweep),
        legend: legend(&panels, &[(SAFE_PICK, "Safe pick"), (PEAK, "Bare nps peak")]),
        x: thread_axis(sweep),
        panels,
        caption: vec![exclusions(sweep), setting(sweep)],
    }
}

fn title(sweep: &Summary) -> String {
    let point = |count: Option<u32>| sweep.point(count?);
    let Some(peak) = point(sweep.peak_nps_threads) else {
        return "No thread count was measured".to_owned();
    };
    let (at_peak, speed) = (threads(peak.threads), text::si(peak.nps));
    let Some(pick) = point(sweep.recommended_threads) else {
        return format!("No thread count is safe to use; nps peaks at {at_peak}");
    };
    let advice = format!("Use {}", threads(pick.threads));
    let lead = peak.nps / pick.nps - 1.0;
    let by_rule = match sweep.method.pick {
        PickRule::Safe => sweep.safe_threads,
        PickRule::Nps => sweep.peak_nps_threads,
    };
    if sweep.points.len() == 1 {
        format!("Only {at_peak} measured: {speed} nodes per second")
    } else if by_rule != Some(pick.threads) {
        format!("{advice}: it beat the measured pick in a match")
    } else if pick.threads == peak.threads && !peak.vetoes.is_empty() {
        format!("Speed peaks at {at_peak}, but that count is vetoed ({})", veto_labels(peak))
    } else if pick.threads == peak.threads || !lead.is_finite() || lead < 0.0005 {
        format!("{advice}: no other count beats its {speed} nodes per second")
    } else if peak.vetoes.is_empty() && lead > SLIGHT_LEAD {
        format!(
            "{advice}: the {} higher peak at {at_peak} is within the noise",
            text::percent(lead)
        )
    } else if peak.vetoes.is_empty() {
        format!("{advice}: the nps peak, at {at_peak}, is only {} higher", text::percent(lead))
    } else if is_lead_noise(peak, pick) {
        format!(
            "{advice}: the nps peak, at {}, is within the noise and vetoed ({})",
            peak.threads,
            veto_labels(peak)
        )
    } else {
        let (lead, vetoes) = (text::percent(lead), veto_labels(peak));
        format!(
            "{advice}: nps is {lead} higher at {}, but that count is vetoed ({vetoes})",
            peak.threads
        )
    }
}

/// Speed-ups over one thread are paired, which cancels the drift that widens the nps intervals.
fn is_lead_noise(peak: &Point, pick: &Point) -> bool {
    let paired = peak.speedup.and_then(|speedup| speedup.interval).filter(|_| pick.threads == 1);
    if let Some(speedup) = paired {
        return speedup.low <= 1.0;
    }
    let pick_at_best = pick.nps_interval.map_or(pick.nps, |interval| interval.high);
    peak.nps_interval.is_some_and(|interval| interval.low <= pick_at_best)
}

fn veto_labels(point: &Point) -> String {
    point.vetoes.iter().map(|veto| veto.cause.label()).collect::<Vec<_>>().join(", ")
}

/// The counts that cannot be picked, grouped by cause.
fn exclusions(sweep: &Summary) -> String {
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
