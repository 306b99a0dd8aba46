//! A monitor log of any length, reduced to a fixed number of columns.

use std::path::Path;

use monitor::{Event, LogReader, Sample, WatchSummary};

use super::cpu::CpuUse;
use super::masks::Masks;

const COLUMNS: usize = 400;
/// A sample speaks for at most this many planned intervals; after that, the chart is blank.
const INTERVALS_HELD: u64 = 3;

/// The worst sample of a stretch of time, so that no offence is averaged away.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Column {
    pub offending: usize,
    pub in_grace: usize,
    pub threads: usize,
    /// Whether any sample of the stretch had a thread that last ran on an expected core.
    pub ran_inside: bool,
    pub ran_outside: bool,
}

pub struct Timeline {
    pub summary: WatchSummary,
    pub cpu: CpuUse,
    pub masks: Masks,
    columns: Vec<Column>,
}

impl Timeline {
    pub fn blank(summary: WatchSummary) -> Self {
        let (cpu, masks) = (CpuUse::over(&summary), Masks::over(summary.duration_ms, COLUMNS));
        Self { summary, cpu, masks, columns: vec![Column::default(); COLUMNS] }
    }

    /// Streams the log twice: for its verdict and length, then for the columns.
    pub fn read(log: &Path) -> Result<Self, store::Error> {
        let mut timeline = Self::blank(WatchSummary::replay(log)?);
        let end_ms = timeline.summary.duration_ms;
        let mut latest = None;
        for record in LogReader::open(log)? {
            let record = record?;
            // A monitor that is still running has logged more since the first pass.
            if record.at_ms > end_ms {
                break;
            }
            timeline.cpu.add(&record);
            timeline.masks.add(&record, &timeline.summary.setup.cores);
            if let Event::Sample(sample) = record.event
                && let Some((from_ms, earlier)) = latest.replace((record.at_ms, sample))
            {
                timeline.add(&earlier, from_ms, record.at_ms);
            }
        }
        if let Some((from_ms, last)) = latest {
            timeline.add(&last, from_ms, end_ms);
        }
        Ok(timeline)
    }

    fn column_ms(&self) -> f64 {
        self.summary.duration_ms.max(1) as f64 / COLUMNS as f64
    }

    fn add(&mut self, sample: &Sample, from_ms: u64, next_ms: u64) {
        let setup = &self.summary.setup;
        let held_ms = setup.interval_ms.saturating_mul(INTERVALS_HELD);
        let until_ms = next_ms.min(from_ms.saturating_add(held_ms));
        let first = ((from_ms as f64 / self.column_ms()) as usize).min(COLUMNS - 1);
        let end = ((until_ms as f64 / self.column_ms()) as usize).clamp(first + 1, COLUMNS);
        let ran =
            |inside| sample.last_cpus.iter().any(|&(cpu, _)| setup.cores.contains(cpu) == inside);
        let Sample { offending, in_grace, threads, .. } = *sample;
        let seen =
            Column { offending, in_grace, threads, ran_inside: ran(true), ran_outside: ran(false) };
        for column in &mut self.columns[first..end] {
            *column = Column {
                ran_inside: column.ran_inside || seen.ran_inside,
                ran_outside: column.ran_outside || seen.ran_outside,
                ..seen.max(*column)
            };
        }
    }

    /// The start and end, in milliseconds, of each stretch over which `value` is constant.
    pub fn stretches<T: PartialEq>(&self, value: impl Fn(&Column) -> T) -> Vec<([f64; 2], T)> {
        let mut done = 0;
        let stretches = self.columns.chunk_by(|a, b| value(a) == value(b)).map(|columns| {
            done += columns.len();
            let ends = [done - columns.len(), done].map(|column| column as f64 * self.column_ms());
            (ends, value(&columns[0]))
        });
        stretches.collect()
    }
}
