//! Means and intervals of one quantity, paired by repeat and position.
//!
//! The searches of one repeat follow each other in one process, so they share its luck: a noisy
//! neighbour, a bad memory layout. The independent unit is therefore the repeat, not the search.

use std::collections::BTreeMap;

use statrs::statistics::Statistics;

use crate::Sample;
use stats::Mean;

/// One count's values of a quantity, by repeat and position.
#[derive(Debug)]
pub(super) struct Readings(BTreeMap<(u32, u32), f64>);

impl Readings {
    pub fn of(samples: &[&Sample], value: impl Fn(&Sample) -> Option<f64>) -> Self {
        let reading = |sample: &&Sample| Some(((sample.repeat, sample.position), value(sample)?));
        Self(samples.iter().filter_map(reading).filter(|(_, value)| value.is_finite()).collect())
    }

    /// Differences from `other` on the same repeat and position, which cancels both drift and
    /// the positions' own speeds.
    pub fn minus(&self, other: &Self) -> Self {
        let difference = |(key, value)| Some((key, value - other.0.get(&key)?));
        Self(self.0.iter().map(|(&key, &value)| (key, value)).filter_map(difference).collect())
    }

    /// The mean, with its error judged by repeat. A single repeat has only its searches to go by.
    pub fn mean(&self) -> Option<Mean> {
        self.by_repeat().filter(|mean| mean.freedom > 0.0).or_else(|| self.by_search())
    }

    /// The mean of a quantity that varies mostly from search to search, as depth does. Every
    /// search counts, but the error is never less than the repeats show.
    pub fn mean_of_searches(&self) -> Option<Mean> {
        let (searches, repeats) = (self.by_search()?, self.by_repeat()?);
        Some(Mean { error: searches.error.max(repeats.error), ..searches })
    }

    fn by_search(&self) -> Option<Mean> {
        Mean::of(&self.0.values().copied().collect::<Vec<_>>())
    }

    fn by_repeat(&self) -> Option<Mean> {
        let mut repeats = BTreeMap::<u32, Vec<f64>>::new();
        for (&(repeat, _), &value) in &self.0 {
            repeats.entry(repeat).or_default().push(value);
        }
        Mean::of(&repeats.values().map(Statistics::mean).collect::<Vec<_>>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn readings(repeats: &[&[f64]]) -> Readings {
        let row = |(repeat, values): (u32, &&[f64])| {
            (1..).zip(values.to_vec()).map(move |(position, value)| ((repeat, position), value))
        };
        Readings((1..).zip(repeats).flat_map(row).collect())
    }

    #[test]
    fn the_interval_is_students_over_the_repeats() {
        // Repeat means 2, 4 and 6: the error is 2/sqrt(3), and tables give t(2) = 4.303.
        let mean = readings(&[&[1.0, 3.0], &[4.0, 4.0], &[0.0, 12.0]]).mean().unwrap();
        let interval = mean.estimate(|value| value).interval.unwrap();
        assert!((interval.high - (4.0 + 4.303 * 2.0 / 3_f64.sqrt())).abs() < 0.001, "{interval:?}");
    }

    #[test]
    fn one_search_has_no_interval_and_none_has_no_mean() {
        assert_eq!(readings(&[&[5.0]]).mean().unwrap().estimate(|value| value).interval, None);
        assert!(readings(&[]).mean().is_none());
    }

    #[test]
    fn pairing_cancels_drift_and_positions() {
        let slow = readings(&[&[10.0, 50.0], &[30.0, 70.0]]);
        let fast = readings(&[&[11.0, 51.0], &[31.0, 71.0], &[99.0]]);
        let gain = fast.minus(&slow).mean().unwrap();
        assert_eq!((gain.value, gain.error), (1.0, 0.0));
    }
}
