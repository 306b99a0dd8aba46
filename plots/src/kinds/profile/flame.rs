//! Flame graphs: each call stands on its caller, and is as wide as its time.

use std::collections::BTreeMap;

use stats::text;
use sweeps::profile::{Detail, EngineProfile, ProfileSummary, brief, is_inlined};

use super::changes::{self, CHEAPER, DEARER, UNCLEAR};
use super::setting::{caption, has_stages};
use crate::draw::{Axis, Colour, Figure, Mark, Panel, Shape, Symbol};
use crate::kinds::kind::{Chart, evenly};

const ROW_HEIGHT: i32 = 40;
const MOST_ROWS: usize = 24;
/// A call with less of its engine's time would be a sliver.
const LEAST_SHARE: f64 = 0.003;
/// With the first engine's graph, these fill a page.
const MOST_RIVALS: usize = 2;
const STAGE: (Colour, &str) = (Colour::Blue, "Stage");
const CALL: (Colour, &str) = (Colour::Orange, "Function");
const INLINED: (Colour, &str) = (Colour::Sky, "Inlined function");
const NAMELESS: (Colour, &str) = (Colour::Faint, "Without a name");

#[derive(Default)]
struct Call<'a> {
    samples: u64,
    callees: BTreeMap<&'a str, Call<'a>>,
}

/// One call in its place. Its ends are shares of the engine's time.
struct Tile<'a> {
    name: &'a str,
    row: usize,
    ends: (f64, f64),
}

/// None for a profile that was kept without its stacks.
pub fn charts(profile: &ProfileSummary) -> Vec<Chart> {
    match &profile.stacks.0[..] {
        all if all.iter().all(BTreeMap::is_empty) => Vec::new(),
        [only] => vec![Chart::new("flame", plain(profile, only))],
        all => {
            let rivals = Vec::from_iter(1..all.len());
            let chart = |(rivals, number)| {
                let stem = if number == 1 { "flame".to_owned() } else { format!("flame-{number}") };
                Chart::new(&stem, differential(profile, rivals))
            };
            evenly(&rivals, MOST_RIVALS).zip(1..).map(chart).collect()
        }
    }
}

fn plain(profile: &ProfileSummary, stacks: &BTreeMap<String, u64>) -> Figure {
    let kind = |tile: &Tile| match tile.name {
        _ if has_stages(profile) && tile.row == 0 => STAGE,
        name if name.starts_with('[') => NAMELESS,
        name if is_inlined(name) => INLINED,
        _ => CALL,
    };
    let tiles = tiles(stacks, Detail::Inlined);
    let is_used = |it: &(Colour, &str)| tiles.iter().any(|tile| kind(tile) == *it);
    Figure {
        title: profile.finding().headline,
        subtitle:
            "Each call stands on its caller, and is as wide as its time. Recursion is folded."
                .to_owned(),
        legend: [STAGE, CALL, INLINED, NAMELESS].into_iter().filter(is_used).map(key).collect(),
        x: scale("Share of the processor time (%)", 100.0),
        panels: vec![panel("", &tiles, 100.0, |tile| kind(tile).0)],
        caption: caption(profile),
    }
}

/// The first engine and its `rivals`, on one scale of cost.
fn differential(profile: &ProfileSummary, rivals: &[usize]) -> Figure {
    let shown =
        || [0].iter().chain(rivals).map(|&it| (&profile.engines[it], &profile.stacks.0[it]));
    let cost = |engine| profile.cost_of(engine).unwrap_or(0.0);
    let panel = |(engine, stacks): (&EngineProfile, _)| {
        let colour = |tile: &Tile| {
            let change = changes::find(profile, &engine.name, tile.name);
            change.map_or(UNCLEAR.0, changes::symbol).1
        };
        let whole = profile.cost_of(engine).unwrap_or(0.0);
        panel(&text::name(&engine.name), &tiles(stacks, profile.detail), whole, colour)
    };
    let title = format!("Processor time ({})", profile.unit.words());
    Figure {
        title: profile.finding().headline,
        subtitle:
            "Each call stands on its caller, and is as wide as its time. The colour compares \
            a function’s own cost with the first engine’s."
                .to_owned(),
        legend: [DEARER, CHEAPER, UNCLEAR].map(|(symbol, name)| key((symbol.1, name))).into(),
        x: scale(&title, shown().map(|(engine, _)| cost(engine)).fold(0.0, f64::max)),
        panels: shown().map(panel).collect(),
        caption: caption(profile),
    }
}

/// Grid lines would show through the tiles.
fn scale(title: &str, whole: f64) -> Axis {
    let mut axis = Axis::spanning(title, whole);
    axis.has_grid = false;
    axis
}

fn key((colour, name): (Colour, &str)) -> (Symbol, String) {
    (Symbol(Shape::Square, colour), name.to_owned())
}

/// `whole` is the width of all the engine's time.
fn panel(title: &str, tiles: &[Tile], whole: f64, colour: impl Fn(&Tile) -> Colour) -> Panel {
    let rows = tiles.iter().map(|tile| tile.row + 1).max().unwrap_or(1);
    let mut y = Axis::spanning(title, rows as f64);
    (y.ticks, y.has_grid) = (Vec::new(), false);
    let mark = |tile: &Tile| {
        let (row, (start, end)) = (tile.row as f64, tile.ends);
        Mark::Tile((start * whole, row), (end * whole, row + 1.0), colour(tile), label(tile.name))
    };
    Panel::new(y, ROW_HEIGHT * rows as i32, tiles.iter().map(mark).collect())
}

/// A tile shows only the start of its label, so the function's own name must come early.
fn label(name: &str) -> String {
    let brief = brief(name);
    let path_end = brief.find(['<', '(']).unwrap_or(brief.len());
    let mut separators = brief[..path_end].rmatch_indices("::").map(|(at, _)| at + "::".len());
    brief[separators.nth(1).unwrap_or(0)..].to_owned()
}

fn tiles(stacks: &BTreeMap<String, u64>, detail: Detail) -> Vec<Tile<'_>> {
    let mut root = Call::default();
    for (stack, &samples) in stacks {
        let names = stack.split(';').filter(|name| detail == Detail::Inlined || !is_inlined(name));
        root.samples += samples;
        names.take(4 * MOST_ROWS).fold(&mut root, |caller, name| {
            let call = caller.callees.entry(name).or_default();
            call.samples += samples;
            call
        });
    }
    let mut tiles = Vec::new();
    root.place(0, 0, root.samples as f64, &mut tiles);
    // The rows that only lead to the search say nothing, and give way first.
    let rows = tiles.iter().map(|tile| tile.row + 1).max().unwrap_or(0);
    let is_bare = |row: &usize| {
        tiles.iter().any(|tile| tile.row == row + 1 && tile.ends.1 - tile.ends.0 > 0.98)
    };
    let dropped = (0..rows.saturating_sub(MOST_ROWS)).take_while(is_bare).count();
    tiles.retain(|tile| (dropped..dropped + MOST_ROWS).contains(&tile.row));
    tiles.into_iter().map(|tile| Tile { row: tile.row - dropped, ..tile }).collect()
}

impl<'a> Call<'a> {
    /// Puts its callees in `row`, after `start` of `all` the samples.
    fn place(&self, row: usize, mut start: u64, all: f64, tiles: &mut Vec<Tile<'a>>) {
        for (name, call) in &self.callees {
            if call.samples as f64 >= LEAST_SHARE * all {
                let ends = (start as f64 / all, (start + call.samples) as f64 / all);
                tiles.push(Tile { name, row, ends });
                call.place(row + 1, start, all, tiles);
                start += call.samples;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_stands_on_its_caller_and_is_as_wide_as_its_time() {
        let stacks =
            [("main", 100), ("main;a", 500), ("main;b;c (c.h, inlined)", 399), ("rare", 1)];
        let stacks = stacks.map(|(stack, samples)| (stack.to_owned(), samples)).into();
        let placed =
            tiles(&stacks, Detail::Compiled).into_iter().map(|it| (it.name, it.row, it.ends));
        let due = [("main", 0, (0.0, 0.999)), ("a", 1, (0.0, 0.5)), ("b", 1, (0.5, 0.899))];
        assert_eq!(Vec::from_iter(placed), due);
    }

    #[test]
    fn a_tall_graph_loses_the_calls_that_only_lead_to_the_search() {
        let stacks = [("lead;".repeat(40) + "search", 1)].into();
        let tiles = tiles(&stacks, Detail::Compiled);
        assert_eq!(tiles.last().map(|top| (top.name, top.row)), Some(("search", MOST_ROWS - 1)));
    }
}
