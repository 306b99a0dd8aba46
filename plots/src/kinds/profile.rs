//! A profile: the share of the search's time in each stage.

use std::path::Path;

use stats::{Finding, text};
use sweeps::profile::ProfileSummary;

use super::kind::{Chart, Kind, Part, evenly};
use super::speed;
use crate::draw::{Axis, Caption, Colour, Figure, Mark, Panel, Shape, Symbol};
use crate::table::{Block, Cell, Digits, Table};

const COLOURS: [Colour; 3] = [Colour::Blue, Colour::Orange, Colour::Faint];
/// More bars to a stage could not be told apart in grey.
const MOST_PROFILES: usize = COLOURS.len();
const BAR_HEIGHT: i32 = 26;
const GAP_HEIGHT: i32 = 26;
/// The share of a row that its bars fill.
const FILL: f64 = 0.7;
const METHOD: &str = "A signal interrupts the search a few thousand times a second, and the \
    program’s line tables tell which stage it was in. The mate search’s share includes its own move \
    generation and table. The intervals allow for the sampling alone.";

impl Kind for ProfileSummary {
    fn open(folder: &Path, _: bool) -> Result<Self, store::Error> {
        Self::load(folder)
    }

    fn together(profiles: &[(&str, &Self)]) -> Option<Part> {
        let charts =
            evenly(profiles, MOST_PROFILES).map(|it| Chart::new("time-compared", figure(it)));
        Some(Part::comparing("Profiles compared", profiles, charts.collect()))
    }

    fn is_finished(&self) -> bool {
        true
    }

    fn finding(&self) -> Finding {
        Finding { headline: self.headline(), ..Finding::default() }
    }

    fn charts(&self) -> Vec<Chart> {
        vec![Chart::new("time", figure(&[("", self)]))]
    }

    fn table(&self) -> Table {
        Table::of(&self.stages)
            .column("Stage", |stage| stage.name.clone())
            .column("Share of time", |stage| {
                Cell::Estimate(Some(stage.percent), Digits::Fixed(1, "%"))
            })
            .in_csv("Time (%)")
            .done()
    }

    fn results(&self) -> Vec<Block> {
        vec![Block::Table(self.table())]
    }

    fn details(&self) -> Vec<Block> {
        let mut blocks = speed::machine(&self.machine);
        blocks.extend([
            Block::heading("Method"),
            Block::facts([
                ("Searched", self.subject.clone()),
                ("Samples", self.samples.to_string()),
                ("Started", self.started.clone()),
            ]),
            Block::paragraph(METHOD),
        ]);
        blocks
    }
}

/// `profiles` holds each run's name and summary, at most [`MOST_PROFILES`].
fn figure(profiles: &[(&str, &ProfileSummary)]) -> Figure {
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
                    .map(|to| Mark::Line(vec![(to.low, middle), (to.high, middle)], Colour::Ink)),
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
    let methods =
        Vec::from_iter(profiles.iter().map(|(name, it)| caption(name, it, profiles.len() > 1)));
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
        caption: Caption::of(methods.join(". ")),
    }
}

fn caption(name: &str, profile: &ProfileSummary, is_named: bool) -> String {
    let name = if is_named { text::name(name) + ": " } else { String::new() };
    let samples = text::count(profile.samples, "sample");
    name + &[&profile.subject, &samples, &profile.machine.processor, text::day(&profile.started)]
        .join(" · ")
}
