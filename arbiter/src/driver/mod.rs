//! The one driver of games. It plays, resumes and merges them for a match, a tournament and SPSA.
//!
//! `games.pgn` is the record. A [`Tally`] follows from its games, a [`Setup`] holds what they do not
//! record, and each kind of run makes its [`Summary`] of those two.

mod coach;
mod entrants;
mod error;
pub(crate) mod folder;
mod hall;
mod merge;
mod placement;
mod preflight;
pub(crate) mod schedule;
mod session;
mod setup;
mod suspension;
mod table;
mod tally;
mod venue;

use std::path::Path;

pub(crate) use coach::Coach;
pub use entrants::Entrant;
pub use error::MatchError;
pub(crate) use error::within;
pub(crate) use merge::merge;
pub use preflight::{Check, PreflightFailure};
pub use setup::{BookSummary, Conditions, Format};
pub(crate) use setup::{Participant, Setup};
use stats::Warning;
use store::{Layout, RunFolder};
pub use tally::Tally;
pub(crate) use tally::{Forfeit, Totals};
pub use venue::Venue;

use self::folder::Saved;
use self::placement::Placement;
use self::schedule::Schedule;
use self::session::Session;
use crate::{Book, Incident, Settings};

/// Games to play. Its venue may change on resuming.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Who plays. A match's results are from the first one's side.
    pub entrants: Vec<Entrant>,
    /// Who meets whom.
    pub format: Format,
    /// The rules. Their `games` are those of each pairing.
    pub settings: Settings,
    /// Each position is played twice by a pairing, with colours swapped.
    pub book: Book,
    /// How the games are run.
    pub venue: Venue,
}

/// What a run tells as it goes.
pub enum Event<'a> {
    /// An entrant has had its pre-flight.
    Checked(Check<'a>),
    /// The entrant of this name has forfeited a game.
    Forfeit(&'a str, &'a Incident),
    /// Something may make the result unfair.
    Warning(&'a Warning),
    /// The games so far. It comes before the first game and after each one.
    Played(&'a Tally),
    /// The summary on disk is up to date.
    Saved,
}

/// What one kind of run makes of its games.
pub(crate) trait Summary: Sized {
    const LAYOUT: Layout;

    fn of(setup: &Setup, tally: &Tally) -> Self;

    fn save(&self, folder: &Path) -> Result<(), store::Error>;

    /// The setup that is saved in `folder`, and how many games had been played by then.
    fn recall(folder: &Path) -> Result<(Setup, u32), store::Error>;
}

impl Plan {
    /// Runs the pre-flight alone, and writes nothing.
    pub fn check(&self, mut observe: impl FnMut(Event)) -> Result<(), MatchError> {
        let (schedule, placement) = self.prepare()?;
        let mut setup = Setup::new(self, schedule.book_summary());
        preflight::admit(self, &placement, &mut setup, &mut observe).map(drop)
    }

    /// Plays the games that `folder` still lacks, and refuses one with other settings. After an
    /// interrupt the summary is not finished.
    pub(crate) fn run<S: Summary>(
        &self,
        folder: &Path,
        coach: Option<&dyn Coach>,
        observe: &mut dyn FnMut(Event),
    ) -> Result<S, MatchError> {
        let (mut schedule, placement) = self.prepare()?;
        let claimed = RunFolder::claim(folder, S::LAYOUT)?;
        let (mut setup, mut saved) = (Setup::new(self, schedule.book_summary()), Saved::default());
        if claimed.holds_run() {
            let (earlier, counted) = S::recall(folder)?;
            saved = Saved::read(folder, counted)?;
            if !saved.games.is_empty() {
                schedule.follow_book(&earlier.conditions.book);
                setup.conditions.book = schedule.book_summary();
                claimed.require_same(setup.difference(&earlier).or(saved.misfit(&schedule)))?;
                setup.take_over(earlier);
            }
        }
        let tally = Tally::new(&setup);
        let mut session = Session { plan: self, folder, coach, observe, setup, tally };
        saved.records().for_each(|game| session.count(game, &schedule));
        match session.play::<S>(&schedule, &placement, &saved) {
            Err(error) if !error.is_interrupt() => Err(error),
            _ => Ok(S::of(&session.setup, &session.tally)),
        }
    }

    /// Refuses what cannot be played, before anything is started or written.
    fn prepare(&self) -> Result<(Schedule<'_>, Placement), MatchError> {
        let count = self.entrants.len();
        if self.format != Format::Match {
            entrants::check(&self.entrants)?;
        } else if count != 2 {
            let problem = format!("a match needs --engine twice, not {count} time(s)");
            return Err(MatchError::Settings(problem));
        }
        let schedule = Schedule::new(&self.book, &self.settings, self.format.pairings(count))?;
        let anyone_ponders = self.entrants.iter().any(|entrant| entrant.spec.ponder);
        Ok((schedule, Placement::new(&self.venue, anyone_ponders)?))
    }
}
