//! A match of two engines.

mod rows;
mod sprt;

use std::path::Path;

use arbiter::{EngineSummary, Incident, MatchSummary};
use stats::Finding;

use super::by_threads::{self, Rival};
use super::games::{self, Player, setting, time_control};
use super::kind::{Chart, Games, Kind, Part, evenly, numbers};
use super::rating::Rating;
use crate::draw::Figure;
use crate::table::{Block, Cell, Link, Table};

const MOST_FORFEITS: usize = 20;
const METHOD: &str = "An independent arbiter judges every move. Each opening is played with both \
    colours, and the interval comes from these pairs. Results are from the first engine’s side. A \
    clean sweep gives only a one-sided bound.";

impl Kind for MatchSummary {
    fn is_begun_in(folder: &Path) -> bool {
        folder.join("games.pgn").is_file()
    }

    /// A match saves its summary before the first game, and as it goes.
    fn open(folder: &Path, _: bool) -> Result<Self, store::Error> {
        Self::load(folder)
    }

    fn together(matches: &[(&str, &Self)]) -> Option<Part> {
        Some(compared(matches, false))
    }

    fn together_by_name(matches: &[(&str, &Self)]) -> Option<Part> {
        Some(compared(matches, true))
    }

    fn is_finished(&self) -> bool {
        self.finished
    }

    fn finding(&self) -> Finding {
        self.finding()
    }

    fn charts(&self) -> Vec<Chart> {
        let mut charts = vec![Chart::new("elo", rows::figure(&[("", self)], 1, false))];
        charts.extend(sprt::figure(self).map(|figure| Chart::new("sprt", figure)));
        charts
    }

    fn table(&self) -> Table {
        results(&[self])
    }

    fn numbers(&self) -> Vec<(String, Cell)> {
        numbers([
            ("Elo", Cell::Elo(self.elo)),
            ("Games", self.games().into()),
            ("Won", self.wins.into()),
            ("Drawn", self.draws.into()),
            ("Lost", self.losses.into()),
        ])
    }

    fn results(&self) -> Vec<Block> {
        let violations = self.engines.iter().flat_map(|engine| {
            engine.usage.violations.iter().map(|it| (engine.name.clone(), it.to_string()))
        });
        let [pairs, evidence] = [self.pairs, self.evidence()]
            .map(|counts| counts.map(|count| count.to_string()).join(" "));
        let mut blocks = vec![
            Block::Violations(violations.collect()),
            Block::Table(self.table()),
            Block::facts([
                ("Pairs", format!("{pairs} (from two losses to two wins)")),
                ("Not repeated", if evidence == pairs { String::new() } else { evidence }),
                ("SPRT", sprt::outcome(self).unwrap_or_default()),
            ]),
            endings(self),
        ];
        blocks.extend(forfeits(self));
        blocks.extend(games::accounts(&players(self)));
        blocks.push(Block::Warnings(self.finding().warnings));
        blocks
    }

    fn games(&self) -> Option<Games<'_>> {
        Some(Games::Saved)
    }

    fn details(&self) -> Vec<Block> {
        let [first, second] = players(self).map(|player| player.describe());
        let engines = [("First engine", first), ("Second engine", second)];
        let conditions = games::conditions(&self.conditions, time_control(self));
        Block::facts(engines.into_iter().chain(conditions)).under("Settings")
    }
}

fn compared(matches: &[(&str, &MatchSummary)], are_named: bool) -> Part {
    let games = Vec::from_iter(matches.iter().map(|&(_, game)| game));
    let figures =
        evenly(matches, rows::MOST_MATCHES).map(|it| rows::figure(it, games.len(), are_named));
    let mut charts = Vec::from_iter(figures.map(|figure| Chart::new("elo", figure)));
    charts.extend(elo_by_threads(&games).map(|figure| Chart::new("elo-by-threads", figure)));
    let table = match are_named {
        true => {
            Table::stacked(&Vec::from_iter(matches.iter().map(|(name, it)| (*name, it.table()))))
        }
        false => results(&games),
    };
    let blocks = vec![Block::Table(table.clone()), Block::paragraph(METHOD)];
    Part { table, blocks, ..Part::comparing("Matches compared", matches, charts) }
}

fn players(game: &MatchSummary) -> [Player<'_>; 2] {
    game.engines.each_ref().map(|EngineSummary { name, spec, usage, build, .. }| Player {
        name,
        spec,
        usage,
        build,
    })
}

/// A row for each match.
fn results(games: &[&MatchSummary]) -> Table {
    Table::of(games)
        .column("Engine", |game| game.engines[0].name.clone())
        .column("Opponent", |game| game.engines[1].name.clone())
        .key()
        .column("Control", |game| time_control(game))
        .minor()
        .column("Won", |game| game.wins)
        .minor()
        .column("Drawn", |game| game.draws)
        .minor()
        .column("Lost", |game| game.losses)
        .minor()
        .column("Elo", |game| Cell::Elo(game.elo))
        .key()
        .column("Forfeits", |game| game.incidents.len())
        .minor()
        .done()
}

fn endings(game: &MatchSummary) -> Block {
    let mut table = Table::of(&game.endings)
        .column("Ending", |it| it.0.to_string())
        .column("Games", |it| *it.1);
    for engine in &game.engines {
        let heading = format!("Lost by {}", engine.name);
        table = table.column(&heading, |it| engine.endings.get(it.0).copied().unwrap_or(0));
    }
    table.into()
}

fn forfeits(game: &MatchSummary) -> Vec<Block> {
    let what_happened = |Incident { detail, captures, fen, .. }: &Incident| match &captures[..] {
        [] => format!("{detail}; position: {fen}"),
        _ => format!("{detail}; captures: {}; position: {fen}", captures.join(", ")),
    };
    let table = Table::of(game.incidents.iter().take(MOST_FORFEITS))
        .column("Game", |it| it.game)
        .linking(|it| Link::End(it.game))
        .column("Forfeited by", |it| game.engines.get(it.engine).map_or("", |its| &*its.name))
        .column("Ending", |it| it.ending.to_string())
        .column("What happened", |it| what_happened(it));
    let more = game.incidents.len().saturating_sub(MOST_FORFEITS);
    let more = (more > 0).then(|| Block::Paragraph(format!("{more} more are in summary.json.")));
    [table.into()].into_iter().chain(more).collect()
}

/// From matches of one program against itself, under one time control, if they set `Threads` on
/// both sides and one count plays in all of them.
fn elo_by_threads(games: &[&MatchSummary]) -> Option<Figure> {
    let first = games.first()?;
    let counts = games.iter().map(|game| thread_counts(game, first)).collect::<Option<Vec<_>>>()?;
    let in_all = |count: &u32| counts.iter().all(|pair| pair.contains(count));
    let reference = counts[0].into_iter().rev().find(in_all)?;
    let rivals = games.iter().zip(counts).map(|(game, [first, second])| {
        let rating = Rating::of_match(game, games.len());
        let (threads, rating) =
            if second == reference { (first, rating) } else { (second, rating.reversed()) };
        Rival { threads, rating, games: game.games() }
    });
    let caption = setting(games.iter().copied());
    Some(by_threads::figure("One engine against itself", reference, rivals.collect(), caption))
}

/// The two sides' counts, if nothing else sets them apart from the first engine of `like`.
fn thread_counts(game: &MatchSummary, like: &MatchSummary) -> Option<[u32; 2]> {
    let is_threads = |(name, _): &(String, String)| name.eq_ignore_ascii_case("threads");
    let otherwise = |game: &MatchSummary, side: usize| {
        let mut spec = game.engines[side].spec.clone();
        spec.options.retain(|option| !is_threads(option));
        spec.name = None;
        (spec, game.conditions.settings.time_control)
    };
    let [first, second] = [0, 1].map(|side| {
        let (_, count) =
            game.engines[side].spec.options.iter().rfind(|option| is_threads(option))?;
        count.trim().parse::<u32>().ok().filter(|_| otherwise(game, side) == otherwise(like, 0))
    });
    Some([first?, second?]).filter(|[first, second]| first != second)
}
