//! The course of a sequential test.

use arbiter::MatchSummary;
use stats::{EloModel, Sprt, SprtVerdict, text};

use crate::draw::{Axis, Caption, Colour, Figure, Mark, Panel, Shape, Symbol};
use crate::kinds::games::{names, setting};

/// The verdict, the ratio between its bounds, and the hypotheses.
pub fn outcome(game: &MatchSummary) -> Option<String> {
    let (test, course) = (game.conditions.settings.sprt?, game.sprt.as_ref()?);
    let verdict = match course.verdict {
        SprtVerdict::AcceptedH0 => "H0 accepted",
        SprtVerdict::AcceptedH1 => "H1 accepted",
        SprtVerdict::Undecided => "undecided",
    };
    let bounds = format!("({:.2}, {:.2})", course.lower_bound, course.upper_bound);
    let hypotheses = format!("{} [{}, {}]", scale(test), test.elo0, test.elo1);
    Some(format!("{verdict}: LLR {:.2} {bounds}, {hypotheses}", course.llr))
}

fn scale(test: Sprt) -> &'static str {
    if test.model == EloModel::Normalized { "normalized" } else { "logistic" }
}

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
        (bounds[1], y.at(1.0), Colour::Green, "H1"),
        (bounds[0], y.at(0.0), Colour::Vermilion, "H0"),
    ] {
        let (left, right) = (x.at(0.0), x.at(1.0));
        let beyond = vec![(left, bound), (right, bound), (right, edge), (left, edge)];
        marks.extend([Mark::Dashed(beyond[..2].to_vec(), colour), Mark::Band(beyond, colour)]);
        side_notes.push((bound, format!("Accept {name}: {}", text::decimal(bound, 2))));
    }
    marks.extend([
        Mark::Line(trace, Colour::Blue),
        Mark::Symbol(end, Symbol(Shape::Dot, Colour::Blue)),
    ]);

    let [first, second] = names(game);
    // Games that were under way at the verdict are not part of the test.
    let played = text::count(end.0, "game");
    let [elo0, elo1] = [test.elo0, test.elo1].map(|elo| elo.to_string().replace('-', "−"));
    let scale = scale(test);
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
        game.elo.unwrap_or_default()
    );
    Some(Figure {
        title,
        subtitle: format!(
            "Sequential test of a lead of {elo1} (H1) against one of {elo0} (H0), in {scale} Elo."
        ),
        legend: Vec::new(),
        x,
        panels: vec![Panel { y, height: 600, marks, side_notes }],
        caption: Caption { notes: vec![result], ..Caption::of(setting([game].into_iter())) },
    })
}
