//! A match's result, forfeits and settings.

use std::collections::BTreeSet;

use arbiter::{Adjudication, BookSummary, MatchSummary, Settings};

use super::document::{Block, Table};
use super::entrants;
use crate::charts::elo::{Rating, time_control};
use stats::text;

const MOST_FORFEITS: usize = 20;
pub const METHOD: &str = "An independent arbiter judges every move. Each opening is played with \
    both colours, and the interval comes from these pairs. Results are from the first engine’s \
    side. A clean sweep gives only a one-sided bound.";

/// One row for each match.
pub fn overview(matches: &[(&str, &MatchSummary)]) -> Block {
    let rows = matches.iter().map(|(_, game)| {
        let [first, second] = game.engines.each_ref().map(|engine| engine.name.clone());
        let forfeits = game.incidents.len().to_string();
        vec![first, second, time_control(game), score(game), forfeits, Rating::of(game).describe()]
    });
    let headings =
        ["Engine", "Opponent", "Time control", "Won–drawn–lost", "Forfeits", "Elo (95%)"];
    Table::block(&headings, &[0, 1, 2], rows.collect())
}

fn score(game: &MatchSummary) -> String {
    format!("{}–{}–{}", game.wins, game.draws, game.losses)
}

pub fn details(game: &MatchSummary) -> Vec<Block> {
    let endings = game.endings.iter().map(|(ending, games)| format!("{ending} {games}"));
    let pairs = game.pairs.map(|pairs| pairs.to_string()).join(", ");
    let [first, second] =
        game.engines.each_ref().map(|it| entrants::describe(&it.name, &it.spec, it.build.files()));
    let result = [
        ("Elo (95%)", Rating::of(game).describe()),
        ("Won–drawn–lost", score(game)),
        ("Pairs of games", format!("{pairs} (with 0, 0.5, 1, 1.5 and 2 points)")),
        ("Endings", endings.collect::<Vec<_>>().join(", ")),
        ("First engine", first),
        ("Second engine", second),
    ];
    let rules = rules(&game.conditions.settings, time_control(game), &game.conditions.book);
    let place = place(&game.conditions.processors, &game.conditions.game_cores);
    let mut blocks = vec![Block::facts(result.into_iter().chain(rules).chain(place))];
    let violations = game.engines.iter().flat_map(|engine| {
        engine.usage.violations.iter().map(|violation| format!("{} {violation}", engine.name))
    });
    blocks.extend(Block::titled_list("Violations", violations.collect()));
    blocks.extend(entrants::usage(game.engines.iter().map(|it| (&it.name, &it.usage))));
    blocks.extend(Block::titled_list("Warnings", game.conditions.warnings.sentences()));
    let mut forfeits: Vec<_> = (game.incidents.iter().take(MOST_FORFEITS))
        .map(|incident| {
            let engine = game.engines.get(incident.engine).map_or("", |engine| &engine.name);
            format!("Game {}, {engine}, {}: {}", incident.game, incident.ending, incident.detail)
        })
        .collect();
    if game.incidents.len() > MOST_FORFEITS {
        forfeits
            .push(format!("{} more are in summary.json.", game.incidents.len() - MOST_FORFEITS));
    }
    blocks.extend(Block::titled_list("Forfeits", forfeits));
    blocks
}

pub fn rules(
    settings: &Settings,
    control: String,
    book: &BookSummary,
) -> [(&'static str, String); 4] {
    let (openings, seed) = (text::count(book.positions, "position"), settings.seed);
    [
        ("Time control", format!("{control}, with a margin of {} ms", settings.time_margin_ms)),
        ("Openings", format!("a book of {openings}, seed {seed}; each played with both colours")),
        (
            "Memory limit",
            settings.max_memory_mib.map_or("none".to_owned(), |mib| format!("{mib} MiB")),
        ),
        ("Adjudication", format!("loss {}; draw {}", rule(settings.resign), rule(settings.draw))),
    ]
}

pub fn place(processors: &BTreeSet<String>, game_cores: &[String]) -> [(&'static str, String); 2] {
    [("Processor", text::processors(processors)), ("Cores of each game", game_cores.join("; "))]
}

fn rule(adjudication: Option<Adjudication>) -> String {
    adjudication.map_or(
        "never".to_owned(),
        |Adjudication { centipawns, moves, after_moves, .. }| {
            format!(
                "at {centipawns} cp for {}, after move {after_moves}",
                text::count(moves, "move")
            )
        },
    )
}
