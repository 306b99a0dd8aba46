//! Joins shards.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use store::RunFolder;

use super::folder::{GAMES_FILE, Saved};
use super::schedule::pairing_of;
use super::{MatchError, Setup, Summary, Tally};

/// Writes the games of all `shards` to `out` as one run, unfinished if any game is missing.
///
/// Shards with different settings, or with a game in common, are refused before anything is written.
pub fn merge<S: Summary>(shards: &[PathBuf], out: &Path) -> Result<S, MatchError> {
    let first = shards.first().ok_or(MatchError::Settings("no shard to merge".into()))?;
    let (mut whole, _) = S::recall(first)?;
    whole.conditions.settings.shard = None;
    whole.conditions.game_cores.clear();
    let mut games = BTreeMap::new();
    for shard in shards {
        let refuse =
            |problem: String| MatchError::Settings(format!("{} {problem}", shard.display()));
        let (setup, counted) = S::recall(shard)?;
        pool(&mut whole, setup, first).map_err(refuse)?;
        let (saved, path) = (Saved::read(shard, counted)?, shard.join(GAMES_FILE));
        let text = fs::read(&path).map_err(store::Error::io("read", &path))?;
        for game in saved.games {
            let number = game.record.number;
            let pgn = text.get(game.bytes.start as usize..game.bytes.end as usize);
            let pgn = pgn.ok_or_else(|| refuse("changed while it was read".to_owned()))?;
            if let Some((.., other)) = games.insert(number, (game.record, pgn.to_vec(), shard)) {
                let (other, way_out) = (other.display(), "name each shard once");
                return Err(refuse(format!("and {other} both hold game {number}; {way_out}")));
            }
        }
    }
    let (mut tally, pairings) = (Tally::new(&whole), whole.pairings());
    games.values().for_each(|(game, ..)| tally.add(game, pairing_of(game.number, &pairings)));

    let claimed = RunFolder::claim(out, S::LAYOUT)?;
    claimed.require_fresh()?;
    let pgn = games.values().flat_map(|(_, pgn, _)| [pgn, &b"\n\n"[..]]);
    store::write_atomically(&out.join(GAMES_FILE), Vec::from_iter(pgn).concat())?;
    let summary = S::of(&whole, &tally);
    summary.save(out)?;
    Ok(summary)
}

/// Adds what a `shard` learnt to the `whole`. An error continues a sentence after the shard's name.
fn pool(whole: &mut Setup, mut shard: Setup, first: &Path) -> Result<(), String> {
    shard.conditions.settings.shard = None;
    let other_length = whole.conditions.settings.games != shard.conditions.settings.games;
    if let Some(what) = whole.difference(&shard).or(other_length.then_some("number of games")) {
        let first = first.display();
        return Err(format!(
            "differs from {first} in its {what}; merge only shards of one command"
        ));
    }
    for (player, own) in whole.players.iter_mut().zip(shard.players) {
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
