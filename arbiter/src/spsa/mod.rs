//! Tuning an engine's spin options by games: simultaneous perturbation stochastic approximation.
//!
//! The games are a match in the folder `games`, between two copies of the engine whose options are
//! pushed in opposite directions. The values follow from that match's results alone, so a run
//! resumes as a match does. A second match, in `confirm`, says whether they gained.

mod parameter;
mod summary;
mod walk;

use std::path::Path;
use std::sync::{Mutex, MutexGuard};

pub use parameter::{Parameter, Request};
use store::{Layout, RunFolder};
pub use summary::SpsaSummary;
pub use walk::Snapshot;

use self::walk::Walk;
use crate::driver::fixtures::pair_of;
use crate::driver::folder::{GAMES_FILE, SUMMARY_FILE};
use crate::driver::{Coach, within};
use crate::{
    Book, EngineSpec, Entrant, Event, Format, MatchError, MatchSummary, Plan, Protocol, Settings,
    Tally, Venue,
};

const GAMES_FOLDER: &str = "games";
const CONFIRM_FOLDER: &str = "confirm";
const LAYOUT: Layout =
    Layout { kind: "tuning run", marker: SUMMARY_FILE, outputs: &[GAMES_FOLDER, CONFIRM_FOLDER] };
const MOST_GAMES: usize = 10_000_000;
const FEWEST_USUAL_CONFIRMING_GAMES: u32 = 20;

/// What to tune.
#[derive(Clone, Debug)]
pub struct Tuning {
    /// A UCI engine. An option that it sets is the starting value, in place of the default.
    pub engine: EngineSpec,
    /// The options to tune.
    pub requests: Vec<Request>,
    /// The rules of the games. Their number is rounded up to whole pairs.
    pub settings: Settings,
    /// The games of the confirming match, or 0 for none. By default they are a quarter as many.
    pub confirming_games: Option<u32>,
    /// Each position is played twice, with colours swapped.
    pub book: Book,
    /// How the games are run.
    pub venue: Venue,
}

/// Which of a run's two matches is being played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The games that move the values.
    Tuning,
    /// The tuned values against the starting ones.
    Confirming,
}

impl Tuning {
    /// Plays the games that `folder` still lacks. `report` sees each match's standing before its
    /// first game and after each one. After an interrupt the summary is not `finished`.
    pub fn run(
        &self,
        folder: &Path,
        mut report: impl FnMut(Stage, &Tally),
    ) -> Result<SpsaSummary, MatchError> {
        self.check()?;
        let (name, parameters) = parameter::examine(&self.engine, &self.requests, &self.venue)?;
        let claimed = RunFolder::claim(folder, LAYOUT)?;
        let games = self.settings.games.next_multiple_of(2);
        let walk = Walk::new(parameters.clone(), games / 2, self.settings.seed);
        let mut summary = SpsaSummary::before_play(name, parameters, games);
        summary.follow(&walk);
        open(&claimed, &mut summary)?;

        self.tune(folder, SharedWalk(Mutex::new(walk)), &mut summary, &mut report)?;
        let has_tuned = summary.tuning.as_ref().is_some_and(|games| games.finished);
        let confirms = has_tuned && self.confirming_games() > 0 && summary.has_moved();
        let has_confirmed = summary.confirmation.as_ref().is_some_and(|games| games.finished);
        summary.finished = has_tuned && (has_confirmed || !confirms);
        summary.save(folder)?;
        if confirms {
            let plan = self.confirmation(&summary);
            let played = MatchSummary::play(&plan, &folder.join(CONFIRM_FOLDER), |event| {
                if let Event::Played(so_far) = event {
                    report(Stage::Confirming, so_far);
                }
            })?;
            (summary.finished, summary.confirmation) = (played.finished, Some(played));
            summary.save(folder)?;
        }
        Ok(summary)
    }

    fn check(&self) -> Result<(), MatchError> {
        let refuse = |cause: &str| Err(MatchError::Settings(cause.to_owned()));
        if self.engine.protocol != Protocol::Uci {
            return refuse("only UCI engines can be tuned; leave out proto=xboard");
        }
        if self.settings.shard.is_some() || self.settings.sprt.is_some() {
            return refuse("each game builds on all before it, so there is no --shard or --sprt");
        }
        within("--games", self.settings.games as usize, 1, MOST_GAMES)?;
        within("--confirm", self.confirming_games() as usize, 0, MOST_GAMES)
    }

    fn confirming_games(&self) -> u32 {
        let usual = (self.settings.games / 4).max(FEWEST_USUAL_CONFIRMING_GAMES);
        self.confirming_games.unwrap_or(usual)
    }

    fn tune(
        &self,
        folder: &Path,
        walk: SharedWalk,
        summary: &mut SpsaSummary,
        report: &mut impl FnMut(Stage, &Tally),
    ) -> Result<(), MatchError> {
        let settings = self.rules(summary.games_due, self.settings.seed);
        let plan = self.between(["one way", "the other way"].map(|it| self.copy(it)), settings);
        let games = folder.join(GAMES_FOLDER);
        let played = plan.run(&games, Some(&walk), &mut |event| match event {
            Event::Played(so_far) => report(Stage::Tuning, so_far),
            Event::Saved => {
                summary.tuning = MatchSummary::load(&games).ok();
                summary.follow(&walk.lock());
                // The games are the record, and the last save reports a disk that stays full.
                _ = summary.save(folder);
            }
            _ => {}
        })?;
        summary.tuning = Some(played);
        summary.follow(&walk.lock());
        Ok(())
    }

    /// Its openings come in another order, so that few of them are those that were tuned on.
    fn confirmation(&self, summary: &SpsaSummary) -> Plan {
        let mut tuned = self.copy("tuned");
        tuned.options.extend(summary.tuned_options());
        let games = self.confirming_games().next_multiple_of(2);
        self.between([tuned, self.copy("starting")], self.rules(games, !self.settings.seed))
    }

    fn rules(&self, games: u32, seed: u64) -> Settings {
        Settings { games, seed, ..self.settings.clone() }
    }

    fn copy(&self, name: &str) -> EngineSpec {
        EngineSpec { name: Some(name.to_owned()), ..self.engine.clone() }
    }

    fn between(&self, engines: [EngineSpec; 2], settings: Settings) -> Plan {
        let (book, venue) = (self.book.clone(), self.venue.clone());
        Plan {
            entrants: Entrant::numbered(engines),
            replaced: Vec::new(),
            format: Format::Match,
            settings,
            book,
            venue,
        }
    }
}

/// Begins the run `wanted` in its folder, or checks that it can resume there. The match checks its
/// own settings.
fn open(claimed: &RunFolder, wanted: &mut SpsaSummary) -> Result<(), MatchError> {
    let folder = claimed.path();
    let earlier = claimed.holds_run().then(|| SpsaSummary::load(folder)).transpose()?;
    let games = folder.join(GAMES_FOLDER).join(GAMES_FILE).metadata();
    let Some(earlier) = earlier.filter(|_| games.is_ok_and(|file| file.len() > 0)) else {
        return Ok(wanted.save(folder)?);
    };
    let differences = [
        (earlier.parameters != wanted.parameters, "options, or their ranges or starting values"),
        (earlier.games_due != wanted.games_due, "number of games"),
    ];
    let difference = differences.into_iter().find_map(|(differs, what)| differs.then_some(what));
    wanted.confirmation = earlier.confirmation;
    Ok(claimed.require_same(difference)?)
}

struct SharedWalk(Mutex<Walk>);

impl SharedWalk {
    fn lock(&self) -> MutexGuard<'_, Walk> {
        self.0.lock().expect("no holder panics")
    }
}

impl Coach for SharedWalk {
    fn options(&self, number: u32) -> [Vec<(String, String)>; 2] {
        let walk = self.lock();
        walk.trial(pair_of(number)).map(|values| {
            let named = walk.parameters().iter().zip(values);
            named.map(|(parameter, value)| (parameter.name.clone(), value.to_string())).collect()
        })
    }

    fn learn(&self, number: u32, result: i32) {
        self.lock().learn(pair_of(number), result);
    }
}
