//! Checks recorded games against the rule.

use std::fmt;
use std::io::{self, BufRead};

use rayon::prelude::*;
use shakmaty::{Chess, Position};

use crate::pgn::{RawGame, Reader};
use crate::position::fen;
use crate::rules::{self, NoMove};
use crate::text::excerpt;

const BATCH_BYTES: u64 = 2 << 20;
const BATCH_GAMES: usize = 1024;

/// Something wrong in a game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finding {
    /// A legal move of ordinary chess where a capture was due. The check goes on after it.
    DeclinedCapture(FaultyMove),
    /// No legal move of ordinary chess. The rest of the game cannot be checked.
    IllegalMove(FaultyMove),
    /// The rest of the game could not be read.
    Unreadable {
        /// Why.
        cause: String,
    },
}

/// A move that breaks the rules, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FaultyMove {
    /// The move with its number: `31...a1=Q+`.
    pub played: String,
    /// The name of the side that played it.
    pub player: String,
    /// The captures that were due, in SAN.
    pub captures: Vec<String>,
    /// The position before it.
    pub fen: String,
}

impl Finding {
    /// Whether a player broke the rules, as opposed to the file being broken.
    pub fn is_violation(&self) -> bool {
        !matches!(self, Self::Unreadable { .. })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (fault, verdict) = match self {
            Self::DeclinedCapture(fault) => (fault, "declines a capture"),
            Self::IllegalMove(fault) => (fault, "is illegal"),
            Self::Unreadable { cause } => return write!(out, "cannot be read: {cause}"),
        };
        write!(out, "{} by {} {verdict}", fault.played, fault.player)?;
        if !fault.captures.is_empty() {
            write!(out, "; due: {}", fault.captures.join(", "))?;
        }
        Ok(())
    }
}

/// The check of one game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AuditedGame {
    /// Its place in the file, from 1; `None` for text between games, such as a title.
    pub number: Option<u64>,
    /// The line on which it starts.
    pub line: u64,
    /// How many moves were checked, counting each side's.
    pub plies: u64,
    /// Empty for a clean game.
    pub findings: Vec<Finding>,
}

/// Checks the main line of each game of `pgn`, in order, with a bounded part of it in memory.
///
/// One batch of games is replayed on every core while the next is read. An error ends the stream.
pub fn audit<'a>(pgn: impl BufRead + 'a) -> impl Iterator<Item = io::Result<AuditedGame>> + 'a {
    let mut reader = Reader::new(pgn);
    let mut batch = read_batch(&mut reader);
    let mut numbers = 1..;
    let batches = std::iter::from_fn(move || {
        let has_more = batch.last()?.is_ok();
        let (games, mut checked) = (std::mem::take(&mut batch), Vec::new());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                games
                    .par_iter()
                    .map(|game| game.as_ref().ok().map(replay))
                    .collect_into_vec(&mut checked)
            });
            if has_more {
                batch = read_batch(&mut reader);
            }
        });
        Some(games.into_iter().zip(checked))
    });
    batches.flatten().map(move |(game, checked)| {
        let (game, Replay { plies, findings, .. }) = (game?, checked.unwrap_or_default());
        let is_game = game.has_tags() || plies > 0 || findings.iter().any(Finding::is_violation);
        let number = if is_game { numbers.next() } else { None };
        Ok(AuditedGame { number, line: game.line, plies, findings })
    })
}

/// The next games, of which only the last can be an error.
fn read_batch(reader: &mut Reader) -> Vec<io::Result<RawGame>> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while bytes < BATCH_BYTES
        && batch.len() < BATCH_GAMES
        && let Some(game) = reader.next()
    {
        bytes += game.as_ref().map_or(BATCH_BYTES, |game| game.bytes.end - game.bytes.start);
        batch.push(game);
    }
    batch
}

#[derive(Default)]
pub(crate) struct Replay {
    pub position: Chess,
    pub plies: u64,
    pub findings: Vec<Finding>,
}

pub(crate) fn replay(game: &RawGame) -> Replay {
    let mut replay = Replay::default();
    let last_finding = replay.follow(game).err();
    replay.findings.extend(last_finding);
    replay
}

impl Replay {
    fn follow(&mut self, game: &RawGame) -> Result<(), Finding> {
        let unreadable = |cause| Finding::Unreadable { cause };
        self.position = game.start().map_err(unreadable)?;
        for text in game.moves() {
            let played = rules::read_move(&self.position, text).map_err(|why| {
                let text = excerpt(&String::from_utf8_lossy(text));
                let number = rules::move_number(&self.position);
                match why {
                    NoMove::Illegal => Finding::IllegalMove(self.fault(game, &text)),
                    NoMove::Ambiguous => unreadable(format!("{number}{text} is ambiguous")),
                    NoMove::Unreadable => unreadable(format!("{text:?} at {number} is not a move")),
                }
            })?;
            if rules::declines_capture(&self.position, played) {
                let fault = self.fault(game, &rules::san(&self.position, played));
                self.findings.push(Finding::DeclinedCapture(fault));
            }
            self.position.play_unchecked(played);
            self.plies += 1;
        }
        game.defect.map_or(Ok(()), |defect| Err(unreadable(defect.to_owned())))
    }

    fn fault(&self, game: &RawGame, played: &str) -> FaultyMove {
        let side = self.position.turn().fold_wb("White", "Black");
        FaultyMove {
            played: rules::move_number(&self.position) + played,
            player: excerpt(
                game.tag(side).filter(|name| !matches!(*name, "" | "?")).unwrap_or(side),
            ),
            captures: rules::captures_in_san(&self.position),
            fen: fen(&self.position),
        }
    }
}
