//! A match's result, forfeits and settings.

use arbiter::{Adjudication, EngineSummary, Protocol, Summary};

use super::document::{Block, Table};
use crate::charts::elo::{Rating, time_control};
use crate::text;

const MOST_FORFEITS: usize = 20;
pub const METHOD: &str = "An independent arbiter judges every move. Each opening is played with \
    both colours, and the interval comes from these pairs. Results are from the first engine’s \
    side. A clean sweep gives only a one-sided bound.";

/// One row for each match.
pub fn overview(matches: &[(&str, &Summary)]) -> Block {
    let rows = matches.iter().map(|(_, game)| {
        let [first, second] = game.engines.each_ref().map(|engine| engine.name.clone());
        let forfeits = game.incidents.len().to_string();
        vec![first, second, time_control(game), score(game), forfeits, Rating::of(game).describe()]
    });
    let headings =
        ["Engine", "Opponent", "Time control", "Won–drawn–lost", "Forfeits", "Elo (95%)"];
    Table::block(&headings, &[0, 1, 2], rows.collect())
}

fn score(game: &Summary) -> String {
    format!("{}–{}–{}", game.wins, game.draws, game.losses)
}

pub fn details(game: &Summary) -> Vec<Block> {
    let settings = &game.settings;
    let endings = game.endings.iter().map(|(ending, games)| format!("{ending} {games}"));
    let pairs = game.pairs.map(|pairs| pairs.to_string()).join(", ");
    let openings = text::count(game.book.positions, "position");
    let mut blocks = vec![Block::facts([
        ("Elo (95%)", Rating::of(game).describe()),
        ("Won–drawn–lost", score(game)),
        ("Pairs of games", format!("{pairs} (with 0, 0.5, 1, 1.5 and 2 points)")),
        ("Endings", endings.collect::<Vec<_>>().join(", ")),
        ("First engine", engine(&game.engines[0])),
        ("Second engine", engine(&game.engines[1])),
        (
            "Time control",
            format!("{}, with a margin of {} ms", time_control(game), settings.time_margin_ms),
        ),
        (
            "Openings",
            format!("a book of {openings}, seed {}; each played with both colours", settings.seed),
        ),
        ("Adjudication", format!("loss {}; draw {}", rule(settings.resign), rule(settings.draw))),
        ("Processor", text::processors(&game.processors)),
        ("Cores of each game", game.game_cores.join("; ")),
    ])];
    blocks.extend(Block::titled_list("Warnings", game.warnings.clone()));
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

fn engine(EngineSummary { name, spec, .. }: &EngineSummary) -> String {
    let protocol = if spec.protocol == Protocol::Uci { "UCI" } else { "XBoard" };
    let filter = if spec.root_filter { ", root filter" } else { "" };
    let ponder = if spec.ponder { ", pondering" } else { "" };
    let options = super::options(&spec.options);
    format!("{name} ({}; {protocol}{filter}{ponder}; options: {options})", spec.command)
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
