//! When the engine thinks, ponders or analyses, and what it does with the answer.

use std::time::Instant;

use super::{Activity, Message, XBoard, thinking};
use crate::board::{Color, Ending, Game, Move};
use crate::search::{Event, Limits, Report};

impl XBoard {
    /// Starts the search that the state calls for, if none is running, and answers pings.
    pub(super) fn resume(&mut self) {
        if self.activity == Activity::Idle
            && let Some(game) = self.game.clone()
        {
            if self.analyses {
                self.analyse(&game);
            } else if self.plays == Some(game.position().turn()) && !self.claim_result() {
                self.think(&game);
            }
        }
        if !matches!(self.activity, Activity::Thinking { .. }) {
            self.waiting_pings
                .drain(..)
                .for_each(|ping| self.output.line(format_args!("pong {ping}")));
        }
    }

    pub(super) fn think(&mut self, game: &Game) {
        let limits = self.clock.limits(game.plies(), self.engine.move_overhead());
        self.search(game, limits, Activity::Thinking { since: Instant::now() });
    }

    /// A client ends the analysis on seeing a depth or a node count, so output must keep coming.
    /// With no legal move there is only the answer, which is not held back.
    fn analyse(&mut self, game: &Game) {
        let has_moves = !game.position().legal_moves().is_empty();
        let limits = Limits { infinite: has_moves, restless: true, ..Limits::default() };
        self.search(game, limits, Activity::Analysing);
    }

    fn search(&mut self, game: &Game, limits: Limits, activity: Activity) {
        self.abandon_search();
        self.activity = activity;
        let (sender, number) = (self.sender.clone(), self.search_number);
        let listener = Box::new(move |event| _ = sender.send(Message::Search(number, event)));
        self.engine
            .go(game, limits, listener, |notice| self.output.line(format_args!("# {notice}")));
    }

    pub(super) fn abandon_search(&mut self) {
        self.search_number += 1;
        self.activity = Activity::Idle;
        self.engine.stop();
    }

    pub(super) fn hear(&mut self, event: Event) {
        let (Event::Progress(report) | Event::Answer(report)) = &event;
        if self.posts || self.analyses {
            self.post(report);
        }
        if let (Event::Answer(report), Activity::Thinking { since }) = (&event, self.activity) {
            self.activity = Activity::Idle;
            self.play(&report.lines[0].moves, since);
        }
    }

    fn post(&self, report: &Report) {
        let expected = match self.activity {
            Activity::Pondering { expected } => Some(expected),
            _ => None,
        };
        thinking::lines(report, expected).for_each(|line| self.output.line(line));
    }

    /// Plays the first move of `line`, and ponders on the second.
    fn play(&mut self, line: &[Move], thinking_since: Instant) {
        let (Some(game), Some(&best)) = (&mut self.game, line.first()) else { return };
        self.clock.spend(thinking_since.elapsed(), game.plies());
        game.play(best);
        self.output.line(format_args!("move {best}"));
        let mut ahead = game.clone();
        if !self.claim_result()
            && self.ponders
            && let Some(&expected) = line.get(1)
        {
            ahead.play(expected);
            let limits = self.clock.limits(ahead.plies(), self.engine.move_overhead());
            self.search(
                &ahead,
                Limits { ponder: true, ..limits },
                Activity::Pondering { expected },
            );
        }
    }

    /// Claims the result if the position on the board ends the game. Returns whether it does.
    fn claim_result(&mut self) -> bool {
        let Some(ending) = self.game.as_ref().and_then(Game::ending) else { return false };
        self.output.line(match ending {
            Ending::Checkmate { winner: Color::White } => "1-0 {White mates}",
            Ending::Checkmate { winner: Color::Black } => "0-1 {Black mates}",
            Ending::Stalemate => "1/2-1/2 {Stalemate}",
            Ending::Repetition => "1/2-1/2 {Draw by repetition}",
            Ending::FiftyMoves => "1/2-1/2 {Draw by the fifty-move rule}",
            Ending::InsufficientMaterial => "1/2-1/2 {Insufficient material}",
        });
        self.plays = None;
        true
    }
}
