//! A folder of self-play data, filled in resumable steps.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use engine::nnue::Network;
use serde::{Deserialize, Serialize};
use store::{AppendLog, Layout, RunFolder};

use crate::record::{self, RECORD_BYTES};
use crate::searchers::Searchers;
use crate::{Error, self_play};

pub const POSITIONS_FILE: &str = "positions.bin";
pub const MANIFEST_FILE: &str = "datagen.json";
const LAYOUT: Layout =
    Layout { kind: "data set", marker: MANIFEST_FILE, outputs: &[POSITIONS_FILE] };
const FORMAT: u32 = 1;
/// The searches are short, and the table is cleared for every game.
const HASH_MEBIBYTES: usize = 1;
/// Games per thread between two saves.
const GAMES_PER_STEP: u64 = 64;

/// Part K of N of a run: the games whose number is K − 1 modulo N.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    number: u32,
    count: u32,
}

impl Shard {
    fn game(self, nth: u64) -> u64 {
        nth * u64::from(self.count) + u64::from(self.number - 1)
    }

    fn overlaps(self, other: Self) -> bool {
        let (mut divisor, mut rest) = (self.count, other.count);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        self.number % divisor == other.number % divisor
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split_once('/');
        match parts.map(|(number, count)| (number.trim().parse(), count.trim().parse())) {
            Some((Ok(number), Ok(count))) if (1..=count).contains(&number) => {
                Ok(Self { number, count })
            }
            _ => Err(format!("{text:?} is not a shard; write K/N with K from 1 to N, such as 3/8")),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.number, self.count)
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

/// What decides the games.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    pub seed: u64,
    pub nodes: u64,
    /// The network's checksum.
    pub network: String,
    pub shard: Shard,
}

impl Recipe {
    pub fn shares_games_with(&self, other: &Self) -> bool {
        self.plays_like(other) && self.seed == other.seed && self.shard.overlaps(other.shard)
    }

    /// Whether both look like parts of one run, though they were not played alike.
    pub fn is_mismatched_shard_of(&self, other: &Self) -> bool {
        self.seed == other.seed
            && self.shard.count > 1
            && self.shard.count == other.shard.count
            && !self.plays_like(other)
    }

    fn plays_like(&self, other: &Self) -> bool {
        self.nodes == other.nodes && self.network == other.network
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seed, nodes, network, shard } = self;
        write!(out, "seed {seed}, {nodes} nodes, network {network} and shard {shard}")
    }
}

/// What a folder holds. Positions beyond its count belong to a step that was cut short.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    format: u32,
    #[serde(flatten)]
    pub recipe: Recipe,
    games: u64,
    pub positions: u64,
}

impl Manifest {
    pub fn load(folder: &Path) -> Result<Self, store::Error> {
        store::read_json(&folder.join(MANIFEST_FILE), FORMAT)
    }
}

/// An open folder of self-play data.
pub struct Datagen {
    folder: RunFolder,
    network: Arc<Network>,
    manifest: Manifest,
    log: AppendLog,
}

impl Datagen {
    /// Starts a run in `folder`, or takes up the one there if it has the same settings.
    pub fn open(
        folder: &Path,
        network: Arc<Network>,
        seed: u64,
        nodes: u64,
        shard: Shard,
    ) -> Result<Self, Error> {
        let claimed = RunFolder::claim(folder, LAYOUT)?;
        let recipe = Recipe { seed, nodes, network: format!("{:08x}", network.checksum()), shard };
        let positions_file = folder.join(POSITIONS_FILE);
        if !claimed.holds_run() {
            let empty = Manifest { format: FORMAT, recipe: recipe.clone(), games: 0, positions: 0 };
            store::write_json(&folder.join(MANIFEST_FILE), &empty)?;
        }
        let manifest = Manifest::load(folder)?;
        if manifest.recipe != recipe {
            let (stored, wanted) = (manifest.recipe.to_string(), recipe.to_string());
            return Err(Error::OtherSettings { folder: folder.to_owned(), stored, wanted });
        }
        let log = AppendLog::open(
            &positions_file,
            manifest.positions.saturating_mul(RECORD_BYTES as u64),
        )?;
        Ok(Self { folder: claimed, network, manifest, log })
    }

    /// The positions saved so far.
    pub fn positions(&self) -> u64 {
        self.manifest.positions
    }

    /// The games saved so far.
    pub fn games(&self) -> u64 {
        self.manifest.games
    }

    /// Plays until the folder holds `target` positions or `interrupted` is set. The data is the same
    /// whatever the number of threads, and however often the run is resumed.
    pub fn run(
        &mut self,
        target: u64,
        threads: usize,
        interrupted: &AtomicBool,
        mut saved: impl FnMut(&Self),
    ) -> Result<(), Error> {
        let searchers = Searchers::new(threads, &self.network, HASH_MEBIBYTES)?;
        let Recipe { seed, nodes, shard, .. } = self.manifest.recipe;
        while self.positions() < target && !interrupted.load(Relaxed) {
            let step = self.games()..self.games() + GAMES_PER_STEP * searchers.count() as u64;
            let play =
                |searcher: &mut _, nth| self_play::play(searcher, nodes, seed, shard.game(nth));
            let games = searchers.map(step.collect(), interrupted, play);
            for game in games.into_iter().map_while(|game| game) {
                if self.positions() < target {
                    self.log.append(record::to_bytes(&game))?;
                    self.manifest.games += 1;
                    self.manifest.positions += game.len() as u64;
                }
            }
            self.log.sync()?;
            store::write_json(&self.folder.path().join(MANIFEST_FILE), &self.manifest)?;
            saved(self);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
