//! Checks recorded games against the rule.

use std::fmt;
use std::io::{self, BufRead};
use std::ops::RangeFrom;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use shakmaty::{Chess, Color, KnownOutcome, Position};

use crate::Opening;
use crate::pgn::{RawGame, Reader};
use crate::position::fen;
use crate::rules::{self, NoMove};
use crate::text::excerpt;

const BATCH_BYTES: u64 = 2 << 20;
const BATCH_GAMES: usize = 1024;

/// Something wrong in a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Irregularity {
    /// A legal move of ordinary chess where a capture was due. The check goes on after it.
    DeclinedCapture(FaultyMove),
    /// No legal move of ordinary chess. The rest of the game cannot be checked.
    IllegalMove(FaultyMove),
    /// Its tags say that it was forfeited for breaking the rules, though its moves do not show how.
    Forfeit {
        /// The name of the side at fault.
        player: String,
        /// What the tags say.
        cause: String,
    },
    /// The rest of the game could not be read.
    Unreadable {
        /// Why.
        cause: String,
    },
}

/// A move that breaks the rules, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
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

impl Irregularity {
    /// Whether a player broke the rules, as opposed to the file being broken.
    pub fn is_violation(&self) -> bool {
        !matches!(self, Self::Unreadable { .. })
    }
}

impl fmt::Display for Irregularity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (fault, verdict) = match self {
            Self::DeclinedCapture(fault) => (fault, "declines a capture"),
            Self::IllegalMove(fault) => (fault, "is illegal"),
            Self::Forfeit { player, cause } => return write!(out, "{player} forfeited: {cause}"),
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
pub struct AuditedGame {
    /// The number that this arbiter gave it, or else its place in the file, from 1. `None` for text
    /// between games, such as a title.
    pub number: Option<u64>,
    /// The line on which it starts.
    pub line: u64,
    /// How many moves were checked, counting each side's.
    pub plies: u64,
    /// Whether a tag is not UTF-8.
    pub has_foreign_bytes: bool,
    /// Empty for a clean game.
    pub findings: Vec<Irregularity>,
}

/// Checks the main line of each game of `pgn`, in order, with a bounded part of it in memory.
///
/// One batch of games is replayed on every core while the next is read. An error ends the stream.
pub fn audit<'a>(pgn: impl BufRead + 'a) -> impl Iterator<Item = io::Result<AuditedGame>> + 'a {
    let mut reader = Reader::new(pgn);
    let mut batch = read_batch(&mut reader);
    let mut places = 1..;
    // Where the system allows no more threads, the caller's does all the work.
    let pool = ThreadPoolBuilder::new().build().ok();
    let batches = std::iter::from_fn(move || {
        let has_more = batch.last()?.is_ok();
        let (games, mut checked) = (std::mem::take(&mut batch), Vec::new());
        let check =
            |game: &io::Result<RawGame>| game.as_ref().ok().map(replay).map(Replay::verdict);
        let mut read_on = || has_more.then(|| batch = read_batch(&mut reader));
        match &pool {
            Some(pool) => pool.in_place_scope(|scope| {
                scope.spawn(|_| games.par_iter().map(check).collect_into_vec(&mut checked));
                read_on()
            }),
            None => {
                checked = games.iter().map(check).collect();
                read_on()
            }
        };
        Some(games.into_iter().zip(checked))
    });
    batches.flatten().map(move |(game, checked)| {
        let (game, (plies, findings)) = (game?, checked.unwrap_or_default());
        let number = number(&game, plies, &findings, &mut places);
        let has_foreign_bytes = game.has_foreign_bytes;
        Ok(AuditedGame { number, line: game.line, plies, has_foreign_bytes, findings })
    })
}

/// The number of a game with so many legible `plies`. It takes the next of the `places` in its file,
/// unless it is only text between games.
pub(crate) fn number(
    game: &RawGame,
    plies: u64,
    findings: &[Irregularity],
    places: &mut RangeFrom<u64>,
) -> Option<u64> {
    let is_game = game.has_tags() || plies > 0 || findings.iter().any(Irregularity::is_violation);
    game.own_number().or(if is_game { places.next() } else { None })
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
    position: Chess,
    pub played: Opening,
    pub findings: Vec<Irregularity>,
}

pub(crate) fn replay(game: &RawGame) -> Replay {
    let mut replay = Replay::default();
    let last_finding = replay.follow(game).err();
    replay.findings.extend(last_finding);
    replay
}

impl Replay {
    /// The number of moves and the findings.
    fn verdict(self) -> (u64, Vec<Irregularity>) {
        (self.played.moves.len() as u64, self.findings)
    }

    fn follow(&mut self, game: &RawGame) -> Result<(), Irregularity> {
        let unreadable = |cause| Irregularity::Unreadable { cause };
        self.position = game.start().map_err(unreadable)?;
        self.played.start = self.position.clone();
        for text in game.moves() {
            let played = rules::read_move(&self.position, text).map_err(|why| {
                let text = excerpt(&String::from_utf8_lossy(text));
                let number = rules::move_number(&self.position);
                match why {
                    NoMove::Illegal => Irregularity::IllegalMove(self.fault(game, &text)),
                    NoMove::Ambiguous => unreadable(format!("{number}{text} is ambiguous")),
                    NoMove::Unreadable => unreadable(format!("{text:?} at {number} is not a move")),
                }
            })?;
            if rules::declines_capture(&self.position, played) {
                let fault = self.fault(game, &rules::san(&self.position, played));
                self.findings.push(Irregularity::DeclinedCapture(fault));
            }
            self.position.play_unchecked(played);
            self.played.moves.push(played);
        }
        if self.findings.is_empty() {
            self.findings.extend(self.recorded_forfeit(game));
        }
        game.defect.clone().map_or(Ok(()), |defect| Err(unreadable(defect)))
    }

    /// PGN cannot hold an illegal move, so a referee records it in the tags.
    fn recorded_forfeit(&self, game: &RawGame) -> Option<Irregularity> {
        if let (Some("illegal_move"), Some(played)) = (game.tag("Ending"), game.tag("FaultMove")) {
            return Some(Irregularity::IllegalMove(self.fault(game, &excerpt(played))));
        }
        let termination = game.tag("Termination")?.to_lowercase();
        let winner = game.outcome().and_then(KnownOutcome::winner);
        let player = name_of(winner.map_or(self.position.turn(), Color::other), game);
        let cause = excerpt(game.tag("Fault").unwrap_or(&termination));
        matches!(termination.as_str(), "rules infraction" | "illegal move")
            .then_some(Irregularity::Forfeit { player, cause })
    }

    fn fault(&self, game: &RawGame, played: &str) -> FaultyMove {
        FaultyMove {
            played: rules::move_number(&self.position) + played,
            player: name_of(self.position.turn(), game),
            captures: rules::captures_in_san(&self.position),
            fen: fen(&self.position),
        }
    }
}

fn name_of(side: Color, game: &RawGame) -> String {
    let side = side.fold_wb("White", "Black");
    excerpt(game.tag(side).filter(|name| !matches!(*name, "" | "?")).unwrap_or(side))
}
