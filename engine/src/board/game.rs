//! A position with the moves that led to it.

use super::castling::Castle;
use super::{Color, Move, Position, Square};

/// Why a text is not a legal move.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum MoveError {
    #[error("not a move in coordinate notation, such as e2e4 or e7e8q")]
    Malformed,
    #[error("a capture is compulsory: {captures}")]
    DeclinesCapture { declined_by: Move, captures: String },
    #[error("not a legal move in this position")]
    Illegal,
}

/// How the rules end a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Ending {
    Checkmate { winner: Color },
    Stalemate,
    Repetition,
    FiftyMoves,
    InsufficientMaterial,
}

impl Position {
    /// The legal move that `text` names in coordinate notation. Castling may also be written as the
    /// king taking its rook.
    pub fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        let text = text.to_ascii_lowercase();
        let named = |candidate: &Move| {
            let castle = Castle::new(self.turn, candidate.to().file() > candidate.from().file());
            candidate.to_string() == text
                || candidate.is_castling()
                    && text == format!("{}{}", castle.king_from, castle.rook_from)
        };
        let legal = self.legal_moves();
        let names_square = |at: usize| text.get(at..at + 2).and_then(Square::parse).is_some();
        if let Some(found) = legal.iter().copied().find(named) {
            Ok(found)
        } else if let Some(declined_by) = self.chess_moves().into_iter().find(named) {
            let captures: Vec<String> = legal.iter().map(Move::to_string).collect();
            Err(MoveError::DeclinesCapture { declined_by, captures: captures.join(" ") })
        } else if text.len() <= 5 && names_square(0) && names_square(2) {
            Err(MoveError::Illegal)
        } else {
            Err(MoveError::Malformed)
        }
    }
}

/// A position with the positions before it, which repetition and undoing need.
#[derive(Clone, Debug, Default)]
pub struct Game {
    earlier: Vec<Position>,
    current: Position,
}

impl Game {
    /// A game that starts at `position`.
    pub fn new(position: Position) -> Self {
        Self { earlier: Vec::new(), current: position }
    }

    /// The position on the board.
    pub fn position(&self) -> &Position {
        &self.current
    }

    /// Plays one of the position's legal moves.
    pub fn play(&mut self, legal_move: Move) {
        let next = self.current.play(legal_move);
        self.earlier.push(std::mem::replace(&mut self.current, next));
    }

    /// Takes back the last move, if there is one.
    pub(crate) fn undo(&mut self) {
        if let Some(previous) = self.earlier.pop() {
            self.current = previous;
        }
    }

    /// The position before the last move.
    pub(crate) fn previous(&self) -> Option<&Position> {
        self.earlier.last()
    }

    /// Whether the position on the board has stood there before.
    pub(crate) fn is_repeating(&self) -> bool {
        self.repeatable_keys().any(|key| key == self.current.key())
    }

    pub(crate) fn plies(&self) -> usize {
        self.earlier.len()
    }

    /// The keys of the earlier positions that can still recur, oldest first.
    pub(crate) fn repeatable_keys(&self) -> impl Iterator<Item = u64> {
        let first = self.earlier.len().saturating_sub(self.current.halfmove_clock());
        self.earlier[first..].iter().map(Position::key)
    }

    /// How the game has ended, if it has.
    pub fn ending(&self) -> Option<Ending> {
        let position = &self.current;
        if position.legal_moves().is_empty() {
            let mate = Ending::Checkmate { winner: !position.turn() };
            Some(if position.in_check() { mate } else { Ending::Stalemate })
        } else if position.lacks_mating_material() {
            Some(Ending::InsufficientMaterial)
        } else if position.fifty_moves_passed() {
            Some(Ending::FiftyMoves)
        } else {
            let earlier_visits =
                self.repeatable_keys().filter(|&key| key == position.key()).count();
            (earlier_visits >= 2).then_some(Ending::Repetition)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taking_moves_back_restores_each_position_as_a_fresh_reading_gives_it() {
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..200 {
            let (mut game, mut fens) = (Game::default(), Vec::new());
            while fens.len() < 200
                && let Some(played) = random.choice(game.position().legal_moves())
            {
                fens.push(game.position().to_string());
                game.play(played);
            }
            for fen in fens.iter().rev() {
                game.undo();
                assert_eq!(*game.position(), fen.parse().unwrap());
            }
        }
    }
}
