//! Training data in memory, with some games held out.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use bulletformat::ChessBoard;

use crate::Error;
use crate::datagen::{Manifest, POSITIONS_FILE, Recipe};
use crate::record::{self, RECORD_BYTES};

/// One game in this many is held out.
const HELD_OUT_ONE_IN: usize = 64;
/// Other tools' records carry no game tag, so runs of this many stand in for games.
const UNTAGGED_RUN: usize = 128;
/// 32 GiB of records.
const MAX_POSITIONS: u64 = 1 << 30;

/// Positions to train on, and positions from other games to validate on.
#[derive(Default)]
pub struct Dataset {
    pub(crate) training: Vec<ChessBoard>,
    pub(crate) validation: Vec<ChessBoard>,
    skipped: usize,
    /// Tells a resumed run whether it has the same data.
    pub(crate) fingerprint: u64,
}

impl Dataset {
    /// Reads `datagen` folders and bulletformat files. Sources that hold the same games are refused.
    pub fn load(sources: &[PathBuf]) -> Result<Self, Error> {
        let mut dataset = Self::default();
        let mut seen: Vec<(&Path, PathBuf, Option<Recipe>)> = Vec::new();
        for source in sources {
            let manifest = source.is_dir().then(|| Manifest::load(source)).transpose()?;
            let file = if source.is_dir() { source.join(POSITIONS_FILE) } else { source.clone() };
            let identity = file.canonicalize().map_err(store::Error::io("read", &file))?;
            let recipe = manifest.as_ref().map(|manifest| manifest.recipe.clone());
            for (other, other_identity, other_recipe) in &seen {
                let recipes = recipe.as_ref().zip(other_recipe.as_ref());
                if identity == *other_identity
                    || recipes.is_some_and(|(one, two)| one.shares_games_with(two))
                {
                    return Err(Error::SameGames(other.to_path_buf(), source.clone()));
                }
                if let Some((one, two)) =
                    recipes.filter(|(one, two)| one.is_mismatched_shard_of(two))
                {
                    let (stored, wanted) = (one.to_string(), two.to_string());
                    return Err(Error::MismatchedShards { folder: source.clone(), stored, wanted });
                }
            }
            dataset.read(&file, manifest.map(|manifest| manifest.positions))?;
            seen.push((source, identity, recipe));
        }
        if dataset.training.is_empty() || dataset.validation.is_empty() {
            return Err(Error::TooLittleData(dataset.training.len() + dataset.validation.len()));
        }
        Ok(dataset)
    }

    fn read(&mut self, path: &Path, saved_positions: Option<u64>) -> Result<(), store::Error> {
        let file = File::open(path).map_err(store::Error::io("read", path))?;
        let bytes = file.metadata().map_err(store::Error::io("read", path))?.len();
        let count = saved_positions.unwrap_or(bytes.div_ceil(RECORD_BYTES as u64));
        if count > bytes / RECORD_BYTES as u64 {
            return Err(store::Error::damaged(
                path,
                format!("it ends inside its {count} records of {RECORD_BYTES} bytes"),
            ));
        }
        if count + self.training.len() as u64 > MAX_POSITIONS
            || self.training.try_reserve(count as usize).is_err()
        {
            let cause = std::io::Error::other(format!(
                "a run takes as many positions as fit in memory, up to {MAX_POSITIONS}"
            ));
            return Err(store::Error::io("load", path)(cause));
        }
        let (mut reader, mut bytes) = (BufReader::new(file), [0; RECORD_BYTES]);
        for index in 0..count as usize {
            reader.read_exact(&mut bytes).map_err(store::Error::io("read", path))?;
            let record = record::from_bytes(&bytes);
            let invalid = || {
                store::Error::damaged(
                    path,
                    format!("record {} is not a bulletformat position", index + 1),
                )
            };
            let position = record::unpack(&record).ok_or_else(invalid)?;
            let game = match record::game_tag(&record) {
                0 => index / UNTAGGED_RUN + 1,
                tag => usize::from(tag),
            };
            if position.must_capture() || position.in_check() {
                self.skipped += 1;
            } else if game % HELD_OUT_ONE_IN == 0 {
                self.validation.push(record);
            } else {
                self.training.push(record);
            }
            self.fingerprint =
                self.fingerprint.wrapping_mul(31) ^ position.key() ^ record.score as u64;
        }
        Ok(())
    }

    /// How many positions are trained on, held out, and skipped for a check or a compulsory capture.
    pub fn counts(&self) -> [usize; 3] {
        [self.training.len(), self.validation.len(), self.skipped]
    }
}
