//! Finds saved runs and tells their kind from their files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use stats::Warnings;
use walkdir::WalkDir;

use crate::error::Error;
use crate::kinds::{Entry, KINDS, Kind};

const SUMMARY: &str = "summary.json";
const DEEPEST_SEARCH: usize = 6;
const MOST_RUNS: usize = 500;
const LARGEST_SUMMARY_MIB: u64 = 64;

pub struct Run {
    /// Its path below the folder that was searched, or as it was given.
    pub name: String,
    /// Whether the user chose that name.
    pub is_named: bool,
    /// The name of its parent; empty for the runs that were given directly.
    pub group: String,
    pub folder: PathBuf,
    pub entry: &'static Entry,
    pub record: Box<dyn Kind>,
}

/// The saved runs in and below some folders.
pub struct Runs {
    pub(crate) runs: Vec<Run>,
    pub(crate) unreadable: Vec<Error>,
    /// Where output about all the runs goes by default.
    pub(crate) home: PathBuf,
}

impl Runs {
    /// Reads every run that it can. Fails if a folder is missing or no run in it can be read.
    ///
    /// A folder that is given as `NAME=DIR` goes by that name.
    pub fn find(folders: &[PathBuf]) -> Result<Self, Error> {
        let folders = &Vec::from_iter(folders.iter().map(|given| split_name(given)))[..];
        let home = if let [(_, only)] = folders { only.to_path_buf() } else { PathBuf::from(".") };
        let mut found = Self { runs: Vec::new(), unreadable: Vec::new(), home };
        let mut seen = BTreeSet::new();
        for &(chosen, root) in folders {
            for folder in run_folders(root)? {
                let real = fs::canonicalize(&folder).map_err(store::Error::io("open", &folder))?;
                if !seen.insert(real.clone()) {
                    continue;
                }
                if seen.len() > MOST_RUNS {
                    return Err(Error::TooManyRuns(MOST_RUNS));
                }
                let below = folder.strip_prefix(root).unwrap_or(&folder);
                let is_given = below.as_os_str().is_empty();
                let name = match (chosen, folders) {
                    (Some(chosen), _) if is_given => chosen.into(),
                    (Some(chosen), _) => Path::new(chosen).join(below),
                    (None, [_]) if is_given => real.file_name().unwrap_or_default().into(),
                    (None, [_]) => below.to_owned(),
                    (None, _) => folder.clone(),
                };
                let group = name.parent().filter(|_| !is_given).unwrap_or(Path::new(""));
                let [name, group] = [&*name, group].map(|path| path.display().to_string());
                match load(&folder) {
                    Ok((entry, record)) => {
                        let is_named = chosen.is_some() && is_given;
                        found.runs.push(Run { name, is_named, group, folder, entry, record })
                    }
                    Err(error) => found.unreadable.push(error.into()),
                }
            }
        }
        if found.runs.is_empty() && !found.unreadable.is_empty() {
            return Err(found.unreadable.swap_remove(0));
        }
        Ok(found)
    }

    /// What may have spoiled each run, with its advice.
    pub fn warnings(&self) -> Warnings {
        let each = self.runs.iter().flat_map(|Run { name, record, .. }| {
            Vec::from_iter(record.finding().warnings.iter().map(|warning| warning.about(name)))
        });
        each.collect()
    }

    /// Why some runs were left out.
    pub fn unreadable(&self) -> &[Error] {
        &self.unreadable
    }
}

/// A path that exists is never split, nor one with `=` only in a later part, as `runs/Hash=16`.
fn split_name(given: &Path) -> (Option<&str>, &Path) {
    let named = given.to_str().and_then(|text| text.split_once('=')).filter(|(name, folder)| {
        let (is_name, folder) = (!name.contains('/'), Path::new(folder));
        !given.exists() && !name.trim().is_empty() && (is_name || folder.exists())
    });
    named.map_or((None, given), |(name, folder)| (Some(name), Path::new(folder)))
}

fn begun_in(folder: &Path) -> Option<&'static Entry> {
    KINDS.iter().find(|entry| (entry.is_begun_in)(folder))
}

/// Folders inside a run belong to it, and hidden ones are passed over.
fn run_folders(root: &Path) -> Result<Vec<PathBuf>, Error> {
    if !fs::metadata(root).map_err(store::Error::io("open", root))?.is_dir() {
        return Err(Error::NotAFolder(root.to_owned()));
    }
    let walk = WalkDir::new(root).max_depth(DEEPEST_SEARCH).sort_by_file_name().into_iter();
    let mut walk = walk.filter_entry(|entry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0 || !is_hidden && entry.path().is_dir()
    });
    let mut folders = Vec::new();
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(|cause| {
            let path = cause.path().unwrap_or(root).to_owned();
            let cause = cause.into_io_error().unwrap_or(std::io::ErrorKind::Other.into());
            store::Error::io("read", &path)(cause)
        })?;
        let (has_summary, kind) = (entry.path().join(SUMMARY).is_file(), begun_in(entry.path()));
        let owns_its_folders = has_summary || kind.is_some_and(|kind| kind.owns_its_folders);
        // A link is read if it is a run, but never entered.
        if owns_its_folders && (entry.depth() == 0 || entry.file_type().is_dir()) {
            walk.skip_current_dir();
        }
        if has_summary || kind.is_some() {
            folders.push(entry.into_path());
        }
    }
    if folders.is_empty() { Err(Error::NoRuns(root.to_owned())) } else { Ok(folders) }
}

fn load(folder: &Path) -> Result<(&'static Entry, Box<dyn Kind>), store::Error> {
    #[derive(Deserialize)]
    struct Head {
        kind: String,
        finished: Option<bool>,
    }

    let (path, begun) = (folder.join(SUMMARY), begun_in(folder));
    if fs::metadata(&path).is_ok_and(|file| file.len() > LARGEST_SUMMARY_MIB << 20) {
        let cause = format!("a summary is never larger than {LARGEST_SUMMARY_MIB} MiB");
        return Err(store::Error::damaged(&path, cause));
    }
    let head = match begun.filter(|_| !path.is_file()) {
        // Kinds that begin with the same file say which they are in their setting.
        Some(entry) => {
            let setting = store::read_json::<Head>(&folder.join("run.json"), u32::MAX);
            Head { kind: setting.map_or(entry.tag.into(), |it| it.kind), finished: Some(false) }
        }
        // Each kind judges its own version.
        None => store::read_json(&path, u32::MAX)?,
    };
    let unknown = || store::Error::damaged(&path, format!("{:?} is no kind of run", head.kind));
    let entry = KINDS.iter().find(|entry| entry.tag == head.kind).ok_or_else(unknown)?;
    let is_cut = head.finished == Some(false) && begun.is_some();
    Ok((entry, (entry.open)(folder, is_cut)?))
}
