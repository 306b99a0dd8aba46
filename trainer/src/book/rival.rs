//! The games of a player to prepare against.

use std::collections::HashMap;

use engine::{Color, Move, Position};

/// No book follows a game further.
const MOST_PLIES: usize = 80;

/// The moves of a rival's games. The default has none.
#[derive(Default)]
pub struct Rival {
    /// By the rival's colour and a position's key: the move played there in each game.
    seen: [HashMap<u64, Vec<Move>>; 2],
}

impl Rival {
    /// Notes a game from the start position, as far as its `moves`, in coordinates, are legal.
    pub fn add_game(&mut self, rivals_color: Color, moves: &[String]) {
        let mut position = Position::default();
        for text in moves.iter().take(MOST_PLIES) {
            let Ok(played) = position.parse_move(text) else { break };
            self.seen[rivals_color as usize].entry(position.key()).or_default().push(played);
            position = position.play(played);
        }
    }

    /// What was played in `position`, by either side, when the rival had `color`.
    pub(super) fn moves_seen(&self, color: Color, position: &Position) -> &[Move] {
        self.seen[color as usize].get(&position.key()).map_or(&[], Vec::as_slice)
    }
}
