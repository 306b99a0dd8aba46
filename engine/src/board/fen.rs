//! Reading and writing FEN.

use std::fmt::{self, Write};
use std::str::FromStr;

use super::castling::Castle;
use super::{Bitboard, Color, Piece, Position, Role, SetupError, Square};

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/// Why a text is not the FEN of a valid position.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum FenError {
    #[error("a FEN has 4 to 6 fields, not {0}")]
    FieldCount(usize),
    #[error("the board has {0} ranks, not 8")]
    RankCount(usize),
    #[error("rank {rank} has {files} files, not 8")]
    FileCount { rank: usize, files: usize },
    #[error("{0:?} is not a piece")]
    Piece(char),
    #[error("{text:?} is not a valid {field}")]
    Field { field: &'static str, text: String },
    #[error(transparent)]
    Setup(#[from] SetupError),
}

fn invalid(field: &'static str, text: &str) -> FenError {
    FenError::Field { field, text: text.to_owned() }
}

impl Default for Position {
    /// The start position.
    fn default() -> Self {
        START.parse().expect("the start position is valid")
    }
}

impl FromStr for Position {
    type Err = FenError;

    /// Castling rights and an en passant square that the pieces rule out are dropped, as board
    /// editors leave them in.
    fn from_str(fen: &str) -> Result<Self, FenError> {
        let fields: Vec<&str> = fen.trim().trim_end_matches(';').split_whitespace().collect();
        let [board, turn, castling, en_passant, counters @ ..] = &fields[..] else {
            return Err(FenError::FieldCount(fields.len()));
        };
        if counters.len() > 2 {
            return Err(FenError::FieldCount(fields.len()));
        }
        let turn = match *turn {
            "w" => Color::White,
            "b" => Color::Black,
            _ => return Err(invalid("side to move", turn)),
        };
        let mut position = Self::from_pieces(parse_board(board)?, turn)?;
        position.read_castling(castling)?;
        position.read_en_passant(en_passant)?;
        let counter = |index: usize, field| {
            let text = counters.get(index).unwrap_or(&"0");
            text.parse::<u32>().map_err(|_| invalid(field, text))
        };
        position.halfmove_clock = counter(0, "halfmove clock")?.try_into().unwrap_or(u8::MAX);
        position.fullmove_number = counter(1, "move number")?.max(1).try_into().unwrap_or(u16::MAX);
        position.survey();
        Ok(position)
    }
}

fn parse_board(board: &str) -> Result<Vec<(Piece, Square)>, FenError> {
    let rows: Vec<&str> = board.split('/').collect();
    if rows.len() != 8 {
        return Err(FenError::RankCount(rows.len()));
    }
    let mut pieces = Vec::new();
    for (rank, row) in rows.iter().rev().enumerate() {
        let mut files = 0;
        for symbol in row.chars() {
            if let Some(gap) = symbol.to_digit(10) {
                files += gap as usize;
            } else {
                let piece = Piece::from_letter(symbol).ok_or(FenError::Piece(symbol))?;
                pieces.push((piece, Square::at(files, rank)));
                files += 1;
            }
        }
        if files != 8 {
            return Err(FenError::FileCount { rank: rank + 1, files });
        }
    }
    Ok(pieces)
}

impl Position {
    fn read_castling(&mut self, field: &str) -> Result<(), FenError> {
        for letter in field.chars().filter(|&letter| letter != '-') {
            // Shredder-FEN names a right by its rook's file.
            let is_named = |castle: &Castle| {
                let file = char::from(b'a' + castle.rook_from.file() as u8);
                let is_white = castle.color == Color::White;
                letter == castle.letter
                    || letter == if is_white { file.to_ascii_uppercase() } else { file }
            };
            let castle = Castle::ALL.into_iter().find(is_named);
            let castle = castle.ok_or_else(|| invalid("set of castling rights", field))?;
            if self.king(castle.color) == castle.king_from
                && self.pieces(castle.color, Role::Rook).contains(castle.rook_from)
            {
                self.set_castling_rights(self.castling_rights | castle.right);
            }
        }
        Ok(())
    }

    fn read_en_passant(&mut self, field: &str) -> Result<(), FenError> {
        if field == "-" {
            return Ok(());
        }
        let target =
            Square::parse(field).filter(|square| square.rank() == self.turn.relative_rank(5));
        let target = target.ok_or_else(|| invalid("en passant square", field))?;
        let crossed = Bitboard::of(target);
        let pawn = crossed.advanced(!self.turn) & self.pieces(!self.turn, Role::Pawn);
        let path = crossed | crossed.advanced(self.turn);
        if pawn.is_occupied() && (path & self.occupied()).is_empty() {
            self.offer_en_passant(target);
        }
        Ok(())
    }

    /// The board as eight lines of text, rank 8 first.
    pub(crate) fn diagram(&self) -> String {
        let mut diagram = String::new();
        for rank in (0..8).rev() {
            diagram += &(rank + 1).to_string();
            for file in 0..8 {
                diagram.push(' ');
                diagram.push(self.piece_on(Square::at(file, rank)).map_or('.', Piece::letter));
            }
            diagram.push('\n');
        }
        diagram + "  a b c d e f g h"
    }
}

impl fmt::Display for Position {
    /// Writes the FEN.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for rank in (0..8).rev() {
            let row: Vec<_> = (0..8).map(|file| self.piece_on(Square::at(file, rank))).collect();
            for run in row.chunk_by(|left, right| left.is_none() && right.is_none()) {
                match run[0] {
                    Some(piece) => out.write_char(piece.letter())?,
                    None => write!(out, "{}", run.len())?,
                }
            }
            out.write_char(if rank > 0 { '/' } else { ' ' })?;
        }
        let turn = if self.turn == Color::White { 'w' } else { 'b' };
        let rights = Castle::ALL.into_iter().filter(|&castle| self.may(castle));
        let rights: String = rights.map(|castle| castle.letter).collect();
        let rights = if rights.is_empty() { "-" } else { &rights };
        let en_passant = self.en_passant.map_or("-".to_owned(), |square| square.to_string());
        write!(out, "{turn} {rights} {en_passant} {} {}", self.halfmove_clock, self.fullmove_number)
    }
}
