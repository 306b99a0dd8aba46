//! One sitting of a run: from starting its engines to saving its summary.

use std::path::Path;

use stats::Warning;

use super::folder::{Output, Saved};
use super::hall::{Contestant, Hall};
use super::placement::Placement;
use super::schedule::Schedule;
use super::{Coach, Event, Format, MatchError, Plan, Setup, Summary, Tally, preflight};
use crate::pgn::GameRecord;
use crate::{Refereeing, TimeControl};

pub struct Session<'a> {
    pub plan: &'a Plan,
    pub folder: &'a Path,
    pub coach: Option<&'a dyn Coach>,
    pub observe: &'a mut dyn FnMut(Event),
    pub setup: Setup,
    pub tally: Tally,
}

impl Session<'_> {
    pub fn count(&mut self, game: &GameRecord, schedule: &Schedule) {
        self.tally.add(game, schedule.pairing(game.number));
        self.coach.inspect(|coach| coach.learn(game.number, game.first_engines_lead()));
    }

    /// Plays the games that are not `saved`.
    pub fn play<S: Summary>(
        &mut self,
        schedule: &Schedule,
        placement: &Placement,
        saved: &Saved,
    ) -> Result<(), MatchError> {
        if self.tally.is_finished() {
            (self.observe)(Event::Played(&self.tally));
            // A kill may have come between the last game and its summary.
            return self.save::<S>();
        }
        let (plan, folder, coach) = (self.plan, self.folder, self.coach);
        let (contestants, mut own_names) = match plan.format {
            Format::Match => (Contestant::all(plan, &self.setup)?, Vec::new()),
            _ => preflight::admit(plan, placement, &mut self.setup, self.observe)?,
        };
        if contestants.iter().all(|contestant| contestant.absence.is_some()) {
            return Err(MatchError::Settings("no entrant finished the handshake".to_owned()));
        }
        let hall = Hall { contestants, plan, schedule, placement, folder, coach };
        let pending = schedule.pending(saved.records());
        let mut tables = hall.tables(pending.len());
        // A match has no pre-flight, so an engine that cannot start must fail before anything is written.
        if plan.format == Format::Match {
            for (table, &game) in tables.iter_mut().zip(&pending) {
                own_names = table.start(&hall, game)?;
            }
        }
        if saved.games.is_empty() {
            self.setup.name_players(own_names);
        }
        self.open::<S>(&hall)?;
        let mut output = Output::open(folder, saved)?;
        (self.observe)(Event::Played(&self.tally));

        let played = hall.play_all(tables, &pending, |finished| {
            let game = output.append(&finished.pgn(S::LAYOUT.kind, &self.setup))?;
            self.warn(finished.warnings(&self.setup));
            self.note(&game, &hall);
            if output.is_summary_due() {
                self.save::<S>()?;
            }
            Ok(self.tally.is_finished())
        });
        played.and(self.save::<S>())
    }

    /// Saves the setup first, so that no games file is ever without its settings.
    fn open<S: Summary>(&mut self, hall: &Hall) -> Result<(), MatchError> {
        self.setup.conditions.game_cores = hall.placement.describe();
        self.setup.conditions.processors.extend(processes::processor_name());
        self.note_builds(hall, 0..hall.contestants.len());
        self.warn(hall.warnings(&self.setup));
        self.save::<S>()
    }

    fn note(&mut self, game: &GameRecord, hall: &Hall) {
        let pairing = hall.schedule.pairing(game.number);
        self.count(game, hall.schedule);
        self.note_builds(hall, pairing);
        let timed = hall.contestants.iter().zip(&self.tally.players);
        let timed = timed.filter(|(it, _)| !matches!(it.control, TimeControl::Nodes(_)));
        self.warn(Vec::from_iter(Refereeing::warning(
            timed.flat_map(|(_, it)| it.usage.refereeing),
        )));
        if let Some(incident) = &game.incident {
            (self.observe)(Event::Forfeit(self.setup.name(pairing[incident.engine]), incident));
        }
        (self.observe)(Event::Played(&self.tally));
    }

    fn note_builds(&mut self, hall: &Hall, players: impl IntoIterator<Item = usize>) {
        for player in players {
            self.setup.players[player].build = hall.contestants[player].build();
        }
    }

    fn warn(&mut self, warnings: Vec<Warning>) {
        for warning in warnings {
            if self.setup.conditions.warnings.add(warning.clone()) {
                (self.observe)(Event::Warning(&warning));
            }
        }
    }

    fn save<S: Summary>(&mut self) -> Result<(), MatchError> {
        S::of(&self.setup, &self.tally).save(self.folder)?;
        (self.observe)(Event::Saved);
        Ok(())
    }
}
