//! What all the tables of one run share: its engines, games and cores.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{OnceLock, mpsc};
use std::thread;

use cores::{CoreChoice, CoreSet};
use processes::Build;
use stats::{Warning, WarningKind};

use super::fixtures::Fixtures;
use super::openings::Openings;
use super::placement::Placement;
use super::table::{Finished, Table};
use super::{Coach, MatchError, Participant, Plan, Roster};
use crate::client::Transcript;
use crate::play::Seat;
use crate::{Ending, EngineError, EngineSpec, Launch, Protocol, TimeControl};

const LOG_FOLDER: &str = "logs";

/// An engine as a run starts it, again and again.
pub struct Contestant {
    pub spec: EngineSpec,
    pub control: TimeControl,
    launch: Launch,
    /// Set if it is known not to start, so that no game waits for it.
    pub absence: Option<(Ending, String)>,
    changed_file: OnceLock<String>,
}

impl Contestant {
    /// It is held to the build that its earlier games were played with.
    pub fn new(
        plan: &Plan,
        Participant { spec, build, .. }: &Participant,
    ) -> Result<Self, MatchError> {
        let missing = || MatchError::Settings(format!("{:?} has no time control", spec.command));
        let control = spec.time_control.or(plan.settings.time_control).ok_or_else(missing)?;
        let mut launch = plan.venue.launch(spec);
        launch.memory_limit_mib = plan.settings.max_memory_mib;
        launch.hold_to_build(build.clone());
        Ok(Self {
            spec: spec.clone(),
            control,
            launch,
            absence: None,
            changed_file: OnceLock::new(),
        })
    }

    pub fn all(plan: &Plan, roster: &Roster) -> Result<Vec<Self>, MatchError> {
        roster.players.iter().map(|player| Self::new(plan, player)).collect()
    }

    /// Leaves its games unplayed, because this `file` is not the one that it began with.
    pub fn bar(&self, file: String) {
        _ = self.changed_file.set(file);
    }

    pub fn is_barred(&self) -> bool {
        self.changed_file.get().is_some()
    }

    pub fn start(
        &self,
        cores: Option<CoreSet>,
        transcript: Option<Transcript>,
    ) -> Result<Seat, EngineError> {
        let mut launch = self.launch.clone();
        launch.announce_cores(&cores.clone().map_or(CoreChoice::Unpinned, CoreChoice::Pinned));
        (launch.cores, launch.transcript) = (cores, transcript);
        Seat::start(&self.spec, launch, self.control)
    }

    pub fn build(&self) -> Build {
        self.launch.build()
    }

    pub fn blame(&self, cause: EngineError) -> MatchError {
        MatchError::Engine { command: self.spec.command.clone(), cause }
    }

    fn clock_warning(&self, name: &str) -> Option<Warning> {
        let (what, time) = match self.control {
            TimeControl::MoveTime(time) => ("time for a move", time),
            TimeControl::Clock { increment, .. } => ("increment", increment),
            TimeControl::Nodes(_) => return None,
        };
        (self.spec.protocol == Protocol::Xboard && time.subsec_nanos() > 0).then(|| {
            let fact = format!(
                "{name} speaks XBoard, which promises only whole seconds, so it may misread its \
                 {what} of {} s.",
                time.as_secs_f64()
            );
            Warning::new(WarningKind::Engine, fact).advising("Give it a whole number.")
        })
    }
}

pub struct Hall<'a> {
    pub contestants: Vec<Contestant>,
    pub plan: &'a Plan,
    pub fixtures: &'a Fixtures,
    pub openings: &'a Openings<'a>,
    pub placement: &'a Placement,
    pub folder: &'a Path,
    pub coach: Option<&'a dyn Coach>,
}

impl Hall<'_> {
    /// As many as can be kept busy.
    pub fn tables(&self, games: usize) -> Vec<Table> {
        self.placement.tables.iter().take(games).cloned().map(Table::new).collect()
    }

    /// What is unfair before a game is played.
    pub fn warnings(&self, roster: &Roster) -> Vec<Warning> {
        let of_clock = |&it: &usize| self.contestants[it].clock_warning(&roster.players[it].name);
        roster.list.iter().filter_map(of_clock).chain(self.placement.warning.clone()).collect()
    }

    pub fn require_none_barred(&self, roster: &Roster) -> Result<(), MatchError> {
        let barred = self.contestants.iter().zip(&roster.players).filter_map(|(it, player)| {
            Some(format!(
                "{} has changed since {:?} began to play",
                it.changed_file.get()?,
                player.name
            ))
        });
        let barred = Vec::from_iter(barred);
        if barred.is_empty() { Ok(()) } else { Err(MatchError::Changed(barred.join(", and "))) }
    }

    pub fn log_path(&self, number: u32) -> Option<PathBuf> {
        self.plan.venue.log.then(|| self.folder.join(LOG_FOLDER).join(format!("game-{number}.log")))
    }

    /// Plays the `pending` games until `record` says that the run is over.
    ///
    /// Games in progress then run to their end and are recorded too, as they are after an error.
    pub fn play_all(
        &self,
        tables: Vec<Table>,
        pending: &[u32],
        mut record: impl FnMut(Finished) -> Result<bool, MatchError>,
    ) -> Result<(), MatchError> {
        let (placement, inherited) = (self.placement, cores::allowed()?);
        placement.spare.as_ref().map(cores::pin_current_thread).transpose()?;
        let (next, is_over) = (&AtomicUsize::new(0), &AtomicBool::new(false));
        let outcome = thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            let mut outcome = Ok(());
            for (index, mut table) in tables.into_iter().enumerate() {
                let sender = sender.clone();
                let referee = thread::Builder::new().spawn_scoped(scope, move || {
                    // Where the referee runs changes no result, so a refusal is not worth stopping for.
                    _ = placement.referee_cores(index).as_ref().map(cores::pin_current_thread);
                    while !is_over.load(Ordering::Relaxed)
                        && !self.plan.venue.interrupt.load(Ordering::Relaxed)
                        && let Some(&number) = pending.get(next.fetch_add(1, Ordering::Relaxed))
                    {
                        let Some(finished) = table.play(self, number).transpose() else { continue };
                        // Waiting until it is on disk means that a kill can lose no finished game but this one.
                        let (recorded, until_recorded) = mpsc::channel::<()>();
                        _ = sender.send((finished, recorded));
                        _ = until_recorded.recv();
                    }
                });
                if let Err(cause) = referee {
                    let problem = format!("cannot start a thread: {cause}; lower --concurrency");
                    outcome = Err(MatchError::Settings(problem));
                    is_over.store(true, Ordering::Relaxed);
                }
            }
            drop(sender);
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
}
