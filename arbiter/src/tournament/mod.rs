//! A round-robin or a gauntlet, and its `summary.json`.

mod csv;
mod ranking;
mod standing;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
pub use standing::{HeadToHead, Standing};
use stats::{Finding, Ratings, Verdict};
use store::Layout;

use crate::driver::folder::{FORMAT, GAMES_FILE, SUMMARY_FILE, load_summary};
use crate::driver::{self, Participant, Setup, Summary};
use crate::{Conditions, Event, Format, MatchError, Plan, Tally};

const STANDINGS_FILE: &str = "standings.csv";

/// The record of a tournament.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TournamentSummary {
    format: u32,
    kind: String,
    /// Whether every game is played.
    pub finished: bool,
    /// Users' scripts read the finding as one sentence, so its verdict is stored beside it.
    #[serde(rename = "finding")]
    headline: String,
    #[serde(default)]
    verdict: Verdict,
    /// Finished games.
    pub games: u32,
    /// The games that this folder holds when it is finished.
    pub games_due: u32,
    /// Best first.
    pub standings: Vec<Standing>,
    /// Whether only the first entrant's pairings are played.
    pub gauntlet: bool,
    /// How and where it was played.
    #[serde(flatten)]
    pub conditions: Conditions,
}

impl TournamentSummary {
    /// Plays the games of `plan` that `folder` still lacks.
    pub fn play(
        plan: &Plan,
        folder: &Path,
        mut observe: impl FnMut(Event),
    ) -> Result<Self, MatchError> {
        plan.run(folder, None, &mut observe)
    }

    /// Writes the games of all `shards` to `out` as one tournament, unfinished if any is missing.
    pub fn merge(shards: &[PathBuf], out: &Path) -> Result<Self, MatchError> {
        driver::merge(shards, out)
    }

    /// Reads the `summary.json` of the tournament in `folder`.
    pub fn load(folder: &Path) -> Result<Self, store::Error> {
        load_summary(folder, Self::LAYOUT.kind)
    }

    /// Who is first, in a sentence that claims no more than the games show.
    pub fn finding(&self) -> Finding {
        let warnings = self.conditions.warnings.clone();
        Finding { warnings, ..Finding::new(self.verdict, &self.headline) }
    }

    /// Whether an entrant broke a rule or a limit.
    pub fn has_violation(&self) -> bool {
        self.standings.iter().any(|standing| !standing.violations.is_empty())
    }

    /// Whether some game was not measured against the limits.
    pub fn is_unproven(&self) -> bool {
        self.standings.iter().any(|standing| standing.usage.games < standing.games)
    }
}

impl Summary for TournamentSummary {
    const LAYOUT: Layout =
        Layout { kind: "tournament", marker: SUMMARY_FILE, outputs: &[GAMES_FILE, STANDINGS_FILE] };

    fn of(setup: &Setup, tally: &Tally) -> Self {
        let (encounters, gauntlet) = (tally.encounters(), setup.format == Format::Gauntlet);
        let ratings = Ratings::fit(setup.players.len(), &encounters);
        let rated = ratings.over_average().into_iter().enumerate();
        let standings = rated.map(|(entrant, rating)| Standing::of(entrant, rating, setup, tally));
        let standings = ranking::rank(standings.collect(), gauntlet, &ratings);
        let is_whole = tally.is_finished() && setup.conditions.settings.shard.is_none();
        let Finding { headline, verdict, .. } = ranking::finding(&standings, is_whole, &ratings);
        let (games, games_due) = tally.games();
        Self {
            format: FORMAT,
            kind: Self::LAYOUT.kind.to_owned(),
            finished: tally.is_finished(),
            headline,
            verdict,
            games,
            games_due,
            standings,
            gauntlet,
            conditions: setup.conditions.clone(),
        }
    }

    fn save(&self, folder: &Path) -> Result<(), store::Error> {
        store::write_json(&folder.join(SUMMARY_FILE), self)?;
        let path = folder.join(STANDINGS_FILE);
        let table =
            csv::standings(&self.standings).map_err(|cause| store::Error::damaged(&path, cause))?;
        store::write_atomically(&path, table)
    }

    fn recall(folder: &Path) -> Result<(Setup, u32), store::Error> {
        let Self { mut standings, gauntlet, conditions, games, .. } = Self::load(folder)?;
        if standings.len() < 2 {
            let path = folder.join(SUMMARY_FILE);
            return Err(store::Error::damaged(&path, "it has fewer than two entrants"));
        }
        standings.sort_by_key(|standing| standing.entrant);
        let participant = |Standing { name, spec, build, preflight, .. }| Participant {
            name,
            spec,
            build,
            preflight,
        };
        let players = standings.into_iter().map(participant).collect();
        let format = if gauntlet { Format::Gauntlet } else { Format::RoundRobin };
        Ok((Setup { format, players, conditions }, games))
    }
}
