//! Axes whose range is always finite and never empty: plotters hangs or panics on any other.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use stats::text;

const MOST_STEPS: i32 = 8;
const LEAST_PIXELS_PER_STEP: i32 = 42;
/// Beyond any measurement, and small enough that differences cannot overflow.
const LARGEST: f64 = 1e18;

#[derive(Clone, Debug)]
pub struct Axis {
    pub title: String,
    pub ticks: Vec<(f64, String)>,
    pub has_grid: bool,
    start: f64,
    end: f64,
    is_log2: bool,
}

impl Axis {
    /// Covers the finite `values` with a margin, ticked at round numbers. Zero can be an edge.
    pub fn linear(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(values);
        let margin = (high - low) * 0.08;
        let start = if low == 0.0 { low } else { low - margin };
        Self::between(title, start, high + margin, MOST_STEPS, 0.0)
    }

    /// From zero to at least `last`, ticked at whole numbers.
    pub fn counting(title: &str, last: f64) -> Self {
        Self::between(title, 0.0, extent([0.0, last]).1 * 1.03, MOST_STEPS, 1.0)
    }

    /// From zero to exactly `last`.
    pub fn spanning(title: &str, last: f64) -> Self {
        Self::between(title, 0.0, extent([0.0, last]).1, MOST_STEPS, 0.0)
    }

    /// A linear axis with no more ticks than fit a panel of `height`.
    pub fn thinned_for(self, height: i32) -> Self {
        let steps = (height / LEAST_PIXELS_PER_STEP).min(MOST_STEPS);
        Self::between(&self.title, self.start, self.end, steps, 0.0)
    }

    fn between(title: &str, start: f64, end: f64, most_steps: i32, least_step: f64) -> Self {
        let rough = (end - start) / f64::from(most_steps);
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= rough);
        let step = (step.unwrap_or(10.0) * power).max(least_step);
        let largest = start.abs().max(end.abs());
        let ticks = ((start / step).ceil() as i64..=(end / step).floor() as i64)
            .map(|index| index as f64 * step)
            .map(|value| (value, tick_label(value, step, largest)))
            .collect();
        Self { title: title.to_owned(), ticks, has_grid: true, start, end, is_log2: false }
    }

    /// A log2 axis, ticked at as many of `counts` as fit; powers of two go first.
    pub fn log2(title: &str, counts: impl IntoIterator<Item = f64>) -> Self {
        let mut counts: Vec<f64> = counts.into_iter().filter(|&count| count >= 1.0).collect();
        counts.sort_by(f64::total_cmp);
        let low = counts.first().map_or(0.0, |count| count.log2());
        let high = counts.last().map_or(0.0, |count| count.log2());
        let margin = ((high - low) * 0.04).max(0.25);
        let span = high - low + 2.0 * margin;
        counts.sort_by_key(|count| count.log2().fract() != 0.0);
        let mut ticks: Vec<(f64, String)> = Vec::new();
        for count in counts {
            let label = count.to_string();
            let room = span * (0.012 + 0.01 * label.len() as f64);
            if ticks.iter().all(|(other, _)| (count / other).log2().abs() >= room) {
                ticks.push((count, label));
            }
        }
        let (start, end) = (low - margin, high + margin);
        Self { title: title.to_owned(), ticks, has_grid: false, start, end, is_log2: true }
    }

    /// One named row for each label, from the top; row `n` is centred on `n`.
    pub fn rows(title: &str, labels: impl IntoIterator<Item = String>) -> Self {
        let ticks: Vec<_> = labels.into_iter().enumerate().map(|(n, l)| (n as f64, l)).collect();
        let start = ticks.len().max(1) as f64 - 0.5;
        Self { title: title.to_owned(), ticks, has_grid: false, start, end: -0.5, is_log2: false }
    }

    /// One named column for each label, from the left.
    pub fn columns(title: &str, labels: impl IntoIterator<Item = String>) -> Self {
        let rows = Self::rows(title, labels);
        Self { start: rows.end, end: rows.start, ..rows }
    }

    /// Thins the ticks until their labels fit along `length`.
    pub fn drop_crowded_ticks(&mut self, length: i32, width: impl Fn(&str) -> i32) {
        let axis = self.clone();
        let touch = |a: &(f64, String), b: &(f64, String)| {
            let distance = (axis.map(&a.0, (0, length)) - axis.map(&b.0, (0, length))).abs();
            2 * distance < width(&a.1) + width(&b.1)
        };
        if self.is_log2 {
            // The ticks that matter most come first, and the end of the range matters most of all.
            let last = self.ticks.iter().max_by(|a, b| a.0.total_cmp(&b.0)).cloned();
            let mut kept = Vec::from_iter(last);
            self.ticks.retain(|tick| {
                let is_free = kept.iter().all(|other| other == tick || !touch(tick, other));
                kept.extend(is_free.then(|| tick.clone()));
                is_free
            });
        }
        while !self.is_log2 && self.ticks.windows(2).any(|pair| touch(&pair[0], &pair[1])) {
            let zero = self.ticks.iter().position(|tick| tick.0 == 0.0).unwrap_or(0);
            self.ticks = self.ticks.iter().skip(zero % 2).step_by(2).cloned().collect();
        }
    }

    /// The value that lies `share` of the way along.
    pub fn at(&self, share: f64) -> f64 {
        let place = self.start + share * (self.end - self.start);
        if self.is_log2 { place.exp2() } else { place }
    }
}

/// The least and greatest finite value, moved apart if they coincide.
fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let (low, high) = values
        .into_iter()
        .filter(|value| value.is_finite())
        .map(|value| value.clamp(-LARGEST, LARGEST))
        .fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let size = low.abs().max(high.abs());
    if low > high || size < 1e-12 {
        (0.0, 1.0)
    } else if high - low < size * 1e-9 {
        (low - size * 0.1, high + size * 0.1)
    } else {
        (low, high)
    }
}

fn tick_label(value: f64, step: f64, largest: f64) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    let (unit, suffix) = if largest < 1e4 { (1.0, "") } else { text::si_unit(largest) };
    let decimals = (-(step / unit).log10() - 1e-9).ceil().max(0.0) as usize;
    text::decimal(value / unit, decimals) + suffix
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, &value: &f64, (first, last): (i32, i32)) -> i32 {
        let place = if self.is_log2 { value.max(f64::MIN_POSITIVE).log2() } else { value };
        let share = ((place - self.start) / (self.end - self.start)).clamp(0.0, 1.0);
        first + (share * f64::from(last - first)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() {
            return Vec::new();
        }
        self.ticks.iter().map(|&(value, _)| value).collect()
    }

    fn range(&self) -> Range<f64> {
        self.at(0.0)..self.at(1.0)
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        let tick = self.ticks.iter().find(|(tick, _)| tick == value);
        tick.map(|(_, label)| label.clone()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis) -> Vec<&str> {
        axis.ticks.iter().map(|(_, label)| label.as_str()).collect()
    }

    #[test]
    fn any_values_give_a_finite_range_with_a_few_distinct_ticks() {
        let cases: [&[f64]; 8] = [
            &[],
            &[0.0],
            &[7.0, 7.0],
            &[-3.0],
            &[f64::NAN, f64::INFINITY],
            &[f64::MIN, f64::MAX],
            &[1e-300, 2e-300],
            &[1e6, 1e6 + 0.01],
        ];
        for values in cases {
            let axis = Axis::linear("", values.iter().copied());
            assert!(axis.start < axis.end && (axis.end - axis.start).is_finite(), "{values:?}");
            let mut distinct = labels(&axis);
            distinct.dedup();
            assert!((2..=9).contains(&distinct.len()), "{values:?}: {distinct:?}");
            assert_eq!(distinct.len(), axis.ticks.len(), "{values:?}");
        }
    }

    #[test]
    fn ticks_are_round_and_share_a_unit() {
        assert_eq!(labels(&Axis::linear("", [0.0, 2.1e6])), ["0", "0.5M", "1.0M", "1.5M", "2.0M"]);
        assert_eq!(labels(&Axis::linear("", [-210.0, 190.0])), ["−200", "−100", "0", "100", "200"]);
        assert_eq!(labels(&Axis::counting("", 2.0)), ["0", "1", "2"]);
    }

    #[test]
    fn a_short_axis_keeps_zero_and_its_largest_count() {
        let mut linear = Axis::linear("", [-110.0, 310.0]);
        let mut log2 = Axis::log2("", [1.0, 256.0, 512.0, 1024.0]);
        for axis in [&mut linear, &mut log2] {
            axis.drop_crowded_ticks(400, |_| 90);
        }
        assert_eq!([labels(&linear), labels(&log2)], [["0", "200"], ["1", "1024"]]);
    }

    #[test]
    fn doublings_are_evenly_spaced_and_crowded_counts_lose_their_ticks() {
        let axis = Axis::log2("", (1..=1024).map(f64::from));
        let place = |count: f64| axis.map(&count, (0, 10_800));
        assert_eq!(place(2.0) - place(1.0), place(1024.0) - place(512.0));
        assert!(labels(&axis).contains(&"1024") && axis.ticks.len() < 30);
    }
}
