//! Simultaneous games, each at a table with its own engines, cores and thread.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use cores::CoreChoice;
use shakmaty::ByColor;

use super::placement::{Placement, TableCores};
use super::schedule::Schedule;
use super::{Match, MatchError};
use crate::pgn::{self, GameRecord};
use crate::play::{PlayedGame, Seat, play_game};
use crate::rules::Game;
use crate::{EngineError, EngineSpec, Launch, Summary, TimeControl};

pub struct Table([Seat; 2]);

pub struct Finished {
    pub played: PlayedGame,
    controls: ByColor<TimeControl>,
    /// Each with the engine that it concerns.
    pub warnings: Vec<(usize, String)>,
}

impl Finished {
    pub fn pgn(&self, summary: &Summary) -> String {
        let engine = |color| GameRecord::engine_with(color, self.played.record.number);
        let names = ByColor::new_with(|color| summary.engines[engine(color)].name.as_str());
        pgn::render(&self.played, names, self.controls)
    }
}

fn blame(spec: &EngineSpec) -> impl FnOnce(EngineError) -> MatchError {
    |cause| MatchError::Engine { command: spec.command.clone(), cause }
}

impl Table {
    pub fn start(game_match: &Match, cores: &TableCores) -> Result<Self, MatchError> {
        let seat = |engine: usize| {
            let spec = &game_match.engines[engine];
            let control = spec.time_control.or(game_match.settings.time_control);
            let missing =
                || MatchError::Settings(format!("{:?} has no time control", spec.command));
            let mut launch = Launch::new(&spec.command);
            launch.cores = cores.as_ref().map(|seats| seats[engine].clone());
            let choice = launch.cores.clone().map_or(CoreChoice::Unpinned, CoreChoice::Pinned);
            launch.announce_cores(&choice);
            launch.folder = spec.folder.clone();
            launch.patience = game_match.patience;
            launch.interrupt = game_match.interrupt.clone();
            Seat::start(spec, launch, control.ok_or_else(missing)?).map_err(blame(spec))
        };
        Ok(Self([seat(0)?, seat(1)?]))
    }

    pub fn engine_names(&mut self) -> [Option<String>; 2] {
        self.0.each_mut().map(|seat| seat.player().name().map(str::to_owned))
    }

    /// `None` if it was interrupted.
    fn play(
        &mut self,
        game_match: &Match,
        number: u32,
        game: Game,
    ) -> Option<Result<Finished, MatchError>> {
        for (seat, spec) in self.0.iter_mut().zip(&game_match.engines) {
            match seat.new_game(&game) {
                Ok(()) => {}
                Err(EngineError::Interrupted) => return None,
                Err(cause) => return Some(Err(blame(spec)(cause))),
            }
        }
        let [white, black] = self.0.each_mut();
        let seats = ByColor { white, black };
        let seats = if number.is_multiple_of(2) { seats.into_swapped() } else { seats };
        let controls = ByColor::new_with(|color| seats[color].control);
        let played = play_game(number, game, seats, &game_match.settings)?;
        let warnings = self.0.iter_mut().enumerate().flat_map(|(engine, seat)| {
            seat.warnings.drain(..).map(move |warning| (engine, warning))
        });
        Some(Ok(Finished { played, controls, warnings: warnings.collect() }))
    }
}

/// Plays the `pending` games until `record` says that the match is over.
///
/// Games in progress then run to their end and are recorded too, as they are after an error.
pub fn play_all(
    game_match: &Match,
    placement: &Placement,
    tables: Vec<Table>,
    schedule: &Schedule,
    pending: &[u32],
    mut record: impl FnMut(Finished) -> Result<bool, MatchError>,
) -> Result<(), MatchError> {
    let inherited = cores::allowed()?;
    placement.spare.as_ref().map(cores::pin_current_thread).transpose()?;
    let (next, is_over) = (&AtomicUsize::new(0), &AtomicBool::new(false));
    let outcome = thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for (index, mut table) in tables.into_iter().enumerate() {
            let sender = sender.clone();
            scope.spawn(move || {
                // Where the referee runs changes no result, so a refusal is not worth stopping for.
                _ = placement.referee_cores(index).as_ref().map(cores::pin_current_thread);
                while !is_over.load(Ordering::Relaxed)
                    && let Some(&number) = pending.get(next.fetch_add(1, Ordering::Relaxed))
                    && let Some(finished) = table.play(game_match, number, schedule.opening(number))
                {
                    // Waiting until it is on disk means that a kill can lose no finished game but this one.
                    let (recorded, until_recorded) = mpsc::channel::<()>();
                    _ = sender.send((finished, recorded));
                    _ = until_recorded.recv();
                }
            });
        }
        drop(sender);
        let mut outcome = Ok(());
        for (finished, _recorded) in receiver {
            let step = finished.and_then(&mut record);
            is_over.fetch_or(!matches!(step, Ok(false)), Ordering::Relaxed);
            outcome = outcome.and(step.map(drop));
        }
        outcome
    });
    cores::pin_current_thread(&inherited)?;
    outcome
}
