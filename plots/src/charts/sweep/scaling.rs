//! Speed-up and efficiency, for a sweep on several cores.

use sweeps::Summary;

use super::{legend, setting, subtitle, sweep_panel, thread_axis, threads};
use crate::draw::{Figure, Mark, Shape, Symbol, palette};
use crate::text;

const IDEAL: Symbol = Symbol(Shape::Dashes, palette::MUTED);
const IDEAL_STEPS: u32 = 100;

/// `None` on one core, and without the one-thread point that a speed-up is measured from.
pub fn figure(sweep: &Summary) -> Option<Figure> {
    let cores = sweep.method.cores.len();
    let speedups = sweep.points.iter().filter_map(|point| Some((point, point.speedup?.mean)));
    let (best, speedup) = speedups.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| cores > 1)?;
    let most = f64::from(sweep.points.last()?.threads);
    let counts = (0..=IDEAL_STEPS).map(|step| most.powf(f64::from(step) / f64::from(IDEAL_STEPS)));
    let linear = Mark::Dashed(counts.map(|n| (n, n.min(cores as f64))).collect(), IDEAL.1);
    let full = Mark::Dashed(vec![(1.0, 1.0), (most, 1.0)], IDEAL.1);
    let panels = vec![
        sweep_panel(sweep, &|p| p.speedup, "Speed-up (multiple of 1 thread’s nps)", 420, &[linear]),
        sweep_panel(
            sweep,
            &|p| p.efficiency,
            "Efficiency (speed-up per core in use)",
            250,
            &[full],
        ),
    ];
    Some(Figure {
        title: format!(
            "On {cores} cores, the best speed-up is {}×, at {}",
            text::decimal(speedup, 2),
            threads(best.threads)
        ),
        subtitle: subtitle(sweep),
        legend: legend(&panels, &[(IDEAL, "Ideal")]),
        x: thread_axis(sweep),
        panels,
        caption: vec![setting(sweep)],
    })
}
