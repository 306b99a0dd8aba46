//! A tournament's ratings, one row for each entrant.

use arbiter::TournamentSummary;

use super::{Rating, elo_axis, legend};
use crate::draw::{Axis, Figure, Mark, Panel, Shape, palette};
use stats::text;

const ROW_HEIGHT: i32 = 52;
const ARROWS: [Shape; 2] = [Shape::ArrowLeft, Shape::ArrowRight];
/// More rows would not fit a page.
const MOST_ENTRANTS: usize = 40;

pub fn figure(tournament: &TournamentSummary) -> Figure {
    let all = &tournament.standings;
    let shown = &all[..all.len().min(MOST_ENTRANTS)];
    let ratings = Vec::from_iter(shown.iter().map(Rating::of_standing));
    let x = elo_axis("Elo over the average entrant", &ratings);
    let y = Axis::rows("", shown.iter().map(|standing| text::name(&standing.name)));

    let mut marks = vec![Mark::Dashed(vec![(0.0, y.at(0.0)), (0.0, y.at(1.0))], palette::MUTED)];
    let mut side_notes = Vec::new();
    for (row, (standing, rating)) in shown.iter().zip(&ratings).enumerate() {
        marks.extend(rating.marks(&x, ARROWS, |elo| (elo, row as f64)));
        let flag = if standing.violations.is_empty() { "" } else { ", violation" };
        let (points, games) = (standing.points, standing.games);
        side_notes.push((row as f64, format!("{points}/{games}: {}{flag}", rating.describe())));
    }
    let left_out = match all.len() - shown.len() {
        0 => String::new(),
        count => format!(" The last {} are not shown.", text::count(count, "entrant")),
    };
    let forfeits = match all.iter().any(|standing| !standing.forfeits.is_empty()) {
        true => " Forfeits count as losses.",
        false => "",
    };
    let shorten = |title: String, name: &String| title.replace(name, &text::name(name));
    Figure {
        title: all.iter().map(|it| &it.name).fold(tournament.finding().headline, shorten),
        subtitle: format!(
            "Points out of games, and Elo with its 95% interval.{forfeits}{left_out}"
        ),
        legend: legend(&ratings, ARROWS),
        x,
        panels: vec![Panel {
            y,
            height: ROW_HEIGHT * shown.len().max(3) as i32,
            marks,
            side_notes,
        }],
        caption: vec![format!(
            "{} · {} · time control {} · paired openings, colours swapped",
            text::processors(&tournament.conditions.processors),
            format(tournament),
            time_control(tournament),
        )],
    }
}

/// "round-robin of 30 games".
pub fn format(tournament: &TournamentSummary) -> String {
    let kind = if tournament.gauntlet { "gauntlet" } else { "round-robin" };
    format!("{kind} of {}", text::count(tournament.games, "game"))
}

/// Each control that an entrant plays with.
pub fn time_control(tournament: &TournamentSummary) -> String {
    let controls = tournament.standings.iter().filter_map(|standing| {
        standing
            .spec
            .time_control
            .or(tournament.conditions.settings.time_control)
            .map(|it| it.to_string())
    });
    text::distinct(controls).join(", ")
}
