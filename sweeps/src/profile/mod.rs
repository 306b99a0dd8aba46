//! Where this engine's search spends its time.

mod sampler;
mod stages;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use store::{Layout, RunFolder};

use crate::Machine;
use crate::rig::{self, FORMAT, SUMMARY_FILE};
use stats::Estimate;
use stats::Mean;

/// The samples, in the folded form that flame graph tools read.
pub const STACKS_FILE: &str = "stacks.txt";
const KIND: &str = "profile";
const LAYOUT: Layout = Layout { kind: KIND, marker: STACKS_FILE, outputs: &[SUMMARY_FILE] };
/// With as many, no share's 95% interval is wider than one point either way.
const ENOUGH_SAMPLES: u64 = 10_000;
const FEWEST_SAMPLES: u64 = 100;
/// No further round begins after this.
const PATIENCE: Duration = Duration::from_secs(10);

/// The record of a profile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileSummary {
    /// The version of this record.
    pub format: u32,
    /// Always `profile`.
    pub kind: String,
    /// What was searched, and with which code.
    pub subject: String,
    /// When it began, in RFC 3339.
    pub started: String,
    /// The computer.
    pub machine: Machine,
    /// How often the search was interrupted.
    pub samples: u64,
    /// Every stage, with the costliest first.
    pub stages: Vec<Stage>,
}

/// One part of the search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    /// Such as "move generation".
    pub name: String,
    /// Its share of the time. The interval allows for the sampling alone.
    pub percent: Estimate,
}

/// The samples of one search, by stage and function.
#[derive(Clone, Debug)]
pub struct Profile {
    started: String,
    stacks: BTreeMap<String, u64>,
}

/// Takes a folder for a new profile.
pub fn claim(folder: &Path) -> Result<RunFolder, store::Refusal> {
    let claimed = RunFolder::claim(folder, LAYOUT)?;
    claimed.require_fresh()?;
    Ok(claimed)
}

impl Profile {
    /// Samples `search` on the calling thread, again and again until there are enough samples.
    /// `reset` runs before each round, and is not sampled. An error says why there are no shares.
    pub fn take<T>(
        searcher: &mut T,
        reset: impl Fn(&mut T),
        search: impl Fn(&mut T),
    ) -> Result<Self, String> {
        let (mut hits, started, began) = (sampler::Hits::new(), rig::now(), Instant::now());
        while hits.values().sum::<u64>() < ENOUGH_SAMPLES && began.elapsed() < PATIENCE {
            reset(searcher);
            sampler::sample(&mut hits, || search(searcher))
                .map_err(|cause| format!("the search cannot be sampled: {cause}"))?;
        }
        let mut stacks = BTreeMap::new();
        for (address, count) in hits {
            *stacks.entry(stages::stack_at(address)).or_default() += count;
        }
        let profile = Self { started, stacks };
        if profile.samples() < FEWEST_SAMPLES {
            return Err("the searches were too short to sample; give more positions".to_owned());
        }
        if profile.samples_in(stages::ELSEWHERE) > profile.samples() / 2 {
            return Err("this program has no line tables; build it without stripping".to_owned());
        }
        Ok(profile)
    }

    fn samples(&self) -> u64 {
        self.stacks.values().sum()
    }

    fn samples_in(&self, stage: &str) -> u64 {
        let own = self.stacks.iter().filter(|(stack, _)| stack.split(';').next() == Some(stage));
        own.map(|(_, count)| count).sum()
    }

    /// `subject` says what was searched, and with which code.
    pub fn summary(&self, subject: String) -> ProfileSummary {
        let samples = self.samples();
        let stage = |name: &str| {
            let (all, own) = (samples as f64, self.samples_in(name) as f64);
            // Agresti and Coull's error, which is not zero for a stage that was never seen.
            let eased = (own + 2.0) / (all + 4.0);
            let error = (eased * (1.0 - eased) / all).sqrt();
            let share = Mean { value: own / all, error, freedom: all };
            Stage {
                name: name.to_owned(),
                percent: share.estimate(|it| 100.0 * it.clamp(0.0, 1.0)),
            }
        };
        let mut stages: Vec<_> = stages::names().map(stage).collect();
        stages.sort_by(|a, b| b.percent.mean.total_cmp(&a.percent.mean));
        let core = cores::allowed().ok().and_then(|cores| cores.iter().next());
        let machine = rig::describe(core.unwrap_or_default(), false);
        let (kind, started) = (KIND.to_owned(), self.started.clone());
        ProfileSummary { format: FORMAT, kind, subject, started, machine, samples, stages }
    }

    /// Writes the samples and their `summary`.
    pub fn save(&self, summary: &ProfileSummary, folder: &RunFolder) -> Result<(), store::Error> {
        let lines = self.stacks.iter().map(|(stack, count)| format!("{stack} {count}\n"));
        store::write_atomically(&folder.path().join(STACKS_FILE), lines.collect::<String>())?;
        store::write_json(&folder.path().join(SUMMARY_FILE), summary)
    }
}

impl ProfileSummary {
    /// Reads the `summary.json` of the profile in `folder`.
    pub fn load(folder: &Path) -> Result<Self, store::Error> {
        store::read_json(&folder.join(SUMMARY_FILE), FORMAT)
    }

    /// One sentence, with no full stop. It ranks no stage above another, as their shares may be close.
    pub fn headline(&self) -> String {
        let [first, second, ..] = &self.stages[..] else { return "No time was sampled".to_owned() };
        format!(
            "The search spends {:.0}% of its time on {} and {:.0}% on {}",
            first.percent.mean, first.name, second.percent.mean, second.name
        )
    }
}
