//! The folder of a match or a tournament. `games.pgn` is the record; `summary.json` adds the settings to it.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::BufReader;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use store::{AppendLog, Error};

use super::fixtures::Fixtures;
use crate::pgn::{GameRecord, Reader};

pub const GAMES_FILE: &str = "games.pgn";
/// The games of entrants that were withdrawn or replaced.
pub const SET_ASIDE_FILE: &str = "withdrawn.pgn";
pub const SUMMARY_FILE: &str = "summary.json";
/// Saving waits for the disk, and a resumed match rebuilds the summary from the games anyway.
const SAVE_INTERVAL: Duration = Duration::from_secs(5);

pub struct SavedGame {
    pub record: GameRecord,
    bytes: Range<u64>,
    is_set_aside: bool,
}

/// The finished games in a folder.
#[derive(Default)]
pub struct Saved {
    pub games: Vec<SavedGame>,
    /// The length of `games.pgn` without a last game that a kill tore.
    whole_bytes: u64,
    has_set_aside_file: bool,
}

impl Saved {
    /// Reads the games, of which a summary has `counted` some.
    pub fn read(folder: &Path, counted: u32) -> Result<Self, Error> {
        let path = folder.join(GAMES_FILE);
        let mut games =
            if counted > 0 || path.exists() { read_games(&path, false)? } else { Vec::new() };
        let whole_bytes = games.last().map_or(0, |game| game.bytes.end);
        let path = folder.join(SET_ASIDE_FILE);
        let has_set_aside_file = path.exists();
        if has_set_aside_file {
            // A kill while games were being moved leaves them in both files.
            let numbers: HashSet<u32> = games.iter().map(|game| game.record.number).collect();
            let set_aside = read_games(&path, true)?.into_iter();
            games.extend(set_aside.filter(|game| !numbers.contains(&game.record.number)));
        }
        Ok(Self { games, whole_bytes, has_set_aside_file })
    }

    pub fn records(&self) -> impl Iterator<Item = &GameRecord> {
        self.games.iter().map(|game| &game.record)
    }

    /// The PGN of each game, in order.
    pub fn texts(&self, folder: &Path) -> Result<Vec<Vec<u8>>, Error> {
        let read = |name, is_needed: bool| {
            let path = folder.join(name);
            if is_needed {
                fs::read(&path).map_err(Error::io("read", &path))
            } else {
                Ok(Vec::new())
            }
        };
        let files = [
            read(GAMES_FILE, self.whole_bytes > 0)?,
            read(SET_ASIDE_FILE, self.has_set_aside_file)?,
        ];
        let text = |SavedGame { bytes, is_set_aside, .. }: &SavedGame| {
            let text =
                files[usize::from(*is_set_aside)].get(bytes.start as usize..bytes.end as usize);
            text.map(Vec::from)
                .ok_or_else(|| Error::damaged(folder, "it changed while it was read"))
        };
        self.games.iter().map(text).collect()
    }

    /// Leaves in `games.pgn` just the games that count, and gives the length of its whole games.
    pub fn refile(&self, folder: &Path, fixtures: &Fixtures) -> Result<u64, Error> {
        if !self.has_set_aside_file && self.records().all(|game| fixtures.counts(game.number)) {
            return Ok(self.whole_bytes);
        }
        let numbers = self.records().map(|game| game.number);
        write_games(folder, &Vec::from_iter(numbers.zip(self.texts(folder)?)), fixtures)
    }
}

/// A last game with no result was torn by a kill.
fn read_games(path: &Path, is_set_aside: bool) -> Result<Vec<SavedGame>, Error> {
    let file = File::open(path).map_err(Error::io("read", path))?;
    let (mut games, mut numbers) = (Vec::new(), HashSet::new());
    let mut reader = Reader::new(BufReader::new(file)).peekable();
    while let Some(game) = reader.next() {
        let game = game.map_err(Error::io("read", path))?;
        if !game.is_closed && reader.peek().is_none() {
            break;
        }
        let damaged = |why| Error::damaged(path, format!("the game at line {} {why}", game.line));
        let record = GameRecord::read(&game).filter(|_| game.is_closed);
        let record = record.ok_or_else(|| damaged("lacks its result or the arbiter's tags"))?;
        if !numbers.insert(record.number) {
            return Err(damaged("repeats the Round of an earlier one"));
        }
        games.push(SavedGame { record, bytes: game.bytes, is_set_aside });
    }
    Ok(games)
}

/// Writes each numbered game to the file where it belongs, and gives the length of `games.pgn`.
pub fn write_games(
    folder: &Path,
    games: &[(u32, Vec<u8>)],
    fixtures: &Fixtures,
) -> Result<u64, Error> {
    let joined = |counting: bool| {
        let wanted = games.iter().filter(|(number, _)| fixtures.counts(*number) == counting);
        Vec::from_iter(wanted.flat_map(|(_, pgn)| [pgn, &b"\n\n"[..]])).concat()
    };
    let (counted, set_aside, path) = (joined(true), joined(false), folder.join(SET_ASIDE_FILE));
    // At every moment, each game is in one file at least.
    if !set_aside.is_empty() {
        store::write_atomically(&path, [&set_aside[..], &counted].concat())?;
    }
    store::write_atomically(&folder.join(GAMES_FILE), &counted)?;
    if !set_aside.is_empty() {
        store::write_atomically(&path, set_aside)?;
    } else if path.exists() {
        fs::remove_file(&path).map_err(Error::io("remove", &path))?;
    }
    Ok(counted.trim_ascii_end().len() as u64)
}

/// Reads the summary in `folder`, if it is of this `kind` of run.
pub fn load_summary<T: DeserializeOwned>(
    folder: &Path,
    kind: &str,
    format: u32,
) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Head {
        kind: String,
    }

    let path = folder.join(SUMMARY_FILE);
    if store::read_json::<Head>(&path, u32::MAX)?.kind != kind {
        return Err(Error::damaged(&path, format!("it does not describe a {kind}")));
    }
    store::read_json(&path, format)
}

/// The games file, open for more games.
pub struct Output {
    games: AppendLog,
    saved_at: Instant,
}

impl Output {
    pub fn open(folder: &Path, whole_bytes: u64) -> Result<Self, Error> {
        let mut games = AppendLog::open(&folder.join(GAMES_FILE), whole_bytes)?;
        if whole_bytes > 0 {
            games.append("\n\n")?;
        }
        Ok(Self { games, saved_at: Instant::now() })
    }

    /// Gives the game as it will be read back, so that a resumed or merged run counts just the same.
    pub fn append(&mut self, pgn: &str) -> Result<GameRecord, Error> {
        self.games.append(pgn)?;
        let game = Reader::new(pgn.as_bytes()).next().and_then(Result::ok);
        Ok(game.as_ref().and_then(GameRecord::read).expect("the arbiter reads what it writes"))
    }

    /// True once in each interval.
    pub fn is_summary_due(&mut self) -> bool {
        let is_due = self.saved_at.elapsed() >= SAVE_INTERVAL;
        if is_due {
            self.saved_at = Instant::now();
        }
        is_due
    }
}
