//! A short life of an engine that counts for nothing, and shows which files it loads and writes.
//!
//! Hearing of each file that it reads slows an engine, so a start that counts tells only its writes.

use std::time::{Duration, Instant};

use shakmaty::{ByColor, Chess, KnownOutcome};

use super::{EngineError, Launch, Player};
use crate::clock::Clock;
use crate::rules::{self, Game};
use crate::{EngineSpec, TimeControl};

/// They leave any book, so that the engine has to search.
const MOVES: [&str; 4] = ["a2a3", "h7h6", "h2h3", "a7a6"];
const CLOCK: Duration = Duration::from_secs(2);

/// Fails only if the engine does not start. Whatever else is wrong with it shows when it counts.
pub fn play(spec: &EngineSpec, launch: &Launch) -> Result<(), EngineError> {
    let mut player = super::start(spec, launch)?;
    match play_one_move(player.as_mut()) {
        Err(EngineError::Interrupted) => Err(EngineError::Interrupted),
        _ => Ok(()),
    }
}

fn play_one_move(player: &mut dyn Player) -> Result<(), EngineError> {
    let mut game = Game::new(&Chess::default());
    for text in MOVES {
        game.play(rules::read_uci_move(&game.position, text).expect("a legal opening"));
    }
    let control = TimeControl::Clock { period_moves: None, base: CLOCK, increment: Duration::ZERO };
    player.new_game(&game, control)?;
    player.start_turn(&game, &ByColor::new_with(|side| Clock::new(control, &game, side)))?;
    if player.await_answer(Instant::now() + CLOCK)?.is_some() {
        // One that learns from its games writes its files now.
        player.end_game(KnownOutcome::Draw)?;
    }
    Ok(())
}
