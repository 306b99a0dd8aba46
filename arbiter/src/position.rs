//! A valid position, made from a FEN or an EPD line.

use std::fmt;
use std::str::FromStr;

use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, EnPassantMode, PositionError};

use crate::Opening;

/// A valid position to search or to start a game from. It prints as a six-field FEN.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StartPosition(pub(crate) Chess);

/// Why a text is not a position.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParsePositionError(pub(crate) String);

impl FromStr for StartPosition {
    type Err = ParsePositionError;

    /// Reads four fields, then either the two counters or EPD opcodes, and plays any `moves`.
    fn from_str(line: &str) -> Result<Self, Self::Err> {
        line.parse().map(|opening: Opening| opening.position())
    }
}

/// The words of a line, without its quoted parts and its comment.
pub(crate) fn words_of(line: &str) -> Vec<&str> {
    let is_gap = |letter: char| letter.is_whitespace() || matches!(letter, ';' | ',');
    let words = line.split('"').step_by(2).flat_map(|unquoted| unquoted.split(is_gap));
    words.filter(|word| !word.is_empty()).take_while(|word| !word.starts_with(['#', '/'])).collect()
}

/// Castling rights and an en passant square that the pieces rule out are dropped.
pub(crate) fn read_fen(words: &[&str]) -> Result<Chess, ParsePositionError> {
    read_fields(words)?
        .into_position(CastlingMode::Standard)
        .or_else(PositionError::ignore_invalid_ep_square)
        .or_else(PositionError::ignore_invalid_castling_rights)
        .map_err(|cause| invalid(&cause))
}

/// Castling rights that the pieces rule out are refused, and any moves are ignored.
pub(crate) fn read_exact_fen(line: &str) -> Result<Chess, ParsePositionError> {
    let position = read_fields(&words_of(line))?.into_position(CastlingMode::Standard);
    position.or_else(PositionError::ignore_invalid_ep_square).map_err(|cause| invalid(&cause))
}

fn invalid(cause: &dyn fmt::Display) -> ParsePositionError {
    ParsePositionError(cause.to_string())
}

fn read_fields(words: &[&str]) -> Result<Fen, ParsePositionError> {
    let Some((fields, rest)) = words.split_at_checked(4) else {
        return Err(invalid(&"a position needs board, side, castling and en passant fields"));
    };
    let is_counter = |word: &&&str| !word.starts_with(|letter: char| letter.is_alphabetic());
    let mut counters = rest.iter().take_while(is_counter);
    let operand = |opcode| rest.iter().skip_while(|&&word| word != opcode).nth(1);
    let halfmoves = counters.next().or(operand("hmvc")).unwrap_or(&"0");
    let fullmoves = counters.next().or(operand("fmvn")).unwrap_or(&"1");
    let fen = format!("{} {halfmoves} {fullmoves}", fields.join(" "));
    fen.parse().map_err(|cause| invalid(&cause))
}

impl fmt::Display for StartPosition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&fen(&self.0))
    }
}

pub(crate) fn fen(position: &Chess) -> String {
    Fen::from_position(position, EnPassantMode::Legal).to_string()
}
