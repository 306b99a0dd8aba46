//! Joins shards.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use processes::Build;
use store::{Layout, RunFolder};

use super::MatchError;
use super::folder::{self, GAMES_FILE, Saved};
use super::tally::Tally;
use crate::pgn::GameRecord;
use crate::{MatchSummary, Settings};

/// Writes the games of all `shards` to `out` as one match, unfinished if any game is missing.
///
/// Shards with different settings, or with a game in common, are refused before anything is written.
pub fn merge(shards: &[PathBuf], out: &Path) -> Result<MatchSummary, MatchError> {
    let mut pool = Pool::new(shards)?;
    let first = MatchSummary::load(pool.first)?;
    let specs = first.engines.each_ref().map(|engine| engine.spec.clone());
    let settings = Settings { shard: None, ..first.settings.clone() };
    let mut whole = MatchSummary::before_play(&specs, &settings, first.book.clone());
    for shard in shards {
        let summary = MatchSummary::load(shard)?;
        let same_shard = Settings { shard: first.settings.shard, ..summary.settings.clone() };
        let names = [&first, &summary].map(|it| it.engines.each_ref().map(|engine| &engine.name));
        let difference = folder::difference(&first, &summary, &same_shard);
        let difference = difference.or((names[0] != names[1]).then_some("engines' own names"));
        pool.add(shard, summary.games(), difference)?;
        for (engine, known) in whole.engines.iter_mut().zip(summary.engines) {
            pool_builds(&mut engine.build, &known.build, shard)?;
            engine.name = known.name;
        }
        summary.warnings.into_iter().for_each(|it| _ = super::add_warning(&mut whole.warnings, it));
        whole.game_cores.extend(summary.game_cores);
        whole.processors.extend(summary.processors);
    }
    let whole = Tally::new(whole, pool.records()).into_summary();
    let _claimed = pool.write(out, folder::LAYOUT)?;
    folder::save(out, &whole)?;
    Ok(whole)
}

pub fn pool_builds(all: &mut Build, own: &Build, shard: &Path) -> Result<(), MatchError> {
    all.merge(own).map_err(|file| {
        let problem =
            format!("ran another build of {file} than the shards before it; play it again");
        MatchError::conflict(shard, problem)
    })
}

/// The games of several shards, by number.
pub struct Pool<'a> {
    pub first: &'a Path,
    games: BTreeMap<u32, (GameRecord, Vec<u8>, &'a Path)>,
}

impl<'a> Pool<'a> {
    pub fn new(shards: &'a [PathBuf]) -> Result<Self, MatchError> {
        let first = shards.first().ok_or(MatchError::Settings("no shard to merge".into()))?;
        Ok(Self { first, games: BTreeMap::new() })
    }

    /// Takes in a shard's games, unless it has a `difference` from the first.
    pub fn add(
        &mut self,
        shard: &'a Path,
        counted: u32,
        difference: Option<&str>,
    ) -> Result<(), MatchError> {
        let conflict = |problem: String| MatchError::conflict(shard, problem);
        if let Some(what) = difference {
            let first = self.first.display();
            let way_out = "merge only shards of one command";
            return Err(conflict(format!("differs from {first} in its {what}; {way_out}")));
        }
        let (saved, path) = (Saved::read(shard, counted)?, shard.join(GAMES_FILE));
        let text = fs::read(&path).map_err(store::Error::io("read", &path))?;
        for game in saved.games {
            let number = game.record.number;
            let pgn = text.get(game.bytes.start as usize..game.bytes.end as usize);
            let pgn = pgn.ok_or_else(|| conflict("changed while it was read".to_owned()))?;
            if let Some((.., other)) = self.games.insert(number, (game.record, pgn.into(), shard)) {
                let (other, way_out) = (other.display(), "name each shard once");
                return Err(conflict(format!("and {other} both hold game {number}; {way_out}")));
            }
        }
        Ok(())
    }

    pub fn records(&self) -> impl Iterator<Item = &GameRecord> {
        self.games.values().map(|(record, ..)| record)
    }

    /// Writes the games to a fresh folder, which stays claimed for its summary.
    pub fn write(&self, out: &Path, layout: Layout) -> Result<RunFolder, MatchError> {
        let claimed = RunFolder::claim(out, layout)?;
        claimed.require_fresh()?;
        let pgn = self.games.values().flat_map(|(_, pgn, _)| [pgn, &b"\n\n"[..]]);
        store::write_atomically(&out.join(GAMES_FILE), Vec::from_iter(pgn).concat())?;
        Ok(claimed)
    }
}
