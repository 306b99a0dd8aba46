//! A run's folder: `run.json` and `samples.csv`, and the `summary.json` that is made of them.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use store::{Layout, RunFolder};

use super::rows::{self, Row, Rows};
use crate::Error;

/// The newest version of the three files.
pub(crate) const FORMAT: u32 = 1;
pub(crate) const SUMMARY_FILE: &str = "summary.json";
const RUN_FILE: &str = "run.json";

/// `run.json`: everything known about a run that is not a search.
pub(crate) trait Record: Clone + Serialize + DeserializeOwned {
    /// What the run is called, in messages and in its summary.
    const KIND: &str;
    type Sample: Row;
    type Summary: Serialize;

    fn is_finished(&self) -> bool;

    /// The first thing for which the samples of the two would not be comparable.
    fn difference(&self, wanted: &Self) -> Option<&'static str>;

    /// Takes on those settings of `wanted` that may change when a run resumes.
    fn resume_as(&mut self, wanted: &Self);

    fn summarise(&self, samples: &[Self::Sample]) -> Self::Summary;

    fn load(folder: &Path) -> Result<Self, store::Error> {
        store::read_json(&folder.join(RUN_FILE), FORMAT)
    }

    /// Its samples in `folder`, without a last row that a kill tore.
    fn samples(&self, folder: &Path) -> Result<Vec<Self::Sample>, store::Error> {
        rows::load(folder, self.is_finished())
    }

    /// Works the summary out again from the other two files.
    fn rebuild(folder: &Path) -> Result<Self::Summary, store::Error> {
        let run = Self::load(folder)?;
        Ok(run.summarise(&run.samples(folder)?))
    }
}

/// The name of the first setting that differs.
pub(crate) fn first_difference(settings: &[(&'static str, bool)]) -> Option<&'static str> {
    settings.iter().find(|(_, differs)| *differs).map(|&(name, _)| name)
}

/// The folder while it is being written.
pub(crate) struct Folder<R: Record> {
    pub claim: RunFolder,
    pub run: R,
    pub samples: Rows<R::Sample>,
}

impl<R: Record> Folder<R> {
    /// Starts the run `wanted` in `path`, or resumes it there.
    pub fn open(path: &Path, wanted: &R) -> Result<Self, Error> {
        let outputs = &[rows::FILE, SUMMARY_FILE];
        let claim = RunFolder::claim(path, Layout { kind: R::KIND, marker: RUN_FILE, outputs })?;
        let mut run = wanted.clone();
        if claim.holds_run() {
            run = R::load(path)?;
            if run.is_finished() {
                claim.require_fresh()?;
            }
            claim.require_same(run.difference(wanted))?;
            run.resume_as(wanted);
        }
        store::write_json(&path.join(RUN_FILE), &run)?;
        let folder = Self { claim, run, samples: Rows::open(path)? };
        folder.save()?;
        Ok(folder)
    }

    /// `parent/name-N`: the last such folder if `wanted` resumes there, otherwise a new one.
    pub fn numbered(parent: &Path, name: &str, wanted: &R) -> Result<PathBuf, Error> {
        let resumes = |saved: R| !saved.is_finished() && saved.difference(wanted).is_none();
        Ok(RunFolder::numbered(parent, &format!("{name}-"), |it| R::load(it).is_ok_and(resumes))?)
    }

    /// The summary goes first: a run is marked finished only once all its files are.
    pub fn save(&self) -> Result<R::Summary, Error> {
        let summary = self.run.summarise(&self.samples.all);
        store::write_json(&self.claim.path().join(SUMMARY_FILE), &summary)?;
        store::write_json(&self.claim.path().join(RUN_FILE), &self.run)?;
        Ok(summary)
    }
}
