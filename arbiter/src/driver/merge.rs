//! Joins shards.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use store::RunFolder;

use super::fixtures::Fixtures;
use super::folder::{Saved, write_games};
use super::{MatchError, Setup, Summary, Tally};

/// Writes the games of all `shards` to `out` as one run, unfinished if any game is missing.
///
/// Shards with different settings, or with a game in common, are refused before anything is written.
pub fn merge<S: Summary>(shards: &[PathBuf], out: &Path) -> Result<S, MatchError> {
    let first = shards.first().ok_or(MatchError::Settings("no shard to merge".into()))?;
    let (mut whole, _) = S::recall(first)?;
    whole.conditions.settings.shard = None;
    whole.conditions.game_cores.clear();
    let (fixtures, mut games) = (Fixtures::new(&whole), BTreeMap::new());
    for shard in shards {
        let refuse =
            |problem: String| MatchError::Settings(format!("{} {problem}", shard.display()));
        let (setup, counted) = S::recall(shard)?;
        pool(&mut whole, setup, first).map_err(refuse)?;
        let saved = Saved::read(shard, counted)?;
        for (game, pgn) in saved.records().zip(saved.texts(shard)?) {
            let number = game.number;
            if !fixtures.includes(number) {
                return Err(refuse(format!("holds game {number}, which its settings do not have")));
            }
            if let Some((.., other)) = games.insert(number, (game.clone(), pgn, shard)) {
                let (other, way_out) = (other.display(), "name each shard once");
                return Err(refuse(format!("and {other} both hold game {number}; {way_out}")));
            }
        }
    }
    let mut tally = Tally::new(&whole, &fixtures);
    for (&number, (game, ..)) in games.iter().filter(|(number, _)| fixtures.counts(**number)) {
        tally.add(game, fixtures.pairing(number).players);
    }

    let claimed = RunFolder::claim(out, S::LAYOUT)?;
    claimed.require_fresh()?;
    let texts = games.into_iter().map(|(number, (_, pgn, _))| (number, pgn));
    write_games(out, &Vec::from_iter(texts), &fixtures)?;
    let summary = S::of(&whole, &tally);
    summary.save(out)?;
    Ok(summary)
}

/// Adds what a `shard` learnt to the `whole`. An error continues a sentence after the shard's name.
fn pool(whole: &mut Setup, mut shard: Setup, first: &Path) -> Result<(), String> {
    shard.conditions.settings.shard = None;
    let other_length = whole.conditions.settings.games != shard.conditions.settings.games;
    let other_entrants = !whole.roster.has_same_entries_as(&shard.roster);
    let difference = whole.difference(&shard).or(other_length.then_some("number of games"));
    if let Some(what) = difference.or(other_entrants.then_some("entrants")) {
        let first = first.display();
        return Err(format!(
            "differs from {first} in its {what}; merge only shards of one command"
        ));
    }
    for (player, own) in whole.roster.players.iter_mut().zip(shard.roster.players) {
        if player.name != own.name {
            return Err(
                "has other names for its engines than the first shard; give each a name=".into()
            );
        }
        player.build.merge(&own.build).map_err(|file| {
            format!("ran another build of {file} than the shards before it; play it again")
        })?;
        player.preflight = player.preflight.take().or(own.preflight);
    }
    whole.conditions.warnings.extend(shard.conditions.warnings.iter().cloned());
    whole.conditions.game_cores.extend(shard.conditions.game_cores);
    whole.conditions.processors.extend(shard.conditions.processors);
    Ok(())
}
