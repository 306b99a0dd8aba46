//! Speed, depth, overrun and memory over one axis: what the nps curve alone hides.

use stats::{Estimate, Interval};
use sweeps::{Point, SweepSummary};

use super::curve::{caption, legend, nps, subtitle, sweep_panel, thread_axis};
use crate::draw::{Colour, Figure, Mark, Shape, Symbol};

const HEIGHT: i32 = 250;
const WORST: Symbol = Symbol(Shape::Triangle, Colour::Faint);

pub fn figure(sweep: &SweepSummary) -> Figure {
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
    let finding = sweep.depth_finding();
    Figure {
        caption: caption(sweep, &finding),
        title: finding.headline,
        subtitle: subtitle(sweep),
        legend: legend(&panels, &[(WORST, "Worst overrun")]),
        x: thread_axis(sweep),
        panels,
    }
}

fn divided(value: Estimate, by: f64) -> Estimate {
    let interval = value.interval.map(|to| Interval { low: to.low / by, high: to.high / by });
    Estimate { mean: value.mean / by, interval }
}
