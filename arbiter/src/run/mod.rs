//! A whole match: its schedule, its cores, its folder and its score.

mod folder;
mod merge;
mod placement;
mod schedule;
mod tables;
mod tally;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use cores::CoreChoice;
use store::{Refusal, RunFolder};

pub use merge::merge;

use self::folder::Saved;
use self::placement::Placement;
use self::schedule::Schedule;
use self::tables::Table;
use self::tally::Tally;
use crate::{Book, EngineError, EngineSpec, Launch, Settings, Summary};

const GAME_LIMIT: u32 = 10_000_000;
const CONCURRENCY_LIMIT: usize = 1024;

/// Why a match could not be played or merged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MatchError {
    /// The settings cannot be played.
    #[error("{0}")]
    Settings(String),
    /// An engine could not be started or set up.
    #[error("engine {command:?}: {cause}{}", way_out(cause))]
    Engine {
        /// Its command line.
        command: String,
        /// What went wrong.
        cause: EngineError,
    },
    /// There are fewer cores than engines that think at once.
    #[error(
        "{needed} engines would think at once on {available} core(s), which distorts their clocks; \
         lower --concurrency, or pass --oversubscribe"
    )]
    Oversubscribed {
        /// One for each simultaneous game, or two with pondering.
        needed: usize,
        /// The cores to be had.
        available: usize,
    },
    /// The cores cannot be had.
    #[error(transparent)]
    Pin(#[from] cores::PinError),
    /// A file could not be read or written.
    #[error(transparent)]
    Store(#[from] store::Error),
    /// The folder holds something else.
    #[error("{} {problem}", folder.display())]
    Conflict {
        /// The folder.
        folder: PathBuf,
        /// What it holds, and the way out.
        problem: String,
    },
}

impl MatchError {
    fn conflict(folder: &Path, problem: impl Into<String>) -> Self {
        Self::Conflict { folder: folder.to_owned(), problem: problem.into() }
    }
}

impl From<Refusal> for MatchError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Store(error) => Self::Store(error),
            Refusal::Foreign { file: ref path, .. }
            | Refusal::Taken { folder: ref path, .. }
            | Refusal::Different { folder: ref path, .. } => {
                Self::conflict(path, refusal.problem())
            }
        }
    }
}

/// An engine's own error cannot give this: it also describes forfeits, and sweeps have other flags.
fn way_out(cause: &EngineError) -> &'static str {
    match cause {
        EngineError::Hung { .. } => "; check its proto=, or raise --patience",
        _ => "",
    }
}

/// A match to play. Beyond the engines, settings and book, its fields may change on resuming.
#[derive(Clone, Debug)]
#[non_exhaustive]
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
}

impl Match {
    /// One game at a time, from the embedded book.
    pub fn new(engines: [EngineSpec; 2], settings: Settings) -> Self {
        let Launch { patience, interrupt, .. } = Launch::new("");
        let (book, cores) = (Book::embedded(), None);
        Self {
            engines,
            settings,
            book,
            concurrency: 1,
            cores,
            oversubscribe: false,
            patience,
            interrupt,
        }
    }

    /// Plays the games that `folder` still lacks.
    ///
    /// `observe` sees the standing before the first game and after each one. A finished match is
    /// returned as it is; one with other settings is refused.
    pub fn run(
        &self,
        folder: &Path,
        mut observe: impl FnMut(&Summary),
    ) -> Result<Summary, MatchError> {
        self.check()?;
        let placement = Placement::new(self)?;
        let schedule = Schedule::new(&self.book, &self.settings);
        let claimed = RunFolder::claim(folder, folder::LAYOUT)?;
        let mut summary =
            Summary::before_play(&self.engines, &self.settings, schedule.book_summary());
        let saved = Saved::resume(&claimed, &mut summary)?;
        let mut tally = Tally::new(summary, saved.games.iter().map(|game| &game.record));
        if tally.summary().finished {
            observe(tally.summary());
            folder::save_if_changed(folder, tally.summary())?;
            return Ok(tally.into_summary());
        }

        let pending = schedule.pending(saved.games.iter().map(|game| game.record.number));
        let mut tables = Vec::new();
        for cores in placement.tables.iter().take(pending.len()) {
            match Table::start(self, cores) {
                Err(MatchError::Engine { cause: EngineError::Interrupted, .. }) => {
                    return Ok(tally.into_summary());
                }
                table => tables.push(table?),
            }
        }
        if saved.games.is_empty() {
            tally.name_engines(tables[0].engine_names());
        }
        tally.set_game_cores(placement.describe());
        tally.add_processors(cores::processor_name());
        let mut output = saved.reopen(folder, tally.summary())?;
        observe(tally.summary());

        let played = tables::play_all(self, &placement, tables, &schedule, &pending, |finished| {
            output.append(&finished.pgn(tally.summary()))?;
            tally.add(&finished.played.record);
            if let Some(warning) = schedule.repetition_warning(finished.played.record.number) {
                tally.warn(warning);
            }
            for (engine, warning) in &finished.warnings {
                tally.warn(format!("{} {warning}", tally.summary().engines[*engine].name));
            }
            output.save_now_and_then(tally.summary())?;
            observe(tally.summary());
            Ok(tally.summary().finished)
        });
        let saved = output.save(tally.summary());
        played?;
        saved?;
        Ok(tally.into_summary())
    }

    fn check(&self) -> Result<(), MatchError> {
        let settings = &self.settings;
        let problem = if !(1..=GAME_LIMIT).contains(&settings.games) {
            format!("--games must be from 1 to {GAME_LIMIT}")
        } else if !(1..=CONCURRENCY_LIMIT).contains(&self.concurrency) {
            format!("--concurrency must be from 1 to {CONCURRENCY_LIMIT}")
        } else if self.book.positions.is_empty() {
            "the book has no position".to_owned()
        } else if settings.sprt.is_some() && settings.shard.is_some() {
            "a shard sees only its own games, so it cannot run --sprt; drop one of the two"
                .to_owned()
        } else if settings.games_here() == 0 {
            "this shard has no games; raise --games or use fewer shards".to_owned()
        } else {
            return Ok(());
        };
        Err(MatchError::Settings(problem))
    }
}
