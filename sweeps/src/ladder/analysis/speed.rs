//! Each count's speed over the baseline's.

use std::collections::BTreeMap;

use stats::Mean;

use super::ByCount;
use super::readings::Readings;
use crate::rig::warnings::BUSY_SHARE;
use crate::rig::{Timing, log_ratios};
use crate::{GapCause, Point, Run, Sample};

/// Logarithms of ratios, by count. A count that shares no round with the baseline has none.
pub(super) struct Speeds {
    pub baseline: u32,
    pub log_ratios: BTreeMap<u32, Mean>,
}

impl Speeds {
    pub fn measured(by_count: &ByCount, run: &Run) -> Self {
        Self::by(by_count, run, Sample::nps)
    }

    /// Had other programs left the cores alone. More threads win more of a contested core, and so
    /// steadily that it would pass for a real gain.
    pub fn uncontested(by_count: &ByCount, run: &Run) -> Self {
        Self::by(by_count, run, |sample| {
            let lost = sample.busy_share.filter(|&share| share > BUSY_SHARE).unwrap_or(0.0);
            sample.nps() / (1.0 - lost)
        })
    }

    fn by(by_count: &ByCount, run: &Run, nps: fn(&Sample) -> f64) -> Self {
        let failed = |count: &u32| {
            run.gaps.iter().any(|gap| gap.threads == *count && gap.cause == GapCause::Failed)
        };
        let counts = || by_count.keys().copied();
        let baseline = counts().find(|count| !failed(count)).or(counts().next()).unwrap_or(1);
        let timing = |sample: &&Sample| Timing {
            sitting: sample.repeat,
            round: 1,
            position: sample.position,
            speed: nps(sample),
            probe_rate: sample.probe_rate,
        };
        let timings = |count| by_count.get(&count).into_iter().flatten().map(timing).collect();
        let rivals = || counts().filter(|&count| count != baseline);
        let own: Vec<Timing> = timings(baseline);
        let ratios = log_ratios(&own, &rivals().map(timings).collect::<Vec<_>>());
        let known = rivals().zip(ratios).filter_map(|(count, ratio)| Some((count, ratio?)));
        Self { baseline, log_ratios: known.chain([(baseline, Mean::EXACTLY_ZERO)]).collect() }
    }

    /// Gives `point` its speed-up and efficiency.
    pub fn fill_in(&self, point: &mut Point, by_count: &ByCount, run: &Run) {
        let Some(&ratio) = self.log_ratios.get(&point.threads) else { return };
        let method = &run.method;
        let more_cores = method.cores_in_use(point.threads) / method.cores_in_use(self.baseline);
        point.speedup = Some(ratio.estimate(f64::exp));
        point.efficiency = Some(ratio.estimate(|log| log.exp() / more_cores));
        // The counts ran at different moments, so their own means would compare those moments.
        let level = Readings::of(&by_count[&self.baseline], |sample| Some(sample.nps())).mean();
        if let Some(level) = level.filter(|_| method.paired && point.threads != self.baseline) {
            let inverse =
                Mean { value: -level.value.ln(), error: level.error / level.value, ..level };
            let nps = ratio.minus(inverse).estimate(f64::exp);
            (point.nps, point.nps_interval) = (nps.mean, nps.interval);
        }
    }
}
