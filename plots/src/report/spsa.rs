//! A tuning run's values, its confirming match and its method.

use arbiter::spsa::SpsaSummary;

use super::document::{Block, Table};
use super::matches;
use crate::charts::elo::time_control;
use stats::text;

const METHOD: &str = "Each pair of games is between two copies of the engine, whose options lie one \
    step to either side of their present values, in random directions. The values then move towards \
    the winner’s. Chance moves them too, so only the confirming match says whether they gained.";

pub fn details(tuning: &SpsaSummary) -> Vec<Block> {
    let rows = tuning.tuned().map(|(option, value)| {
        let numbers = [option.start, value, option.low, option.high].map(|it| it.to_string());
        [std::slice::from_ref(&option.name), &numbers[..], &[text::decimal(option.step, 1)]]
            .concat()
    });
    let headings = ["Option", "Start", "Tuned", "Lowest", "Highest", "Step"];
    let mut blocks = Block::titled_list("Warnings", tuning.finding.warnings.sentences());
    blocks.push(Block::Subsection("Values".to_owned()));
    blocks.push(Table::block(&headings, &[0], rows.collect()));
    if let Some(games) = &tuning.confirmation {
        blocks.push(Block::Subsection("The confirming match".to_owned()));
        blocks.extend(matches::details(games));
    }
    blocks.push(Block::Subsection("Method".to_owned()));
    blocks.extend(tuning.tuning.as_ref().map(|games| {
        let played = [("Games", format!("{} of {}", games.games(), tuning.games_due))];
        let rules =
            matches::rules(&games.conditions.settings, time_control(games), &games.conditions.book);
        let place = matches::place(&games.conditions.processors, &games.conditions.game_cores);
        Block::facts(played.into_iter().chain(rules).chain(place))
    }));
    blocks.push(Block::Paragraph(METHOD.to_owned()));
    blocks
}
