//! Asks an engine for the score of every position of a game.

use std::time::Duration;

use shakmaty::{ByColor, Chess, KnownOutcome, Move, Position};

use crate::client::{self, Answer, Player};
use crate::clock::Clock;
use crate::rules::{self, Game};
use crate::{
    Ending, EngineError, EngineSpec, Launch, Opening, Protocol, Score, SearchReport, TimeControl,
};

/// What the side to move can expect.
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    /// `None` if the engine gave none.
    pub score: Option<Score>,
    /// The best line, as far as it obeys the rule.
    pub line: Vec<Move>,
}

impl Evaluation {
    /// The same, seen from before the move that was `played` to get here.
    pub fn before(&self, played: Move) -> Self {
        let score = self.score.map(|score| match score {
            Score::Centipawns(centipawns) => Score::Centipawns(centipawns.saturating_neg()),
            Score::Mate(moves @ 1..) => Score::Mate(-moves),
            Score::Mate(moves) => Score::Mate(1_i32.saturating_sub(moves)),
        });
        Self { score, line: [&[played], &self.line[..]].concat() }
    }

    pub fn mates_in(&self) -> Option<u32> {
        match self.score? {
            Score::Mate(moves @ 1..) => Some(moves.unsigned_abs()),
            _ => None,
        }
    }

    pub fn is_mated(&self) -> bool {
        matches!(self.score, Some(Score::Mate(..=0)))
    }
}

pub struct Scorer<'a> {
    spec: &'a EngineSpec,
    launch: &'a Launch,
    control: TimeControl,
    player: Box<dyn Player>,
}

impl<'a> Scorer<'a> {
    pub fn start(
        spec: &'a EngineSpec,
        launch: &'a Launch,
        control: TimeControl,
    ) -> Result<Self, EngineError> {
        Ok(Self { spec, launch, control, player: client::start(spec, launch)? })
    }

    pub fn engine_name(&self) -> Option<&str> {
        self.player.name()
    }

    /// One evaluation for each position, from the first. They are made from the last, so that the
    /// engine's table already knows how the game went on.
    pub fn evaluate(
        &mut self,
        played: &Opening,
        mut on_position: impl FnMut(),
    ) -> Result<Vec<Evaluation>, EngineError> {
        self.player.new_game(&Game::new(&played.start), self.control)?;
        let mut evaluations: Vec<Evaluation> = Vec::new();
        for plies in (0..=played.moves.len()).rev() {
            let moves = played.moves[..plies].to_vec();
            let game = Opening { start: played.start.clone(), moves }.game();
            let as_played = played.moves.get(plies).zip(evaluations.last());
            let as_played = as_played.map(|(&next, after)| after.before(next));
            evaluations.push(self.evaluate_position(&game, as_played)?);
            on_position();
        }
        evaluations.reverse();
        Ok(evaluations)
    }

    /// `as_played` is the evaluation of the game's next move, if it has one.
    fn evaluate_position(
        &mut self,
        game: &Game,
        as_played: Option<Evaluation>,
    ) -> Result<Evaluation, EngineError> {
        let Some(as_played) = as_played else {
            let over = |score| Ok(Evaluation { score: Some(score), line: Vec::new() });
            return match game.ending() {
                Some(Ending::Checkmate) => over(Score::Mate(0)),
                Some(_) => over(Score::Centipawns(0)),
                None => self.search(game),
            };
        };
        if rules::legal_moves(&game.position).len() == 1 {
            return Ok(as_played);
        }
        let searched = self.search(game)?;
        // The game may have found a mate that the engine did not, or a quicker one.
        let is_quicker = |played| searched.mates_in().is_none_or(|found| played < found);
        Ok(if as_played.mates_in().is_some_and(is_quicker) { as_played } else { searched })
    }

    fn search(&mut self, game: &Game) -> Result<Evaluation, EngineError> {
        // XBoard's engines only play on, so each position is a game of its own.
        let plays_on = self.spec.protocol == Protocol::Xboard;
        if plays_on {
            self.player.new_game(game, self.control)?;
        }
        let clocks = ByColor::new_with(|side| Clock::new(self.control, game, side));
        let waited: Duration = clocks.white.allowance() + self.launch.patience;
        let started = self.player.start_turn(game, &clocks)?;
        let answer = self.player.await_answer(started + waited)?;
        let evaluation = match answer.ok_or(EngineError::Hung { awaited: "move", waited })? {
            Answer::Move(report) => self.read(&game.position, &report)?,
            Answer::Resignation | Answer::Claim(_) => Evaluation::default(),
        };
        if plays_on && !self.player.end_game(KnownOutcome::Draw)? {
            self.player = client::start(self.spec, self.launch)?;
        }
        Ok(evaluation)
    }

    fn read(&self, position: &Chess, report: &SearchReport) -> Result<Evaluation, EngineError> {
        let best = self.player.read_move(position, &report.best_move);
        let best = best.filter(|&best| !rules::declines_capture(position, best)).ok_or_else(|| {
            EngineError::Unsupported(format!(
                "answered {:?}, which the rules do not allow, in {}; an engine of ordinary chess \
                 needs root-filter=true",
                report.best_move,
                crate::position::fen(position)
            ))
        })?;
        let (mut position, mut line, mut score) = (position.clone(), Vec::new(), report.score);
        // XBoard's lines may have move numbers.
        let words = report.line.split([' ', '\t', '.']);
        for word in words.filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit())) {
            let Some(next) = self.player.read_move(&position, word) else { break };
            if rules::declines_capture(&position, next) {
                // A mate of ordinary chess is none in this game.
                score = score.filter(|score| matches!(score, Score::Centipawns(_)));
                break;
            }
            position.play_unchecked(next);
            line.push(next);
        }
        Ok(Evaluation { score, line: if line.first() == Some(&best) { line } else { vec![best] } })
    }
}
