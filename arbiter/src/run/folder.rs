//! The folder of a match or a tournament. `games.pgn` is the record; `summary.json` adds the settings to it.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufReader, ErrorKind};
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use serde::Serialize;
use store::{AppendLog, Error, Layout};

use super::schedule::Schedule;
use crate::pgn::{GameRecord, Reader};
use crate::summary::FILE_NAME as SUMMARY_FILE;
use crate::{BookSummary, MatchSummary, Settings};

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
    /// Reads the games, of which a summary has `counted` some. A last game with no result was torn by a kill.
    pub fn read(folder: &Path, counted: u32) -> Result<Self, Error> {
        let path = folder.join(GAMES_FILE);
        let file = match File::open(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound && counted == 0 => {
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
            let record = record.ok_or_else(|| damaged("lacks its result or the arbiter's tags"))?;
            if !numbers.insert(record.number) {
                return Err(damaged("repeats the Round of an earlier one"));
            }
            games.push(SavedGame { record, bytes: game.bytes });
        }
        Ok(Self { games })
    }

    pub fn records(&self) -> impl Iterator<Item = &GameRecord> {
        self.games.iter().map(|game| &game.record)
    }

    /// The difference to report, if a game is saved that `schedule` does not have.
    pub fn misfit(&self, schedule: &Schedule) -> Option<&'static str> {
        self.records().any(|game| !schedule.includes(game.number)).then_some("number of games")
    }
}

/// What keeps the games of `one` from being pooled with those of `other` under `settings`.
pub fn difference(
    one: &MatchSummary,
    other: &MatchSummary,
    settings: &Settings,
) -> Option<&'static str> {
    let mut engines = one.engines.iter().zip(&other.engines).zip(["first engine", "second engine"]);
    let engine = engines.find_map(|((one, other), what)| (one.spec != other.spec).then_some(what));
    engine.or(difference_in_rules([&one.settings, settings], [&one.book, &other.book]))
}

pub fn difference_in_rules(
    [ours, settings]: [&Settings; 2],
    books: [&BookSummary; 2],
) -> Option<&'static str> {
    let differences = [
        (ours.time_control != settings.time_control, "time control"),
        (ours.seed != settings.seed, "seed"),
        (books[0] != books[1], "openings"),
        (ours.games != settings.games, "number of games"),
        (ours.shard != settings.shard, "shard"),
        (ours.sprt != settings.sprt, "SPRT"),
        (ours.max_memory_mib != settings.max_memory_mib, "memory limit"),
        (ours != settings, "adjudication or time margin"),
    ];
    differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
}

pub fn save(folder: &Path, summary: &impl Serialize) -> Result<(), Error> {
    store::write_json(&folder.join(SUMMARY_FILE), summary)
}

/// Brings the summary up to date if a kill came between the last game and its saving.
pub fn save_if_changed(folder: &Path, summary: &MatchSummary) -> Result<(), Error> {
    let stored = MatchSummary::load(folder)?;
    let is_current = stored.finished && stored.games() == summary.games();
    if is_current { Ok(()) } else { save(folder, summary) }
}

/// The games file, open for more games.
pub struct Output {
    games: AppendLog,
    saved_at: Instant,
}

impl Output {
    pub fn open(folder: &Path, saved: &Saved) -> Result<Self, Error> {
        let whole_bytes = saved.games.last().map_or(0, |game| game.bytes.end);
        let mut games = AppendLog::open(&folder.join(GAMES_FILE), whole_bytes)?;
        if whole_bytes > 0 {
            games.append("\n\n")?;
        }
        Ok(Self { games, saved_at: Instant::now() })
    }

    pub fn append(&mut self, pgn: &str) -> Result<(), Error> {
        self.games.append(pgn)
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
