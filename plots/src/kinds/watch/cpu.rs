//! The cores' worth of CPU that a watch's processes used, over time.

use cores::CoreSet;
use monitor::{Event, Record, Sample, WatchSummary};

use crate::draw::{Axis, Colour, Mark, Panel, Shape, Symbol};
use crate::table::UNAVAILABLE;

pub const LIMIT: Symbol = Symbol(Shape::Dashes, Colour::Vermilion);
const HEIGHT: i32 = 340;
const MOST_STEPS: u64 = 200;
/// The kernel brings a running thread's time up to date only at a tick, which would be most of a
/// shorter step.
const SHORTEST_STEP_MS: u64 = 250;

/// A time of the watch, and the CPU time by then, in milliseconds.
type Reading = (u64, u64);

pub struct CpuUse {
    step_ms: u64,
    /// A step or more apart, but for the last.
    readings: Vec<Reading>,
    is_measured: bool,
}

impl CpuUse {
    pub fn over(watch: &WatchSummary) -> Self {
        Self {
            step_ms: (watch.duration_ms / MOST_STEPS).max(SHORTEST_STEP_MS),
            readings: Vec::new(),
            // Where no process could be read, the total stays at 0.
            is_measured: watch
                .usage
                .as_ref()
                .is_some_and(|it| it.peak_memory_kib.is_some() || it.cpu_ms > 0),
        }
    }

    /// A log of the first release has totals only every few seconds, and only if they have grown.
    pub fn add(&mut self, record: &Record) {
        let cpu_ms = match (&record.event, self.readings.last()) {
            (&Event::Sample(Sample { cpu_ms: Some(cpu_ms), .. }), _) => cpu_ms,
            (Event::Usage(usage), _) => usage.cpu_ms,
            (Event::End { .. }, Some(&(_, cpu_ms))) => cpu_ms,
            _ => return,
        };
        if let [.., start, end] = self.readings[..]
            && end.0.saturating_sub(start.0) < self.step_ms
        {
            self.readings.pop();
        }
        self.readings.push((record.at_ms, cpu_ms));
    }

    /// The corners of the steps. A last one that is too short joins the one before it.
    fn corners(&self, unit_ms: f64) -> Vec<(f64, f64)> {
        let mut readings = self.readings.clone();
        if let [.., _, start, end] = readings[..]
            && end.0.saturating_sub(start.0) < self.step_ms
        {
            readings.remove(readings.len() - 2);
        }
        let steps = readings.windows(2).filter(|step| self.is_measured && step[0].0 < step[1].0);
        let corners = steps.flat_map(|step| {
            let cores = step[1].1.saturating_sub(step[0].1) as f64 / (step[1].0 - step[0].0) as f64;
            [step[0].0, step[1].0].map(|at_ms| (at_ms as f64 / unit_ms, cores))
        });
        corners.collect()
    }

    pub fn panel(&self, allowed: &CoreSet, unit_ms: f64) -> Panel {
        let (corners, limit) = (self.corners(unit_ms), allowed.len() as f64);
        let highest = corners.iter().map(|corner| corner.1).fold(limit, f64::max);
        let lacking = if corners.is_empty() { format!(": {UNAVAILABLE}") } else { String::new() };
        // A floor just below zero keeps an idle engine's line clear of the axis.
        let y = Axis::linear(
            &format!("CPU in use (cores){lacking}"),
            [-highest * 1e-3, highest * 1.05],
        );
        let floor = [corners.last(), corners.first()].into_iter().flatten().map(|it| (it.0, 0.0));
        let marks = vec![
            Mark::Band(corners.iter().copied().chain(floor).collect(), Colour::Blue),
            Mark::Line(corners, Colour::Blue),
            Mark::Dashed(vec![(0.0, limit), (f64::MAX, limit)], LIMIT.1),
        ];
        Panel::new(y.thinned_for(HEIGHT), HEIGHT, marks)
    }
}
