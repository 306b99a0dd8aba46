//! Bars for the share of the time in each stage or function.

use stats::{Estimate, text};
use sweeps::profile::{ProfileSummary, brief};

use super::setting::{caption, has_stages, setting};
use crate::draw::{Axis, Caption, Colour, Figure, Mark, Panel, Shape, Symbol};

const COLOURS: [Colour; 3] = [Colour::Blue, Colour::Orange, Colour::Faint];
/// More bars to a row could not be told apart in grey.
pub const MOST_PROFILES: usize = COLOURS.len();
const MOST_ROWS: usize = 12;
const BAR_HEIGHT: i32 = 26;
const GAP_HEIGHT: i32 = 26;
/// The share of a row that its bars fill.
const FILL: f64 = 0.7;

/// Its stages, or else its engine's functions, with the costliest first.
fn shares(profile: &ProfileSummary) -> Vec<(&str, Estimate)> {
    if has_stages(profile) {
        return profile.stages.iter().map(|it| (&*it.name, it.percent)).collect();
    }
    let functions = profile.engines.iter().flat_map(|engine| engine.listed(profile.detail));
    functions.filter(|it| it.self_percent > 0.0).map(|it| (&*it.name, it.share())).collect()
}

/// `profiles` holds each run's name and summary, at most [`MOST_PROFILES`].
pub fn figure(profiles: &[(&str, &ProfileSummary)]) -> Figure {
    let all = Vec::from_iter(profiles.iter().map(|(_, profile)| shares(profile)));
    let mut largest = Vec::from_iter(all.iter().flat_map(|own| own.iter().take(MOST_ROWS)));
    largest.sort_by(|a, b| b.1.mean.total_cmp(&a.1.mean));
    let mut rows = text::distinct(largest.into_iter().map(|(name, _)| (*name).to_owned()));
    rows.truncate(MOST_ROWS);

    let thickness = FILL / profiles.len() as f64;
    let (mut marks, mut side_notes) = (Vec::new(), Vec::new());
    for (row, name) in rows.iter().enumerate() {
        let mut notes = Vec::new();
        for (index, (own, colour)) in all.iter().zip(COLOURS).enumerate() {
            let percent = own.iter().find(|it| it.0 == name).map(|it| it.1);
            notes.push(percent.map_or("n/a".to_owned(), |it| text::decimal(it.mean, 1) + "%"));
            let Some(percent) = percent else { continue };
            let top = row as f64 - FILL / 2.0 + index as f64 * thickness;
            let middle = top + thickness / 2.0;
            marks.push(Mark::Block((0.0, top), (percent.mean, top + thickness), colour));
            let ends = percent.interval.map(|to| vec![(to.low, middle), (to.high, middle)]);
            marks.extend(ends.map(|ends| Mark::Line(ends, Colour::Ink)));
        }
        side_notes.push((row as f64, notes.join(" · ")));
    }
    let (title, legend, caption) = match profiles {
        [(_, only)] => (only.finding().headline, Vec::new(), caption(only)),
        _ => {
            let named = profiles.iter().zip(COLOURS);
            let legend = named.map(|((name, _), it)| (Symbol(Shape::Square, it), text::name(name)));
            let title = format!("Where the search’s time goes in {} profiles", profiles.len());
            (title, legend.collect(), joint_caption(profiles))
        }
    };
    let subtitle = match profiles.iter().all(|(_, profile)| has_stages(profile)) {
        true => "Shares of the samples, with 95% intervals.",
        false => "The costliest functions, each without what it calls, with 95% intervals.",
    };
    let height = (GAP_HEIGHT + BAR_HEIGHT * profiles.len() as i32) * rows.len().max(2) as i32;
    let y = Axis::rows("", rows.iter().map(|name| brief(name)));
    let percents = marks.iter().flat_map(Mark::points).map(|(percent, _)| percent);
    Figure {
        title,
        subtitle: subtitle.to_owned(),
        legend,
        x: Axis::linear("Share of the processor time (%)", percents),
        panels: vec![Panel { y, height, marks, side_notes }],
        caption,
    }
}

fn joint_caption(profiles: &[(&str, &ProfileSummary)]) -> Caption {
    let settings =
        profiles.iter().map(|(name, it)| format!("{}: {}", text::name(name), setting(it)));
    let mut caption = Caption::of(Vec::from_iter(settings).join(". "));
    for (name, profile) in profiles {
        caption.warnings.extend(profile.finding().warnings.iter().map(|it| it.about(name)));
    }
    caption
}
