//! The opening book.

mod polyglot;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::path::Path;
use std::{fs, io};

pub use polyglot::{BookEntry, key};

use crate::board::{Game, Move};
use polyglot::ENTRY_BYTES;

const LIMIT_MIB: usize = 256;

/// Why a file is no book.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum BookError {
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("it is larger than {LIMIT_MIB} MiB")]
    TooLarge,
    #[error("it is damaged, or not in Polyglot's format: {0}")]
    Damaged(&'static str),
}

/// A book in Polyglot's format.
pub struct Book(Cow<'static, [u8]>);

/// What a book has for one position.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Advice {
    /// The moves that may be played, with their weights.
    pub moves: Vec<(Move, u16)>,
    /// Why each of its other moves may not.
    pub faults: Vec<String>,
}

impl Book {
    /// The book that the engine carries.
    pub fn embedded() -> Self {
        Self(Cow::Borrowed(include_bytes!("../../data/book.bin")))
    }

    /// A book of these `entries`.
    pub fn new(mut entries: Vec<BookEntry>) -> Self {
        entries.sort_by_key(|entry| (entry.key, Reverse(entry.weight)));
        Self(entries.into_iter().flat_map(BookEntry::to_bytes).collect())
    }

    /// Reads a file, and checks all that the format allows to be checked without the positions.
    pub fn load(path: &Path) -> Result<Self, BookError> {
        // A pipe would hold the engine up for ever.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a file").into());
        }
        if metadata.len() > (LIMIT_MIB << 20) as u64 {
            return Err(BookError::TooLarge);
        }
        let book = Self(fs::read(path)?.into());
        book.damage().map_or(Ok(book), |damage| Err(BookError::Damaged(damage)))
    }

    fn damage(&self) -> Option<&'static str> {
        let entries = || self.entries().iter().map(BookEntry::from_bytes);
        // Some books keep a header in entries whose key is 0.
        let moves = || entries().filter(|entry| entry.key != 0);
        if !self.0.len().is_multiple_of(ENTRY_BYTES) {
            Some("its size is no multiple of 16 bytes")
        } else if !entries().is_sorted_by_key(|entry| entry.key) {
            Some("its entries are out of order")
        } else if moves().next().is_none() {
            Some("it has no moves")
        } else {
            moves().any(|entry| entry.coded_move >> 12 > 4).then_some("an entry holds no move")
        }
    }

    /// As a file holds it.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    fn entries(&self) -> &[[u8; ENTRY_BYTES]] {
        self.0.as_chunks().0
    }

    /// Its moves for the position on the board. A weight of 0 means that a move is not to be played.
    pub fn advice(&self, game: &Game) -> Advice {
        let (key, mut advice) = (key(game), Advice::default());
        let first = self.entries().partition_point(|bytes| BookEntry::from_bytes(bytes).key < key);
        let entries = self.entries()[first..].iter().map(BookEntry::from_bytes);
        for entry in entries.take_while(|entry| entry.key == key).filter(|entry| entry.weight > 0) {
            let text = entry.coordinates().unwrap_or_default();
            match game.position().parse_move(&text) {
                Ok(legal) => advice.moves.push((legal, entry.weight)),
                Err(cause) => advice.faults.push(format!("ignoring the book's {text}: {cause}")),
            }
        }
        advice
    }
}

impl Advice {
    /// One of its moves, at random in proportion to the weights.
    pub fn choose(&self, random: &mut fastrand::Rng) -> Option<Move> {
        let total: u64 = self.moves.iter().map(|&(_, weight)| u64::from(weight)).sum();
        let mut ticket = random.u64(..total.max(1));
        self.moves.iter().find_map(|&(played, weight)| {
            let wins = ticket < weight.into();
            ticket = ticket.saturating_sub(weight.into());
            wins.then_some(played)
        })
    }
}
