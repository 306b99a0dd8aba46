//! The Elo difference and its 95% interval.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::likelihood::{ERROR_RATE, PairCounts, Sample, bisect, critical_chi_squared, mean_score};
use crate::text;

/// An interval narrower than this many Elo is printed with a decimal.
const FINE_WIDTH: f64 = 20.0;

/// The first engine's advantage. A clean sweep has one bound and no estimate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Elo {
    /// The logistic Elo of the mean score.
    pub estimate: Option<f64>,
    /// The lower end of the 95% interval; `None` when every game was lost.
    pub low: Option<f64>,
    /// The upper end of the 95% interval; `None` when every game was won.
    pub high: Option<f64>,
}

impl Elo {
    /// From the pairs in which the first engine took 0, ½, 1, 1½ and 2 points; `None` with no pair.
    ///
    /// The interval holds every score that a likelihood-ratio test does not reject. Unlike the
    /// normal one, it stays finite in a lopsided match and keeps a width when all pairs are alike.
    pub fn from_pairs(counts: PairCounts) -> Option<Self> {
        Self::among(counts, 1)
    }

    /// Reads back a result that was stored as one `figure` and its `interval`, or as a bound with no
    /// interval after a clean sweep of so many `games`. The lead allows for the `comparisons`.
    pub fn restore(
        figure: f64,
        interval: Option<[f64; 2]>,
        games: u32,
        comparisons: usize,
    ) -> (Self, Lead) {
        if let Some([low, high]) = interval {
            // Without the pairs, the interval is widened as a normal one would be.
            let factor = (critical_chi_squared(comparisons) / critical_chi_squared(1)).sqrt();
            let [wide_low, wide_high] =
                [low, high].map(|end| Some(figure + (end - figure) * factor));
            let elo = Self { estimate: Some(figure), low: Some(low), high: Some(high) };
            return (elo, Lead::of(wide_low, wide_high));
        }
        // The sign alone does not tell who swept: after few games, the winner's bound is negative.
        let (won, lost) = ([0, 0, 0, 0, games / 2], [games / 2, 0, 0, 0, 0]);
        let if_won = Self::from_pairs(won).and_then(|won| won.low);
        let has_won = if_won.is_some_and(|bound| (bound > 0.0) == (figure > 0.0));
        let (low, high) = (has_won.then_some(figure), (!has_won).then_some(figure));
        (
            Self { estimate: None, low, high },
            Lead::among(if has_won { won } else { lost }, comparisons),
        )
    }

    /// "120 Elo" or "at least 380 Elo", whichever side leads.
    pub fn margin(self) -> String {
        let size = text::decimal(self.estimate.or(self.low).or(self.high).unwrap_or(0.0).abs(), 0);
        format!("{}{size} Elo", if self.estimate.is_some() { "" } else { "at least " })
    }

    /// The same lead, counted from midway between the two engines.
    pub fn halved(self) -> Self {
        let [estimate, low, high] = [self.estimate, self.low, self.high].map(|it| Some(it? / 2.0));
        Self { estimate, low, high }
    }

    /// With an interval so wide that those of all the `comparisons` hold together.
    fn among(counts: PairCounts, comparisons: usize) -> Option<Self> {
        let pairs: u32 = counts.iter().sum();
        if pairs == 0 {
            return None;
        }
        // With a lower score, winning every pair would happen less often than the error rate.
        let error_rate = ERROR_RATE / comparisons.max(1) as f64;
        let sweep_bound = elo(error_rate.powf(1.0 / f64::from(pairs)));
        if counts[4] == pairs {
            return Some(Self { estimate: None, low: Some(sweep_bound), high: None });
        }
        if counts[0] == pairs {
            return Some(Self { estimate: None, low: None, high: Some(-sweep_bound) });
        }
        let sample = Sample::new(counts);
        let best = sample.log_likelihood(sample.frequencies);
        let critical = critical_chi_squared(comparisons);
        let is_plausible = |score| {
            2.0 * (best - sample.log_likelihood(sample.likeliest_with_mean(score))) < critical
        };
        let score = mean_score(counts);
        let [low, high] = [0.0, 1.0].map(|end| Some(elo(bisect(score, end, is_plausible))));
        Some(Self { estimate: Some(elo(score)), low, high })
    }
}

/// Whether the first engine of a match is clearly the stronger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lead {
    /// It is stronger.
    Ahead,
    /// It is weaker.
    Behind,
    /// The games do not show.
    #[default]
    Unclear,
}

impl Lead {
    /// From a match's pairs, allowing for its being one of so many `comparisons`.
    pub fn among(counts: PairCounts, comparisons: usize) -> Self {
        Elo::among(counts, comparisons).map_or(Self::Unclear, |elo| Self::of(elo.low, elo.high))
    }

    /// From the ends of one interval, taken alone.
    pub fn of(low: Option<f64>, high: Option<f64>) -> Self {
        match (low, high) {
            (Some(low), _) if low > 0.0 => Self::Ahead,
            (_, Some(high)) if high < 0.0 => Self::Behind,
            _ => Self::Unclear,
        }
    }
}

fn elo(score: f64) -> f64 {
    400.0 * (score / (1.0 - score)).log10()
}

/// "+120 (+90 to +151)", with its 95% interval, or the one-sided "at least +380".
impl fmt::Display for Elo {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_fine = self.low.zip(self.high).is_some_and(|(low, high)| high - low < FINE_WIDTH);
        let signed = |elo: f64| text::signed(elo, usize::from(is_fine));
        match (self.estimate, self.low, self.high) {
            (Some(elo), Some(low), Some(high)) => {
                write!(out, "{} ({} to {})", signed(elo), signed(low), signed(high))
            }
            (_, Some(..=0.0), _) => out.write_str("ahead, too few to tell"),
            (_, _, Some(0.0..)) => out.write_str("behind, too few to tell"),
            (_, Some(low), _) => write!(out, "at least {}", signed(low)),
            (_, _, Some(high)) => write!(out, "at most {}", signed(high)),
            _ => out.write_str("unknown"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_match_agrees_with_the_normal_interval() {
        // Mean 0.525 and variance 0.074375 over 1,000 pairs give 17.39, from 5.62 to 29.19.
        let found = Elo::from_pairs([100, 150, 400, 250, 100]).unwrap();
        for (found, normal) in [(found.estimate, 17.39), (found.low, 5.62), (found.high, 29.19)] {
            assert!((found.unwrap() - normal).abs() < 0.1, "{found:?} for {normal}");
        }
    }

    #[test]
    fn a_lead_must_be_larger_when_more_matches_are_compared() {
        // 2.9 standard errors: p is 0.0037.
        let (ahead, swept) = ([100, 150, 400, 250, 100], [6, 0, 0, 0, 0]);
        assert_eq!(
            [1, 10, 20].map(|n| Lead::among(ahead, n)),
            [Lead::Ahead, Lead::Ahead, Lead::Unclear]
        );
        assert_eq!([3, 4].map(|n| Lead::among(swept, n)), [Lead::Behind, Lead::Unclear]);
    }

    #[test]
    fn a_clean_sweep_gives_a_bound() {
        let shown = |counts| Elo::from_pairs(counts).unwrap().to_string();
        assert_eq!(shown([0, 0, 0, 0, 10]), "at least +183");
        assert_eq!(shown([10, 0, 0, 0, 0]), "at most −183");
        assert_eq!(shown([0, 0, 0, 0, 5]), "at least +34");
        assert_eq!(shown([0, 0, 0, 0, 1]), "ahead, too few to tell");
        assert_eq!(shown([4, 0, 0, 0, 0]), "behind, too few to tell");
        assert_eq!(shown([1000, 1500, 4000, 2500, 1000]), "+17.4 (+13.7 to +21.1)");
        assert_eq!(Elo::from_pairs([0; 5]), None);
    }

    #[test]
    fn degenerate_matches_keep_a_finite_interval_of_some_width() {
        for counts in [[0, 0, 10, 0, 0], [0, 0, 0, 1, 500], [0, 1, 0, 0, 0], [1, 0, 0, 0, 1]] {
            let Elo { estimate, low, high } = Elo::from_pairs(counts).unwrap();
            let [estimate, low, high] = [estimate, low, high].map(Option::unwrap);
            assert!(low.is_finite() && high.is_finite(), "{counts:?}");
            assert!(low + 20.0 < estimate && estimate + 20.0 < high, "{counts:?}");
        }
    }
}
