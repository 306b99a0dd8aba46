//! The folder of a match or a tournament. `games.pgn` is the record; `summary.json` adds the settings to it.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufReader, ErrorKind};
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use store::{AppendLog, Error};

use super::schedule::Schedule;
use crate::pgn::{GameRecord, Reader};

pub const GAMES_FILE: &str = "games.pgn";
pub const SUMMARY_FILE: &str = "summary.json";
pub const FORMAT: u32 = 1;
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

/// Reads the summary in `folder`, if it is of this `kind` of run.
pub fn load_summary<T: DeserializeOwned>(folder: &Path, kind: &str) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Head {
        kind: String,
    }

    let path = folder.join(SUMMARY_FILE);
    if store::read_json::<Head>(&path, u32::MAX)?.kind != kind {
        return Err(Error::damaged(&path, format!("it does not describe a {kind}")));
    }
    store::read_json(&path, FORMAT)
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
