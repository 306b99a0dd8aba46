//! A match's folder. `games.pgn` is the record; `summary.json` adds the settings to it.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufReader, ErrorKind};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use store::{AppendLog, Error, Layout, RunFolder};

use super::MatchError;
use crate::pgn::{GameRecord, Reader};
use crate::summary::FILE_NAME as SUMMARY_FILE;
use crate::{Settings, Summary};

pub const GAMES_FILE: &str = "games.pgn";
pub const LAYOUT: Layout = Layout { kind: "match", marker: SUMMARY_FILE, outputs: &[GAMES_FILE] };
/// Saving waits for the disk, and a resumed match rebuilds the summary from the games anyway.
const SAVE_INTERVAL: Duration = Duration::from_secs(5);

pub struct SavedGame {
    pub record: GameRecord,
    pub bytes: Range<u64>,
}

/// The finished games in a folder.
#[derive(Default)]
pub struct Saved {
    pub games: Vec<SavedGame>,
}

impl Saved {
    /// Reads the games that `summary` describes. A last game with no result was torn by a kill.
    pub fn read(folder: &Path, summary: &Summary) -> Result<Self, Error> {
        let path = folder.join(GAMES_FILE);
        let file = match File::open(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound && summary.games() == 0 => {
                return Ok(Self::default());
            }
            file => file.map_err(Error::io("read", &path))?,
        };
        let (mut games, mut numbers) = (Vec::new(), HashSet::new());
        let mut reader = Reader::new(BufReader::new(file)).peekable();
        while let Some(game) = reader.next() {
            let game = game.map_err(Error::io("read", &path))?;
            if !game.is_closed && reader.peek().is_none() {
                break;
            }
            let damaged =
                |why| Error::damaged(&path, format!("the game at line {} {why}", game.line));
            let record = GameRecord::read(&game).filter(|_| game.is_closed);
            let record = record.ok_or_else(|| damaged("lacks its result or the match's tags"))?;
            if !numbers.insert(record.number) {
                return Err(damaged("repeats the Round of an earlier one"));
            }
            games.push(SavedGame { record, bytes: game.bytes });
        }
        Ok(Self { games })
    }

    /// Reads what the folder holds of the `planned` match, and takes over its names and warnings.
    pub fn resume(claimed: &RunFolder, planned: &mut Summary) -> Result<Self, MatchError> {
        if !claimed.holds_run() {
            return Ok(Self::default());
        }
        let folder = claimed.path();
        let earlier = Summary::load(folder)?;
        let saved = Self::read(folder, &earlier)?;
        if saved.games.is_empty() {
            return Ok(saved);
        }
        // A match may be made longer.
        let same_length = Settings { games: earlier.settings.games, ..planned.settings.clone() };
        let fits = saved.games.iter().all(|game| planned.settings.includes(game.record.number));
        let difference = difference(&earlier, planned, &same_length);
        claimed.require_same(difference.or((!fits).then_some("number of games")))?;
        for (engine, known) in planned.engines.iter_mut().zip(earlier.engines) {
            engine.name = known.name;
        }
        (planned.warnings, planned.game_cores) = (earlier.warnings, earlier.game_cores);
        planned.processors = earlier.processors;
        Ok(saved)
    }

    /// Opens the folder for more games.
    pub fn reopen(&self, folder: &Path, summary: &Summary) -> Result<Output, Error> {
        // First, so that no games file is ever without its settings.
        save(folder, summary)?;
        let whole_bytes = self.games.last().map_or(0, |game| game.bytes.end);
        let mut games = AppendLog::open(&folder.join(GAMES_FILE), whole_bytes)?;
        if whole_bytes > 0 {
            games.append("\n\n")?;
        }
        Ok(Output { games, folder: folder.to_owned(), saved_at: Instant::now() })
    }
}

/// What keeps the games of `one` from being pooled with those of `other` under `settings`.
pub fn difference(one: &Summary, other: &Summary, settings: &Settings) -> Option<&'static str> {
    let ours = &one.settings;
    let differences = [
        (one.engines[0].spec != other.engines[0].spec, "first engine"),
        (one.engines[1].spec != other.engines[1].spec, "second engine"),
        (ours.time_control != settings.time_control, "time control"),
        (ours.seed != settings.seed, "seed"),
        (one.book != other.book, "openings"),
        (ours.games != settings.games, "number of games"),
        (ours.shard != settings.shard, "shard"),
        (ours.sprt != settings.sprt, "SPRT"),
        (ours.max_memory_mib != settings.max_memory_mib, "memory limit"),
        (ours != settings, "adjudication or time margin"),
    ];
    differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
}

pub fn save(folder: &Path, summary: &Summary) -> Result<(), Error> {
    store::write_json(&folder.join(SUMMARY_FILE), summary)
}

/// Brings the summary up to date if a kill came between the last game and its saving.
pub fn save_if_changed(folder: &Path, summary: &Summary) -> Result<(), Error> {
    let stored = Summary::load(folder)?;
    let is_current = stored.finished && stored.games() == summary.games();
    if is_current { Ok(()) } else { save(folder, summary) }
}

pub fn read_games_file(folder: &Path) -> Result<Vec<u8>, Error> {
    let path = folder.join(GAMES_FILE);
    fs::read(&path).map_err(Error::io("read", &path))
}

pub struct Output {
    games: AppendLog,
    folder: PathBuf,
    saved_at: Instant,
}

impl Output {
    pub fn append(&mut self, pgn: &str) -> Result<(), Error> {
        self.games.append(pgn)
    }

    pub fn save_now_and_then(&mut self, summary: &Summary) -> Result<(), Error> {
        if self.saved_at.elapsed() < SAVE_INTERVAL { Ok(()) } else { self.save(summary) }
    }

    pub fn save(&mut self, summary: &Summary) -> Result<(), Error> {
        self.saved_at = Instant::now();
        save(&self.folder, summary)
    }
}
