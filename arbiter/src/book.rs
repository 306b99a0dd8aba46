//! Lists of positions.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use shakmaty::Chess;

use crate::audit::replay;
use crate::pgn::{RawGame, Reader};
use crate::rules::repetition_key;
use crate::{Opening, StartPosition, open_text};

const FILE_LIMIT_MIB: u64 = 256;

/// Why a file gave no positions.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BookError {
    /// It could not be read.
    #[error(transparent)]
    Read(#[from] store::Error),
    /// It is past the size limit.
    #[error("{} is larger than {FILE_LIMIT_MIB} MiB; use a part of it", .0.display())]
    TooLarge(PathBuf),
    /// No line of it can be played.
    #[error("{} has no usable position ({first_cause}); give EPD, FEN or PGN as text", path.display())]
    Empty {
        /// The file.
        path: PathBuf,
        /// What was wrong with its first entry.
        first_cause: String,
    },
}

/// Distinct positions in which the game is not over.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Book {
    /// The positions, in the file's order.
    pub positions: Vec<StartPosition>,
    /// Each entry that was left out, as `line 3: cause`. Show these to the user.
    pub dropped: Vec<String>,
    /// How each position was reached, by its repetition key.
    routes: HashMap<u64, Opening>,
    is_embedded: bool,
}

impl Book {
    /// Reads a file, and refuses one with no usable position.
    pub fn load(path: &Path) -> Result<Self, BookError> {
        let limit_bytes = FILE_LIMIT_MIB << 20;
        let mut bytes = Vec::new();
        open_text(path)
            .and_then(|file| file.take(limit_bytes + 1).read_to_end(&mut bytes))
            .map_err(store::Error::io("read", path))?;
        if bytes.len() as u64 > limit_bytes {
            return Err(BookError::TooLarge(path.to_owned()));
        }
        let book = Self::parse(&String::from_utf8_lossy(&bytes));
        if book.positions.is_empty() {
            let first_cause = book.dropped.into_iter().next().unwrap_or("it is empty".to_owned());
            return Err(BookError::Empty { path: path.to_owned(), first_cause });
        }
        Ok(book)
    }

    /// The book that a match uses unless it is given another.
    pub fn embedded() -> Self {
        Self { is_embedded: true, ..Self::parse(include_str!("../data/balanced.pgn")) }
    }

    /// The embedded book of the first release, with which its matches resume.
    pub(crate) fn formerly_embedded() -> Self {
        Self::parse(include_str!("../data/book.epd"))
    }

    /// Whether any of its positions is not reached by moves from the start position.
    pub(crate) fn has_fens(&self) -> bool {
        self.openings().any(|opening| opening.start != Chess::default())
    }

    pub(crate) fn is_embedded(&self) -> bool {
        self.is_embedded
    }

    /// The start position alone, as contests play.
    pub fn start_position() -> Self {
        Self::parse("startpos")
    }

    /// Each of its positions, with the moves that lead there if the file gave them.
    pub fn openings(&self) -> impl Iterator<Item = Opening> {
        self.positions.iter().map(|position| self.opening(position))
    }

    pub(crate) fn opening(&self, position: &StartPosition) -> Opening {
        let route = self.routes.get(&repetition_key(&position.0));
        let route = route.filter(|route| route.position() == *position).cloned();
        route.unwrap_or_else(|| Opening { start: position.0.clone(), moves: Vec::new() })
    }

    /// Reads one FEN or EPD a line, or else PGN, of which each game gives its last position.
    pub fn parse(text: &str) -> Self {
        let is_pgn = |line: &str| line.starts_with('[') || line.starts_with("1.");
        if lines(text).filter_map(content).any(is_pgn) {
            return Self::from_entries(Reader::new(text.as_bytes()).map(main_line));
        }
        let entries = lines(text).zip(1..).filter_map(|(line, number)| {
            let line = content(line)?;
            Some((number, line.parse::<Opening>().map_err(|cause| cause.to_string())))
        });
        Self::from_entries(entries)
    }

    fn from_entries(entries: impl Iterator<Item = (u64, Result<Opening, String>)>) -> Self {
        let mut book = Self::default();
        for (line, entry) in entries {
            if let Err(cause) = entry.and_then(|opening| book.add(opening)) {
                book.dropped.push(format!("line {line}: {cause}"));
            }
        }
        book
    }

    fn add(&mut self, opening: Opening) -> Result<(), String> {
        let game = opening.game();
        if game.ending().is_some() {
            return Err("the game is already over".to_owned());
        }
        let Entry::Vacant(route) = self.routes.entry(repetition_key(&game.position)) else {
            return Err("repeats an earlier position".to_owned());
        };
        route.insert(opening);
        self.positions.push(StartPosition(game.position));
        Ok(())
    }
}

fn main_line(game: io::Result<RawGame>) -> (u64, Result<Opening, String>) {
    match game.map(|game| (game.line, replay(&game))) {
        Ok((line, replay)) => match replay.findings.first() {
            None => (line, Ok(replay.played)),
            Some(finding) => (line, Err(finding.to_string())),
        },
        Err(cause) => (1, Err(cause.to_string())),
    }
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// The line, unless it is blank or a comment.
fn content(line: &str) -> Option<&str> {
    // A spreadsheet quotes a line that holds a separator, and pads an empty one with separators.
    let line = line.trim_start_matches('\u{feff}').trim().trim_start_matches(['"', ',']);
    let is_comment = line.starts_with(['#', ';', '%']) || line.starts_with("//");
    (!line.is_empty() && !is_comment).then_some(line)
}
