//! The rule: chess, but a side that has a legal capture must play one.

use shakmaty::san::{San, SanPlus};
use shakmaty::uci::UciMove;
use shakmaty::zobrist::Zobrist64;
use shakmaty::{Bitboard, Chess, EnPassantMode, Move, MoveList, Position, Role, attacks};

use crate::Ending;

/// The moves that the rule allows.
pub fn legal_moves(position: &Chess) -> MoveList {
    let captures = position.capture_moves();
    if captures.is_empty() { position.legal_moves() } else { captures }
}

/// Whether `played`, a legal move of ordinary chess, breaks the rule.
pub fn declines_capture(position: &Chess, played: Move) -> bool {
    !played.is_capture() && may_capture(position) && !position.capture_moves().is_empty()
}

/// Never false when a capture exists. It spares an audit most of its move generation.
fn may_capture(position: &Chess) -> bool {
    let (occupied, them) = (position.board().occupied(), position.them());
    let mut reach = Bitboard::EMPTY;
    for role in Role::ALL {
        for square in position.our(role) {
            reach |= attacks::attacks(square, role.of(position.turn()), occupied);
        }
    }
    reach.intersects(them) || position.maybe_ep_square().is_some()
}

pub fn san(position: &Chess, played: Move) -> String {
    SanPlus::from_move(position.clone(), played).to_string()
}

pub fn captures_in_san(position: &Chess) -> Vec<String> {
    position.capture_moves().iter().map(|&capture| san(position, capture)).collect()
}

/// `31.` or `31...`, for the side to move.
pub fn move_number(position: &Chess) -> String {
    format!("{}{}", position.fullmoves(), position.turn().fold_wb(".", "..."))
}

/// Why a text is no move of ordinary chess.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoMove {
    Unreadable,
    Ambiguous,
    Illegal,
}

/// A move of ordinary chess, in coordinates.
pub fn read_uci_move(position: &Chess, text: &str) -> Option<Move> {
    text.parse::<UciMove>().ok()?.to_move(position).ok()
}

/// Reads SAN, coordinates, and what people type for them: `0-0`, `e8Q`, `Ng1-f3`, `Ne5` for `Nxe5`.
pub fn read_move(position: &Chess, text: &[u8]) -> Result<Move, NoMove> {
    if let Ok((san, length)) = San::from_ascii_prefix(text)
        && matches!(text[length..], [] | [b'+' | b'#'])
        && let Ok(played) = san.to_move(position)
    {
        return Ok(played);
    }
    let text = String::from_utf8_lossy(text);
    let text = text.trim_end_matches(['+', '#']).trim_end_matches("e.p.");
    let mut plain = text.replace(['-', '–', 'x', ':', '='], "");
    if let Some(played) = read_uci_move(position, &plain.to_ascii_lowercase())
        && text.starts_with(|letter: char| letter != 'B')
    {
        return Ok(played);
    }
    match plain.replace(['0', 'o'], "O").as_str() {
        "OO" => plain = "O-O".to_owned(),
        "OOO" => plain = "O-O-O".to_owned(),
        _ if plain.ends_with(['Q', 'R', 'B', 'N', 'q', 'r', 'n']) => {
            plain.insert(plain.len() - 1, '=');
        }
        _ => {}
    }
    let (wanted, length) = San::from_ascii_prefix(plain.as_bytes()).or(Err(NoMove::Unreadable))?;
    if length < plain.len() {
        return Err(NoMove::Unreadable);
    }
    let mut candidates = position.legal_moves();
    candidates.retain(|candidate| {
        let mut wanted = wanted;
        if let San::Normal { capture, .. } = &mut wanted {
            // A capture may lack its `x`, but an `x` must capture.
            *capture = text.contains('x') || candidate.is_capture();
        }
        wanted.matches(*candidate)
    });
    match candidates[..] {
        [] => Err(NoMove::Illegal),
        [only] => Ok(only),
        _ => Err(NoMove::Ambiguous),
    }
}

/// Equal for positions that count as the same in a repetition.
pub fn repetition_key(position: &Chess) -> u64 {
    position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0
}

/// A game in progress.
#[derive(Clone, Debug)]
pub struct Game {
    /// Where it began.
    pub start: Chess,
    /// After the last move.
    pub position: Chess,
    /// All that were played.
    pub moves: Vec<Move>,
    keys: Vec<u64>,
}

impl Game {
    /// With no move played.
    pub fn new(start: &Chess) -> Self {
        let keys = vec![repetition_key(start)];
        Self { start: start.clone(), position: start.clone(), moves: Vec::new(), keys }
    }

    /// `played` must be a move of ordinary chess.
    pub fn play(&mut self, played: Move) {
        self.position.play_unchecked(played);
        self.moves.push(played);
        self.keys.push(repetition_key(&self.position));
    }

    /// How the board ends the game, if it does. Mate comes first: it outranks the fifty moves.
    pub fn ending(&self) -> Option<Ending> {
        let position = &self.position;
        let since_progress = self.keys.iter().rev().take(position.halfmoves() as usize + 1);
        if position.legal_moves().is_empty() {
            Some(if position.is_check() { Ending::Checkmate } else { Ending::Stalemate })
        } else if position.is_insufficient_material() {
            Some(Ending::InsufficientMaterial)
        } else if position.halfmoves() >= 100 {
            Some(Ending::FiftyMoves)
        } else if since_progress.filter(|&key| Some(key) == self.keys.last()).count() >= 3 {
            Some(Ending::Repetition)
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests;
