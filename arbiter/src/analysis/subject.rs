//! A game or a position that is to be analysed.

use std::io::{self, BufRead};

use shakmaty::Chess;

use crate::audit::replay;
use crate::pgn::{RawGame, Reader};
use crate::position::fen;
use crate::rules::{self, Game};
use crate::{Irregularity, Opening};

/// A game, as far as it can be read and obeys the rule.
#[derive(Clone, Debug)]
pub struct Subject {
    pub(super) source: String,
    pub(super) tags: Vec<(String, String)>,
    pub(super) played: Opening,
    pub(super) problem: Option<String>,
}

impl Subject {
    /// The games of `pgn`, which is called `name` in messages. An error ends the stream.
    pub fn read<'a>(
        pgn: impl BufRead + 'a,
        name: &'a str,
    ) -> impl Iterator<Item = io::Result<Self>> + 'a {
        Reader::new(pgn).map(move |game| Ok(Self::from_raw(&game?, name)))
    }

    /// A position, with any moves that follow it.
    pub fn from_opening(played: Opening) -> Self {
        let mut tags = Vec::new();
        if played.start != Chess::default() {
            tags.extend([("SetUp".into(), "1".into()), ("FEN".into(), fen(&played.start))]);
        }
        Self { source: "--fen".to_owned(), tags, played, problem: None }
    }

    fn from_raw(raw: &RawGame, name: &str) -> Self {
        let replayed = replay(raw);
        let mut played = replayed.played;
        // No engine of this game can be given a move that breaks its rule.
        let mut game = Game::new(&played.start);
        for &next in &played.moves {
            if rules::declines_capture(&game.position, next) {
                break;
            }
            game.play(next);
        }
        played.moves = game.moves;
        let finding =
            replayed.findings.iter().find(|it| !matches!(it, Irregularity::Forfeit { .. }));
        Self {
            source: format!("{name}:{}", raw.line),
            tags: raw.tags().to_vec(),
            played,
            problem: finding.map(Irregularity::to_string),
        }
    }

    /// Its file and line.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Why only a part of it can be analysed, or none.
    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    /// How many positions there are to score; 0 if nothing could be read.
    pub fn positions(&self) -> usize {
        let is_unread = self.played.moves.is_empty() && self.problem.is_some();
        if is_unread { 0 } else { self.played.moves.len() + 1 }
    }

    pub(super) fn tag(&self, name: &str) -> Option<&str> {
        let found = self.tags.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str()).filter(|value| !matches!(*value, "" | "?"))
    }

    /// Equal for the same game, wherever its file lies.
    pub(super) fn identity(&self) -> String {
        let [white, black, result] = ["White", "Black", "Result"].map(|name| self.tag(name));
        format!("{white:?} {black:?} {result:?} {}", self.played.to_pgn())
    }
}
