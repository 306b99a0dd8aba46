//! The share of the search's time in each stage, for one profile or several side by side.

use std::path::Path;

use plotters::style::RGBColor;
use sweeps::profile::ProfileSummary;

use crate::Error;
use crate::draw::{Axis, Figure, Mark, Panel, Shape, Symbol, palette};
use stats::text;

const COLOURS: [RGBColor; 3] = [palette::BLUE, palette::ORANGE, palette::FAINT];
/// More bars to a stage could not be told apart in grey.
pub const MOST_PROFILES: usize = COLOURS.len();
const BAR_HEIGHT: i32 = 26;
const GAP_HEIGHT: i32 = 26;
/// The share of a row that its bars fill.
const FILL: f64 = 0.7;

/// Writes `time.svg` and `time.png` into `folder`.
pub fn write_profile_chart(profile: &ProfileSummary, folder: &Path) -> Result<(), Error> {
    figure(&[("", profile)]).save(folder, "time").map(drop)
}

/// `profiles` holds each run's name and summary, at most [`MOST_PROFILES`].
pub fn figure(profiles: &[(&str, &ProfileSummary)]) -> Figure {
    let all = profiles.iter().flat_map(|(_, profile)| &profile.stages);
    let stages = text::distinct(all.map(|stage| stage.name.clone()));
    let thickness = FILL / profiles.len() as f64;
    let (mut marks, mut side_notes) = (Vec::new(), Vec::new());
    for (row, name) in stages.iter().enumerate() {
        let mut shares = Vec::new();
        for (index, ((_, profile), colour)) in profiles.iter().zip(COLOURS).enumerate() {
            let percent = profile.stages.iter().find(|it| it.name == *name).map(|it| it.percent);
            shares.push(percent.map_or("n/a".to_owned(), |it| text::decimal(it.mean, 1) + "%"));
            let Some(percent) = percent else { continue };
            let top = row as f64 - FILL / 2.0 + index as f64 * thickness;
            let middle = top + thickness / 2.0;
            marks.push(Mark::Block((0.0, top), (percent.mean, top + thickness), colour));
            marks.extend(
                percent
                    .interval
                    .map(|to| Mark::Line(vec![(to.low, middle), (to.high, middle)], palette::INK)),
            );
        }
        side_notes.push((row as f64, shares.join(" · ")));
    }
    let (title, legend) = match profiles {
        [(_, only)] => (only.headline(), Vec::new()),
        _ => {
            let named = profiles.iter().zip(COLOURS);
            let legend = named.map(|((name, _), it)| (Symbol(Shape::Square, it), text::name(name)));
            (
                format!("Where the search’s time goes in {} profiles", profiles.len()),
                legend.collect(),
            )
        }
    };
    let height = (GAP_HEIGHT + BAR_HEIGHT * profiles.len() as i32) * stages.len().max(2) as i32;
    let y = Axis::rows("", stages.iter().map(|name| text::name(name)));
    Figure {
        title,
        subtitle: "Shares of the samples, with 95% intervals.".to_owned(),
        legend,
        x: Axis::linear(
            "Share of the time (%)",
            marks.iter().flat_map(Mark::points).map(|it| it.0),
        ),
        panels: vec![Panel { y, height, marks, side_notes }],
        caption: profiles.iter().map(|(name, it)| caption(name, it, profiles.len() > 1)).collect(),
    }
}

fn caption(name: &str, profile: &ProfileSummary, is_named: bool) -> String {
    let name = if is_named { text::name(name) + ": " } else { String::new() };
    let samples = text::count(profile.samples, "sample");
    name + &[&profile.subject, &samples, &profile.machine.processor, text::day(&profile.started)]
        .join(" · ")
}
