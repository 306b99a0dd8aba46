//! A sweep's folder while it is being written.

use std::path::{Path, PathBuf};

use store::{AppendLog, FolderLock};

use crate::analysis::summarise;
use crate::record::{RUN_FILE, SAMPLES_FILE, SUMMARY_FILE};
use crate::{Error, Run, Sample, Summary};

pub(crate) struct Folder {
    pub path: PathBuf,
    pub run: Run,
    pub samples: Vec<Sample>,
    log: AppendLog,
    _lock: FolderLock,
}

impl Folder {
    /// Starts the sweep `wanted` in `path`, or resumes it there.
    pub fn open(path: &Path, wanted: &Run) -> Result<Self, Error> {
        let lock = FolderLock::acquire(path)?;
        let run = if path.join(RUN_FILE).exists() {
            resumable(path, wanted)?
        } else {
            let mut files = [SAMPLES_FILE, SUMMARY_FILE].into_iter().map(|name| path.join(name));
            if let Some(taken) = files.find(|file| file.exists()) {
                return Err(Error::Occupied(taken));
            }
            wanted.save(path)?;
            wanted.clone()
        };
        let (samples, log) = Sample::reopen(path)?;
        Ok(Self { path: path.to_owned(), run, samples, log, _lock: lock })
    }

    /// `parent/name-N`: the last such folder if `wanted` resumes there, otherwise the next one.
    pub fn numbered(parent: &Path, name: &str, wanted: &Run) -> PathBuf {
        let number = |entry: std::fs::DirEntry| {
            entry.file_name().to_str()?.strip_prefix(name)?.strip_prefix('-')?.parse::<u32>().ok()
        };
        let last = parent.read_dir().into_iter().flatten().flatten().filter_map(number).max();
        let last = u64::from(last.unwrap_or(0));
        let path = |number: u64| parent.join(format!("{name}-{number}"));
        path(if resumable(&path(last), wanted).is_ok() { last } else { last + 1 })
    }

    pub fn add(&mut self, sample: Sample) -> Result<(), Error> {
        sample.append_to(&mut self.log)?;
        self.samples.push(sample);
        Ok(())
    }

    /// The summary goes first: a run is marked finished only once all its files are.
    pub fn save(&self) -> Result<Summary, Error> {
        let summary = summarise(&self.run, &self.samples);
        store::write_json(&self.path.join(SUMMARY_FILE), &summary)?;
        self.run.save(&self.path)?;
        Ok(summary)
    }
}

fn resumable(folder: &Path, wanted: &Run) -> Result<Run, Error> {
    let saved = Run::load(folder)?;
    if saved.finished {
        return Err(Error::Finished(folder.to_owned()));
    }
    let (old, new) = (&saved.method, &wanted.method);
    let differences = [
        ("processor", saved.machine.processor != wanted.machine.processor),
        ("set of options", saved.engine.options != wanted.engine.options),
        ("engine, or another build of it", saved.engine != wanted.engine),
        ("--threads", old.threads != new.threads),
        ("--core", (&old.cores, old.pinned) != (&new.cores, new.pinned)),
        ("--movetime", old.movetime_ms != new.movetime_ms),
        ("--repeats", old.repeats != new.repeats),
        ("--positions", old.positions != new.positions),
        ("--pick or --confirm", old != new),
    ];
    match differences.into_iter().find(|&(_, differs)| differs) {
        Some((difference, _)) => Err(Error::Different { folder: folder.to_owned(), difference }),
        None => Ok(saved),
    }
}
