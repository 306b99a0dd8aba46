//! Moves with all that the rules say of them, so that whatever shows them needs no rules.

use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Move, Piece, Position, Square};

use crate::rules;

/// Stands for an empty square, among FEN's letters.
const EMPTY: char = '.';

/// A move as it is written and as it is drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Such as `Nxe5+`.
    pub san: String,
    /// Such as `f3e5`. In castling they are the king's.
    pub squares: String,
}

/// One side's move.
#[derive(Clone, Debug, PartialEq)]
pub struct Ply {
    /// The move.
    pub step: Step,
    /// Each other square that changes, with its new letter: `h1.f1R` in castling.
    pub side_effects: String,
    /// The captures that are due after it.
    pub due: Vec<Step>,
}

/// A position and some moves from it.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// A letter for each square from a8 to h1, as in FEN, with a dot for an empty one.
    pub board: String,
    /// How many plies come before it, by its move number. It is even if White is to move.
    pub first_ply: u64,
    /// The captures that are due at its start.
    pub due: Vec<Step>,
    /// Its moves.
    pub plies: Vec<Ply>,
}

impl Step {
    fn of(position: &Chess, played: Move) -> Self {
        Self { san: rules::san(position, played), squares: squares(played) }
    }

    /// Even an illegal move has squares, if it is given in coordinates.
    pub(super) fn read(position: &Chess, text: &str) -> Option<Self> {
        match (rules::read_move(position, text.as_bytes()), text.parse()) {
            (Ok(played), _) => Some(Self::of(position, played)),
            (_, Ok(UciMove::Normal { from, to, .. })) if from != to => {
                Some(Self { san: text.to_owned(), squares: format!("{from}{to}") })
            }
            _ => None,
        }
    }
}

impl Line {
    pub(crate) fn play(start: &Chess, moves: &[Move]) -> Self {
        let mut position = start.clone();
        let rows = (0..8).rev().flat_map(|rank| Square::ALL[8 * rank..][..8].iter());
        Self {
            board: rows.map(|&square| letter(start, square)).collect(),
            first_ply: 2 * u64::from(start.fullmoves().get() - 1) + start.turn().fold_wb(0, 1),
            due: due(start),
            plies: moves.iter().map(|&played| advance(&mut position, played)).collect(),
        }
    }

    /// From the text of PGN, as far as that can be read.
    pub(crate) fn read(start: &Chess, text: &str) -> Self {
        let words = text.split(' ').filter(|word| !word.ends_with('.'));
        Self::play(start, &read_moves(start, words))
    }

    /// `12.` or `12...`, for the move at `index`.
    pub fn number(&self, index: usize) -> String {
        let ply = self.first_ply + index as u64;
        format!("{}{}", ply / 2 + 1, if ply.is_multiple_of(2) { "." } else { "..." })
    }

    /// The move at `index` as it stands in a run of moves: with its number if it is White's or the first.
    pub fn word(&self, index: usize) -> String {
        let san = &self.plies[index].step.san;
        let is_numbered = index == 0 || (self.first_ply + index as u64).is_multiple_of(2);
        if is_numbered { self.number(index) + san } else { san.clone() }
    }

    /// Such as `1...h5 2.Qxh5 Rxh5`.
    pub fn text(&self) -> String {
        Vec::from_iter((0..self.plies.len()).map(|index| self.word(index))).join(" ")
    }
}

/// Up to the first word that is no move.
pub(crate) fn read_moves<'a>(start: &Chess, words: impl Iterator<Item = &'a str>) -> Vec<Move> {
    let mut position = start.clone();
    let play = |word: &str| {
        let played = rules::read_move(&position, word.as_bytes()).ok()?;
        position.play_unchecked(played);
        Some(played)
    };
    words.map_while(play).collect()
}

fn advance(position: &mut Chess, played: Move) -> Ply {
    let mut slid = position.board().clone();
    let san = SanPlus::from_move_and_play_unchecked(position, played).to_string();
    let mut side_effects = String::new();
    if let UciMove::Normal { from, to, .. } = UciMove::from_standard(played)
        && let Some(piece) = slid.remove_piece_at(from)
    {
        slid.set_piece_at(to, piece);
        for square in (slid.occupied() ^ position.board().occupied()).with(to) {
            if slid.piece_at(square) != position.board().piece_at(square) {
                side_effects += &format!("{square}{}", letter(position, square));
            }
        }
    }
    Ply { step: Step { san, squares: squares(played) }, side_effects, due: due(position) }
}

fn squares(played: Move) -> String {
    UciMove::from_standard(played).to_string()[..4].to_owned()
}

fn due(position: &Chess) -> Vec<Step> {
    position.capture_moves().iter().map(|&capture| Step::of(position, capture)).collect()
}

fn letter(position: &Chess, square: Square) -> char {
    position.board().piece_at(square).map_or(EMPTY, Piece::char)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::StartPosition;

    #[test]
    fn castling_en_passant_and_promotion_name_every_square_that_changes() {
        let start: StartPosition = "4k3/P2p4/8/4P3/8/8/8/4K2R w K - 0 9".parse().unwrap();
        let line = Line::read(&start.0, "9. O-O d5 10. exd6 Kd7 11. a8=N");
        let changes = line.plies.iter().map(|it| it.step.squares.clone() + &it.side_effects);
        assert_eq!(Vec::from_iter(changes), ["e1g1f1Rh1.", "d7d5", "e5d6d5.", "e8d7", "a7a8a8N"]);
        assert_eq!(line.plies[1].due, [line.plies[2].step.clone()]);
        assert_eq!(line.text(), "9.O-O d5 10.exd6 Kd7 11.a8=N");
        assert!(line.board.starts_with("....k...P..p...."));
    }
}
