//! Speed-up and efficiency, for a sweep on several cores.

use sweeps::{SweepSummary, threads};

use super::curve::{caption, legend, subtitle, sweep_panel, thread_axis};
use crate::draw::{Colour, Figure, Mark, Shape, Symbol};

const IDEAL: Symbol = Symbol(Shape::Dashes, Colour::Muted);
const IDEAL_STEPS: u32 = 100;

/// `None` on one core, and without a count that the speed-ups are measured from.
pub fn figure(sweep: &SweepSummary) -> Option<Figure> {
    let cores = sweep.method.cores.len() as f64;
    let baseline = sweep.baseline().filter(|_| cores > 1.0)?.threads;
    let (least, most) = (f64::from(baseline), f64::from(sweep.points.last()?.threads));
    let count = |step| least * (most / least).powf(f64::from(step) / f64::from(IDEAL_STEPS));
    let ideal = (0..=IDEAL_STEPS).map(count).map(|n| (n, n.min(cores) / least.min(cores)));
    let linear = Mark::Dashed(ideal.collect(), IDEAL.1);
    let full = Mark::Dashed(vec![(least, 1.0), (most, 1.0)], IDEAL.1);
    let title = format!("Speed-up (multiple of the nps of {})", threads(baseline));
    let panels = vec![
        sweep_panel(sweep, &|p| p.speedup, &title, 420, &[linear]),
        sweep_panel(
            sweep,
            &|p| p.efficiency,
            "Efficiency (speed-up per core in use)",
            250,
            &[full],
        ),
    ];
    let finding = sweep.finding();
    Some(Figure {
        caption: caption(sweep, &finding),
        title: finding.headline,
        subtitle: subtitle(sweep),
        legend: legend(&panels, &[(IDEAL, "Ideal")]),
        x: thread_axis(sweep),
        panels,
    })
}
