//! A tuning run's `summary.json`, and its finding.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::walk::Walk;
use super::{Parameter, Snapshot};
use crate::MatchSummary;
use crate::driver::folder::SUMMARY_FILE;
use stats::{Finding, Lead, Verdict, Warning, WarningKind, Warnings};

const FORMAT: u32 = 1;
const KIND: &str = "spsa";

/// The record of a tuning run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpsaSummary {
    /// The version of this record.
    pub format: u32,
    /// Always `spsa`.
    pub kind: String,
    /// Whether every game is played, those of the confirming match too.
    pub finished: bool,
    /// Whether the values gained.
    pub finding: Finding,
    /// Each option's name and its value, final or so far.
    pub values: BTreeMap<String, i64>,
    /// The engine's name.
    pub engine: String,
    /// The options, in the order given.
    pub parameters: Vec<Parameter>,
    /// How many games tune them.
    pub games_due: u32,
    /// The course of the values, from the first to the latest.
    pub trace: Vec<Snapshot>,
    /// The match that tunes them. Its score means nothing, as the directions are random.
    pub tuning: Option<MatchSummary>,
    /// The match of the tuned values against the starting ones.
    pub confirmation: Option<MatchSummary>,
}

impl SpsaSummary {
    /// Reads the `summary.json` of the tuning run in `folder`.
    pub fn load(folder: &Path) -> Result<Self, store::Error> {
        let path = folder.join(SUMMARY_FILE);
        let summary: Self = store::read_json(&path, FORMAT)?;
        let is_whole = summary.kind == KIND
            && summary.parameters.iter().all(|it| summary.values.contains_key(&it.name))
            && summary.trace.iter().all(|it| it.values.len() == summary.parameters.len());
        let damaged = || store::Error::damaged(&path, "it does not give every option its values");
        is_whole.then_some(summary).ok_or_else(damaged)
    }

    /// Whether the values gained.
    pub fn finding(&self) -> Finding {
        self.finding.clone()
    }

    /// Each option with its tuned value, in the order given.
    pub fn tuned(&self) -> impl Iterator<Item = (&Parameter, i64)> {
        self.parameters.iter().filter_map(|it| Some((it, *self.values.get(&it.name)?)))
    }

    /// Whether an engine broke a rule or a limit, crashed or hung in any game.
    pub fn has_violation(&self) -> bool {
        self.tuning.iter().chain(&self.confirmation).any(MatchSummary::has_violation)
    }

    pub(super) fn before_play(engine: String, parameters: Vec<Parameter>, games_due: u32) -> Self {
        let kind = KIND.to_owned();
        Self { format: FORMAT, kind, engine, parameters, games_due, ..Self::default() }
    }

    pub(super) fn follow(&mut self, walk: &Walk) {
        let names = self.parameters.iter().map(|parameter| parameter.name.clone());
        (self.values, self.trace) = (names.zip(walk.whole_values()).collect(), walk.trace());
    }

    pub(super) fn has_moved(&self) -> bool {
        self.tuned().any(|(parameter, value)| value != parameter.start)
    }

    pub(super) fn tuned_options(&self) -> impl Iterator<Item = (String, String)> {
        self.tuned().map(|(parameter, value)| (parameter.name.clone(), value.to_string()))
    }

    pub(super) fn save(&mut self, folder: &Path) -> Result<(), store::Error> {
        let (verdict, headline) = self.conclusion();
        self.finding = Finding { warnings: self.warnings(), ..Finding::new(verdict, headline) };
        store::write_json(&folder.join(SUMMARY_FILE), self)
    }

    fn conclusion(&self) -> (Verdict, String) {
        let unknown = |why: &str| (Verdict::Inconclusive, why.to_owned());
        let played = self.tuning.as_ref().map_or(0, MatchSummary::games);
        if played < self.games_due {
            return unknown(&format!("Tuning stands at {played} of {} games", self.games_due));
        }
        if !self.has_moved() {
            return (Verdict::NoClearDifference, "Every value ended where it began".to_owned());
        }
        let games = self.confirmation.as_ref().filter(|games| games.finished);
        let Some((games, elo)) = games.and_then(|games| Some((games, games.elo?))) else {
            return unknown("No match has shown whether the tuned values gain");
        };
        if games.has_violation() {
            return unknown(
                "The confirming match says nothing, as the engine broke a rule or limit",
            );
        }
        let (verdict, lead) = match Lead::of(elo.low, elo.high) {
            Lead::Ahead => (Verdict::Differs, "The tuned values beat"),
            Lead::Behind => (Verdict::Differs, "The tuned values lose to"),
            Lead::Unclear => {
                (Verdict::NoClearDifference, "The tuned values show no clear gain over")
            }
        };
        (verdict, format!("{lead} the starting ones in {} games: Elo {elo}", games.games()))
    }

    fn warnings(&self) -> Warnings {
        let mut warnings = Warnings::default();
        for (stage, games) in [("tuning", &self.tuning), ("confirming", &self.confirmation)] {
            warnings.extend(games.iter().flat_map(|games| mishaps(stage, games)));
        }
        if let (Some(tuning), Some(confirmation)) = (&self.tuning, &self.confirmation)
            && let Err(file) = tuning.engines[0].build.clone().merge(&confirmation.engines[0].build)
        {
            let fact = format!("{file} changed between the tuning and the confirming games.");
            warnings.add(Warning::new(WarningKind::Engine, fact));
        }
        let is_hemmed_in = |&(it, value): &(&Parameter, i64)| {
            it.high - it.low > 1 && value != it.start && [it.low, it.high].contains(&value)
        };
        warnings.extend(self.tuned().filter(is_hemmed_in).map(|(it, _)| {
            let fact =
                format!("{} is at an end of its range, so its best value may lie beyond.", it.name);
            Warning::new(WarningKind::Settings, fact)
        }));
        warnings
    }
}

/// What went wrong in the `games` of one `stage`.
fn mishaps(stage: &str, games: &MatchSummary) -> Vec<Warning> {
    let forfeits = games.incidents.first().map(|first| {
        let (count, game, ending) = (games.incidents.len(), first.game, first.ending);
        let fact = format!("{count} {stage} game(s) were forfeited, first game {game}: {ending}.");
        Warning::new(WarningKind::Forfeits, fact)
    });
    let broken = games.engines.iter().flat_map(|engine| &engine.usage.violations);
    let broken =
        broken.map(|it| Warning::new(WarningKind::Engine, format!("In {stage}, the engine {it}.")));
    let own = games.conditions.warnings.iter().map(|it| it.about(&format!("In {stage}")));
    forfeits.into_iter().chain(broken).chain(own).collect()
}
