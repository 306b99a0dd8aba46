//! Speed ratios to a baseline, from searches that ran next to each other.
//!
//! Three things remove noise. A search is divided by the baseline's of the same round, which cancels
//! slow changes of the host. What is left is regressed on the speed probe, which follows the fast
//! ones. And the positions are fixed, so they are blocks: their differences are no noise.

use std::array::from_fn;
use std::collections::BTreeMap;

use statrs::statistics::Statistics;
use stats::{Mean, UsualVariance};

use super::response::{Bends, Change, PIECES, Response};

/// One search's speed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    /// The searches of a sitting come from one process, and share its luck.
    pub sitting: u32,
    /// With the sitting and the position, it says which searches are neighbours.
    pub round: u32,
    pub position: u32,
    pub nps: f64,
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
    for pair in rivals.iter_mut().flat_map(|blocks| &mut blocks.0).flatten() {
        pair.speed -= response.to(&pair.probe);
    }
    let (inflation, sitting_freedom) = sitting_effect(&rivals);
    let usual = UsualVariance::of(rivals.iter().filter_map(Blocks::variance));
    let ratio = |blocks: &Blocks| match blocks.mean(usual) {
        Some(mean) if sitting_freedom > 0.0 => Some(Mean {
            value: mean.value,
            error: mean.error * inflation.sqrt(),
            freedom: (mean.freedom / inflation).min(sitting_freedom).max(1.0),
        }),
        Some(mean) => Some(mean),
        // A single search of each position leaves only the positions to go by.
        None => Mean::of(&blocks.0.iter().flatten().map(|pair| pair.speed).collect::<Vec<_>>()),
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
                speed: (timing.nps / base.nps).ln(),
                probe: rates.map_or([0.0; PIECES], |(base, own)| bends.change(base, own)),
            };
            if pair.speed.is_finite() {
                blocks.entry(timing.position).or_default().push(pair);
            }
        }
        Self(blocks.into_values().collect())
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
mod tests {
    use super::*;
    use crate::rig::normal;

    /// Eight sittings of five positions. `speed` gives the logarithms of nps and of the probe's rate.
    fn timings(mut speed: impl FnMut(u32, u32) -> (f64, f64)) -> Vec<Timing> {
        let cells = (1..=8).flat_map(|sitting| (1..=5).map(move |position| (sitting, position)));
        let timing = |(sitting, position)| {
            let (nps, probe) = speed(sitting, position);
            Timing { sitting, round: 1, position, nps: nps.exp(), probe_rate: Some(probe.exp()) }
        };
        cells.map(timing).collect()
    }

    fn ratio(baseline: Vec<Timing>, rival: Vec<Timing>) -> Mean {
        log_ratios(&baseline, &[rival])[0].unwrap()
    }

    #[test]
    fn drift_cancels_and_a_gain_that_differs_by_position_is_no_noise() {
        let baseline = timings(|sitting, position| (f64::from(sitting * position), 0.0));
        let rival = timings(|sitting, position| (f64::from(sitting * position + position), 0.0));
        let mean = ratio(baseline, rival);
        assert!((mean.value - 3.0).abs() < 1e-9 && mean.error < 1e-9, "{mean:?}");
    }

    #[test]
    fn the_probe_removes_what_follows_it_and_only_that() {
        for follows in [0.8, 0.0] {
            let mut random = fastrand::Rng::with_seed(3);
            let mut arm = |gain: f64| {
                timings(|_, _| {
                    let host = 0.2 * normal(&mut random);
                    (gain + follows * host, host)
                })
            };
            let mean = ratio(arm(0.0), arm(0.02));
            assert!((mean.value - 0.02).abs() < 1e-9 && mean.error < 1e-9, "{mean:?}");
        }
    }

    #[test]
    fn a_bent_response_narrows_the_interval_and_it_still_holds() {
        let run = |seed| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut arm = || {
                timings(|_, _| {
                    let host = 0.15 * normal(&mut random);
                    (2.0 * host.max(0.0) + 0.02 * normal(&mut random), host)
                })
            };
            log_ratios(&arm(), &[arm(), arm(), arm(), arm()])[0].unwrap()
        };
        let means: Vec<Mean> = (0..400).map(run).collect();
        let covered = means.iter().filter(|it| it.value.abs() < it.margin(0.025).unwrap()).count();
        assert!((370..=398).contains(&covered), "{covered} of 400");
        // The best straight line leaves an error of 0.02.
        let error = means.iter().map(|it| it.error).mean();
        assert!(error < 0.009, "{error}");
    }

    #[test]
    fn the_interval_holds_when_each_process_has_its_own_luck() {
        for luck in [0.0, 0.02, 0.2] {
            let covers = |&seed: &u64| {
                let (mut random, mut process) = (fastrand::Rng::with_seed(seed), 0.0);
                let mut speed = |_, position| {
                    if position == 1 {
                        process = luck * normal(&mut random);
                    }
                    (process + 0.04 * normal(&mut random), normal(&mut random))
                };
                let mean = ratio(timings(&mut speed), timings(&mut speed));
                mean.value.abs() < mean.margin(0.025).unwrap()
            };
            let covered = (0..400).filter(covers).count();
            assert!((370..=398).contains(&covered), "luck {luck}: {covered} of 400");
        }
    }
}
