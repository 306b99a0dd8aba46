//! Options that change from game to game of a match.

use crate::pgn::GameRecord;

/// Chooses options for the engines of a match as it goes. Games that run at once share it.
pub trait Coach: Sync {
    /// The names and values that the first and the second engine get for game `number`, from 1.
    fn options(&self, number: u32) -> [Vec<(String, String)>; 2];

    /// Game `number` gave the first engine a `result` of 1, 0 or −1. Games are told in the order in
    /// which they were saved, beginning with those of an earlier run.
    fn learn(&self, number: u32, result: i32);
}

pub fn tell(coach: Option<&dyn Coach>, game: &GameRecord) {
    let winner = game.winner.map(|colour| GameRecord::engine_with(colour, game.number));
    coach.inspect(|it| it.learn(game.number, winner.map_or(0, |engine| [1, -1][engine])));
}
