//! A game or a position, with what its record says of it.

use std::io::{self, BufRead};
use std::ops::RangeFrom;

use shakmaty::{Chess, Color, KnownOutcome, Position};

use crate::audit::replay;
use crate::pgn::{RawGame, Reader, read_result};
use crate::position::fen;
use crate::rules::{self, Game};
use crate::text::excerpt;
use crate::{Ending, Irregularity, Opening};

/// A game, as far as it can be read and obeys the rule.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    pub(super) number: Option<usize>,
    pub(super) source: String,
    pub(super) tags: Vec<(String, String)>,
    pub(crate) played: Opening,
    /// Those before the first move, and then those after each move.
    pub(super) comments: Vec<Vec<String>>,
    /// As its record states it.
    pub(super) outcome: Option<KnownOutcome>,
    pub(super) problem: Option<String>,
    pub(super) has_foreign_bytes: bool,
    /// So many of the best moves of its last position are wanted, in place of a review of its moves.
    pub(super) lines: Option<usize>,
}

impl Subject {
    /// The games of `pgn`, which is called `name` in messages. An error ends the stream.
    pub fn read<'a>(
        pgn: impl BufRead + 'a,
        name: &'a str,
    ) -> impl Iterator<Item = io::Result<Self>> + 'a {
        let (mut reader, mut places) = (Reader::new(pgn), 1..);
        reader.keeps_comments = true;
        reader.map(move |game| Ok(Self::from_raw(&game?, name, &mut places)))
    }

    /// A position with any moves that follow it, or else the best `lines` after those moves.
    pub fn from_opening(played: Opening, lines: Option<usize>) -> Self {
        let start = if lines.is_some() { played.game().position } else { played.start.clone() };
        let mut tags = Vec::new();
        if start != Chess::default() {
            tags.extend([("SetUp".into(), "1".into()), ("FEN".into(), fen(&start))]);
        }
        Self { number: Some(1), source: "--fen".to_owned(), tags, played, lines, ..Self::default() }
    }

    /// A game takes the next of the `places` in its file.
    pub(crate) fn from_raw(raw: &RawGame, name: &str, places: &mut RangeFrom<u64>) -> Self {
        let replayed = replay(raw);
        let mut played = replayed.played;
        let number =
            crate::audit::number(raw, played.moves.len() as u64, &replayed.findings, places);
        if replayed.findings.iter().any(|it| matches!(it, Irregularity::DeclinedCapture(_))) {
            // No engine of this game can be given a move that breaks its rule.
            let mut game = Game::new(&played.start);
            for &next in &played.moves {
                if rules::declines_capture(&game.position, next) {
                    break;
                }
                game.play(next);
            }
            played.moves = game.moves;
        }
        let problem =
            replayed.findings.iter().find(|it| !matches!(it, Irregularity::Forfeit { .. }));
        Self {
            number: number.map(|number| number as usize),
            source: format!("{name}:{}", raw.line),
            tags: raw.tags().to_vec(),
            played,
            comments: raw.comments.clone(),
            outcome: raw.outcome(),
            problem: problem.map(Irregularity::to_string),
            has_foreign_bytes: raw.has_foreign_bytes,
            lines: None,
        }
    }

    /// The number that `audit` gives it. `None` for text between games.
    pub fn number(&self) -> Option<usize> {
        self.number
    }

    /// Its file and line.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Why only a part of it can be analysed, or none.
    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    /// Whether a tag or a comment is not UTF-8.
    pub fn has_foreign_bytes(&self) -> bool {
        self.has_foreign_bytes
    }

    /// How many positions there are to score; 0 if nothing could be read.
    pub fn positions(&self) -> usize {
        let is_unread =
            self.number.is_none() || self.played.moves.is_empty() && self.problem.is_some();
        match self.lines {
            Some(_) => rules::legal_moves(&self.played.game().position).len().max(1),
            None if is_unread => 0,
            None => self.played.moves.len() + 1,
        }
    }

    pub(crate) fn tag(&self, name: &str) -> Option<&str> {
        tag(&self.tags, name)
    }

    /// Those after so many moves.
    pub(crate) fn comments_at(&self, plies: usize) -> &[String] {
        self.comments.get(plies).map_or(&[], Vec::as_slice)
    }

    /// Its moves, as far as they obey the rule.
    pub fn played(&self) -> &Opening {
        &self.played
    }

    /// White's name, and Black's.
    pub fn players(&self) -> [String; 2] {
        ["White", "Black"].map(|side| excerpt(self.tag(side).unwrap_or(side)))
    }

    /// From its record, or else from the board.
    fn known_outcome(&self) -> Option<KnownOutcome> {
        self.outcome.or_else(|| self.played.game().position.outcome().known())
    }

    pub(crate) fn result(&self) -> String {
        self.known_outcome().map_or("*".to_owned(), |outcome| outcome.to_string())
    }

    pub(crate) fn loser(&self) -> Option<Color> {
        loser(&self.result())
    }

    pub(crate) fn ending(&self) -> Option<String> {
        let own = self.tag("Ending").and_then(Ending::from_tag).map(|ending| ending.to_string());
        let stated = self.tag("Termination").filter(|it| !it.eq_ignore_ascii_case("normal"));
        own.or(stated.map(excerpt))
    }

    pub(crate) fn forfeit(&self) -> Option<&'static str> {
        forfeit(&self.tags, self.comments_at(self.played.moves.len()))
    }

    /// Equal for the same game, wherever its file lies.
    pub(super) fn identity(&self) -> String {
        let [white, black, result] = ["White", "Black", "Result"].map(|name| self.tag(name));
        let lines = self.lines.map(|lines| format!(" {lines} lines")).unwrap_or_default();
        format!("{white:?} {black:?} {result:?} {}{lines}", self.played.to_pgn())
    }
}

pub fn tag<'a>(tags: &'a [(String, String)], name: &str) -> Option<&'a str> {
    let found = tags.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
    found.map(|(_, value)| value.as_str()).filter(|value| !matches!(*value, "" | "?"))
}

pub fn loser(result: &str) -> Option<Color> {
    read_result(result)?.winner().map(Color::other)
}

/// How a game was lost off the board, such as "on time". Other programs say so in the
/// `Termination` tag, or only in the last comment.
pub fn forfeit(tags: &[(String, String)], last_comments: &[String]) -> Option<&'static str> {
    if let Some(ending) = tag(tags, "Ending").and_then(Ending::from_tag) {
        return match ending {
            Ending::TimeLoss => Some("on time"),
            Ending::DeclinedCapture => Some("by declining a capture"),
            Ending::IllegalMove => Some("by an illegal move"),
            Ending::FalseClaim => Some("by a false claim"),
            Ending::Crash => Some("by a crash"),
            Ending::Hang => Some("by a hang"),
            _ => None,
        };
    }
    let termination = tag(tags, "Termination").unwrap_or_default().to_lowercase();
    let is_flagged = |comment: &String| comment.trim_end_matches('.').ends_with(" on time");
    match termination.as_str() {
        "time forfeit" => Some("on time"),
        "illegal move" => Some("by an illegal move"),
        "rules infraction" => Some("by a breach of the rules"),
        "abandoned" | "disconnect" => Some("by abandoning the game"),
        "stalled connection" => Some("by a hang"),
        "" | "normal" => last_comments.iter().any(is_flagged).then_some("on time"),
        _ => is_flagged(&termination).then_some("on time"),
    }
}
