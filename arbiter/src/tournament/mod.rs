//! A round-robin or a gauntlet, and its `summary.json`.

mod csv;
mod ranking;
mod standing;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
pub use standing::{HeadToHead, Standing};
use stats::{Finding, Ratings, Verdict};
use store::Layout;

use crate::driver::folder::{GAMES_FILE, SET_ASIDE_FILE, SUMMARY_FILE, load_summary};
use crate::driver::{self, EarlierList, Participant, Roster, Setup, Summary};
use crate::{Conditions, Event, Format, MatchError, Plan, Tally};

const STANDINGS_FILE: &str = "standings.csv";
const FORMAT: u32 = 1;
/// Once the list has changed, a reader of format 1 would give games to the wrong entrants.
const AMENDED_FORMAT: u32 = 2;

/// An entrant, or a build of one, whose games no longer count.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Withdrawn {
    entrant: usize,
    /// Who it was.
    #[serde(flatten)]
    pub participant: Participant,
}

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
    /// Games that were the same as an earlier one, move for move.
    #[serde(default)]
    pub repeated_games: u32,
    /// Those that were withdrawn or replaced, in the order of entry.
    #[serde(default)]
    pub withdrawn: Vec<Withdrawn>,
    #[serde(default)]
    list: Vec<usize>,
    #[serde(default)]
    earlier_lists: Vec<EarlierList>,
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
        load_summary(folder, Self::LAYOUT.kind, AMENDED_FORMAT)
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
    const LAYOUT: Layout = Layout {
        kind: "tournament",
        marker: SUMMARY_FILE,
        outputs: &[GAMES_FILE, SET_ASIDE_FILE, STANDINGS_FILE],
    };

    fn of(setup: &Setup, tally: &Tally) -> Self {
        let (roster, gauntlet) = (&setup.roster, setup.format == Format::Gauntlet);
        let encounters = tally.encounters();
        let ratings = Ratings::fit(roster.players.len(), &encounters);
        let standings = ranking::standings(setup, tally, &ratings);
        let is_whole = tally.is_finished() && setup.conditions.settings.shard.is_none();
        let Finding { headline, verdict, .. } =
            ranking::finding(&standings, is_whole, tally, &ratings);
        let everyone = roster.players.iter().cloned().enumerate();
        let withdrawn = everyone.filter(|(entrant, _)| !roster.list.contains(entrant));
        let (games, games_due) = tally.games();
        Self {
            format: if roster.earlier_lists.is_empty() { FORMAT } else { AMENDED_FORMAT },
            kind: Self::LAYOUT.kind.to_owned(),
            finished: tally.is_finished(),
            headline,
            verdict,
            games,
            games_due,
            standings,
            repeated_games: tally.repeated_games,
            withdrawn: withdrawn
                .map(|(entrant, participant)| Withdrawn { entrant, participant })
                .collect(),
            list: roster.list.clone(),
            earlier_lists: roster.earlier_lists.clone(),
            gauntlet,
            conditions: setup.conditions_of(tally),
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
        let Self {
            standings, withdrawn, mut list, earlier_lists, gauntlet, conditions, games, ..
        } = Self::load(folder)?;
        if earlier_lists.is_empty() {
            list = (0..standings.len()).collect();
        }
        let playing = standings.into_iter().map(|it| {
            let Standing { entrant, name, spec, build, preflight, .. } = it;
            (entrant, Participant { name, spec, build, preflight })
        });
        let players = playing.chain(withdrawn.into_iter().map(|it| (it.entrant, it.participant)));
        let players = BTreeMap::from_iter(players).into_values().collect();
        let roster = Roster { players, list, earlier_lists };
        if !roster.is_sound() {
            let cause =
                "a list of its entrants has fewer than two, or one that it does not describe";
            return Err(store::Error::damaged(&folder.join(SUMMARY_FILE), cause));
        }
        let format = if gauntlet { Format::Gauntlet } else { Format::RoundRobin };
        Ok((Setup { format, roster, conditions }, games))
    }
}
