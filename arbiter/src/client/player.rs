//! What a game needs of an engine, whichever protocol it speaks.

use std::time::Instant;

use processes::Changes;
use shakmaty::{ByColor, Chess, KnownOutcome, Move};

use super::uci_player::UciPlayer;
use super::xboard::XboardPlayer;
use super::{EngineError, Launch, SearchReport};
use crate::clock::Clock;
use crate::rules::Game;
use crate::{EngineSpec, Protocol, TimeControl};

/// What an engine does on its turn.
pub enum Answer {
    Move(SearchReport),
    Resignation,
    /// It says that the game is over, or that the opponent's move is illegal.
    Claim(String),
}

pub trait Player: Send {
    fn pid(&self) -> u32;

    /// The calls by which its threads set a mask.
    fn changes(&self) -> Changes;

    fn name(&self) -> Option<&str>;

    /// Changes an option between games.
    fn set_option(&mut self, _name: &str, _value: &str) -> Result<(), EngineError> {
        Err(EngineError::Unsupported("cannot change an option between games".to_owned()))
    }

    /// Fails if the engine cannot play at `control`.
    fn check_control(&self, _control: TimeControl) -> Result<(), EngineError> {
        Ok(())
    }

    /// Whether a game may begin from a FEN.
    fn takes_any_position(&self) -> bool {
        true
    }

    fn new_game(&mut self, game: &Game, control: TimeControl) -> Result<(), EngineError>;

    /// Puts the engine on move, and says when its clock started.
    fn start_turn(&mut self, game: &Game, clocks: &ByColor<Clock>) -> Result<Instant, EngineError>;

    /// `None` at the deadline; the turn then goes on.
    fn await_answer(&mut self, deadline: Instant) -> Result<Option<Answer>, EngineError>;

    /// The move of ordinary chess that `text` names in this protocol.
    fn read_move(&self, position: &Chess, text: &str) -> Option<Move>;

    /// Asks for a move at once.
    fn hurry(&mut self) -> Result<(), EngineError>;

    /// Called when the engine's move has been played and the game goes on.
    fn end_turn(&mut self, game: &Game, clocks: &ByColor<Clock>) -> Result<(), EngineError>;

    /// Reads what it prints on the opponent's time, so that a full pipe cannot stall it.
    fn drain(&mut self) -> Result<(), EngineError>;

    /// Says whether the process can play another game.
    fn end_game(&mut self, outcome: KnownOutcome) -> Result<bool, EngineError>;
}

pub fn start(spec: &EngineSpec, launch: &Launch) -> Result<Box<dyn Player>, EngineError> {
    Ok(match spec.protocol {
        Protocol::Uci => Box::new(UciPlayer::start(spec, launch)?),
        Protocol::Xboard => {
            let player = XboardPlayer::start(spec, launch)?;
            launch.check_build(player.pid())?;
            Box::new(player)
        }
    })
}
