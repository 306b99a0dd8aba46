//! Finds saved runs and tells their kind from their files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use walkdir::WalkDir;

use crate::Error;
use crate::charts::affinity::Timeline;

const DEEPEST_SEARCH: usize = 6;
const MOST_RUNS: usize = 500;
const LARGEST_SUMMARY_MIB: u64 = 64;

pub enum Record {
    Sweep(Box<sweeps::SweepSummary>),
    Comparison(Box<sweeps::compare::ComparisonSummary>),
    Spsa(Box<arbiter::spsa::SpsaSummary>),
    Profile(Box<sweeps::profile::ProfileSummary>),
    Match(Box<arbiter::MatchSummary>),
    Tournament(Box<arbiter::TournamentSummary>),
    Watch(Box<Timeline>),
    Analysis(Box<arbiter::AnalysisSummary>),
    Training(trainer::History),
}

pub struct Run {
    /// Its path below the folder that was searched, or as it was given.
    pub name: String,
    /// The name of its parent; empty for the runs that were given directly.
    pub group: String,
    pub folder: PathBuf,
    pub record: Record,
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
    pub fn find(folders: &[PathBuf]) -> Result<Self, Error> {
        let home = if let [only] = folders { only.clone() } else { PathBuf::from(".") };
        let mut found = Self { runs: Vec::new(), unreadable: Vec::new(), home };
        let mut seen = BTreeSet::new();
        for root in folders {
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
                let name = match folders {
                    [_] if is_given => Path::new(real.file_name().unwrap_or_default()),
                    [_] => below,
                    _ => &folder,
                };
                let group = name.parent().filter(|_| !is_given).unwrap_or(Path::new(""));
                let [name, group] = [name, group].map(|path| path.display().to_string());
                match load(&folder) {
                    Ok(record) => found.runs.push(Run { name, group, folder, record }),
                    Err(error) => found.unreadable.push(error.into()),
                }
            }
        }
        if found.runs.is_empty() && !found.unreadable.is_empty() {
            return Err(found.unreadable.swap_remove(0));
        }
        Ok(found)
    }

    /// Why some runs were left out.
    pub fn unreadable(&self) -> &[Error] {
        &self.unreadable
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Sweep,
    Comparison,
    Spsa,
    Profile,
    Match,
    Tournament,
    Monitor,
    Analysis,
}

/// The file that each kind of run writes from its start.
const RAW_FILES: [(&str, Kind); 3] =
    [("samples.csv", Kind::Sweep), ("games.pgn", Kind::Match), (monitor::LOG_FILE, Kind::Monitor)];
const SUMMARY: &str = "summary.json";

fn kind_by_raw_file(folder: &Path) -> Option<Kind> {
    RAW_FILES.iter().find(|(file, _)| folder.join(file).is_file()).map(|&(_, kind)| kind)
}

fn has_summary_or_raw_file(folder: &Path) -> bool {
    folder.join(SUMMARY).is_file() || kind_by_raw_file(folder).is_some()
}

/// Folders inside a run belong to it, and hidden ones are passed over. A training run has no
/// folders of its own, so any in it are searched.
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
        if has_summary_or_raw_file(entry.path()) {
            // A link is read if it is a run, but never entered.
            if entry.depth() == 0 || entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
            folders.push(entry.into_path());
        } else if trainer::History::is_in(entry.path()) {
            folders.push(entry.into_path());
        }
    }
    if folders.is_empty() { Err(Error::NoRuns(root.to_owned())) } else { Ok(folders) }
}

fn load(folder: &Path) -> Result<Record, store::Error> {
    #[derive(Deserialize)]
    struct Head {
        kind: Kind,
        finished: Option<bool>,
    }

    if !has_summary_or_raw_file(folder) {
        return trainer::History::load(folder).map(Record::Training);
    }
    let (path, raw_kind) = (folder.join(SUMMARY), kind_by_raw_file(folder));
    if fs::metadata(&path).is_ok_and(|file| file.len() > LARGEST_SUMMARY_MIB << 20) {
        let cause = format!("a summary is never larger than {LARGEST_SUMMARY_MIB} MiB");
        return Err(store::Error::damaged(&path, cause));
    }
    let head = match raw_kind.filter(|_| !path.is_file()) {
        // A comparison has samples too, and says what it is in its setting.
        Some(Kind::Sweep) => {
            let setting = store::read_json::<Head>(&folder.join("run.json"), u32::MAX);
            Head { kind: setting.map_or(Kind::Sweep, |head| head.kind), finished: Some(false) }
        }
        Some(kind) => Head { kind, finished: Some(false) },
        // Each kind judges its own version.
        None => store::read_json(&path, u32::MAX)?,
    };
    Ok(match head.kind {
        // A sweep that was killed has more samples than its summary, if it has one at all.
        Kind::Sweep if head.finished == Some(false) && raw_kind.is_some() => {
            Record::Sweep(Box::new(sweeps::SweepSummary::rebuild(folder)?))
        }
        Kind::Sweep => Record::Sweep(Box::new(sweeps::SweepSummary::load(folder)?)),
        Kind::Comparison if head.finished == Some(false) && raw_kind.is_some() => {
            Record::Comparison(Box::new(sweeps::compare::ComparisonSummary::rebuild(folder)?))
        }
        Kind::Comparison => {
            Record::Comparison(Box::new(sweeps::compare::ComparisonSummary::load(folder)?))
        }
        Kind::Spsa => Record::Spsa(Box::new(arbiter::spsa::SpsaSummary::load(folder)?)),
        Kind::Profile => Record::Profile(Box::new(sweeps::profile::ProfileSummary::load(folder)?)),
        // A match saves its summary before the first game, and as it goes.
        Kind::Match => Record::Match(Box::new(arbiter::MatchSummary::load(folder)?)),
        Kind::Tournament => Record::Tournament(Box::new(arbiter::TournamentSummary::load(folder)?)),
        Kind::Monitor => Record::Watch(Box::new(Timeline::read(&folder.join(monitor::LOG_FILE))?)),
        Kind::Analysis => Record::Analysis(Box::new(arbiter::AnalysisSummary::load(folder)?)),
    })
}
