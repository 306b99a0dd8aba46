//! A profile's folder while it is being written.

use std::path::Path;

use store::{AppendLog, Layout, RunFolder};

use super::firefox::{self, FIREFOX_FILE};
use super::folded::STACKS_FILE;
use super::record::{KIND, RUN_FILE, Run, SAMPLES_FILE, Sitting};
use super::summary::ProfileSummary;
use crate::Error;
use crate::rig::SUMMARY_FILE;

const LAYOUT: Layout = Layout {
    kind: KIND,
    marker: SAMPLES_FILE,
    outputs: &[RUN_FILE, SUMMARY_FILE, STACKS_FILE, FIREFOX_FILE],
};

/// A folder that a new profile has to itself. Nothing is written until there are samples, so a run
/// that cannot start leaves it free.
pub struct ProfileFolder {
    claim: RunFolder,
    samples: Option<AppendLog>,
}

impl ProfileFolder {
    /// Refuses a folder that holds a run.
    pub fn claim(path: &Path) -> Result<Self, Error> {
        let claim = RunFolder::claim(path, LAYOUT)?;
        claim.require_fresh()?;
        Ok(Self { claim, samples: None })
    }

    pub(super) fn append(&mut self, run: &Run, sitting: &Sitting) -> Result<(), store::Error> {
        let path = self.claim.path();
        let samples = match &mut self.samples {
            Some(samples) => samples,
            none => {
                let samples = none.insert(AppendLog::open(&path.join(SAMPLES_FILE), 0)?);
                store::write_json(&path.join(RUN_FILE), run)?;
                samples
            }
        };
        samples.append(serde_json::to_string(sitting).expect("its keys are strings") + "\n")
    }

    pub(super) fn finish(
        &self,
        run: &Run,
        sittings: &[Sitting],
        summary: &ProfileSummary,
    ) -> Result<(), store::Error> {
        let path = |name| self.claim.path().join(name);
        self.samples.iter().try_for_each(AppendLog::sync)?;
        store::write_json(&path(RUN_FILE), run)?;
        store::write_atomically(&path(STACKS_FILE), summary.stacks.text(&summary.engines))?;
        store::write_atomically(&path(FIREFOX_FILE), firefox::json(run, sittings))?;
        store::write_json(&path(SUMMARY_FILE), summary)
    }
}
