//! A round-robin or a gauntlet, played at the tables of a match.

mod entrants;
mod folder;
mod preflight;
mod ranking;
mod summary;
mod tally;

use std::path::{Path, PathBuf};

pub use entrants::Entrant;
pub use preflight::PreflightFailure;
use store::RunFolder;
pub use summary::{HeadToHead, Standing, TournamentSummary};

use self::summary::KIND;
use self::tally::Tally;
use crate::run::folder::{Output, Saved};
use crate::run::hall::{Contestant, Hall};
use crate::run::placement::Placement;
use crate::run::schedule::Schedule;
use crate::{Book, EngineError, EngineSpec, Incident, MatchError, Settings, Venue};

const ENTRANT_LIMIT: usize = 128;

/// What a tournament tells as it goes.
#[derive(Debug)]
pub enum TournamentEvent<'a> {
    /// The entrant of this name has had its pre-flight.
    Checked(&'a str, Option<&'a PreflightFailure>),
    /// The entrant of this name has forfeited a game.
    Forfeit(&'a str, &'a Incident),
    /// Something may make the result unfair.
    Warning(&'a str),
    /// So many games are finished, of so many. It comes before the first game and after each one.
    Played(u32, u32),
}

/// A tournament to play.
#[derive(Clone, Debug)]
pub struct Tournament {
    /// Who plays.
    pub entrants: Vec<Entrant>,
    /// Whether the first entrant plays the others, and they do not play each other.
    pub gauntlet: bool,
    /// The rules. Their `games` are those of each pairing.
    pub settings: Settings,
    /// Each position is played twice by a pairing, with colours swapped.
    pub book: Book,
    /// How the games are run.
    pub venue: Venue,
}

impl Tournament {
    /// A round-robin.
    pub fn new(entrants: Vec<Entrant>, settings: Settings, book: Book, venue: Venue) -> Self {
        Self { entrants, gauntlet: false, settings, book, venue }
    }

    /// Writes the games of all `shards` to `out` as one tournament, unfinished if any is missing.
    pub fn merge(shards: &[PathBuf], out: &Path) -> Result<TournamentSummary, MatchError> {
        folder::merge(shards, out)
    }

    /// Runs the pre-flight alone, and writes nothing.
    pub fn check(&self, mut observe: impl FnMut(TournamentEvent)) -> Result<(), MatchError> {
        let (schedule, placement) = self.plan()?;
        let mut tally = self.tally(&schedule);
        self.preflight(&placement, &mut tally, &mut observe).map(drop)
    }

    /// Plays the games that `folder` still lacks. One with other settings is refused.
    pub fn run(
        &self,
        folder: &Path,
        mut observe: impl FnMut(TournamentEvent),
    ) -> Result<TournamentSummary, MatchError> {
        let (schedule, placement) = self.plan()?;
        let claimed = RunFolder::claim(folder, folder::LAYOUT)?;
        let mut tally = self.tally(&schedule);
        let saved = self.resume(&claimed, &schedule, &mut tally)?;
        let mut played = Ok(());
        if !tally.unranked.finished {
            let contestants = match self.preflight(&placement, &mut tally, &mut observe) {
                Err(MatchError::Engine { cause: EngineError::Interrupted, .. }) => {
                    return Ok(tally.summary());
                }
                contestants => contestants?,
            };
            if contestants.iter().all(|contestant| contestant.absence.is_some()) {
                return Err(MatchError::Settings("no entrant finished the handshake".to_owned()));
            }
            let (schedule, placement, venue) = (&schedule, &placement, &self.venue);
            let hall = Hall {
                contestants,
                schedule,
                placement,
                venue,
                folder,
                absence_forfeits: true,
                coach: None,
            };
            played = play(&hall, &saved, &mut tally, &mut observe);
        }
        let summary = tally.summary();
        let saved = folder::save(folder, &summary);
        played?;
        saved?;
        Ok(summary)
    }

    fn specs(&self) -> Vec<EngineSpec> {
        self.entrants.iter().map(|entrant| entrant.spec.clone()).collect()
    }

    fn tally(&self, schedule: &Schedule) -> Tally {
        Tally::new(&self.specs(), self.gauntlet, &self.settings, schedule.book_summary())
    }

    fn plan(&self) -> Result<(Schedule<'_>, Placement), MatchError> {
        let count = self.entrants.len();
        if !(2..=ENTRANT_LIMIT).contains(&count) {
            let problem = format!("a tournament has 2 to {ENTRANT_LIMIT} entrants, not {count}");
            return Err(MatchError::Settings(problem));
        }
        if self.settings.sprt.is_some() {
            return Err(MatchError::Settings("only a match can run a sequential test".to_owned()));
        }
        entrants::check(&self.entrants)?;
        let schedule = Schedule::new(&self.book, &self.settings, pairings(count, self.gauntlet))?;
        Ok((schedule, Placement::new(&self.venue, &self.specs())?))
    }

    /// Counts the games that the folder holds.
    fn resume(
        &self,
        claimed: &RunFolder,
        schedule: &Schedule,
        tally: &mut Tally,
    ) -> Result<Saved, MatchError> {
        if !claimed.holds_run() {
            return Ok(Saved::default());
        }
        let earlier = TournamentSummary::load(claimed.path())?;
        let saved = Saved::read(claimed.path(), earlier.games)?;
        if !saved.games.is_empty() {
            // A tournament may be made longer.
            let same_length = Settings { games: self.settings.games, ..earlier.settings.clone() };
            claimed.require_same(
                tally.difference(&earlier, &same_length).or(saved.misfit(schedule)),
            )?;
            tally.take_over(&earlier);
            for (standing, known) in tally.unranked.standings.iter_mut().zip(earlier.entrants()) {
                standing.build = known.build.clone();
            }
            saved.records().for_each(|record| tally.add(record));
        }
        Ok(saved)
    }

    fn preflight(
        &self,
        placement: &Placement,
        tally: &mut Tally,
        observe: &mut impl FnMut(TournamentEvent),
    ) -> Result<Vec<Contestant>, MatchError> {
        let cores = placement.tables[0].as_ref().map(|seats| seats[0].clone());
        let has_fens = self.book.has_fens();
        let (mut contestants, mut own_names) = (Vec::new(), Vec::new());
        for (entrant, standing) in self.entrants.iter().zip(&mut tally.unranked.standings) {
            let build = standing.build.clone();
            let mut contestant =
                Contestant::new(&entrant.spec, build, &self.settings, &self.venue)?;
            let found =
                preflight::check(&contestant, &cores, has_fens).map_err(|cause| match &cause {
                    EngineError::UnknownOption { name, .. }
                    | EngineError::BadValue { name, .. } => {
                        entrant.refuse(&format!("option.{name}"), &cause)
                    }
                    EngineError::Unsupported(_) => entrant.refuse("root-filter", cause),
                    _ => contestant.blame(cause),
                })?;
            let name = found.own_name.as_ref().filter(|_| entrant.spec.name.is_none());
            observe(TournamentEvent::Checked(
                name.unwrap_or(&standing.name),
                found.failure.as_ref(),
            ));
            (standing.preflight, standing.build) = (found.failure, contestant.build());
            contestant.absence = found.absence;
            contestants.push(contestant);
            own_names.push(found.own_name);
        }
        if tally.unranked.games == 0 {
            tally.name_entrants(own_names);
        }
        Ok(contestants)
    }
}

/// Plays the games that are not `saved`.
fn play(
    hall: &Hall,
    saved: &Saved,
    tally: &mut Tally,
    observe: &mut impl FnMut(TournamentEvent),
) -> Result<(), MatchError> {
    tally.unranked.game_cores = hall.placement.describe();
    tally.unranked.processors.extend(cores::processor_name());
    for warning in hall.warnings(|entrant| tally.name(entrant)) {
        tally.warn(&warning);
        observe(TournamentEvent::Warning(&warning));
    }
    // First, so that no games file is ever without its settings.
    folder::save(hall.folder, &tally.summary())?;
    let mut output = Output::open(hall.folder, saved)?;
    observe(TournamentEvent::Played(tally.unranked.games, tally.unranked.games_due));

    let pending = hall.schedule.pending(saved.records());
    hall.play_all(hall.tables(pending.len()), &pending, |finished| {
        let record = &finished.played.record;
        output.append(&finished.pgn(KIND, |entrant| tally.name(entrant)))?;
        tally.add(record);
        let pairing = hall.schedule.pairing(record.number);
        for entrant in pairing {
            tally.unranked.standings[entrant].build = hall.contestants[entrant].build();
        }
        if let Some(incident) = &record.incident {
            observe(TournamentEvent::Forfeit(tally.name(pairing[incident.engine]), incident));
        }
        for warning in finished.warnings(|entrant| tally.name(entrant)) {
            if tally.warn(&warning) {
                observe(TournamentEvent::Warning(&warning));
            }
        }
        if output.is_summary_due() {
            folder::save(hall.folder, &tally.summary())?;
        }
        observe(TournamentEvent::Played(tally.unranked.games, tally.unranked.games_due));
        Ok(tally.unranked.finished)
    })
}

/// Neighbours in the list meet first, so that everyone plays early. Who begins with White
/// alternates, which evens out the colours of an odd number of games.
fn pairings(entrants: usize, gauntlet: bool) -> Vec<[usize; 2]> {
    let at_distance = |distance: usize| {
        let firsts = 0..if gauntlet { 1 } else { entrants - distance };
        firsts.map(
            move |it| if distance % 2 == 1 { [it, it + distance] } else { [it + distance, it] },
        )
    };
    (1..entrants).flat_map(at_distance).collect()
}
