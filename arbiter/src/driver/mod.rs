//! The one driver of games. It plays, resumes and merges them for a match, a tournament and SPSA.
//!
//! `games.pgn` is the record. A [`Tally`] follows from its games, a [`Setup`] holds what they do not
//! record, and each kind of run makes its [`Summary`] of those two.

mod coach;
mod entrants;
mod error;
pub(crate) mod fixtures;
pub(crate) mod folder;
mod hall;
mod merge;
pub(crate) mod openings;
mod placement;
mod preflight;
mod roster;
mod session;
mod setup;
mod suspension;
mod table;
mod tally;
mod venue;

use std::borrow::Cow;
use std::path::Path;

pub(crate) use coach::Coach;
pub use entrants::Entrant;
pub use error::MatchError;
pub(crate) use error::within;
pub(crate) use merge::merge;
pub use preflight::{Check, PreflightFailure};
pub use roster::Participant;
pub(crate) use roster::{EarlierList, Roster};
pub(crate) use setup::Setup;
pub use setup::{BookSummary, Conditions, Format};
use stats::Warning;
use store::{Layout, RunFolder};
pub use tally::Tally;
pub(crate) use tally::{Forfeit, Totals};
pub use venue::Venue;

use self::fixtures::Fixtures;
use self::folder::Saved;
use self::openings::Openings;
use self::placement::Placement;
use self::roster::Amendment;
use self::session::Session;
use crate::{Book, Incident, Settings};

const MOST_GAMES: usize = 10_000_000;

/// Games to play. Its venue may change on resuming.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Who plays. A match's results are from the first one's side.
    pub entrants: Vec<Entrant>,
    /// The names of those whose games so far no longer count, because they have been mended.
    pub replaced: Vec<String>,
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
    /// The games that the entrant of this name has played no longer count.
    Withdrawn(&'a str),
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
        let (mut setup, _, placement) = self.prepare()?;
        preflight::admit(self, &placement, &mut setup.roster, 0, &mut observe).map(drop)
    }

    /// Plays the games that `folder` still lacks, and refuses one with other settings. After an
    /// interrupt the summary is not finished.
    pub(crate) fn run<S: Summary>(
        &self,
        folder: &Path,
        coach: Option<&dyn Coach>,
        observe: &mut dyn FnMut(Event),
    ) -> Result<S, MatchError> {
        let (mut setup, mut openings, placement) = self.prepare()?;
        let claimed = RunFolder::claim(folder, S::LAYOUT)?;
        let (mut saved, mut first_newcomer) = (Saved::default(), 0);
        if claimed.holds_run() {
            let (earlier, counted) = S::recall(folder)?;
            saved = Saved::read(folder, counted)?;
            if !saved.games.is_empty() {
                openings.follow(&earlier.conditions.book);
                setup.conditions.book = openings.summary();
                let are_strangers = !earlier.roster.knows_any_of(&self.entrants);
                claimed.require_same(
                    setup.difference(&earlier).or(are_strangers.then_some("entrants")),
                )?;
                first_newcomer = earlier.roster.players.len();
                setup = self.continuing(earlier, &placement, observe)?;
            }
        }
        let fixtures = Fixtures::new(&setup);
        let all_fit = saved.records().all(|game| fixtures.includes(game.number));
        claimed.require_same((!all_fit).then_some("number of games"))?;

        let tally = Tally::new(&setup, &fixtures);
        let (plan, fixtures) = (self, &fixtures);
        let mut session =
            Session { plan, folder, fixtures, coach, observe, setup, first_newcomer, tally };
        saved
            .records()
            .filter(|game| fixtures.counts(game.number))
            .for_each(|game| session.count(game));
        match session.play::<S>(&openings, &placement, &saved) {
            Err(error) if !error.is_interrupt() => Err(error),
            _ => Ok(S::of(&session.setup, &session.tally)),
        }
    }

    /// Refuses what cannot be played, before anything is started or written.
    fn prepare(&self) -> Result<(Setup, Openings<'_>, Placement), MatchError> {
        let refuse = |problem: &str| Err(MatchError::Settings(problem.to_owned()));
        let (count, settings) = (self.entrants.len(), &self.settings);
        if self.format != Format::Match {
            entrants::check(&self.entrants)?;
        } else if count != 2 {
            return refuse(&format!("a match needs --engine twice, not {count} time(s)"));
        }
        let openings = Openings::new(Cow::Borrowed(&self.book), settings.seed);
        let setup = Setup::new(self, openings.summary());
        let pairings = self.format.pairings(&setup.roster.list).len();
        within("--games", settings.games as usize, 1, MOST_GAMES / pairings)?;
        if settings.sprt.is_some() && settings.shard.is_some() {
            return refuse(
                "a shard sees only its own games, so it cannot run --sprt; drop one of the two",
            );
        }
        if Fixtures::new(&setup).due().next().is_none() {
            return refuse("this shard has no games; raise --games or use fewer shards");
        }
        let anyone_ponders = self.entrants.iter().any(|entrant| entrant.spec.ponder);
        Ok((setup, openings, Placement::new(&self.venue, anyone_ponders)?))
    }

    /// The `earlier` setup, with this plan's length and entrants.
    fn continuing(
        &self,
        mut earlier: Setup,
        placement: &Placement,
        observe: &mut dyn FnMut(Event),
    ) -> Result<Setup, MatchError> {
        let earlier_games =
            std::mem::replace(&mut earlier.conditions.settings.games, self.settings.games);
        if self.format != Format::Match {
            let (roster, is_gauntlet) = (&mut earlier.roster, self.format == Format::Gauntlet);
            let before = roster.list.clone();
            let amendment = Amendment {
                entrants: &self.entrants,
                replaced: &self.replaced,
                is_gauntlet,
                earlier_games,
            };
            roster.amend(amendment, |player| preflight::has_changed(self, placement, player))?;
            for &player in before.iter().filter(|player| !roster.list.contains(player)) {
                observe(Event::Withdrawn(&roster.players[player].name));
            }
        }
        Ok(earlier)
    }
}
