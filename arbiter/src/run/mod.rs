//! A whole match: its schedule, its cores, its folder and its score.

mod coach;
mod error;
pub(crate) mod folder;
pub(crate) mod hall;
pub(crate) mod merge;
pub(crate) mod placement;
pub(crate) mod schedule;
pub(crate) mod table;
mod tally;
mod venue;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use cores::CoreChoice;
use store::RunFolder;

pub use coach::Coach;
pub use error::MatchError;
pub(crate) use error::within;
pub use merge::merge;
pub(crate) use tally::add_warning;
pub use venue::Venue;

use self::folder::{Output, Saved};
use self::hall::{Contestant, Hall};
use self::placement::Placement;
use self::schedule::Schedule;
use self::tally::Tally;
use crate::summary::KIND;
use crate::{Book, EngineError, EngineSpec, MatchSummary, Settings};

/// A match to play. Beyond the engines, settings and book, its fields may change on resuming.
#[derive(Clone, Debug)]
pub struct Match {
    /// Results are from the first engine's side.
    pub engines: [EngineSpec; 2],
    /// The rules of the match.
    pub settings: Settings,
    /// Each position is played twice, with colours swapped.
    pub book: Book,
    /// How many games run at once.
    pub concurrency: usize,
    /// The cores to share out among the games. `None` gives each game one, from the lowest allowed.
    pub cores: Option<CoreChoice>,
    /// Whether games may share a core.
    pub oversubscribe: bool,
    /// How long an answer may be overdue before the engine counts as hung.
    pub patience: Duration,
    /// Once set, the games in progress are dropped and the match returns unfinished.
    pub interrupt: Arc<AtomicBool>,
    /// Whether each game's protocol lines and standard error are kept, in the folder `logs`.
    pub log: bool,
}

impl Match {
    /// One game at a time, from the embedded book.
    pub fn new(engines: [EngineSpec; 2], settings: Settings) -> Self {
        Self::at(Venue::default(), engines, settings, Book::embedded())
    }

    /// With every choice given.
    pub fn at(venue: Venue, engines: [EngineSpec; 2], settings: Settings, book: Book) -> Self {
        let Venue { concurrency, cores, oversubscribe, patience, interrupt, log } = venue;
        Self {
            engines,
            settings,
            book,
            concurrency,
            cores,
            oversubscribe,
            patience,
            interrupt,
            log,
        }
    }

    /// Plays the games that `folder` still lacks.
    ///
    /// `observe` sees the standing before the first game and after each one. A finished match is
    /// returned as it is; one with other settings is refused.
    pub fn run(
        &self,
        folder: &Path,
        observe: impl FnMut(&MatchSummary),
    ) -> Result<MatchSummary, MatchError> {
        self.run_with(folder, None, observe)
    }

    /// As [`Self::run`], with a `coach` who sets options of the engines before every game. They
    /// must speak UCI.
    pub fn run_coached(
        &self,
        folder: &Path,
        coach: &dyn Coach,
        observe: impl FnMut(&MatchSummary),
    ) -> Result<MatchSummary, MatchError> {
        self.run_with(folder, Some(coach), observe)
    }

    fn run_with(
        &self,
        folder: &Path,
        coach: Option<&dyn Coach>,
        mut observe: impl FnMut(&MatchSummary),
    ) -> Result<MatchSummary, MatchError> {
        let venue = self.venue();
        let schedule = Schedule::new(&self.book, &self.settings, vec![[0, 1]])?;
        let placement = Placement::new(&venue, &self.engines)?;
        let claimed = RunFolder::claim(folder, folder::LAYOUT)?;
        let earlier = claimed.holds_run().then(|| MatchSummary::load(folder)).transpose()?;
        let saved = earlier.as_ref().map(|it| Saved::read(folder, it.games())).transpose()?;
        let saved = saved.unwrap_or_default();
        let earlier = earlier.filter(|_| !saved.games.is_empty());

        let former_book = earlier.as_ref().and_then(|it| schedule.former_book(&it.book));
        let schedule = former_book.as_ref().map_or(schedule.clone(), |it| schedule.with_book(it));
        let mut summary =
            MatchSummary::before_play(&self.engines, &self.settings, schedule.book_summary());
        if let Some(earlier) = earlier {
            // A match may be made longer.
            let same_length = Settings { games: earlier.settings.games, ..self.settings.clone() };
            let difference = folder::difference(&earlier, &summary, &same_length);
            claimed.require_same(difference.or(saved.misfit(&schedule)))?;
            summary.take_over(earlier);
        }
        let mut tally = Tally::new(summary, saved.records());
        saved.records().for_each(|game| coach::tell(coach, game));
        if tally.summary().finished {
            observe(tally.summary());
            folder::save_if_changed(folder, tally.summary())?;
            return Ok(tally.into_summary());
        }

        let contestants = tally.summary().engines.iter();
        let contestants = contestants
            .map(|it| Contestant::new(&it.spec, it.build.clone(), &self.settings, &venue));
        let hall = Hall {
            contestants: contestants.collect::<Result<_, _>>()?,
            schedule: &schedule,
            placement: &placement,
            venue: &venue,
            folder,
            absence_forfeits: false,
            coach,
        };
        play(&hall, &saved, &mut tally, &mut observe)?;
        Ok(tally.into_summary())
    }

    fn venue(&self) -> Venue {
        let Self { concurrency, oversubscribe, patience, log, .. } = *self;
        let (cores, interrupt) = (self.cores.clone(), Arc::clone(&self.interrupt));
        Venue { concurrency, cores, oversubscribe, patience, interrupt, log }
    }
}

/// Plays the games that are not `saved`.
fn play(
    hall: &Hall,
    saved: &Saved,
    tally: &mut Tally,
    observe: &mut impl FnMut(&MatchSummary),
) -> Result<(), MatchError> {
    let pending = hall.schedule.pending(saved.records());
    let mut tables = hall.tables(pending.len());
    let started = tables.iter_mut().zip(&pending).map(|(table, &game)| table.start(hall, game));
    let mut own_names = match started.collect::<Result<Vec<_>, _>>() {
        Err(MatchError::Engine { cause: EngineError::Interrupted, .. }) => return Ok(()),
        names => names?,
    };
    if saved.games.is_empty() {
        tally.name_engines(own_names.swap_remove(0));
    }
    tally.set_game_cores(hall.placement.describe());
    tally.add_processors(cores::processor_name());
    tally.set_builds(hall);
    for warning in hall.warnings(|engine| &tally.summary().engines[engine].name) {
        tally.warn(warning);
    }
    // First, so that no games file is ever without its settings.
    folder::save(hall.folder, tally.summary())?;
    let mut output = Output::open(hall.folder, saved)?;
    observe(tally.summary());

    let played = hall.play_all(tables, &pending, |finished| {
        let name_of = |engine: usize| tally.summary().engines[engine].name.as_str();
        output.append(&finished.pgn(KIND, name_of))?;
        for warning in finished.warnings(name_of) {
            tally.warn(warning);
        }
        tally.add(&finished.played.record);
        coach::tell(hall.coach, &finished.played.record);
        tally.set_builds(hall);
        if output.is_summary_due() {
            folder::save(hall.folder, tally.summary())?;
        }
        observe(tally.summary());
        Ok(tally.summary().finished)
    });
    let saved = folder::save(hall.folder, tally.summary());
    played.and(saved.map_err(Into::into))
}
