//! How much each function's cost differs from its cost in the first engine.

use stats::text;
use sweeps::profile::{Change, ProfileSummary, WHOLE_SEARCH, brief};

use super::setting::caption;
use crate::draw::{Axis, Colour, Figure, Mark, Panel, Shape, Symbol};

const MOST_FUNCTIONS: usize = 12;
/// Each further engine has a panel of its own, so they share the rows of the page.
const MOST_ROWS: usize = 20;
const FEWEST_FUNCTIONS: usize = 3;
const ROW_HEIGHT: i32 = 48;
pub const CHEAPER: (Symbol, &str) = (Symbol(Shape::Dot, Colour::Blue), "Clearly cheaper");
pub const DEARER: (Symbol, &str) = (Symbol(Shape::Square, Colour::Vermilion), "Clearly dearer");
pub const UNCLEAR: (Symbol, &str) = (Symbol(Shape::Hollow, Colour::Muted), "No clear change");

/// The whole search, and then at most so many functions: the clear changes, then the largest others.
pub fn rows(profile: &ProfileSummary, most: usize) -> Vec<String> {
    let ranked = profile.changes.iter().chain(&profile.differences).map(|it| it.name.clone());
    let whole = profile.differences.first().map(|_| WHOLE_SEARCH.to_owned());
    text::distinct(whole.into_iter().chain(ranked)).into_iter().take(most + 1).collect()
}

pub fn find<'a>(profile: &'a ProfileSummary, engine: &str, name: &str) -> Option<&'a Change> {
    profile.differences.iter().find(|it| it.engine == engine && it.name == name)
}

pub fn symbol(change: &Change) -> Symbol {
    match change.is_clear {
        false => UNCLEAR.0,
        true if change.difference.mean > 0.0 => DEARER.0,
        true => CHEAPER.0,
    }
}

pub fn figure(profile: &ProfileSummary) -> Figure {
    let (first, others) = (&profile.engines[0], &profile.engines[1..]);
    let rows = rows(profile, (MOST_ROWS / others.len()).clamp(FEWEST_FUNCTIONS, MOST_FUNCTIONS));
    let panels = Vec::from_iter(others.iter().map(|engine| panel(profile, &engine.name, &rows)));
    let marks = || panels.iter().flat_map(|panel| &panel.marks);
    let is_used = |symbol| marks().any(|mark| matches!(mark, Mark::Symbol(_, it) if *it == symbol));
    let legend = [DEARER, CHEAPER, UNCLEAR].into_iter().filter(|&(symbol, _)| is_used(symbol));
    let title = format!("Change from {} ({})", text::name(&first.name), profile.unit.words());
    Figure {
        title: profile.finding().headline,
        subtitle: "Each function without what it calls, with 95% intervals.".to_owned(),
        legend: legend.map(|(symbol, name)| (symbol, name.to_owned())).collect(),
        x: Axis::linear(&title, marks().flat_map(Mark::points).map(|(change, _)| change)),
        panels,
        caption: caption(profile),
    }
}

fn panel(profile: &ProfileSummary, engine: &str, rows: &[String]) -> Panel {
    let y = Axis::rows(&text::name(engine), rows.iter().map(|name| brief(name)));
    let mut marks = vec![Mark::Dashed(vec![(0.0, y.at(0.0)), (0.0, y.at(1.0))], Colour::Muted)];
    let mut side_notes = Vec::new();
    for (row, name) in rows.iter().enumerate() {
        let Some(change) = find(profile, engine, name) else { continue };
        let (row, symbol, by) = (row as f64, symbol(change), change.difference);
        marks.extend(by.interval.map(|to| Mark::Interval((to.low, row), (to.high, row), symbol.1)));
        marks.push(Mark::Symbol((by.mean, row), symbol));
        let decimals = text::decimals_for(change.before.max(change.before + by.mean), 3).min(2);
        let [before, after] = [0.0, by.mean].map(|by| text::decimal(change.before + by, decimals));
        side_notes.push((row, format!("{before} to {after}")));
    }
    Panel { y, height: ROW_HEIGHT * rows.len().max(2) as i32, marks, side_notes }
}
