//! Rare long pauses, such as a garbage collector's.
//!
//! A mean of ratios is that of a typical search, which such a pause hardly moves. So the searches
//! that met one are set apart, and the time that they lost is charged to the engine in full.

use std::collections::{BTreeMap, BTreeSet};

use stats::Mean;

use super::Method;
use super::analysis::{median, stall_ms};
use super::record::Sample;

/// Pauses that take less of an engine's time than this cannot be told from the host's.
const LEAST_SHARE: f64 = 0.01;

/// One engine's pauses.
#[derive(Default)]
pub(super) struct Pauses {
    searches: BTreeSet<(u32, u32, u32)>,
    lost_ms: Vec<f64>,
    total_ms: f64,
}

impl Pauses {
    /// A search met a pause if it lost more than a whole usual search.
    pub fn among(samples: &[&Sample], method: &Method) -> Self {
        let is_timed = method.movetime_ms.is_some();
        // The same work takes each position its own time.
        let mut alike = BTreeMap::<u32, Vec<&Sample>>::new();
        for sample in samples {
            alike.entry(if is_timed { 0 } else { sample.position }).or_default().push(sample);
        }
        let work = |it: &Sample| it.nodes.filter(|_| is_timed).map_or(1.0, |nodes| nodes as f64);
        // A shared host can halve a core's speed for seconds, and so double the time for that work.
        let usual_rate = median(samples.iter().filter_map(|it| it.probe_rate));
        let slowness = |it: &Sample| {
            it.probe_rate.filter(|_| !is_timed).map_or(1.0, |rate| (usual_rate / rate).max(1.0))
        };
        let mut pauses =
            Self { total_ms: samples.iter().map(|it| own_ms(it)).sum(), ..Self::default() };
        for searches in alike.values() {
            let usual_ms = median(searches.iter().map(|it| own_ms(it)));
            let usual_work = median(searches.iter().map(|it| work(it)));
            for sample in searches {
                let due_ms = usual_ms * (work(sample) / usual_work).max(1.0) * slowness(sample);
                let lost_ms = own_ms(sample) - due_ms;
                if lost_ms > usual_ms * slowness(sample) {
                    pauses.searches.insert(key(sample));
                    pauses.lost_ms.push(lost_ms);
                }
            }
        }
        if pauses.share() > LEAST_SHARE { pauses } else { Self::default() }
    }

    pub fn hit(&self, sample: &Sample) -> bool {
        self.searches.contains(&key(sample))
    }

    /// Of the engine's time.
    pub fn share(&self) -> f64 {
        self.lost_ms.iter().sum::<f64>() / self.total_ms.max(f64::MIN_POSITIVE)
    }

    /// The logarithm of the factor by which they lengthen its time. They are taken to come at random.
    pub fn stretch(&self) -> Mean {
        let spread_ms = self.lost_ms.iter().map(|ms| ms * ms).sum::<f64>().sqrt();
        Mean {
            value: -(-self.share()).ln_1p(),
            error: spread_ms / self.total_ms.max(f64::MIN_POSITIVE),
            freedom: self.lost_ms.len().max(1) as f64,
        }
    }
}

/// Without what other programs and the host took.
fn own_ms(sample: &Sample) -> f64 {
    (sample.elapsed_ms - stall_ms(sample) - sample.standstill_ms.unwrap_or(0.0))
        .max(sample.cpu_ms.min(sample.elapsed_ms))
}

fn key(sample: &Sample) -> (u32, u32, u32) {
    (sample.sitting, sample.round, sample.position)
}
