//! A sweep's folder while it is being written.

use std::path::{Path, PathBuf};

use store::{Refusal, RunFolder};

use crate::analysis::summarise;
use crate::record::rows::Rows;
use crate::record::{KIND, SUMMARY_FILE, layout};
use crate::{Error, Method, Run, Sample, SweepSummary};

pub(crate) struct Folder {
    pub claim: RunFolder,
    pub run: Run,
    pub samples: Rows<Sample>,
}

impl Folder {
    /// Starts the sweep `wanted` in `path`, or resumes it there.
    pub fn open(path: &Path, wanted: &Run) -> Result<Self, Error> {
        let claim = RunFolder::claim(path, layout(KIND)).map_err(|refusal| match refusal {
            Refusal::Store(error) => Error::Store(error),
            Refusal::Foreign { file, .. } => Error::Occupied(file),
            other => other.into(),
        })?;
        let run = if claim.holds_run() { resumable(path, wanted)? } else { wanted.clone() };
        run.save(path)?;
        Ok(Self { claim, run, samples: Rows::open(path)? })
    }

    /// `parent/name-N`: the last such folder if `wanted` resumes there, otherwise a new one.
    pub fn numbered(parent: &Path, name: &str, wanted: &Run) -> Result<PathBuf, Error> {
        Ok(RunFolder::numbered(parent, &format!("{name}-"), |last| {
            resumable(last, wanted).is_ok()
        })?)
    }

    /// The summary goes first: a run is marked finished only once all its files are.
    pub fn save(&self) -> Result<SweepSummary, Error> {
        let summary = summarise(&self.run, &self.samples.all);
        store::write_json(&self.claim.path().join(SUMMARY_FILE), &summary)?;
        self.run.save(self.claim.path())?;
        Ok(summary)
    }
}

fn resumable(folder: &Path, wanted: &Run) -> Result<Run, Error> {
    let mut saved = Run::load(folder)?;
    if saved.finished {
        return Err(Error::Finished(folder.to_owned()));
    }
    if let Some(difference) = difference(&saved, wanted) {
        return Err(Error::Different { folder: folder.to_owned(), difference });
    }
    _ = saved.build.merge(&wanted.build);
    // A sweep ends by the method that it began with. Only when to stop may change.
    saved.method.goal = wanted.method.goal.filter(|_| saved.method.paired);
    Ok(saved)
}

/// The first thing for which the samples of the two would not be comparable.
pub(crate) fn difference(saved: &Run, wanted: &Run) -> Option<&'static str> {
    let (old, new) = (&saved.method, &wanted.method);
    let is_rebuilt = saved.build.clone().merge(&wanted.build).is_err();
    let differences = [
        ("processor", saved.machine.processor != wanted.machine.processor),
        ("set of options", saved.engine.options != wanted.engine.options),
        ("engine, or another build of it", saved.engine != wanted.engine || is_rebuilt),
        ("--threads", old.threads != new.threads),
        ("--core", (&old.cores, old.pinned) != (&new.cores, new.pinned)),
        ("--movetime", old.movetime_ms != new.movetime_ms),
        ("--repeats", old.repeats != new.repeats),
        ("--positions", old.positions != new.positions),
        (
            "--pick or --confirm",
            *old != Method { paired: old.paired, goal: old.goal, ..new.clone() },
        ),
    ];
    differences.into_iter().find(|&(_, differs)| differs).map(|(difference, _)| difference)
}
