//! A match and its `summary.json`. Every result is from the first engine's side.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use processes::Build;
use serde::{Deserialize, Serialize};
use stats::{Elo, Finding, Lead, PairCounts, SprtCourse, Verdict, text};
use store::Layout;

use crate::driver::fixtures::Fixtures;
use crate::driver::folder::{GAMES_FILE, SUMMARY_FILE, load_summary};
use crate::driver::{self, Participant, Roster, Setup, Summary, Totals};
use crate::{
    Conditions, Ending, EngineSpec, Event, Format, Incident, MatchError, Plan, Tally, UsageTotals,
};

const FORMAT: u32 = 1;

/// An engine and how its games ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EngineSummary {
    /// The name in the PGN; the two differ.
    pub name: String,
    /// How it was run.
    pub spec: EngineSpec,
    /// The SHA-256 of each file that ran.
    #[serde(default)]
    pub build: Build,
    /// The games that it lost or forfeited, by ending.
    pub endings: BTreeMap<Ending, u32>,
    /// What its processes used, and the limits that it broke.
    #[serde(default)]
    pub usage: UsageTotals,
}

/// The record of a match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatchSummary {
    format: u32,
    kind: String,
    /// Whether every game is played or the test has decided.
    pub finished: bool,
    /// For users' scripts. [`Self::finding`] also serves a match that was saved without one.
    #[serde(default)]
    finding: Option<Finding>,
    /// The first and the second engine.
    pub engines: [EngineSummary; 2],
    /// Games won by the first engine.
    pub wins: u32,
    /// Games drawn.
    pub draws: u32,
    /// Games lost by the first engine.
    pub losses: u32,
    /// Pairs of games in which the first engine took 0, ½, 1, 1½ and 2 points.
    pub pairs: PairCounts,
    #[serde(default)]
    new_pairs: Option<PairCounts>,
    /// Games that were the same as an earlier one, move for move.
    #[serde(default)]
    pub repeated_games: u32,
    /// `None` until a pair is complete.
    pub elo: Option<Elo>,
    /// The sequential test, if there is one. Its hypotheses are in the settings.
    pub sprt: Option<SprtCourse>,
    /// All games, by ending.
    pub endings: BTreeMap<Ending, u32>,
    /// Every forfeit.
    pub incidents: Vec<Incident>,
    /// How and where it was played.
    #[serde(flatten)]
    pub conditions: Conditions,
}

impl MatchSummary {
    /// Plays the games of `plan` that `folder` still lacks.
    pub fn play(
        plan: &Plan,
        folder: &Path,
        mut observe: impl FnMut(Event),
    ) -> Result<Self, MatchError> {
        plan.run(folder, None, &mut observe)
    }

    /// Writes the games of all `shards` to `out` as one match, unfinished if any is missing.
    pub fn merge(shards: &[PathBuf], out: &Path) -> Result<Self, MatchError> {
        driver::merge(shards, out)
    }

    /// Reads the `summary.json` of the match in `folder`.
    pub fn load(folder: &Path) -> Result<Self, store::Error> {
        load_summary(folder, Self::LAYOUT.kind, FORMAT)
    }

    /// The number of finished games.
    pub fn games(&self) -> u32 {
        self.wins.saturating_add(self.draws).saturating_add(self.losses)
    }

    /// The games that this folder holds when all are played.
    pub fn games_due(&self) -> u32 {
        Fixtures::new(&self.setup()).due().count() as u32
    }

    /// The pairs that the Elo and the test rest on: those in which neither game is a repeat.
    pub fn evidence(&self) -> PairCounts {
        self.new_pairs.unwrap_or(self.pairs)
    }

    fn setup(&self) -> Setup {
        let participant = |EngineSummary { name, spec, build, .. }| Participant {
            name,
            spec,
            build,
            preflight: None,
        };
        let players = self.engines.clone().map(participant).into();
        let roster = Roster { players, list: vec![0, 1], earlier_lists: Vec::new() };
        Setup { format: Format::Match, roster, conditions: self.conditions.clone() }
    }

    /// Whether an engine broke a rule or a limit, crashed or hung.
    pub fn has_violation(&self) -> bool {
        self.incidents.iter().any(|incident| incident.ending.is_offence())
            || self.engines.iter().any(|engine| !engine.usage.violations.is_empty())
    }

    /// Whether a limit on memory was set, and some game was not measured against it.
    pub fn is_unproven(&self) -> bool {
        self.conditions.settings.max_memory_mib.is_some()
            && self.engines.iter().any(|engine| engine.usage.games < self.games())
    }

    /// Which engine is the stronger, as far as the games show.
    pub fn finding(&self) -> Finding {
        let [first, second] = self.engines.each_ref().map(|engine| text::name(&engine.name));
        let differs = |how: &str, elo: Elo| {
            Finding::new(Verdict::Differs, format!("{first} {how} {second} by {}", elo.margin()))
        };
        let finding = match self.elo.map(|elo| (elo, Lead::of(elo.low, elo.high))) {
            Some((elo, Lead::Ahead)) => differs("beats", elo),
            Some((elo, Lead::Behind)) => differs("loses to", elo),
            Some((_, Lead::Unclear)) => Finding::new(
                Verdict::NoClearDifference,
                format!("No clear difference between {first} and {second}"),
            ),
            None => Finding::inconclusive(format!(
                "{first} and {second} have not finished a pair of games"
            )),
        };
        Finding { warnings: self.conditions.warnings.clone(), ..finding }
    }
}

impl Summary for MatchSummary {
    const LAYOUT: Layout = Layout { kind: "match", marker: SUMMARY_FILE, outputs: &[GAMES_FILE] };

    fn of(setup: &Setup, tally: &Tally) -> Self {
        let engine = |player: usize| {
            let Participant { name, spec, build, .. } = setup.roster.players[player].clone();
            let Totals { endings, usage, .. } = tally.players[player].clone();
            EngineSummary { name, spec, build, endings, usage }
        };
        let Totals { wins, draws, losses, .. } = tally.players[0];
        let meeting = tally.meeting([0, 1]);
        let summary = Self {
            format: FORMAT,
            kind: Self::LAYOUT.kind.to_owned(),
            finished: tally.is_finished(),
            finding: None,
            engines: [0, 1].map(engine),
            wins,
            draws,
            losses,
            pairs: meeting.pairs,
            new_pairs: Some(meeting.new_pairs),
            repeated_games: tally.repeated_games,
            elo: Elo::from_pairs(meeting.new_pairs),
            sprt: tally.sprt.clone().map(|(_, course)| course),
            endings: tally.endings.clone(),
            incidents: tally.forfeits.iter().map(|forfeit| forfeit.incident.clone()).collect(),
            conditions: setup.conditions_of(tally),
        };
        Self { finding: Some(summary.finding()), ..summary }
    }

    fn save(&self, folder: &Path) -> Result<(), store::Error> {
        store::write_json(&folder.join(SUMMARY_FILE), self)
    }

    fn recall(folder: &Path) -> Result<(Setup, u32), store::Error> {
        let summary = Self::load(folder)?;
        Ok((summary.setup(), summary.games()))
    }
}
