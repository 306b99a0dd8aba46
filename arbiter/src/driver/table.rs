//! A table plays one game after another, on its own cores and thread.

use std::fs;

use shakmaty::{ByColor, Chess, Color};
use stats::{Warning, WarningKind};

use super::hall::Hall;
use super::placement::TableCores;
use super::suspension::despite_suspensions;
use super::{Format, MatchError, Setup};
use crate::client::Transcript;
use crate::pgn::{self, GameRecord};
use crate::play::{PlayedGame, Seat, play_game, walkover};
use crate::text::excerpt;
use crate::{Ending, EngineError, Incident, Protocol, TimeControl};

/// An engine that thinks itself on another board breaks a rule within about this many plies.
const CONFUSION_PLIES: usize = 12;

/// The forfeits that a suspension could have caused.
const SUSPECT_ENDINGS: [Ending; 3] = [Ending::TimeLoss, Ending::Crash, Ending::Hang];

pub struct Table {
    cores: TableCores,
    /// The pairing's first and second engine, where they are running.
    seats: [Option<Seat>; 2],
    pairing: [usize; 2],
    transcript: Transcript,
}

pub struct Finished {
    played: PlayedGame,
    engines: ByColor<usize>,
    controls: ByColor<TimeControl>,
    /// Each continues a sentence that starts with the name of an engine.
    engine_warnings: Vec<(usize, String)>,
    other_warnings: Vec<Warning>,
}

impl Finished {
    pub fn pgn(&self, event: &str, setup: &Setup) -> String {
        pgn::render(&self.played, event, self.engines.map(|it| setup.name(it)), self.controls)
    }

    pub fn warnings(&self, setup: &Setup) -> Vec<Warning> {
        let named = self.engine_warnings.iter().map(|(engine, warning)| {
            Warning::new(WarningKind::Engine, format!("{} {warning}.", setup.name(*engine)))
        });
        named.chain(self.other_warnings.iter().cloned()).collect()
    }
}

impl Table {
    pub fn new(cores: TableCores) -> Self {
        Self { cores, seats: [None, None], pairing: [0, 1], transcript: Transcript::default() }
    }

    /// Starts the engines of game `number` ahead of it, and gives their own names.
    pub fn start(&mut self, hall: &Hall, number: u32) -> Result<Vec<Option<String>>, MatchError> {
        let mut names = vec![None, None];
        for (place, name) in names.iter_mut().enumerate() {
            match self.seat(hall, number, place) {
                Ok(seat) => *name = seat.player().name().map(str::to_owned),
                Err(cause) => {
                    self.write_log(hall, number, None)?;
                    return Err(hall.contestants[self.pairing[place]].blame(cause));
                }
            }
        }
        Ok(names)
    }

    /// `None` if it was interrupted, or an entrant is barred.
    pub fn play(&mut self, hall: &Hall, number: u32) -> Result<Option<Finished>, MatchError> {
        if hall.fixtures.pairing(number).players.iter().any(|&it| hall.contestants[it].is_barred())
        {
            return Ok(None);
        }
        let mut attempts = 0;
        let outcome = despite_suspensions(
            || {
                attempts += 1;
                if attempts > 1 {
                    self.seats = [None, None];
                }
                self.play_once(hall, number)
            },
            |outcome| match outcome {
                Ok(played) => {
                    played.as_ref().is_some_and(|it| SUSPECT_ENDINGS.contains(&it.record.ending))
                }
                Err(_) => true,
            },
        );
        let fact = format!("The run was suspended, so game {number} was played again.");
        let note = (attempts > 1).then(|| Warning::new(WarningKind::Suspended, fact));
        let played = outcome.as_ref().ok().and_then(Option::as_ref);
        self.write_log(hall, number, played.and_then(|it| it.record.incident.as_ref()))?;
        Ok(outcome?.map(|played| self.finish(hall, played, note)))
    }

    fn seat(&mut self, hall: &Hall, number: u32, place: usize) -> Result<&mut Seat, EngineError> {
        let pairing = hall.fixtures.pairing(number).players;
        // No entrant is left running beside a game that is not its own.
        if std::mem::replace(&mut self.pairing, pairing) != pairing {
            self.seats = [None, None];
        }
        let cores = self.cores.as_ref().map(|cores| cores[place].clone());
        let transcript = hall.plan.venue.log.then(|| self.transcript.for_seat(place));
        let seat = match self.seats[place].take() {
            Some(seat) => seat,
            None => hall.contestants[pairing[place]].start(cores, transcript)?,
        };
        Ok(self.seats[place].insert(seat))
    }

    fn play_once(&mut self, hall: &Hall, number: u32) -> Result<Option<PlayedGame>, MatchError> {
        let game = hall.openings.of_game(number, hall.fixtures);
        let contestants =
            hall.fixtures.pairing(number).players.map(|engine| &hall.contestants[engine]);
        let mut absences = contestants.map(|contestant| contestant.absence.clone());
        let options = hall.coach.map(|coach| coach.options(number)).unwrap_or_default();
        for place in (0..2).filter(|_| contestants.iter().all(|it| it.absence.is_none())) {
            let ready = self.seat(hall, number, place).and_then(|seat| {
                seat.change_options(&options[place])?;
                seat.new_game(&game)
            });
            match ready {
                Ok(()) => {}
                Err(EngineError::Interrupted) => return Ok(None),
                Err(EngineError::Rebuilt(file)) if hall.plan.format != Format::Match => {
                    contestants[place].bar(file);
                    return Ok(None);
                }
                Err(cause) if hall.plan.format != Format::Match && cause.is_engines_fault() => {
                    let detail = format!("could not get ready: {cause}");
                    (absences[place], self.seats[place]) =
                        (Some((Ending::of(&cause), detail)), None);
                }
                Err(cause) => return Err(contestants[place].blame(cause)),
            }
        }
        Ok(match (&mut self.seats, &absences) {
            ([Some(first), Some(second)], [None, None]) => {
                let seats = by_colour([first, second], number);
                play_game(number, game, seats, &hall.plan.settings)
            }
            _ => Some(walkover(number, game, by_colour(absences, number))),
        })
    }

    fn finish(&mut self, hall: &Hall, played: PlayedGame, note: Option<Warning>) -> Finished {
        let number = played.record.number;
        let mut engine_warnings = Vec::new();
        for (seat, engine) in self.seats.iter_mut().zip(self.pairing) {
            let warnings = seat.iter_mut().flat_map(|seat| seat.warnings.drain(..));
            engine_warnings.extend(warnings.map(|warning| (engine, warning)));
        }
        let pairing = hall.fixtures.pairing(number).players;
        if let Some(engine) = played.record.incident.as_ref().map(|it| pairing[it.engine]) {
            let protocol = hall.contestants[engine].spec.protocol;
            engine_warnings.extend(setboard_hint(&played, protocol).map(|hint| (engine, hint)));
        }
        let engines = by_colour(pairing, number);
        let controls = engines.map(|engine| hall.contestants[engine].control);
        let other_warnings =
            note.into_iter().chain(hall.openings.reuse_warning(hall.fixtures.round(number)));
        let other_warnings = other_warnings.collect();
        Finished { played, engines, controls, engine_warnings, other_warnings }
    }

    fn write_log(
        &self,
        hall: &Hall,
        number: u32,
        forfeit: Option<&Incident>,
    ) -> Result<(), store::Error> {
        let Some(path) = hall.log_path(number) else { return Ok(()) };
        let engines = by_colour(hall.fixtures.pairing(number).players, number);
        let mut lines = Vec::from(Color::ALL.map(|side| {
            format!("# {side}: {}", excerpt(&hall.contestants[engines[side]].spec.command))
        }));
        lines
            .push("# < is sent to the engine, > is its output, ! is its standard error".to_owned());
        lines.extend(self.transcript.take_lines(|time, place| {
            let side = Color::from_white(GameRecord::engine_with(Color::White, number) == place);
            format!("{time:.6} {side} ")
        }));
        lines.extend(forfeit.map(|it| format!("# {}: {}", it.ending, it.detail)));
        let folder = path.with_file_name("");
        fs::create_dir_all(&folder).map_err(store::Error::io("create", &folder))?;
        fs::write(&path, lines.join("\n") + "\n").map_err(store::Error::io("write", &path))
    }
}

/// The things of a pairing's first and second engine, by their colours in game `number`.
pub fn by_colour<T>([white, black]: [T; 2], number: u32) -> ByColor<T> {
    let odd_game = ByColor { white, black };
    if number.is_multiple_of(2) { odd_game.into_swapped() } else { odd_game }
}

fn setboard_hint(played: &PlayedGame, protocol: Protocol) -> Option<String> {
    let is_likely = protocol == Protocol::Xboard
        && played.game.start != Chess::default()
        && played.record.ending.is_violation()
        && played.reports.len() <= CONFUSION_PLIES;
    let hint = "broke a rule soon after setboard, which it may be ignoring; the default book, a \
        book in PGN and --openings startpos need no setboard";
    is_likely.then(|| hint.to_owned())
}
