//! Speed, depth, overrun and memory over one axis: what the nps curve alone hides.

use sweeps::{Estimate, Interval, Point, Summary};

use super::{legend, nps, setting, subtitle, sweep_panel, thread_axis, threads};
use crate::draw::{Figure, Mark, Shape, Symbol, palette};
use crate::text;

const HEIGHT: i32 = 250;
const WORST: Symbol = Symbol(Shape::Triangle, palette::FAINT);

pub fn figure(sweep: &Summary) -> Figure {
    let worst_overruns: Vec<_> = (sweep.points.iter())
        .map(|point| Mark::Symbol((f64::from(point.threads), point.worst_overrun_ms), WORST))
        .collect();
    let is_large = sweep.points.iter().filter_map(|p| p.memory_mib).any(|mib| mib.mean >= 2048.0);
    let (unit, mib_per_unit) = if is_large { ("GiB", 1024.0) } else { ("MiB", 1.0) };
    let memory = |point: &Point| point.memory_mib.map(|mib| divided(mib, mib_per_unit));
    let overrun = |point: &Point| Some(point.overrun_ms);
    let panels = vec![
        sweep_panel(sweep, &nps, "Nodes per second", HEIGHT, &[]),
        sweep_panel(sweep, &|point| point.depth, "Depth reached (plies)", HEIGHT, &[]),
        sweep_panel(sweep, &overrun, "Overrun of the move time (ms)", HEIGHT, &worst_overruns),
        sweep_panel(sweep, &memory, &format!("Peak memory ({unit})"), HEIGHT, &[]),
    ];
    Figure {
        title: title(sweep),
        subtitle: subtitle(sweep),
        legend: legend(&panels, &[(WORST, "Worst overrun")]),
        x: thread_axis(sweep),
        panels,
        caption: vec![setting(sweep)],
    }
}

fn divided(value: Estimate, by: f64) -> Estimate {
    let interval = value.interval.map(|to| Interval { low: to.low / by, high: to.high / by });
    Estimate { mean: value.mean / by, interval }
}

fn title(sweep: &Summary) -> String {
    let (first, last) = match &sweep.points[..] {
        [] => return "No thread count was measured".to_owned(),
        [only] => {
            let depth = only.depth.map(|depth| format!(" and depth {:.1}", depth.mean));
            let speed = text::si(only.nps);
            return format!(
                "At {}: {speed} nps{}",
                threads(only.threads),
                depth.unwrap_or_default()
            );
        }
        [first, .., last] => (first, last),
    };
    let mut changes = vec![change("nps", first.nps, last.nps, text::si)];
    if let (Some(from), Some(to)) = (first.depth, last.depth) {
        changes.push(change("depth", from.mean, to.mean, |plies| text::decimal(plies, 1)));
    }
    format!("From {} to {}, {}", first.threads, threads(last.threads), changes.join(" and "))
}

fn change(name: &str, from: f64, to: f64, show: fn(f64) -> String) -> String {
    let (from, to) = (show(from), show(to));
    if from == to {
        format!("{name} stays at {to}")
    } else {
        format!("{name} goes from {from} to {to}")
    }
}
