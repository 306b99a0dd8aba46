//! What a sweep's charts share.

use stats::{Estimate, Finding, text};
use sweeps::{GapCause, Point, SweepSummary};

use crate::draw::{Axis, Caption, Colour, Mark, Panel, Shape, Symbol};
use crate::kinds::by_threads::Rival;
use crate::kinds::games::in_words;
use crate::kinds::rating::Rating;
use crate::kinds::speed::{axis_of_threads, setting_parts};

pub const ELIGIBLE: Symbol = Symbol(Shape::Dot, Colour::Blue);
pub const VETOED: Symbol = Symbol(Shape::Hollow, Colour::Vermilion);
pub const PICK: Symbol = Symbol(Shape::Ring, Colour::Green);
const FAILED: Symbol = Symbol(Shape::Cross, Colour::Ink);
const SKIPPED: Symbol = Symbol(Shape::Dash, Colour::Muted);

/// One figure of a thread count; `None` where it is unavailable.
pub type Metric<'a> = &'a dyn Fn(&Point) -> Option<Estimate>;

pub fn nps(point: &Point) -> Option<Estimate> {
    Some(Estimate { mean: point.nps, interval: point.nps_interval })
}

pub fn thread_axis(sweep: &SweepSummary) -> Axis {
    let measured = sweep.points.iter().map(|point| point.threads);
    axis_of_threads(measured.chain(sweep.gaps.iter().map(|gap| gap.threads)))
}

/// A line with intervals, broken where a count is missing, and a ring around the pick.
pub fn curve(
    sweep: &SweepSummary,
    metric: Metric,
    eligible: Symbol,
    vetoed: &[Symbol],
) -> Vec<Mark> {
    let known: Vec<_> = sweep.points.iter().filter_map(|p| Some((p, metric(p)?))).collect();
    let place = |(point, value): &(&Point, Estimate)| (f64::from(point.threads), value.mean);
    let unbroken = |a: &(&Point, _), b: &(&Point, _)| {
        !sweep.gaps.iter().any(|gap| a.0.threads < gap.threads && gap.threads < b.0.threads)
    };
    let stretches = known.chunk_by(unbroken).map(|stretch| stretch.iter().map(place).collect());
    let mut marks: Vec<_> = stretches.map(|stretch| Mark::Line(stretch, eligible.1)).collect();
    for measured @ (point, value) in &known {
        let symbols = if point.vetoes.is_empty() { &[eligible] } else { vetoed };
        let Symbol(_, colour) = symbols[0];
        let (x, y) = place(measured);
        marks.extend(value.interval.map(|to| Mark::Interval((x, to.low), (x, to.high), colour)));
        marks.extend(symbols.iter().map(|&symbol| Mark::Symbol((x, y), symbol)));
        if sweep.recommended_threads == Some(point.threads) {
            marks.push(Mark::Symbol((x, y), PICK));
        }
    }
    marks
}

/// A panel that holds zero, so that noise does not look like a trend.
pub fn panel_from_zero(title: &str, height: i32, marks: Vec<Mark>) -> Panel {
    let heights = || marks.iter().flat_map(Mark::points).map(|(_, y)| y);
    let top = heights().fold(0.0, f64::max);
    // A floor just below zero keeps low symbols clear of the tick labels.
    let floor = if heights().any(|y| y < top * 0.06) { -top * 1e-3 } else { 0.0 };
    let y = Axis::linear(title, [floor, top * 1.07]).thinned_for(height);
    Panel::new(y, height, marks)
}

/// The curve of one sweep.
pub fn sweep_panel(
    sweep: &SweepSummary,
    metric: Metric,
    title: &str,
    height: i32,
    under: &[Mark],
) -> Panel {
    let marks = [under, &curve(sweep, metric, ELIGIBLE, &[VETOED])].concat();
    let mut panel = panel_from_zero(title, height, marks);
    shade_gaps(sweep, &mut panel);
    if sweep.points.iter().all(|point| metric(point).is_none()) {
        panel.y.title += ": unavailable";
        panel.y.ticks.clear();
    }
    panel
}

/// Failed and skipped counts are shaded columns.
pub fn shade_gaps(sweep: &SweepSummary, panel: &mut Panel) {
    let [bottom, middle, top] = [0.0, 0.5, 1.0].map(|share| panel.y.at(share));
    let x = thread_axis(sweep);
    let half_width = x.at(0.012) / x.at(0.0);
    for gap in &sweep.gaps {
        let count = f64::from(gap.threads);
        let (left, right) = (count / half_width, count * half_width);
        let column = vec![(left, bottom), (right, bottom), (right, top), (left, top)];
        let symbol = if gap.cause == GapCause::Failed { FAILED } else { SKIPPED };
        panel
            .marks
            .extend([Mark::Band(column, Colour::Faint), Mark::Symbol((count, middle), symbol)]);
    }
}

/// Names those of the usual symbols, and of `more`, that the panels use.
pub fn legend(panels: &[Panel], more: &[(Symbol, &str)]) -> Vec<(Symbol, String)> {
    let usual = [
        (ELIGIBLE, "Eligible"),
        (VETOED, "Vetoed"),
        (FAILED, "Failed"),
        (SKIPPED, "Skipped"),
        (PICK, "Pick"),
    ];
    let shows = |mark: &Mark, symbol: Symbol| match *mark {
        Mark::Symbol(_, shown) => shown == symbol,
        Mark::Dashed(_, colour) => symbol == Symbol(Shape::Dashes, colour),
        _ => false,
    };
    let is_used = |symbol| panels.iter().flat_map(|p| &p.marks).any(|mark| shows(mark, symbol));
    let used = usual.iter().chain(more).filter(|(symbol, _)| is_used(*symbol));
    used.map(|&(symbol, name)| (symbol, name.to_owned())).collect()
}

/// "Slopfish 0.1.0 on 1 core".
pub fn subject(sweep: &SweepSummary) -> String {
    let cores = text::count(sweep.method.cores.len(), "core");
    format!("{} on {cores}", text::name(&sweep.engine.name))
}

pub fn subtitle(sweep: &SweepSummary) -> String {
    let state = if sweep.finished { "" } else { " The sweep is unfinished." };
    format!("{}. {}{state}", subject(sweep), statistic(sweep.points.iter()))
}

pub fn statistic<'a>(mut points: impl Iterator<Item = &'a Point>) -> &'static str {
    if points.any(|point| point.nps_interval.is_some()) {
        "Means with 95% intervals."
    } else {
        "Too few searches for intervals."
    }
}

/// "6 positions × 3 repeats × 500 ms".
pub fn searches(sweep: &SweepSummary) -> String {
    let positions = text::count(sweep.method.positions.len(), "position");
    let more = if sweep.method.goal.is_some() { "at least " } else { "" };
    let repeats = text::count(sweep.method.repeats, "repeat");
    format!("{positions} × {more}{repeats} × {} ms", sweep.method.movetime_ms)
}

/// The count that the matches of `--confirm` were played against, and its rivals. A match with
/// illegal moves says nothing about threads.
pub fn rivals(sweep: &SweepSummary) -> Option<(u32, Vec<Rival>)> {
    let fair = sweep.duels.iter().filter(|duel| duel.illegal_games == 0);
    let reference = fair.clone().next()?.against_threads;
    let duels = fair.filter(|duel| duel.against_threads == reference);
    let rating = |duel| Rating::of_duel(duel, sweep.duels.len());
    let rivals =
        duels.map(|duel| Rival { threads: duel.threads, rating: rating(duel), games: duel.games });
    Some((reference, rivals.collect()))
}

/// "matches at 5 s a game and 0.05 s a move".
pub fn games(sweep: &SweepSummary) -> String {
    let control = &sweep.method.confirm_tc;
    format!("matches at {}", control.parse().map_or(control.clone(), in_words))
}

/// The machine, then `how` it was used, in one line.
pub fn method(sweep: &SweepSummary, how: String) -> String {
    caption_parts(sweep, how).join(" · ")
}

pub fn caption_parts(sweep: &SweepSummary, how: String) -> Vec<String> {
    let hash = sweep.engine.options.iter().rfind(|(name, _)| name.eq_ignore_ascii_case("hash"));
    let mut parts = setting_parts(&sweep.machine, &sweep.method.cores, sweep.method.pinned);
    parts.extend(hash.map(|(_, size)| format!("Hash {size}")));
    parts.extend([how, text::day(&sweep.started).to_owned()]);
    parts
}

/// The caption of one sweep's chart.
pub fn caption(sweep: &SweepSummary, finding: &Finding) -> Caption {
    Caption {
        warnings: finding.warnings.clone(),
        notes: Vec::from_iter(sweep.turns()),
        method: method(sweep, searches(sweep)),
    }
}
