//! Elo with intervals, one row for each match.

use arbiter::MatchSummary;
use stats::text;

use crate::draw::{Axis, Caption, Colour, Figure, Mark, Panel, Shape};
use crate::kinds::games::{names, setting, time_control};
use crate::kinds::rating::{Rating, STRONGER, WEAKER, allowance, elo_axis, legend};

const ROW_HEIGHT: i32 = 64;
const ARROWS: [Shape; 2] = [Shape::ArrowLeft, Shape::ArrowRight];
/// More rows would not fit a page.
pub const MOST_MATCHES: usize = 40;

/// `matches` holds each run's name and summary, at least one, of so many `comparisons` in all.
/// The strongest goes on top. Runs that `are_named` by the user go by those names.
pub fn figure(matches: &[(&str, &MatchSummary)], comparisons: usize, are_named: bool) -> Figure {
    let mut matches = matches.to_vec();
    matches.sort_by(|a, b| Rating::of(b.1.elo).rank().total_cmp(&Rating::of(a.1.elo).rank()));
    let games = || matches.iter().map(|&(_, game)| game);
    let ratings: Vec<_> = games().map(|game| Rating::of_match(game, comparisons)).collect();
    // The engine, if any, that plays every match on this side.
    let shared = [0, 1].map(|side| {
        let engines = text::distinct(games().map(|game| names(game)[side].clone()));
        <[String; 1]>::try_from(engines).ok().map(|[only]| only)
    });
    let x_title = match &shared {
        [_, Some(second)] => format!("Elo against {second}"),
        [Some(first), None] => format!("Elo of {first}"),
        [None, None] => "Elo of the first engine".to_owned(),
    };
    let x = elo_axis(&x_title, &ratings);
    let y = Axis::rows("", labels(&matches, &shared, are_named));

    let mut marks = vec![Mark::Dashed(vec![(0.0, y.at(0.0)), (0.0, y.at(1.0))], Colour::Muted)];
    let mut side_notes = Vec::new();
    for (row, (game, rating)) in games().zip(&ratings).enumerate() {
        marks.extend(rating.marks(&x, ARROWS, |elo| (elo, row as f64)));
        let so_far = if game.finished { "" } else { " so far" };
        let played = text::count(game.games(), "game");
        side_notes.push((row as f64, format!("{}, {played}{so_far}", rating.elo)));
    }
    let height = ROW_HEIGHT * matches.len().max(2) as i32;
    let forfeits = match games().map(|game| game.incidents.len()).sum() {
        0_usize => String::new(),
        count => format!(" Includes {}.", text::count(count, "forfeited game")),
    };
    Figure {
        title: title(&games().collect::<Vec<_>>(), &ratings, &shared),
        subtitle: format!(
            "Elo difference with its 95% interval.{}{forfeits}",
            allowance(comparisons)
        ),
        legend: legend(&ratings, ARROWS),
        x,
        panels: vec![Panel { y, height, marks, side_notes }],
        caption: Caption::of(setting(games())),
    }
}

/// Says only what differs between the rows; failing that, names the folders.
fn labels(
    matches: &[(&str, &MatchSummary)],
    shared: &[Option<String>; 2],
    are_named: bool,
) -> Vec<String> {
    let controls = text::distinct(matches.iter().map(|(_, game)| time_control(game)));
    let with_control = |label: String, game: &MatchSummary| {
        if controls.len() > 1 { format!("{label}, {}", time_control(game)) } else { label }
    };
    let label = |game: &MatchSummary| {
        let [first, second] = names(game);
        let engines = match shared {
            [_, Some(_)] => first,
            [Some(_), None] => format!("vs {second}"),
            [None, None] => format!("{first} vs {second}"),
        };
        with_control(engines, game)
    };
    let labels: Vec<_> = matches.iter().map(|(_, game)| label(game)).collect();
    if text::all_differ(&labels) && !are_named {
        labels
    } else {
        matches.iter().map(|(run, game)| with_control(text::name(run), game)).collect()
    }
}

/// `games` is sorted, strongest first.
fn title(games: &[&MatchSummary], ratings: &[Rating], shared: &[Option<String>; 2]) -> String {
    if let [only] = games {
        return only.finding().headline;
    }
    let with = |symbol| -> Vec<Rating> {
        ratings.iter().copied().filter(|r| r.symbol() == symbol).collect()
    };
    let (wins, losses, total) = (with(STRONGER), with(WEAKER), games.len());
    let clear = wins.len() + losses.len();
    let (verb, comparative, widest) = match (wins.first(), losses.last()) {
        (None, None) => return format!("None of {total} matches shows a clear difference"),
        (Some(best), None) => ("wins", "stronger", best),
        (None, Some(worst)) => ("loses", "weaker", worst),
        (Some(_), Some(_)) => {
            let (wins, losses) = (wins.len(), losses.len());
            return match shared {
                [Some(first), _] => {
                    format!("{first} clearly wins {wins} and loses {losses} of {total} matches")
                }
                [_, Some(second)] => format!(
                    "Of {total} engines against {second}: {wins} clearly stronger, {losses} clearly weaker"
                ),
                _ => format!("A clear winner in {clear} of {total} matches"),
            };
        }
    };
    let by = match (clear, widest.elo.estimate) {
        (1, _) => "by",
        (_, Some(_)) => "by up to",
        (_, None) => "one by",
    };
    let (share, margin) = (format!("{clear} of {total}"), widest.elo.margin());
    match shared {
        [Some(first), _] => format!("{first} clearly {verb} {share} matches, {by} {margin}"),
        [_, Some(second)] => {
            let is = if clear == 1 { "is" } else { "are" };
            format!("{share} {is} clearly {comparative} than {second}, {by} {margin}")
        }
        _ => format!("A clear winner in {share} matches"),
    }
}
