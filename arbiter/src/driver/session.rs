//! One sitting of a run: from starting its engines to saving its summary.

use std::collections::HashSet;
use std::path::Path;

use stats::Warning;

use super::fixtures::Fixtures;
use super::folder::{Output, Saved};
use super::hall::{Contestant, Hall};
use super::openings::Openings;
use super::placement::Placement;
use super::{Coach, Event, Format, MatchError, Plan, Setup, Summary, Tally, preflight};
use crate::pgn::GameRecord;
use crate::{Refereeing, TimeControl};

pub struct Session<'a> {
    pub plan: &'a Plan,
    pub folder: &'a Path,
    pub fixtures: &'a Fixtures,
    pub coach: Option<&'a dyn Coach>,
    pub observe: &'a mut dyn FnMut(Event),
    pub setup: Setup,
    /// The players from this one on have no games yet, and so no settled names.
    pub first_newcomer: usize,
    pub tally: Tally,
}

impl Session<'_> {
    pub fn count(&mut self, game: &GameRecord) {
        self.tally.add(game, self.fixtures.pairing(game.number).players);
        self.coach.inspect(|coach| coach.learn(game.number, game.first_engines_lead()));
    }

    /// Plays the games that are not `saved`.
    pub fn play<S: Summary>(
        &mut self,
        openings: &Openings,
        placement: &Placement,
        saved: &Saved,
    ) -> Result<(), MatchError> {
        let (plan, folder, fixtures, coach) = (self.plan, self.folder, self.fixtures, self.coach);
        if self.tally.is_finished() {
            (self.observe)(Event::Played(&self.tally));
            // The list may have changed, or a kill come between the last game and its summary.
            self.save::<S>()?;
            return Ok(saved.refile(folder, fixtures).map(drop)?);
        }
        let roster = &mut self.setup.roster;
        let contestants = match plan.format {
            Format::Match => Contestant::all(plan, roster)?,
            _ => preflight::admit(plan, placement, roster, self.first_newcomer, self.observe)?,
        };
        if roster.list.iter().all(|&player| contestants[player].absence.is_some()) {
            return Err(MatchError::Settings("no entrant finished the handshake".to_owned()));
        }
        let hall = Hall { contestants, plan, fixtures, openings, placement, folder, coach };
        let played: HashSet<u32> = saved.records().map(|game| game.number).collect();
        let pending = Vec::from_iter(fixtures.due().filter(|number| !played.contains(number)));
        let mut tables = hall.tables(pending.len());
        // A match has no pre-flight, so an engine that cannot start must fail before anything is written.
        for (table, &game) in
            tables.iter_mut().zip(&pending).filter(|_| plan.format == Format::Match)
        {
            let named = roster.players.iter_mut().zip(table.start(&hall, game)?);
            named.skip(self.first_newcomer).for_each(|(player, name)| player.take_own_name(name));
        }
        roster.tell_apart(self.first_newcomer..roster.players.len());
        self.open::<S>(&hall)?;
        let mut output = Output::open(folder, saved.refile(folder, fixtures)?)?;
        (self.observe)(Event::Played(&self.tally));

        let played = hall.play_all(tables, &pending, |finished| {
            let game = output.append(&finished.pgn(S::LAYOUT.kind, &self.setup))?;
            self.warn(finished.warnings(&self.setup));
            self.note(&game, &hall);
            // After a kill, a file that an engine has written must not count as changed.
            if self.note_builds(&hall, fixtures.pairing(game.number).players)
                || output.is_summary_due()
            {
                self.save::<S>()?;
            }
            Ok(self.tally.is_finished())
        });
        // An engine may have written one of its files as it ended.
        self.note_builds(&hall, 0..hall.contestants.len());
        played.and(self.save::<S>()).and(hall.require_none_barred(&self.setup.roster))
    }

    /// Saves the setup first, so that no games file is ever without its settings.
    fn open<S: Summary>(&mut self, hall: &Hall) -> Result<(), MatchError> {
        self.setup.conditions.game_cores = hall.placement.describe();
        self.setup.conditions.processors.extend(processes::processor_name());
        self.note_builds(hall, 0..hall.contestants.len());
        self.warn(hall.warnings(&self.setup.roster));
        self.save::<S>()
    }

    fn note(&mut self, game: &GameRecord, hall: &Hall) {
        let pairing = self.fixtures.pairing(game.number).players;
        self.count(game);
        let timed = hall.contestants.iter().zip(&self.tally.players);
        let timed = timed.filter(|(it, _)| !matches!(it.control, TimeControl::Nodes(_)));
        self.warn(Vec::from_iter(Refereeing::warning(
            timed.flat_map(|(_, it)| it.usage.refereeing),
        )));
        if let Some(incident) = &game.incident {
            (self.observe)(Event::Forfeit(self.setup.name(pairing[incident.engine]), incident));
        }
        self.warn(Vec::from_iter(self.tally.repetition_warning()));
        (self.observe)(Event::Played(&self.tally));
    }

    /// Returns whether anything new is known of them.
    fn note_builds(&mut self, hall: &Hall, players: impl IntoIterator<Item = usize>) -> bool {
        let mut is_news = false;
        for player in players {
            let (known, build) =
                (&mut self.setup.roster.players[player].build, hall.contestants[player].build());
            is_news |= *known != build;
            *known = build;
        }
        is_news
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
