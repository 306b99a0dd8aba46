//! Single searches over XBoard protocol 2, each of which is the first move of a game.

use std::time::{Duration, Instant};

use shakmaty::Position;

use super::{XboardPlayer, unsupported};
use crate::client::features::Features;
use crate::client::player::{Answer, Player};
use crate::client::xboard_lines::read_line;
use crate::client::{EngineError, SearchReport};
use crate::rules::Game;
use crate::text::excerpt;
use crate::{Limit, TimeControl};

/// An engine that ignores `?` ends an endless search after this.
const ENDLESS_CLOCK: Duration = Duration::from_secs(2);

impl XboardPlayer {
    pub fn features(&self) -> &Features {
        &self.features
    }

    /// Sets `game` up, so that only `go` is left to send.
    pub fn prepare_search(&mut self, game: &Game, limit: Limit) -> Result<(), EngineError> {
        let clock = if limit == Limit::Endless { ENDLESS_CLOCK } else { limit.allowance() };
        // Many engines read only whole seconds.
        let seconds = clock.as_millis().div_ceil(1000).max(1) as u64;
        let control = match limit {
            Limit::Nodes(nodes) => TimeControl::Nodes(nodes),
            _ => TimeControl::MoveTime(Duration::from_secs(seconds)),
        };
        match self.features.is_on("setboard") {
            true => self.new_game(&Game::new(&game.position), control)?,
            false => self.new_game(game, control)?,
        }
        if let Limit::Work { depth: Some(plies), .. } = limit {
            self.process.send(&format!("sd {plies}"))?;
        }
        // An engine that does not know `st` goes by this.
        if !self.features.is_off("time") {
            self.process.send(&format!("time {0}\notim {0}", seconds * 100))?;
        }
        self.side = Some(game.position.turn());
        self.synchronise(|_| {})
    }

    /// Says when its clock started.
    pub fn start_search(&mut self) -> Result<Instant, EngineError> {
        self.report = SearchReport::default();
        // Without ping, lines of the last search may still be waiting.
        let is_objection = |line: &str| {
            line.starts_with("Illegal")
                && self.sent_move.as_ref().is_some_and(|it| line.contains(it))
        };
        let objection = self
            .process
            .read_until(Instant::now(), |line| is_objection(line).then(|| excerpt(line)))?;
        if let Some(said) = objection {
            return Err(unsupported(&format!("answered {said:?} to the moves of a position")));
        }
        self.turn_started = Instant::now();
        self.process.send("go")?;
        Ok(self.turn_started)
    }

    /// `None` at the deadline. A resignation is an answer with no move.
    pub fn await_search(&mut self, deadline: Instant) -> Result<Option<SearchReport>, EngineError> {
        let Some(side) = self.side else { return Ok(None) };
        let (report, started) = (&mut self.report, self.turn_started);
        let answer = self.process.read_until(deadline, |line| {
            let earlier = report.nodes;
            let answer = read_line(line, side, self.sent_move.as_deref(), report);
            if report.nodes.is_some() && (report.nodes != earlier || report.nodes_elapsed.is_none())
            {
                report.nodes_elapsed = Some(started.elapsed());
            }
            answer
        })?;
        let report = match answer {
            None => return Ok(None),
            Some(Answer::Move(report)) => report,
            Some(Answer::Resignation) => std::mem::take(report),
            Some(Answer::Claim(claim)) => {
                return Err(unsupported(&format!("answered {claim:?} in place of a move")));
            }
        };
        Ok(Some(SearchReport { elapsed: started.elapsed(), ..report }))
    }

    /// Whether it has given a node count in this search.
    pub fn is_counting(&self) -> bool {
        self.report.nodes > Some(0)
    }
}
