//! Asks an engine for the score of every position of a game.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use shakmaty::{ByColor, Chess, KnownOutcome, Move, Position};

use crate::client::{self, Answer, Player};
use crate::clock::Clock;
use crate::rules::{self, Game};
use crate::{
    Ending, EngineError, EngineSpec, Launch, Opening, Protocol, Score, SearchReport, TimeControl,
};

/// An engine is told no more of a game's moves. No earlier position can recur under the fifty-move
/// rule, and sending every move would make the time grow with the square of the game's length.
const LONGEST_HISTORY: usize = 100;
/// Far beyond any engine's line, and it keeps a run of forced moves from growing without end.
const LONGEST_LINE: usize = 255;
/// How long an XBoard engine may take to obey `?`.
const OBEDIENCE: Duration = Duration::from_secs(1);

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
        let line = [played].into_iter().chain(self.line.iter().copied()).take(LONGEST_LINE);
        Self { score, line: line.collect() }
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

    /// Greater is better: a quick mate, a lead, a slow defeat, and last of all no score.
    fn merit(&self) -> Option<(i64, Reverse<i32>)> {
        let moves = |score| if let Score::Mate(moves) = score { moves } else { 0 };
        self.score.map(|score| (score.centipawns(), Reverse(moves(score))))
    }
}

pub struct Scorer<'a> {
    spec: &'a EngineSpec,
    launch: &'a Launch,
    control: TimeControl,
    /// When it is told to move, if its protocol cannot state the time that was asked for.
    cut_off: Option<Duration>,
    player: Box<dyn Player>,
}

impl<'a> Scorer<'a> {
    pub fn start(
        spec: &'a EngineSpec,
        launch: &'a Launch,
        control: TimeControl,
    ) -> Result<Self, EngineError> {
        let (control, cut_off) = match control {
            // XBoard's `st` takes whole seconds. With time to spare, no engine stops early.
            TimeControl::MoveTime(time)
                if spec.protocol == Protocol::Xboard && time.subsec_nanos() > 0 =>
            {
                let ample = Duration::from_secs(2 * time.as_secs() + 4);
                (TimeControl::MoveTime(ample), Some(time))
            }
            _ => (control, None),
        };
        Ok(Self { spec, launch, control, cut_off, player: client::start(spec, launch)? })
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
        let mut positions = vec![played.start.clone()];
        for (ply, &next) in played.moves.iter().enumerate() {
            positions.push(positions[ply].clone());
            positions[ply + 1].play_unchecked(next);
        }
        let history = if self.player.takes_any_position() { LONGEST_HISTORY } else { usize::MAX };
        let mut evaluations: Vec<Evaluation> = Vec::new();
        for plies in (0..=played.moves.len()).rev() {
            let first = plies.saturating_sub(history);
            let moves = played.moves[first..plies].to_vec();
            let game = Opening { start: positions[first].clone(), moves }.game();
            let as_played = played.moves.get(plies).zip(evaluations.last());
            let as_played = as_played.map(|(&next, after)| after.before(next));
            evaluations.push(self.evaluate_position(&game, as_played)?);
            on_position();
        }
        evaluations.reverse();
        Ok(evaluations)
    }

    /// The evaluation of each move that can follow `played`, best first, or else that of the end of
    /// the game. Each search begins with an empty table, so that no move gains from its place.
    pub fn rank(
        &mut self,
        played: &Opening,
        mut on_position: impl FnMut(),
    ) -> Result<Vec<Evaluation>, EngineError> {
        let (game, mut ranked) = (played.game(), Vec::new());
        for candidate in rules::legal_moves(&game.position) {
            let mut after = game.clone();
            after.play(candidate);
            self.player.new_game(&Game::new(&played.start), self.control)?;
            ranked.push(self.evaluate_position(&after, None)?.before(candidate));
            on_position();
        }
        if ranked.is_empty() {
            ranked.push(self.evaluate_position(&game, None)?);
        }
        ranked.sort_by_key(|it| Reverse(it.merit()));
        Ok(ranked)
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
        let answer = match self.cut_off {
            Some(time) => Some(self.cut_short(started + time)?),
            None => self.player.await_answer(started + waited)?,
        };
        let evaluation = match answer.ok_or(EngineError::Hung { awaited: "move", waited })? {
            Answer::Move(report) => self.read(&game.position, &report)?,
            Answer::Resignation | Answer::Claim(_) => Evaluation::default(),
        };
        if plays_on && !self.player.end_game(KnownOutcome::Draw)? {
            self.player = client::start(self.spec, self.launch)?;
        }
        Ok(evaluation)
    }

    fn cut_short(&mut self, deadline: Instant) -> Result<Answer, EngineError> {
        if let Some(answer) = self.player.await_answer(deadline)? {
            return Ok(answer);
        }
        self.player.hurry()?;
        self.player.await_answer(Instant::now() + OBEDIENCE)?.ok_or_else(|| {
            EngineError::Unsupported(
                "does not move when it is told to, and XBoard's st takes only whole seconds; \
                 pass a --movetime such as 1000"
                    .to_owned(),
            )
        })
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
        let (mut position, mut line) = (position.clone(), Vec::new());
        // A search too short to finish one iteration has only a bound.
        let mut score = report.score.or(report.bound);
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
