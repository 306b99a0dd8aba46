//! One value of a table. It keeps its number, so that each format can write it in its own way.

use stats::{Elo, Estimate, Interval, text};

/// For a fact that could not be read.
pub const UNAVAILABLE: &str = "unavailable";
const NO_FIGURE: &str = "n/a";

/// One value of a table. `None` is a figure that is unavailable.
#[derive(Clone, Debug)]
pub enum Cell {
    /// Words.
    Text(String),
    /// A plain figure.
    Number(Option<f64>, Digits),
    /// A mean with its 95% interval.
    Estimate(Option<Estimate>, Digits),
    /// An Elo difference, or the bound on one.
    Elo(Option<Elo>),
}

/// How a figure is rounded for a reader.
#[derive(Clone, Copy, Debug)]
pub enum Digits {
    /// To so many decimals, and followed by this unit.
    Fixed(usize, &'static str),
    /// To three digits and a suffix, as in 1.25M.
    Short,
}

impl Digits {
    /// So many decimals, and no unit.
    pub const fn places(decimals: usize) -> Self {
        Self::Fixed(decimals, "")
    }

    /// `value`, at the scale that suits `like`.
    fn show(self, value: f64, like: f64) -> String {
        match self {
            Self::Fixed(decimals, unit) => text::decimal(value, decimals) + unit,
            Self::Short => {
                let (unit, suffix) = text::si_unit(like.abs());
                text::decimal(value / unit, text::decimals_for(like / unit, 3).min(2)) + suffix
            }
        }
    }
}

impl Cell {
    /// A figure to so many decimals.
    pub fn number(value: impl Into<Option<f64>>, decimals: usize) -> Self {
        Self::Number(value.into(), Digits::places(decimals))
    }

    pub(super) fn has_interval(&self) -> bool {
        matches!(self, Self::Estimate(..) | Self::Elo(_))
    }

    /// With an interval as its two ends: "1.017 (0.992 to 1.042)".
    pub(crate) fn in_words(&self) -> String {
        match *self {
            Self::Text(ref words) => text::clean(words),
            Self::Number(Some(value), digits) => digits.show(value, value),
            Self::Estimate(Some(estimate), digits) => {
                let show = |value| digits.show(value, estimate.mean);
                let ends =
                    spread(estimate).map(|to| format!(" ({} to {})", show(to.low), show(to.high)));
                show(estimate.mean) + &ends.unwrap_or_default()
            }
            Self::Elo(Some(elo)) => elo.to_string(),
            Self::Number(None, _) | Self::Estimate(None, _) | Self::Elo(None) => {
                NO_FIGURE.to_owned()
            }
        }
    }

    /// For a narrow place, with an interval as its longer side: "1.017 ±0.025".
    pub(super) fn in_brief(&self) -> String {
        match *self {
            Self::Estimate(Some(Estimate { mean, interval: Some(to) }), digits) => {
                let margin = (to.high - mean).max(mean - to.low);
                format!("{} ±{}", digits.show(mean, mean), digits.show(margin, mean))
            }
            _ => self.in_words(),
        }
    }

    /// The figure and the ends of any interval, each for use in a sentence.
    pub(crate) fn in_parts(&self) -> Vec<String> {
        let figures = self.figures().0;
        let like = figures.first().copied().flatten().unwrap_or_default();
        let show = |figure: f64| match *self {
            Self::Number(_, digits) | Self::Estimate(_, digits) => digits.show(figure, like),
            _ => text::signed(figure, 0),
        };
        let mut parts =
            Vec::from_iter(figures.iter().map(|it| it.map_or(NO_FIGURE.to_owned(), show)));
        // Words have no figure, and a bound needs its "at least".
        if matches!(self, Self::Text(_) | Self::Elo(Some(Elo { estimate: None, .. }))) {
            parts.splice(..parts.len().min(1), [self.in_words()]);
        }
        parts
    }

    /// For a program: the figure, then the ends of any interval, and the decimals that they need.
    pub(super) fn figures(&self) -> (Vec<Option<f64>>, usize) {
        let (figures, digits) = match *self {
            Self::Text(_) => (Vec::new(), Digits::Short),
            Self::Number(value, digits) => (vec![value], digits),
            Self::Estimate(value, digits) => {
                let to = value.and_then(spread);
                (vec![value.map(|it| it.mean), to.map(|to| to.low), to.map(|to| to.high)], digits)
            }
            Self::Elo(elo) => {
                let ends = elo.map_or([None; 3], |elo| [elo.estimate, elo.low, elo.high]);
                (ends.into(), Digits::Short)
            }
        };
        (figures, if let Digits::Fixed(decimals, _) = digits { decimals } else { 0 })
    }
}

/// A baseline's ratio to itself has an interval of no width, which says nothing.
fn spread(estimate: Estimate) -> Option<Interval> {
    estimate.interval.filter(|to| to.low < to.high)
}

impl From<String> for Cell {
    fn from(words: String) -> Self {
        Self::Text(words)
    }
}

impl From<&str> for Cell {
    fn from(words: &str) -> Self {
        Self::Text(words.to_owned())
    }
}

impl From<u32> for Cell {
    fn from(count: u32) -> Self {
        Self::number(f64::from(count), 0)
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::number(count as f64, 0)
    }
}
