//! A round-robin or a gauntlet.

use std::path::Path;

use arbiter::{Ending, Standing, TournamentSummary, Withdrawn};
use stats::{Finding, text};

use super::games::{self, Player};
use super::kind::{Chart, Games, Kind, numbers};
use super::rating::{Rating, elo_axis, legend};
use crate::draw::{Axis, Caption, Colour, Figure, Mark, Panel, Shape};
use crate::table::{Block, Cell, Link, Table};

const ROW_HEIGHT: i32 = 52;
const ARROWS: [Shape; 2] = [Shape::ArrowLeft, Shape::ArrowRight];
/// More rows would not fit a page.
const MOST_ENTRANTS: usize = 40;
/// A wider crosstable would wrap on any terminal.
const MOST_OPPONENTS_PRINTED: usize = 16;
const ELSEWHERE: &str = "The crosstable is in standings.csv, and in the report.";
const METHOD: &str = "An independent arbiter judges every move. The ratings are fitted to all games \
    together, and the average entrant has 0. Where one side won every game against another, the gap \
    between them has only a bound. Equal points in a round-robin are ranked by the tie-break, in \
    which each point counts as much as its opponent’s total.";

impl Kind for TournamentSummary {
    fn open(folder: &Path, _: bool) -> Result<Self, store::Error> {
        Self::load(folder)
    }

    fn is_finished(&self) -> bool {
        self.finished
    }

    fn finding(&self) -> Finding {
        self.finding()
    }

    fn charts(&self) -> Vec<Chart> {
        vec![Chart::new("ratings", figure(self))]
    }

    fn table(&self) -> Table {
        Table::of(&self.standings)
            .column("Place", |it| it.place)
            .column("Entrant", |it| it.name.clone())
            .key()
            .column("Points", |it| Cell::number(it.points, 1))
            .key()
            .column("Games", |it| it.games)
            .minor()
            .column("Elo", |it| Cell::Elo(it.rating))
            .key()
            .column("Violations", |it| it.violations.len())
            .column("Won", |it| it.wins)
            .column("Drawn", |it| it.draws)
            .column("Lost", |it| it.losses)
            .column("Forfeits", |it| it.forfeits.values().copied().fold(0, u32::saturating_add))
            .column("On time", |it| it.forfeits.get(&Ending::TimeLoss).copied().unwrap_or(0))
            .in_csv("Forfeits on time")
            .column("Tie-break", |it| Cell::number(it.tie_break, 2))
            .done()
    }

    fn brief_table(&self) -> Option<Table> {
        let flag = |it: &Standing| if it.violations.is_empty() { "" } else { " (violation)" };
        let table = Table::of(&self.standings)
            .column("", |it| it.place)
            .column("Entrant", |it| text::name(&it.name) + flag(it))
            .key()
            .column("Points", |it| Cell::number(it.points, 1))
            .key()
            .column("Games", |it| it.games)
            .column("Elo", |it| Cell::Elo(it.rating))
            .key();
        Some(table.done())
    }

    fn numbers(&self) -> Vec<(String, Cell)> {
        let first = self.standings.first();
        numbers([
            ("Entrants", self.standings.len().into()),
            ("Games", self.games.into()),
            ("Leader", first.map(|it| text::name(&it.name)).unwrap_or_default().into()),
            ("LeaderPoints", Cell::number(first.map(|it| it.points), 1)),
            ("LeaderElo", Cell::Elo(first.and_then(|it| it.rating))),
            (
                "Violators",
                self.standings.iter().filter(|it| !it.violations.is_empty()).count().into(),
            ),
        ])
    }

    fn results(&self) -> Vec<Block> {
        let all = &self.standings;
        let failures = all.iter().filter_map(|Standing { name, preflight, .. }| {
            preflight.as_ref().map(|it| format!("{name}: {}. Hint: {}.", it.problem, it.hint))
        });
        let violations = all.iter().flat_map(|Standing { name, violations, .. }| {
            violations.iter().map(move |violation| (name.clone(), violation.clone()))
        });
        let mut blocks = vec![Block::Table(self.table())];
        blocks.push(match all.len() {
            ..=MOST_OPPONENTS_PRINTED => crosstable(all),
            _ => Block::Sketch(vec![ELSEWHERE.to_owned()]),
        });
        let withdrawn = self.withdrawn.iter().map(|Withdrawn { participant, .. }| {
            let is_replaced = all.iter().any(|standing| standing.name == participant.name);
            format!("{}{}", participant.name, if is_replaced { " (an earlier build)" } else { "" })
        });
        blocks.push(Block::facts([("Withdrawn", Vec::from_iter(withdrawn).join(", "))]));
        blocks.extend(games::accounts(&players(all)));
        blocks.push(Block::Violations(violations.collect()));
        blocks.push(Block::Warnings(self.finding().warnings));
        blocks.extend(Block::List(failures.collect()).under("Failed pre-flights"));
        blocks
    }

    fn games(&self) -> Option<Games<'_>> {
        Some(Games::Saved)
    }

    fn details(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        if self.standings.len() > MOST_OPPONENTS_PRINTED {
            blocks.extend(crosstable(&self.standings).under("Crosstable"));
        }
        let builds = players(&self.standings).iter().map(Player::describe).collect();
        blocks.extend(Block::List(builds).under("What ran"));
        let pairing = text::count(self.conditions.settings.games, "game");
        let format = [("Format", format!("a {}; {pairing} for each pairing", format(self)))];
        let conditions = games::conditions(&self.conditions, time_control(self));
        blocks.extend(Block::facts(format.into_iter().chain(conditions)).under("Settings"));
        blocks.push(Block::paragraph(METHOD));
        blocks
    }
}

fn players(all: &[Standing]) -> Vec<Player<'_>> {
    let players = all.iter().map(|Standing { name, spec, usage, build, .. }| Player {
        name,
        spec,
        usage,
        build,
    });
    players.collect()
}

/// Each row's points against each column.
fn crosstable(all: &[Standing]) -> Block {
    let mut table = Table::of((1_usize..).zip(all))
        .column("", |(number, _)| *number)
        .column("Points against", |(_, it)| it.name.clone());
    for (opponent, Standing { name, .. }) in all.iter().enumerate() {
        let result = |it: &Standing| it.against.get(opponent).copied().unwrap_or_default();
        let heading = (opponent + 1).to_string();
        table = table.column(&heading, |(_, it)| result(it).to_string()).set_right();
        table = table.linking(|(_, it)| Link::Pairing([it.name.clone(), name.clone()]));
    }
    table.into()
}

fn figure(tournament: &TournamentSummary) -> Figure {
    let all = &tournament.standings;
    let shown = &all[..all.len().min(MOST_ENTRANTS)];
    let ratings = Vec::from_iter(shown.iter().map(|standing| Rating::of(standing.rating)));
    let x = elo_axis("Elo over the average entrant", &ratings);
    let y = Axis::rows("", shown.iter().map(|standing| text::name(&standing.name)));

    let mut marks = vec![Mark::Dashed(vec![(0.0, y.at(0.0)), (0.0, y.at(1.0))], Colour::Muted)];
    let mut side_notes = Vec::new();
    for (row, (standing, rating)) in shown.iter().zip(&ratings).enumerate() {
        marks.extend(rating.marks(&x, ARROWS, |elo| (elo, row as f64)));
        let flag = if standing.violations.is_empty() { "" } else { ", violation" };
        let (points, games) = (standing.points, standing.games);
        side_notes.push((row as f64, format!("{points}/{games}: {}{flag}", rating.elo)));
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
        caption: Caption::of(method(tournament)),
    }
}

fn method(tournament: &TournamentSummary) -> String {
    let conditions = &tournament.conditions;
    let parts =
        [text::processors(&conditions.processors), format(tournament), time_control(tournament)];
    Vec::from_iter(parts.into_iter().chain(games::pairing(conditions).map(str::to_owned)))
        .join(" · ")
}

/// "round-robin of 30 games".
fn format(tournament: &TournamentSummary) -> String {
    let kind = if tournament.gauntlet { "gauntlet" } else { "round-robin" };
    format!("{kind} of {}", text::count(tournament.games, "game"))
}

fn time_control(tournament: &TournamentSummary) -> String {
    let entrants = tournament.standings.iter().map(|it| (&*it.name, &it.spec));
    games::controls(entrants, &tournament.conditions)
}
