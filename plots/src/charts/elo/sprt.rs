//! The course of a sequential test.

use arbiter::MatchSummary;
use stats::EloModel;
use stats::SprtVerdict;

use super::{Rating, names, setting};
use crate::draw::{Axis, Figure, Mark, Panel, Shape, Symbol, palette};
use stats::text;

/// `None` for a match without a test.
pub fn figure(game: &MatchSummary) -> Option<Figure> {
    let (test, course) = (game.conditions.settings.sprt?, game.sprt.as_ref()?);
    let trace = course.trace.iter().map(|&(pairs, ratio)| (2.0 * f64::from(pairs), ratio));
    let trace: Vec<_> = [(0.0, 0.0)].into_iter().chain(trace).collect();
    let end = trace[trace.len() - 1];
    let x = Axis::counting("Games", end.0);
    let bounds = [course.lower_bound, course.upper_bound];
    let y = Axis::linear("Log-likelihood ratio", trace.iter().map(|point| point.1).chain(bounds));

    let mut marks = Vec::new();
    let mut side_notes = Vec::new();
    for (bound, edge, colour, name) in [
        (bounds[1], y.at(1.0), palette::GREEN, "H1"),
        (bounds[0], y.at(0.0), palette::VERMILION, "H0"),
    ] {
        let (left, right) = (x.at(0.0), x.at(1.0));
        let beyond = vec![(left, bound), (right, bound), (right, edge), (left, edge)];
        marks.extend([Mark::Dashed(beyond[..2].to_vec(), colour), Mark::Band(beyond, colour)]);
        side_notes.push((bound, format!("Accept {name}: {}", text::decimal(bound, 2))));
    }
    marks.extend([
        Mark::Line(trace, palette::BLUE),
        Mark::Symbol(end, Symbol(Shape::Dot, palette::BLUE)),
    ]);

    let [first, second] = names(game);
    // Games that were under way at the verdict are not part of the test.
    let played = text::count(end.0, "game");
    let [elo0, elo1] = [test.elo0, test.elo1].map(|elo| elo.to_string().replace('-', "−"));
    let scale = if test.model == EloModel::Normalized { "normalized" } else { "logistic" };
    let title = match course.verdict {
        SprtVerdict::AcceptedH1 => {
            format!("{first} passes the test against {second} after {played}")
        }
        SprtVerdict::AcceptedH0 => {
            format!("{first} fails the test against {second} after {played}")
        }
        SprtVerdict::Undecided => {
            format!("The test of {first} against {second} is undecided after {played}")
        }
    };
    let result = format!(
        "Ratio {}; error rates alpha {} and beta {}. Elo {}; stopping early biases that estimate.",
        text::decimal(course.llr, 2),
        test.alpha,
        test.beta,
        Rating::of(game).describe()
    );
    Some(Figure {
        title,
        subtitle: format!(
            "Sequential test of a lead of {elo1} (H1) against one of {elo0} (H0), in {scale} Elo."
        ),
        legend: Vec::new(),
        x,
        panels: vec![Panel { y, height: 600, marks, side_notes }],
        caption: vec![result, setting([game].into_iter())],
    })
}
