//! Speed ratios to a baseline, from searches that ran next to each other.
//!
//! Three things remove noise. A search is divided by the baseline's of the same round, which cancels
//! slow changes of the host. What is left is regressed on the speed probe, which follows the fast
//! ones. And the positions are fixed, so they are blocks: their differences are no noise.

use std::array::from_fn;
use std::collections::{BTreeMap, BTreeSet};

use statrs::statistics::Statistics;
use stats::{Mean, UsualVariance};

use super::response::{Bends, Change, PIECES, Response};

/// The chance in each tail that the host's noise is taken for an engine's own effect on the probe.
const OWN_EFFECT_TAIL: f64 = 0.005;
/// An effect of twice what that chance allows is excused by a sixteenth.
const FADING_POWER: i32 = 4;

/// One search's speed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    /// The searches of a sitting come from one process, and share its luck.
    pub sitting: u32,
    /// With the sitting and the position, it says which searches are neighbours.
    pub round: u32,
    pub position: u32,
    pub speed: f64,
    /// `None` where the probe does not speak for the search.
    pub probe_rate: Option<f64>,
}

impl Timing {
    fn sound_probe_rate(&self) -> Option<f64> {
        self.probe_rate.filter(|rate| rate.ln().is_finite())
    }
}

/// A search over the baseline's, as logarithms.
#[derive(Clone, Copy)]
struct Pair {
    sitting: u32,
    speed: f64,
    probe: Change,
}

/// One rival's pairs, by position.
struct Blocks(Vec<Vec<Pair>>);

/// The logarithm of each rival's speed over the baseline's; `None` if they share no round.
pub(crate) fn log_ratios(baseline: &[Timing], rivals: &[Vec<Timing>]) -> Vec<Option<Mean>> {
    let rates = rivals.iter().flatten().chain(baseline).filter_map(Timing::sound_probe_rate);
    let bends = Bends::among(rates.collect());
    let mut rivals: Vec<_> = rivals.iter().map(|it| Blocks::pair(it, baseline, &bends)).collect();
    let changes: Vec<_> =
        rivals.iter().flat_map(Blocks::deviations).map(|pair| (pair.probe, pair.speed)).collect();
    let response = Response::fit(&changes, rivals.iter().map(Blocks::freedom).sum());
    let tail = OWN_EFFECT_TAIL / rivals.len() as f64;
    for blocks in &mut rivals {
        let share = blocks.hosts_share(&response, tail);
        blocks.0.iter_mut().flatten().for_each(|it| it.speed -= share * response.to(&it.probe));
    }
    let (inflation, sitting_freedom) = sitting_effect(&rivals);
    let usual = UsualVariance::of(rivals.iter().filter_map(Blocks::variance));
    let ratio = |blocks: &Blocks| match blocks.mean(usual) {
        _ if blocks.are_sparse() => blocks.mean_by_sitting(),
        Some(mean) if sitting_freedom > 0.0 => Some(Mean {
            value: mean.value,
            error: mean.error * inflation.sqrt(),
            freedom: (mean.freedom / inflation).min(sitting_freedom).max(1.0),
        }),
        Some(mean) => Some(mean),
        // A single search of each position leaves only the positions to go by.
        None => Mean::of(&blocks.pairs().map(|pair| pair.speed).collect::<Vec<_>>()),
    };
    rivals.iter().map(ratio).collect()
}

/// How many times the variance of a mean exceeds that of independent pairs, because a process has
/// its own luck, such as its memory layout; and the freedom of that figure. All rivals share it.
fn sitting_effect(rivals: &[Blocks]) -> (f64, f64) {
    let (mut weighted, mut freedom) = (0.0, 0.0);
    for blocks in rivals {
        let mut sums = BTreeMap::<u32, f64>::new();
        blocks.deviations().for_each(|pair| *sums.entry(pair.sitting).or_default() += pair.speed);
        let scatter: f64 = blocks.deviations().map(|pair| pair.speed.powi(2)).sum();
        if sums.len() > 1 && scatter > 0.0 {
            let (sittings, pairs) = (sums.len() as f64, blocks.deviations().count() as f64);
            let between = sums.values().map(|sum| sum.powi(2)).sum::<f64>() * sittings / pairs;
            weighted += between / (scatter / blocks.freedom());
            freedom += sittings - 1.0;
        }
    }
    ((weighted / freedom).max(1.0), freedom)
}

impl Blocks {
    fn pair(rival: &[Timing], baseline: &[Timing], bends: &Bends) -> Self {
        let key = |timing: &Timing| (timing.sitting, timing.round, timing.position);
        let baseline: BTreeMap<_, &Timing> = baseline.iter().map(|it| (key(it), it)).collect();
        let mut blocks = BTreeMap::<u32, Vec<Pair>>::new();
        for timing in rival {
            let Some(base) = baseline.get(&key(timing)) else { continue };
            let rates = base.sound_probe_rate().zip(timing.sound_probe_rate());
            let pair = Pair {
                sitting: timing.sitting,
                speed: (timing.speed / base.speed).ln(),
                probe: rates.map_or([0.0; PIECES], |(base, own)| bends.change(base, own)),
            };
            if pair.speed.is_finite() {
                blocks.entry(timing.position).or_default().push(pair);
            }
        }
        Self(blocks.into_values().collect())
    }

    fn pairs(&self) -> impl Iterator<Item = &Pair> {
        self.0.iter().flatten()
    }

    /// How much of the probe's correction is due. The host favours neither engine, so one beside
    /// which the probe is steadily slower changes the core's speed itself, and is not excused.
    ///
    /// The share fades, because a sharp limit would leave uncorrected just those runs in which the
    /// host happened to be most unfair.
    fn hosts_share(&self, response: &Response, tail: f64) -> f64 {
        let excused: Vec<f64> = self.pairs().map(|pair| response.to(&pair.probe)).collect();
        let by_chance = Mean::of(&excused).and_then(|it| Some(it.margin(tail)? / it.value));
        by_chance.map_or(1.0, |share| share.powi(FADING_POWER).min(1.0))
    }

    /// Whether a position is missing from most of the sittings, as in a long list. A process's luck
    /// can then not be told from its positions' own ratios.
    fn are_sparse(&self) -> bool {
        let sittings =
            |pairs: &[Pair]| BTreeSet::from_iter(pairs.iter().map(|it| it.sitting)).len();
        let all = sittings(&self.0.concat());
        all > 1 && self.0.iter().any(|block| 2 * sittings(block) <= all)
    }

    /// With the sittings as the independent units, each weighted by its pairs.
    fn mean_by_sitting(&self) -> Option<Mean> {
        let value = self.pairs().map(|pair| pair.speed).mean();
        let mut sums = BTreeMap::<u32, f64>::new();
        self.pairs().for_each(|pair| *sums.entry(pair.sitting).or_default() += pair.speed - value);
        let scatter: f64 = sums.values().map(|sum| sum.powi(2)).sum();
        let freedom = sums.len().checked_sub(1)? as f64;
        let error = (scatter * (freedom + 1.0) / freedom).sqrt() / self.pairs().count() as f64;
        Some(Mean { value, error, freedom })
    }

    fn freedom(&self) -> f64 {
        self.0.iter().map(|block| block.len() - 1).sum::<usize>() as f64
    }

    /// Each pair, less the mean of its block.
    fn deviations(&self) -> impl Iterator<Item = Pair> {
        self.0.iter().flat_map(|block| {
            let speed = block.iter().map(|pair| pair.speed).mean();
            let probe: Change = from_fn(|piece| block.iter().map(|it| it.probe[piece]).mean());
            block.iter().map(move |it| Pair {
                speed: it.speed - speed,
                probe: from_fn(|piece| it.probe[piece] - probe[piece]),
                ..*it
            })
        })
    }

    fn variance(&self) -> Option<f64> {
        let freedom = Some(self.freedom()).filter(|&freedom| freedom > 0.0)?;
        Some(self.deviations().map(|pair| pair.speed.powi(2)).sum::<f64>() / freedom)
    }

    /// With every position weighted alike, and every pair taken as independent.
    fn mean(&self, usual: UsualVariance) -> Option<Mean> {
        let freedom = self.freedom();
        let variance = usual.moderate(self.variance()?, freedom);
        let weight: f64 = self.0.iter().map(|block| 1.0 / block.len() as f64).sum();
        Some(Mean {
            value: self.0.iter().map(|block| block.iter().map(|pair| pair.speed).mean()).mean(),
            error: (variance * weight).sqrt() / self.0.len() as f64,
            freedom,
        })
    }
}

#[cfg(test)]
mod tests;
