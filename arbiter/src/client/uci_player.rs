//! Whole games over UCI: clocks, pondering and the root filter.

use std::time::Instant;

use processes::Changes;
use shakmaty::uci::UciMove;
use shakmaty::{ByColor, Chess, Color, KnownOutcome, Move, Position};

use super::player::{Answer, Player};
use super::{EngineError, Launch, UciEngine};
use crate::clock::Clock;
use crate::position::fen;
use crate::rules::{self, Game};
use crate::{EngineSpec, Limit, TimeControl};

pub struct UciPlayer {
    engine: UciEngine,
    root_filter: bool,
    may_ponder: bool,
    /// The reply that came with its last move.
    expected_reply: Option<String>,
    pondering_on: Option<Move>,
}

impl UciPlayer {
    pub fn start(spec: &EngineSpec, launch: &Launch) -> Result<Self, EngineError> {
        let mut engine = UciEngine::start(launch)?;
        if spec.ponder && engine.option("Ponder").is_some() {
            engine.set_option("Ponder", "true")?;
        }
        for (name, value) in &spec.options {
            engine.set_option(name, value)?;
        }
        let (root_filter, may_ponder) = (spec.root_filter, spec.ponder);
        Ok(Self { engine, root_filter, may_ponder, expected_reply: None, pondering_on: None })
    }

    fn go(&mut self, game: &Game, clocks: &ByColor<Clock>) -> Result<(), EngineError> {
        let mut position = match game.start == Chess::default() {
            true => "position startpos".to_owned(),
            false => format!("position fen {}", fen(&game.start)),
        };
        append_moves(&mut position, " moves", &game.moves);
        let mut go = go_command(game.position.turn(), clocks);
        if self.pondering_on.is_some() {
            go += " ponder";
        }
        if self.root_filter {
            append_moves(&mut go, " searchmoves", &game.position.capture_moves());
        }
        self.engine.go(&position, &go)
    }

    fn stop_pondering(&mut self) -> Result<(), EngineError> {
        if self.pondering_on.take().is_some() {
            self.hurry()?;
            let discarded =
                self.engine.await_move(Instant::now() + self.engine.process.patience)?;
            discarded.ok_or(self.engine.process.hung("bestmove after stop"))?;
        }
        Ok(())
    }
}

impl Player for UciPlayer {
    fn pid(&self) -> u32 {
        self.engine.pid()
    }

    fn changes(&self) -> Changes {
        self.engine.process.changes()
    }

    fn name(&self) -> Option<&str> {
        self.engine.name()
    }

    fn set_option(&mut self, name: &str, value: &str) -> Result<(), EngineError> {
        self.engine.set_option(name, value)
    }

    fn new_game(&mut self, _: &Game, _: TimeControl) -> Result<(), EngineError> {
        self.engine.new_game()
    }

    fn start_turn(&mut self, game: &Game, clocks: &ByColor<Clock>) -> Result<Instant, EngineError> {
        if self.pondering_on.take_if(|guess| game.moves.last() == Some(guess)).is_some() {
            self.engine.send_timed("ponderhit")?;
        } else {
            self.stop_pondering()?;
            self.go(game, clocks)?;
        }
        Ok(self.engine.search_started)
    }

    fn await_answer(&mut self, deadline: Instant) -> Result<Option<Answer>, EngineError> {
        let report = self.engine.await_move(deadline)?;
        self.expected_reply = report.as_ref().and_then(|report| report.ponder_move.clone());
        Ok(report.map(Answer::Move))
    }

    fn read_move(&self, position: &Chess, text: &str) -> Option<Move> {
        rules::read_uci_move(position, text)
    }

    fn hurry(&mut self) -> Result<(), EngineError> {
        self.engine.process.send("stop")
    }

    fn end_turn(&mut self, game: &Game, clocks: &ByColor<Clock>) -> Result<(), EngineError> {
        let guess = self.expected_reply.take().filter(|_| self.may_ponder);
        let guess = guess.and_then(|text| self.read_move(&game.position, &text));
        if let Some(guess) = guess.filter(|&guess| !rules::declines_capture(&game.position, guess))
        {
            let mut imagined = game.clone();
            imagined.play(guess);
            if imagined.ending().is_none() {
                self.pondering_on = Some(guess);
                self.go(&imagined, clocks)?;
            }
        }
        Ok(())
    }

    fn drain(&mut self) -> Result<(), EngineError> {
        // An engine that answers before it is told to is simply asked again on its turn.
        if self.pondering_on.is_some() && self.engine.await_move(Instant::now())?.is_some() {
            self.pondering_on = None;
        }
        Ok(())
    }

    fn end_game(&mut self, _: KnownOutcome) -> Result<bool, EngineError> {
        self.stop_pondering().map(|()| true)
    }
}

pub(super) fn append_moves(command: &mut String, keyword: &str, moves: &[Move]) {
    if !moves.is_empty() {
        command.push_str(keyword);
    }
    for &played in moves {
        command.push(' ');
        UciMove::from_standard(played).append_to_string(command);
    }
}

fn go_command(side: Color, clocks: &ByColor<Clock>) -> String {
    match clocks[side].control {
        TimeControl::MoveTime(time) => Limit::MoveTime(time).go_command(),
        TimeControl::Nodes(nodes) => Limit::Nodes(nodes).go_command(),
        TimeControl::Clock { .. } => {
            let [white, black] =
                [Color::White, Color::Black].map(|of| Clock::shown(clocks, of, side));
            // Some engines read a time of 0 as no limit.
            let [wtime, btime] = [white, black].map(|clock| clock.left.as_millis().max(1));
            let [winc, binc] = [white, black].map(|clock| clock.increment().as_millis());
            let period = clocks[side].moves_to_go().map(|moves| format!(" movestogo {moves}"));
            let period = period.unwrap_or_default();
            format!("go wtime {wtime} btime {btime} winc {winc} binc {binc}{period}")
        }
    }
}
