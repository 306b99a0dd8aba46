//! A position to start a game from, with the moves that lead to it where they are known.

use std::str::FromStr;

use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Move, Position};

use crate::position::{fen, read_fen, words_of};
use crate::rules::{self, Game};
use crate::text::excerpt;
use crate::{ParsePositionError, StartPosition};

/// A position, and the moves under the rule that reach it from an earlier one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Opening {
    pub(crate) start: Chess,
    pub(crate) moves: Vec<Move>,
}

impl Opening {
    /// The position after its moves.
    pub fn position(&self) -> StartPosition {
        StartPosition(self.game().position)
    }

    /// As a PGN game with no result. From the start position, that is one line.
    pub fn to_pgn(&self) -> String {
        let tag = match self.start == Chess::default() {
            true => String::new(),
            false => format!("[FEN \"{}\"]\n", fen(&self.start)),
        };
        tag + (self.movetext() + " *").trim_start()
    }

    /// Its moves in SAN, with their numbers.
    pub fn movetext(&self) -> String {
        let (mut position, mut words) = (self.start.clone(), Vec::new());
        for (ply, &played) in self.moves.iter().enumerate() {
            if ply == 0 || position.turn().is_white() {
                words.push(rules::move_number(&position));
            }
            words.push(SanPlus::from_move_and_play_unchecked(&mut position, played).to_string());
        }
        words.join(" ")
    }

    /// Its moves in coordinates, if they begin at the start position.
    pub fn moves_from_the_start(&self) -> Option<Vec<String>> {
        let moves = self.moves.iter().map(|&played| UciMove::from_standard(played).to_string());
        (self.start == Chess::default()).then(|| moves.collect())
    }

    pub(crate) fn game(&self) -> Game {
        let mut game = Game::new(&self.start);
        self.moves.iter().for_each(|&played| game.play(played));
        game
    }
}

impl FromStr for Opening {
    type Err = ParsePositionError;

    /// Reads a FEN, an EPD line or `startpos`, and then any `moves`, as UCI's `position` has them.
    fn from_str(line: &str) -> Result<Self, Self::Err> {
        let words = words_of(line);
        let words = words.strip_prefix(&["position"]).unwrap_or(&words);
        let words = words.strip_prefix(&["fen"]).unwrap_or(words);
        let is_move = |word: &&str| word.len() >= 4 && word.parse::<UciMove>().is_ok();
        // Coordinates straight after the position are moves too; after an opcode they are its own.
        let fields = if words.first() == Some(&"startpos") { 1 } else { 4 };
        let counters = words.iter().skip(fields).take_while(|it| it.parse::<u32>().is_ok()).count();
        let bare = Some(fields + counters).filter(|&at| words.get(at).is_some_and(is_move));
        let end = words.iter().position(|&word| word == "moves").or(bare).unwrap_or(words.len());
        let start = match &words[..end] {
            ["startpos"] => Chess::default(),
            fields => read_fen(fields)?,
        };
        let mut game = Game::new(&start);
        for text in words[end..].iter().filter(|&&word| word != "moves") {
            let fault = match rules::read_move(&game.position, text.as_bytes()) {
                Ok(played) if !rules::declines_capture(&game.position, played) => {
                    game.play(played);
                    continue;
                }
                Ok(_) => "declines a capture",
                Err(_) => "is not a legal move",
            };
            let number = rules::move_number(&game.position);
            return Err(ParsePositionError(format!("{number}{} {fault}", excerpt(text))));
        }
        Ok(Self { start, moves: game.moves })
    }
}
