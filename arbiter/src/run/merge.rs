//! Joins the shards of a match.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use store::RunFolder;

use super::MatchError;
use super::folder::{self, GAMES_FILE, Saved};
use super::tally::Tally;
use crate::{Settings, Summary};

/// Writes the games of all `shards` to `out` as one match, unfinished if any game is missing.
///
/// Shards with different settings, or with a game in common, are refused before anything is written.
pub fn merge(shards: &[PathBuf], out: &Path) -> Result<Summary, MatchError> {
    let first_folder = shards.first().ok_or(MatchError::Settings("no shard to merge".into()))?;
    let first = Summary::load(first_folder)?;
    let mut games = BTreeMap::new();
    let (mut warnings, mut game_cores, mut processors) = (Vec::new(), Vec::new(), Vec::new());
    for shard in shards {
        let summary = Summary::load(shard)?;
        let same_shard = Settings { shard: first.settings.shard, ..summary.settings.clone() };
        let names = [&first, &summary].map(|it| it.engines.each_ref().map(|engine| &engine.name));
        let difference = folder::difference(&first, &summary, &same_shard);
        if let Some(what) = difference.or((names[0] != names[1]).then_some("engines' own names")) {
            let problem = format!(
                "differs from {} in its {what}; merge only shards of one command",
                first_folder.display()
            );
            return Err(MatchError::conflict(shard, problem));
        }
        let saved = Saved::read(shard, &summary)?;
        let text = folder::read_games_file(shard)?;
        for game in saved.games {
            let number = game.record.number;
            let pgn = text.get(game.bytes.start as usize..game.bytes.end as usize);
            let pgn =
                pgn.ok_or_else(|| MatchError::conflict(shard, "changed while it was read"))?;
            if let Some((_, _, other)) = games.insert(number, (game.record, pgn.to_vec(), shard)) {
                let problem = format!(
                    "and {} both hold game {number}; name each shard once",
                    other.display()
                );
                return Err(MatchError::conflict(shard, problem));
            }
        }
        warnings.extend(summary.warnings);
        game_cores.extend(summary.game_cores);
        processors.extend(summary.processors);
    }

    let specs = first.engines.each_ref().map(|engine| engine.spec.clone());
    let settings = Settings { shard: None, ..first.settings };
    let mut whole = Summary::before_play(&specs, &settings, first.book);
    whole
        .engines
        .iter_mut()
        .zip(first.engines)
        .for_each(|(engine, known)| engine.name = known.name);
    let mut tally = Tally::new(whole, games.values().map(|(record, ..)| record));
    tally.set_game_cores(game_cores);
    tally.add_processors(processors);
    warnings.into_iter().for_each(|warning| tally.warn(warning));

    let claimed = RunFolder::claim(out, folder::LAYOUT)?;
    claimed.require_fresh()?;
    let pgn: Vec<&[u8]> = games.values().flat_map(|(_, pgn, _)| [pgn, &b"\n\n"[..]]).collect();
    store::write_atomically(&out.join(GAMES_FILE), pgn.concat())?;
    folder::save(out, tally.summary())?;
    Ok(tally.into_summary())
}
