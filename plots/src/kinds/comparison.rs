//! A comparison of the speed of builds, options or engines.

use std::path::Path;

use stats::{Finding, text};
use sweeps::compare::{ComparisonSummary, Standing, Threshold};

use super::kind::{Chart, Kind, numbers};
use super::speed::{self, ratio_axis, setting_parts};
use crate::draw::{Axis, Caption, Colour, Figure, Mark, Panel, Shape, Symbol};
use crate::table::{Block, Cell, Digits, Table};

const ROW_HEIGHT: i32 = 72;
const BASELINE: Symbol = Symbol(Shape::Diamond, Colour::Ink);
const FASTER: Symbol = Symbol(Shape::Dot, Colour::Blue);
const SLOWER: Symbol = Symbol(Shape::Square, Colour::Vermilion);
const UNCLEAR: Symbol = Symbol(Shape::Hollow, Colour::Muted);
const LEAST: Symbol = Symbol(Shape::Dashes, Colour::Orange);
const METHOD: &str = "The engines take turns at short searches of the same positions, and are \
    started afresh every few searches. Each search is divided by the first engine’s of the same \
    round, and corrected by a probe of the core’s speed. The run stops on the width of the \
    intervals, never on the ratios. A difference is stated only if it survives Bonferroni’s \
    correction for the number of engines.";

impl Kind for ComparisonSummary {
    fn open(folder: &Path, is_cut: bool) -> Result<Self, store::Error> {
        if is_cut { Self::rebuild(folder) } else { Self::load(folder) }
    }

    fn is_finished(&self) -> bool {
        self.finished
    }

    fn finding(&self) -> Finding {
        self.finding.clone()
    }

    fn charts(&self) -> Vec<Chart> {
        vec![Chart::new("ratio", figure(self))]
    }

    fn table(&self) -> Table {
        let level = if self.method.movetime_ms.is_some() { "nps" } else { "A search, ms" };
        Table::of(&self.engines)
            .column("Engine", |it| it.contender.name.clone())
            .column("Ratio", |it| Cell::Estimate(it.ratio, Digits::places(3)))
            .key()
            .column(level, |it| match it.search_ms {
                Some(ms) => Cell::Number(Some(ms), Digits::places(1)),
                None => Cell::Number(it.nps, Digits::Short),
            })
            .column("Searches", |it| it.searches)
            .minor()
            .done()
    }

    /// The second engine's ratio is `Ratio`, and the third's `RatioThree`.
    fn numbers(&self) -> Vec<(String, Cell)> {
        let ratio = |engine: &Standing| Cell::Estimate(engine.ratio, Digits::places(3));
        let mut all = numbers([("Engines", self.engines.len().into())]);
        all.extend((1..).zip(&self.engines).skip(1).map(|(number, engine)| match number {
            2 => ("Ratio".to_owned(), ratio(engine)),
            _ => (format!("Ratio {number}"), ratio(engine)),
        }));
        all
    }

    fn results(&self) -> Vec<Block> {
        let Self { method, sittings, seconds, .. } = self;
        let (limit, cores) = (method.limit_in_words(), method.cores.in_words());
        vec![
            Block::Paragraph(threshold(self).unwrap_or_default()),
            Block::paragraph(self.tree_remark()),
            Block::Table(self.table()),
            Block::Paragraph(format!(
                "Searches {limit} on {cores}, in {sittings} fresh starts of each engine and \
                 {seconds:.1} s."
            )),
            Block::Warnings(self.finding.warnings.clone()),
        ]
    }

    fn details(&self) -> Vec<Block> {
        let contenders = self.engines.iter().map(|it| &it.contender);
        let builds = contenders.map(|it| speed::engine(&it.name, &it.engine));
        let mut blocks = Block::List(builds.collect()).under("What ran");
        blocks.extend(speed::machine(&self.machine));
        blocks.extend([
            Block::heading("Method"),
            Block::facts([("Searches", searches(self)), ("Started", self.started.clone())]),
            Block::paragraph(METHOD),
        ]);
        blocks
    }
}

fn threshold(comparison: &ComparisonSummary) -> Option<String> {
    let least = comparison.method.fail_below?;
    Some(match comparison.threshold? {
        Threshold::Met => format!("PASS: every ratio is at least {least}."),
        Threshold::Missed => format!("FAIL: a ratio is below {least}."),
        Threshold::Undecided => format!("INCONCLUSIVE: the data cannot tell a ratio from {least}."),
    })
}

fn figure(comparison: &ComparisonSummary) -> Figure {
    let (engines, method) = (&comparison.engines, &comparison.method);
    let finding = comparison.finding.clone();
    let names = || engines.iter().map(|engine| text::name(&engine.contender.name));
    let y = Axis::rows("", names());
    let upright =
        |ratio, colour| Mark::Dashed(vec![(ratio, y.at(0.0)), (ratio, y.at(1.0))], colour);
    let mut marks = vec![upright(1.0, Colour::Muted)];
    marks.extend(method.fail_below.map(|least| upright(least, LEAST.1)));
    let mut used = Vec::from_iter(method.fail_below.map(|_| LEAST));
    let mut side_notes = Vec::new();
    for (index, engine) in engines.iter().enumerate() {
        let row = index as f64;
        side_notes.push((row, describe(engine)));
        let Some(ratio) = engine.ratio else { continue };
        let is_real = finding.differences.iter().any(|it| it.name == engine.contender.name);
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
    let quantity = if method.movetime_ms.is_some() { "nps" } else { "Speed at the same work" };
    let title = format!("{quantity} over that of {}", names().next().unwrap_or_default());
    let setting = setting_parts(&comparison.machine, &method.cores, method.pinned);
    let how = [searches(comparison), text::day(&comparison.started).to_owned()];
    Figure {
        title: finding.headline.clone(),
        subtitle: format!("Paired ratios with 95% intervals. {}", comparison.tree_remark()),
        legend: legend.map(|(symbol, name)| (symbol, name.to_owned())).collect(),
        x: ratio_axis(&title, marks.iter().flat_map(Mark::points).map(|(ratio, _)| ratio), 0.02),
        panels: vec![Panel {
            y,
            height: ROW_HEIGHT * engines.len().max(2) as i32,
            marks,
            side_notes,
        }],
        caption: Caption {
            warnings: finding.warnings,
            ..Caption::of([&setting[..], &how].concat().join(" · "))
        },
    }
}

fn describe(engine: &Standing) -> String {
    let nps = engine.nps.map(|nps| format!("{} nps", text::si(nps)));
    let level = nps.or(engine.search_ms.map(|ms| format!("{} ms", text::decimal(ms, 1))));
    match engine.ratio.zip(level) {
        Some((ratio, level)) => format!("{}×, {level}", text::decimal(ratio.mean, 3)),
        None => "no usable search".to_owned(),
    }
}

/// "5 positions × 10 ms, in 12 fresh starts".
fn searches(comparison: &ComparisonSummary) -> String {
    let positions = text::count(comparison.method.positions.len(), "position");
    let starts = text::count(comparison.sittings, "fresh start");
    match comparison.method.movetime_ms {
        Some(ms) => format!("{positions} × {ms} ms, in {starts}"),
        None => format!("{positions}, searches {}, {starts}", comparison.method.limit_in_words()),
    }
}
