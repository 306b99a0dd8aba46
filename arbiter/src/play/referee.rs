//! Plays one game and judges every move of it.

use std::time::{Duration, Instant};

use shakmaty::{ByColor, Color, KnownOutcome, Move, Position};

use super::Seat;
use super::adjudicate::adjudicate;
use crate::client::Answer;
use crate::clock::{Clock, Timing};
use crate::pgn::GameRecord;
use crate::position::fen;
use crate::rules::{self, Game};
use crate::text::excerpt;
use crate::{Ending, EngineError, Incident, SearchReport, Settings};

/// How far into a turn the engines are first inspected. The interval then doubles.
const FIRST_INSPECTION: Duration = Duration::from_millis(4);
/// The longest interval, which is also how often the output of a pondering opponent is read.
const LONGEST_INTERVAL: Duration = Duration::from_millis(50);

pub struct PlayedGame {
    pub record: GameRecord,
    pub game: Game,
    /// One for each move.
    pub reports: Vec<SearchReport>,
    /// One for each report.
    pub timings: Vec<Timing>,
}

/// Plays `game`, for which both seats are ready, to its end. `None` if it was interrupted.
pub fn play_game(
    number: u32,
    game: Game,
    mut seats: ByColor<&mut Seat>,
    settings: &Settings,
) -> Option<PlayedGame> {
    seats.iter_mut().for_each(|seat| seat.begin_game());
    let clocks = ByColor::new_with(|color| Clock::new(seats[color].control, &game, color));
    let (reports, timings) = (Vec::new(), Vec::new());
    let mut referee = Referee { number, game, reports, timings, clocks, seats, settings };
    let mut record = loop {
        match referee.turn() {
            Ok(None) => {}
            Ok(Some(record)) => break record,
            Err(EngineError::Interrupted) => return None,
            Err(error) => break referee.forfeit(Ending::of(&error), None, &error.to_string()),
        }
    };
    record.usage = ByColor::new_with(|color| referee.seats[color].usage(settings.max_memory_mib));
    for (color, seat) in referee.seats.zip_color() {
        let is_fatal = matches!(record.ending, Ending::Crash | Ending::Hang | Ending::FalseClaim);
        let has_failed = is_fatal && color == referee.game.position.turn();
        seat.end_game(KnownOutcome::from_winner(record.winner), has_failed);
    }
    Some(PlayedGame {
        record,
        game: referee.game,
        reports: referee.reports,
        timings: referee.timings,
    })
}

/// A game that is not played, because one side or both are absent. Each absence says why.
pub fn walkover(
    number: u32,
    game: Game,
    absences: ByColor<Option<(Ending, String)>>,
) -> PlayedGame {
    let winner = absences.find(Option::is_none);
    let side = winner.map_or(game.position.turn(), Color::other);
    let (ending, detail) = match &absences[side] {
        Some((ending, detail)) if winner.is_some() => (*ending, excerpt(detail)),
        _ => {
            let both_hung = absences.iter().flatten().all(|(ending, _)| *ending == Ending::Hang);
            let ending = if both_hung { Ending::Hang } else { Ending::Crash };
            (ending, "neither side could get ready".to_owned())
        }
    };
    let (engine, fen) = (GameRecord::engine_with(side, number), fen(&game.position));
    let incident =
        Incident { game: number, engine, ending, fen, played: None, captures: Vec::new(), detail };
    let (incident, usage) = (Some(incident), ByColor::default());
    let record = GameRecord { number, winner, ending, incident, fingerprint: 0, usage };
    PlayedGame { record, game, reports: Vec::new(), timings: Vec::new() }
}

struct Referee<'a> {
    number: u32,
    game: Game,
    reports: Vec<SearchReport>,
    timings: Vec<Timing>,
    clocks: ByColor<Clock>,
    seats: ByColor<&'a mut Seat>,
    settings: &'a Settings,
}

impl Referee<'_> {
    /// One move, and the record if it ends the game. An error is the fault of the side to move.
    fn turn(&mut self) -> Result<Option<GameRecord>, EngineError> {
        let side = self.game.position.turn();
        let clock = self.clocks[side];
        let allowance =
            clock.allowance() + Duration::from_millis(self.settings.time_margin_ms.into());
        let started = self.seats[side].start_turn(&self.game, &self.clocks)?;
        let report = match self.await_answer(side, started, allowance)? {
            Answer::Move(report) => report,
            Answer::Resignation => return Ok(Some(self.record(Ending::Resignation, Some(!side)))),
            Answer::Claim(claim) => {
                let detail = format!("said \"{claim}\", which the board does not bear out");
                return Ok(Some(self.forfeit(Ending::FalseClaim, None, &detail)));
            }
        };

        let timed = self.seats[side].end_turn(started + report.elapsed);
        let given_back = timed.given_back.min(report.elapsed);

        // Legality comes before the clock, so that lateness never hides a broken rule.
        let position = &self.game.position;
        let Some(played) = self.seats[side].player().read_move(position, &report.best_move) else {
            let detail = format!("played \"{}\", which is not a legal move", report.best_move);
            return Ok(Some(self.forfeit(Ending::IllegalMove, Some(report.best_move), &detail)));
        };
        if rules::declines_capture(position, played) {
            let san = rules::san(position, played);
            let detail =
                format!("played {}{san} when a capture was due", rules::move_number(position));
            let record = self.forfeit(Ending::DeclinedCapture, Some(san), &detail);
            // The move stays in the PGN, where an audit finds it too.
            self.play(played, report, given_back, timed.overtime);
            return Ok(Some(record));
        }
        if clock.is_timed() && report.elapsed - given_back > allowance {
            let detail = lateness(report.elapsed, allowance, given_back);
            let san = rules::san(position, played);
            return Ok(Some(self.forfeit(Ending::TimeLoss, Some(san), &detail)));
        }

        self.play(played, report, given_back, timed.overtime);
        let on_the_board = self.game.ending();
        let end =
            on_the_board.map(|ending| (ending, (ending == Ending::Checkmate).then_some(side)));
        if let Some((ending, winner)) = end.or(adjudicate(self.settings, &self.reports, side)) {
            return Ok(Some(self.record(ending, winner)));
        }
        // A failure off its turn shows again on its turn, and is judged then.
        _ = self.seats[side].player().end_turn(&self.game, &self.clocks);
        Ok(None)
    }

    /// An engine whose time is up is told to move. It is late if it does, and hung if it does not.
    fn await_answer(
        &mut self,
        side: Color,
        started: Instant,
        allowance: Duration,
    ) -> Result<Answer, EngineError> {
        if self.clocks[side].is_timed() {
            if let Some(answer) = self.wait(side, started + allowance)? {
                return Ok(answer);
            }
            self.seats[side].hurry()?;
        }
        let waited = allowance + self.seats[side].launch().patience;
        self.wait(side, started + waited)?.ok_or(EngineError::Hung { awaited: "move", waited })
    }

    /// The time that is given back postpones `due`.
    fn wait(&mut self, side: Color, due: Instant) -> Result<Option<Answer>, EngineError> {
        let (mut deadline, mut interval) = (due, FIRST_INSPECTION);
        loop {
            let until = deadline.min(Instant::now() + interval);
            if let Some(answer) = self.seats[side].player().await_answer(until)? {
                return Ok(Some(answer));
            }
            self.seats[side].inspect();
            self.seats[!side].inspect();
            _ = self.seats[!side].player().drain();
            interval = LONGEST_INTERVAL.min(2 * interval);
            if until == deadline {
                let now = Instant::now();
                deadline = due + self.seats[side].given_back();
                if deadline <= now {
                    return Ok(None);
                }
            }
        }
    }

    fn play(
        &mut self,
        played: Move,
        report: SearchReport,
        given_back: Duration,
        overtime: Duration,
    ) {
        let clock = &mut self.clocks[self.game.position.turn()];
        clock.charge(report.elapsed - given_back);
        clock.deduct(overtime);
        self.timings.push(clock.timing(given_back));
        self.game.play(played);
        self.reports.push(report);
    }

    fn record(&self, ending: Ending, winner: Option<Color>) -> GameRecord {
        GameRecord {
            number: self.number,
            winner,
            ending,
            incident: None,
            fingerprint: 0,
            usage: ByColor::default(),
        }
    }

    fn forfeit(&self, ending: Ending, played: Option<String>, detail: &str) -> GameRecord {
        let position = &self.game.position;
        let side = position.turn();
        // As in chess, a side that could never mate does not win on time.
        let is_drawn = ending == Ending::TimeLoss && position.has_insufficient_material(!side);
        let incident = Incident {
            game: self.number,
            engine: GameRecord::engine_with(side, self.number),
            ending,
            fen: fen(position),
            played,
            captures: rules::captures_in_san(position),
            detail: excerpt(detail),
        };
        GameRecord { incident: Some(incident), ..self.record(ending, (!is_drawn).then_some(!side)) }
    }
}

fn lateness(took: Duration, had: Duration, given_back: Duration) -> String {
    let [took, had, back] = [took, had, given_back].map(|time| time.as_secs_f64());
    match given_back.as_millis() {
        0 => format!("took {took:.3} s with {had:.3} s left"),
        _ => format!("took {took:.3} s with {had:.3} s left and {back:.3} s given back"),
    }
}
