//! What a profile found: a pure function of its run and its samples.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use stats::{Estimate, Finding, Verdict};

use super::changes::{self, Change, Judged};
use super::engine::EngineProfile;
use super::folded::Stacks;
use super::record::{self, Method, Naming, Run, Sitting, Subject};
use super::tally::{Detail, Tally, Unit};
use super::{advice, stages};
use crate::Machine;
use crate::rig::{FORMAT, SUMMARY_FILE};

const FEWEST_SAMPLES: u64 = 100;
const TOO_FEW_SAMPLES: &str = "The searches were too short to say where the time goes; give a \
    longer --max-time or --movetime, or harder --positions";
const NO_LINE_TABLES: &str =
    "The stages cannot be told apart, as this program has no line tables; build it unstripped";

/// The record of a profile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileSummary {
    /// The version of this record.
    pub format: u32,
    /// Always `profile`.
    pub kind: String,
    /// What was searched.
    pub subject: String,
    /// When it began, in RFC 3339.
    pub started: String,
    /// The computer.
    pub machine: Machine,
    /// The samples of all engines together.
    pub samples: u64,
    /// The stages of Slopfish's search, with the costliest first. Only a profile that was given no
    /// engine has them.
    pub stages: Vec<Stage>,
    /// An earlier release stored nothing from here on.
    #[serde(default)]
    pub method: Option<Method>,
    #[serde(default)]
    finding: Option<Finding>,
    /// What the engines' costs and the changes are counted in.
    #[serde(default)]
    pub unit: Unit,
    /// Which of an engine's lists the finding and the changes speak of.
    #[serde(default)]
    pub detail: Detail,
    /// In the order given.
    #[serde(default)]
    pub engines: Vec<EngineProfile>,
    /// Every cost that was compared with the first engine's, with the largest difference first.
    #[serde(default)]
    pub differences: Vec<Change>,
    /// The functions among those that clearly differ.
    #[serde(default)]
    pub changes: Vec<Change>,
    /// Why a counter has no counts.
    #[serde(default)]
    pub unavailable: BTreeMap<String, String>,
    /// Whether it ran to its end.
    #[serde(default = "always")]
    pub finished: bool,
    /// What ended the run early, if an engine did.
    #[serde(default)]
    pub failure: Option<String>,
    /// The samples, from their own file.
    #[serde(skip)]
    pub stacks: Stacks,
}

/// One part of the search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    /// Such as "move generation".
    pub name: String,
    /// Its share of the time. The interval allows for the sampling alone.
    pub percent: Estimate,
}

impl ProfileSummary {
    /// Reads the profile in `folder`. One that was killed is summarised from its samples.
    pub fn load(folder: &Path) -> Result<Self, store::Error> {
        let path = folder.join(SUMMARY_FILE);
        if !path.exists() {
            return record::load(folder).map(|(run, sittings)| Self::of(&run, &sittings));
        }
        let summary: Self = store::read_json(&path, FORMAT)?;
        Ok(Self { stacks: Stacks::load(folder, &summary.engines)?, ..summary })
    }

    pub(super) fn of(run: &Run, sittings: &[Sitting]) -> Self {
        let own = |engine| Vec::from_iter(sittings.iter().filter(|it| it.engine == engine));
        let owned: Vec<Vec<&Sitting>> = (0..run.engines.len()).map(own).collect();
        let tallies: Vec<Tally> =
            owned.iter().map(|it| Tally::of_all(it, Detail::Compiled)).collect();
        let unit =
            if tallies.iter().all(Tally::has_nodes) { Unit::NsPerNode } else { Unit::MsPerSearch };
        let profile =
            |(subject, own): (&Subject, &Vec<&Sitting>)| EngineProfile::of(subject, own, unit);
        let engines: Vec<_> = run.engines.iter().zip(&owned).map(profile).collect();
        let is_lumped = engines.iter().all(EngineProfile::is_mostly_inlined);
        let detail = if is_lumped { Detail::Inlined } else { Detail::Compiled };
        let has_stages = run.method.names == Naming::Stages;
        let stages = tallies.first().filter(|_| has_stages).map(stages_of).unwrap_or_default();

        let names: Vec<String> = engines.iter().map(|engine| engine.name.clone()).collect();
        let is_unnamed = |it: &Stage| it.name == stages::ELSEWHERE && it.percent.mean > 50.0;
        let Judged { mut finding, differences, changes } = match &engines[..] {
            _ if tallies.iter().any(|tally| tally.samples < FEWEST_SAMPLES) => {
                Finding::inconclusive(TOO_FEW_SAMPLES).into()
            }
            _ if stages.iter().any(is_unnamed) => Finding::inconclusive(NO_LINE_TABLES).into(),
            [_] if has_stages => described(stages_headline(&stages)).into(),
            [only] => described(only.headline(detail)).into(),
            _ => changes::judge(sittings, &names, unit, detail),
        };
        finding.warnings = advice::warnings(run, &engines, unit);
        Self {
            format: FORMAT,
            kind: run.kind.clone(),
            subject: run.subject.clone(),
            started: run.started.clone(),
            machine: run.machine.clone(),
            samples: tallies.iter().map(|tally| tally.samples).sum(),
            stages,
            method: Some(run.method.clone()),
            finding: Some(finding),
            unit,
            detail,
            stacks: Stacks::of(sittings, engines.len()),
            engines,
            differences,
            changes,
            finished: run.finished,
            failure: run.failure.clone(),
            unavailable: run.unavailable.clone(),
        }
    }

    /// Its conclusion.
    pub fn finding(&self) -> Finding {
        self.finding.clone().unwrap_or_else(|| described(stages_headline(&self.stages)))
    }

    /// An engine's processor time, in the summary's unit.
    pub fn cost_of(&self, engine: &EngineProfile) -> Option<f64> {
        match self.unit {
            Unit::NsPerNode => engine.ns_per_node,
            Unit::MsPerSearch => engine.ms_per_search,
        }
    }
}

fn always() -> bool {
    true
}

fn described(headline: String) -> Finding {
    Finding::new(Verdict::Measured, headline)
}

/// It ranks no stage above another, as their shares may be close.
fn stages_headline(stages: &[Stage]) -> String {
    let [first, second, ..] = stages else { return "No time was sampled".to_owned() };
    format!(
        "The search spends {:.0}% of its time on {} and {:.0}% on {}",
        first.percent.mean, first.name, second.percent.mean, second.name
    )
}

fn stages_of(tally: &Tally) -> Vec<Stage> {
    let stage = |name: &str| Stage {
        name: name.to_owned(),
        percent: tally.percent(tally.total.get(name).copied().unwrap_or(0)),
    };
    let mut stages: Vec<_> = stages::names().map(stage).collect();
    stages.sort_by(|a, b| b.percent.mean.total_cmp(&a.percent.mean));
    stages
}
