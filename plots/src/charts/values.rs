//! The course of each tuned option, beside how far chance alone would have moved it.

use std::path::Path;

use arbiter::spsa::{Parameter, SpsaSummary};

use super::elo::time_control;
use super::sweep::warnings;
use crate::Error;
use crate::draw::{Axis, Figure, Mark, Panel, Shape, Symbol, palette};
use crate::outline::evenly;
use stats::text;

const MOST_PANELS: usize = 6;
const HEIGHT_OF_FEW: i32 = 560;
const LEAST_HEIGHT: i32 = 190;
const VALUE: Symbol = Symbol(Shape::Dot, palette::BLUE);
const START: Symbol = Symbol(Shape::Dashes, palette::MUTED);
const CHANCE: Symbol = Symbol(Shape::Square, palette::FAINT);

/// Writes `values.svg` and `values.png` into `folder`, then `values-2` and so on for every six
/// further options.
pub fn write_value_charts(tuning: &SpsaSummary, folder: &Path) -> Result<(), Error> {
    figures(tuning).iter().try_for_each(|(stem, figure)| figure.save(folder, stem).map(drop))
}

/// Each with the name of its file.
pub fn figures(tuning: &SpsaSummary) -> Vec<(String, Figure)> {
    let options: Vec<_> = tuning.tuned().enumerate().collect();
    let figures = evenly(&options, MOST_PANELS).zip(1..).map(|(options, number)| {
        let height = (HEIGHT_OF_FEW / options.len() as i32).max(LEAST_HEIGHT);
        let panels = options.iter().map(|&(index, tuned)| panel(tuning, index, tuned, height));
        let stem = if number == 1 { "values".to_owned() } else { format!("values-{number}") };
        (stem, figure(tuning, panels.collect()))
    });
    figures.collect()
}

fn figure(tuning: &SpsaSummary, panels: Vec<Panel>) -> Figure {
    let setting = tuning.tuning.as_ref().map(|games| {
        let count = format!("{} at {}", text::count(games.games(), "game"), time_control(games));
        [count, text::processors(&games.conditions.processors)].join(" · ")
    });
    let legend = [
        (VALUE, "Value"),
        (START, "Starting value"),
        (CHANCE, "Where chance would leave it (95%)"),
    ];
    Figure {
        title: tuning.finding.headline.clone(),
        subtitle: format!("Options of {}, as SPSA moved them.", text::name(&tuning.engine)),
        legend: legend.map(|(symbol, name)| (symbol, name.to_owned())).into(),
        x: Axis::counting("Games", f64::from(tuning.games_due)),
        panels,
        caption: warnings(&tuning.finding).chain(setting).collect(),
    }
}

fn panel(
    tuning: &SpsaSummary,
    index: usize,
    (option, value): (&Parameter, i64),
    height: i32,
) -> Panel {
    let trace = || tuning.trace.iter().map(|at| (f64::from(at.games), at));
    let course: Vec<_> = trace().map(|(games, at)| (games, at.values[index])).collect();
    let edge = |side: f64| {
        trace().map(move |(games, at)| {
            let reach = option.first_value() as f64 + side * at.chance_steps * option.step;
            (games, reach.max(option.low as f64).min(option.high as f64))
        })
    };
    let start = [0, tuning.games_due].map(|games| (f64::from(games), option.start as f64));
    let mut marks = vec![
        Mark::Band(edge(1.0).chain(edge(-1.0).rev()).collect(), CHANCE.1),
        Mark::Dashed(start.into(), START.1),
        Mark::Line(course.clone(), VALUE.1),
    ];
    marks.extend(course.last().map(|&end| Mark::Symbol(end, VALUE)));
    let [from, to] = [option.start, value].map(|it| text::decimal(it as f64, 0));
    let title = format!("{}: from {from} to {to}", text::name(&option.name));
    let y = Axis::linear(&title, marks.iter().flat_map(Mark::points).map(|point| point.1));
    Panel::new(y.thinned_for(height), height, marks)
}
