//! The score of a game, move by move.

use arbiter::{Advantage, AnalysisSummary, Review, ReviewedMove};
use stats::text;

use crate::draw::{Axis, Caption, Colour, Figure, Mark, Panel, Shape, Symbol};

/// A greater lead is drawn as this many pawns.
const LARGEST_LEAD: f64 = 10.0;
/// Where mates are drawn, clear of any lead.
const MATE: f64 = 12.0;

pub fn players(review: &Review) -> String {
    let [white, black] = [&review.white, &review.black].map(|name| text::name(name));
    format!("{white} (White) against {black} (Black), {}.", review.result)
}

pub fn figure(analysis: &AnalysisSummary, review: &Review) -> Option<Figure> {
    let (start, end) = (place(review.moves.first()?) - 0.5, place(review.moves.last()?));
    let point = |played: &ReviewedMove| Some((place(played), height(played.advantage?)));
    let first = review.first_advantage.map(|advantage| (start, height(advantage)));
    let points: Vec<_> = first.into_iter().chain(review.moves.iter().filter_map(point)).collect();
    let ends = [points.last(), points.first()].into_iter().flatten().map(|point| (point.0, 0.0));
    let mut marks = vec![
        Mark::Band(points.iter().copied().chain(ends).collect(), Colour::Blue),
        Mark::Dashed(vec![(start, 0.0), (end, 0.0)], Colour::Muted),
        Mark::Line(points.clone(), Colour::Blue),
    ];
    let mut legend = Vec::new();
    for (mark, symbol, name) in [
        ("??", Symbol(Shape::Diamond, Colour::Vermilion), "Blunder (??)"),
        ("?", Symbol(Shape::Square, Colour::Orange), "Mistake (?)"),
        ("", Symbol(Shape::Triangle, Colour::Green), "Other move that allows or misses a mate"),
    ] {
        let moves = review.moves.iter().filter(|played| played.is_notable() && played.mark == mark);
        let symbols: Vec<_> = moves.filter_map(point).map(|at| Mark::Symbol(at, symbol)).collect();
        legend.extend((!symbols.is_empty()).then(|| (symbol, name.to_owned())));
        marks.extend(symbols);
    }
    if let Some(turning) = review.turning_point().map(|index| &review.moves[index])
        && let Some(at) = point(turning)
    {
        marks.push(Mark::Symbol(at, Symbol(Shape::Ring, Colour::Ink)));
        marks.push(Mark::Callout(at, turning.to_string()));
    }

    let mut x = Axis::linear("Move", [start, end]);
    x.ticks.retain(|&(at, _)| at >= 1.0 && at.fract() == 0.0);
    x.ticks.iter_mut().for_each(|(at, label)| *label = at.to_string());
    let method = format!(
        "Scored by {}. A lead of more than {LARGEST_LEAD} pawns is drawn as {LARGEST_LEAD}.",
        analysis.method()
    );
    let problem =
        review.problem.iter().map(|problem| format!("The analysis stops early: {problem}."));
    Some(Figure {
        title: review.finding(),
        subtitle: players(review),
        legend,
        x,
        panels: vec![Panel::new(lead_axis(&points), 640, marks)],
        caption: Caption { notes: problem.collect(), ..Caption::of(method) },
    })
}

fn lead_axis(points: &[(f64, f64)]) -> Axis {
    let heights = || points.iter().map(|point| point.1);
    let mut y = Axis::linear("White's lead, in pawns", heights().chain([-1.0, 1.0]));
    y.ticks.retain(|tick| tick.0.abs() <= LARGEST_LEAD);
    for (at, label) in [(-MATE, "Black mates"), (MATE, "White mates")] {
        y.ticks.extend(heights().any(|height| height == at).then(|| (at, label.to_owned())));
    }
    y
}

/// White's move is drawn at its number, and Black's half a move later.
fn place(played: &ReviewedMove) -> f64 {
    let number = played.number.trim_end_matches('.').parse().unwrap_or(0.0);
    if played.is_whites() { number } else { number + 0.5 }
}

fn height(advantage: Advantage) -> f64 {
    match advantage {
        Advantage::Centipawns(lead) => (f64::from(lead) / 100.0).clamp(-LARGEST_LEAD, LARGEST_LEAD),
        Advantage::WhiteMates(_) => MATE,
        Advantage::BlackMates(_) => -MATE,
    }
}
