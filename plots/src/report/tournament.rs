//! A tournament's standings, crosstable, violations and entrants.

use arbiter::{Standing, TournamentSummary};

use super::document::{Block, Table};
use super::{entrants, matches};
use crate::charts::elo::{Rating, standings};
use stats::text;

const METHOD: &str = "An independent arbiter judges every move. The ratings are fitted to all games \
    together, and the average entrant has 0. An entrant that won or lost every game has only a bound.";

pub fn details(tournament: &TournamentSummary) -> Vec<Block> {
    let all = &tournament.standings;
    let headings =
        ["Place", "Entrant", "Points", "Games", "Won–drawn–lost", "Forfeits", "Elo (95%)"];
    let mut blocks = vec![
        Table::block(&headings, &[1], all.iter().map(row).collect()),
        Block::Paragraph(METHOD.to_owned()),
        Block::Subsection("Crosstable".to_owned()),
        crosstable(all),
    ];
    let violations = all.iter().flat_map(|Standing { name, violations, .. }| {
        violations.iter().map(move |violation| format!("{name} {violation}"))
    });
    blocks.extend(Block::titled_list("Violations", violations.collect()));
    let failures = all.iter().filter_map(|Standing { name, preflight, .. }| {
        preflight.as_ref().map(|it| format!("{name}: {}. Hint: {}.", it.problem, it.hint))
    });
    blocks.extend(Block::titled_list("Failed pre-flights", failures.collect()));
    blocks.extend(Block::titled_list("Warnings", tournament.conditions.warnings.sentences()));
    blocks.extend(entrants::usage(all.iter().map(|it| (&it.name, &it.usage))));
    let builds = all.iter().map(|it| entrants::describe(&it.name, &it.spec, it.build.files()));
    blocks.extend(Block::titled_list("What ran", builds.collect()));

    let settings = &tournament.conditions.settings;
    let pairing = text::count(settings.games, "game");
    let format = format!("a {}; {pairing} for each pairing", standings::format(tournament));
    let facts =
        matches::rules(settings, standings::time_control(tournament), &tournament.conditions.book);
    let place =
        matches::place(&tournament.conditions.processors, &tournament.conditions.game_cores);
    blocks.push(Block::Subsection("Settings".to_owned()));
    blocks.push(Block::facts([("Format", format)].into_iter().chain(facts).chain(place)));
    blocks
}

fn row(standing: &Standing) -> Vec<String> {
    let Standing { place, name, points, games, wins, draws, losses, .. } = standing;
    vec![
        place.to_string(),
        name.clone(),
        text::decimal(*points, 1),
        games.to_string(),
        format!("{wins}–{draws}–{losses}"),
        standing.forfeits.values().sum::<u32>().to_string(),
        Rating::of_standing(standing).describe(),
    ]
}

fn crosstable(all: &[Standing]) -> Block {
    let numbers = Vec::from_iter((1..=all.len()).map(|number| number.to_string()));
    let headings = ["Points against"].into_iter().chain(numbers.iter().map(String::as_str));
    let rows = all.iter().zip(&numbers).map(|(standing, number)| {
        let results = standing.against.iter().take(all.len()).map(ToString::to_string);
        [format!("{number}. {}", standing.name)].into_iter().chain(results).collect()
    });
    Table::block(&Vec::from_iter(headings), &[0], rows.collect())
}
