//! Lists of positions.

use std::collections::HashMap;
use std::collections::hash_map::Entry::Vacant;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use shakmaty::Chess;

use crate::audit::replay;
use crate::pgn::{RawGame, Reader};
use crate::position::read_exact_fen;
use crate::rules::repetition_key;
use crate::{Opening, ParsePositionError, StartPosition, open_text};

const FILE_LIMIT_MIB: u64 = 256;

/// A line number, and the opening there or why there is none.
type Entry = (u64, Result<Opening, String>);

/// Why a file gave no positions.
#[derive(Debug, thiserror::Error)]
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
pub struct Book {
    /// The positions, in the file's order.
    pub positions: Vec<StartPosition>,
    /// Each entry that was left out, as `line 3: cause`. Show these to the user.
    pub dropped: Vec<String>,
    /// How each position was reached, by its repetition key.
    routes: HashMap<u64, Opening>,
    source: Source,
}

#[derive(Clone, Debug, Default)]
enum Source {
    #[default]
    Text,
    Embedded,
    File(PathBuf),
}

impl Book {
    /// Reads a file, and refuses one with no usable position.
    pub fn load(path: &Path) -> Result<Self, BookError> {
        let book = Self { source: Source::File(path.to_owned()), ..Self::parse(&read(path)?) };
        if book.positions.is_empty() {
            let first_cause = book.dropped.into_iter().next().unwrap_or("it is empty".to_owned());
            return Err(BookError::Empty { path: path.to_owned(), first_cause });
        }
        Ok(book)
    }

    /// The book that a match uses unless it is given another.
    pub fn embedded() -> Self {
        Self { source: Source::Embedded, ..Self::parse(include_str!("../data/balanced.pgn")) }
    }

    /// What the first release had in its place, with which that release's matches resume. It embedded
    /// another book, ignored a line's moves, and dropped a position with impossible castling rights.
    pub(crate) fn in_first_release(&self) -> Option<Self> {
        let text = match &self.source {
            Source::Embedded => return Some(Self::parse(include_str!("../data/book.epd"))),
            // A pipe has nothing more to give.
            Source::File(path) if path.is_file() => read(path).ok()?,
            _ => return None,
        };
        let bare = |line: &str| read_exact_fen(line).map(|start| Opening { start, moves: vec![] });
        let game = |game: io::Result<RawGame>| {
            let start = game.as_ref().ok().and_then(|game| game.tag("FEN")).map(bare);
            match start {
                Some(Err(cause)) => (0, Err(cause.to_string())),
                _ => main_line(game),
            }
        };
        Some(Self::parse_with(&text, game, bare))
    }

    /// Whether any of its positions is not reached by moves from the start position.
    pub(crate) fn has_fens(&self) -> bool {
        self.openings().any(|opening| opening.start != Chess::default())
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
        Self::parse_with(text, main_line, str::parse)
    }

    fn parse_with(
        text: &str,
        read_game: impl Fn(io::Result<RawGame>) -> Entry,
        read_line: impl Fn(&str) -> Result<Opening, ParsePositionError>,
    ) -> Self {
        let is_pgn = |line: &str| line.starts_with('[') || line.starts_with("1.");
        if lines(text).filter_map(content).any(is_pgn) {
            return Self::from_entries(Reader::new(text.as_bytes()).map(read_game));
        }
        let entries = lines(text).zip(1..).filter_map(|(line, number)| {
            let line = content(line)?;
            Some((number, read_line(line).map_err(|cause| cause.to_string())))
        });
        Self::from_entries(entries)
    }

    fn from_entries(entries: impl Iterator<Item = Entry>) -> Self {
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
        let Vacant(route) = self.routes.entry(repetition_key(&game.position)) else {
            return Err("repeats an earlier position".to_owned());
        };
        route.insert(opening);
        self.positions.push(StartPosition(game.position));
        Ok(())
    }
}

fn read(path: &Path) -> Result<String, BookError> {
    let limit_bytes = FILE_LIMIT_MIB << 20;
    let mut bytes = Vec::new();
    open_text(path)
        .and_then(|file| file.take(limit_bytes + 1).read_to_end(&mut bytes))
        .map_err(store::Error::io("read", path))?;
    if bytes.len() as u64 > limit_bytes {
        return Err(BookError::TooLarge(path.to_owned()));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn main_line(game: io::Result<RawGame>) -> Entry {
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
