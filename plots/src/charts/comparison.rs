//! A comparison's ratios with their intervals, one row for each engine.

use std::path::Path;

use sweeps::compare::{ComparisonSummary, Standing};

use super::sweep::{ratio_axis, setting_parts, warnings};
use crate::Error;
use crate::draw::{Axis, Figure, Mark, Panel, Shape, Symbol, palette};
use stats::text;

const ROW_HEIGHT: i32 = 72;
const BASELINE: Symbol = Symbol(Shape::Diamond, palette::INK);
const FASTER: Symbol = Symbol(Shape::Dot, palette::BLUE);
const SLOWER: Symbol = Symbol(Shape::Square, palette::VERMILION);
const UNCLEAR: Symbol = Symbol(Shape::Hollow, palette::MUTED);
const LEAST: Symbol = Symbol(Shape::Dashes, palette::ORANGE);

/// Writes `ratio.svg` and `ratio.png` into `folder`.
pub fn write_comparison_chart(comparison: &ComparisonSummary, folder: &Path) -> Result<(), Error> {
    figure(comparison).save(folder, "ratio").map(drop)
}

pub fn figure(comparison: &ComparisonSummary) -> Figure {
    let (engines, method) = (&comparison.engines, &comparison.method);
    let names = || engines.iter().map(|engine| text::name(&engine.contender.name));
    let y = Axis::rows("", names());
    let upright =
        |ratio, colour| Mark::Dashed(vec![(ratio, y.at(0.0)), (ratio, y.at(1.0))], colour);
    let mut marks = vec![upright(1.0, palette::MUTED)];
    marks.extend(method.fail_below.map(|least| upright(least, LEAST.1)));
    let mut used = Vec::from_iter(method.fail_below.map(|_| LEAST));
    let mut side_notes = Vec::new();
    for (index, engine) in engines.iter().enumerate() {
        let row = index as f64;
        side_notes.push((row, describe(engine)));
        let Some(ratio) = engine.ratio else { continue };
        let is_real =
            comparison.finding.differences.iter().any(|it| it.name == engine.contender.name);
        let symbol = match (index, is_real) {
            (0, _) => BASELINE,
            (_, false) => UNCLEAR,
            _ if ratio.mean > 1.0 => FASTER,
            _ => SLOWER,
        };
        marks.extend(
            ratio.interval.map(|to| Mark::Interval((to.low, row), (to.high, row), symbol.1)),
        );
        marks.push(Mark::Symbol((ratio.mean, row), symbol));
        used.push(symbol);
    }
    let legend = [
        (BASELINE, "Baseline"),
        (FASTER, "Clearly faster"),
        (SLOWER, "Clearly slower"),
        (UNCLEAR, "No clear difference"),
        (LEAST, "Least allowed"),
    ];
    let legend = legend.into_iter().filter(|(symbol, _)| used.contains(symbol));
    let title = format!("nps over that of {}", names().next().unwrap_or_default());
    let setting = setting_parts(&comparison.machine, &method.cores, method.pinned);
    let how = [searches(comparison), text::day(&comparison.started).to_owned()];
    Figure {
        title: comparison.finding.headline.clone(),
        subtitle: format!("Paired ratios with 95% intervals. {}", comparison.tree_remark()),
        legend: legend.map(|(symbol, name)| (symbol, name.to_owned())).collect(),
        x: ratio_axis(&title, marks.iter().flat_map(Mark::points).map(|(ratio, _)| ratio), 0.02),
        panels: vec![Panel {
            y,
            height: ROW_HEIGHT * engines.len().max(2) as i32,
            marks,
            side_notes,
        }],
        caption: warnings(&comparison.finding)
            .chain([[&setting[..], &how].concat().join(" · ")])
            .collect(),
    }
}

fn describe(engine: &Standing) -> String {
    match engine.ratio.zip(engine.nps) {
        Some((ratio, nps)) => format!("{}×, {} nps", text::decimal(ratio.mean, 3), text::si(nps)),
        None => "no usable search".to_owned(),
    }
}

/// "5 positions × 10 ms, in 12 fresh starts".
pub fn searches(comparison: &ComparisonSummary) -> String {
    let positions = text::count(comparison.method.positions.len(), "position");
    let starts = text::count(comparison.sittings, "fresh start");
    format!("{positions} × {} ms, in {starts}", comparison.method.movetime_ms)
}
