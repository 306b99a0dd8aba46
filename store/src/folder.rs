//! The one policy for a run's folder: create it, lock it, resume in it, or refuse.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::{DRAFT_PREFIX, DRAFT_RANDOM_LETTERS, Error};

/// A regular file, because over NFS a lock on a directory stays on one node.
const LOCK_FILE: &str = ".slopfish-lock";

/// The files by which one kind of run is known.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// What the run is called in a message, such as "match".
    pub kind: &'static str,
    /// The file that it writes first. A folder that has it holds such a run.
    pub marker: &'static str,
    /// Its other files. Without the marker they are someone else's, and must not be overwritten.
    pub outputs: &'static [&'static str],
}

/// Why a run may not use a folder.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// The folder cannot be created, locked or written.
    #[error(transparent)]
    Store(#[from] Error),
    /// The run would overwrite a file that no run of its kind wrote.
    #[error("{} {}", file.display(), self.problem())]
    Foreign {
        /// The file.
        file: PathBuf,
        /// The kind of run that was refused.
        kind: &'static str,
    },
    /// The folder holds a run that cannot be added to.
    #[error("{} {}", folder.display(), self.problem())]
    Taken {
        /// The folder.
        folder: PathBuf,
        /// The kind of run.
        kind: &'static str,
    },
    /// The folder holds a run whose results would not be comparable.
    #[error("{} {}", folder.display(), self.problem())]
    Different {
        /// The folder.
        folder: PathBuf,
        /// The kind of run.
        kind: &'static str,
        /// The first thing that differs.
        difference: &'static str,
    },
}

impl Refusal {
    /// What is wrong and the way out, as the rest of a sentence that starts with the path.
    pub fn problem(&self) -> String {
        match self {
            Self::Store(error) => format!("cannot be used: {error}"),
            Self::Foreign { kind, .. } => {
                format!("is not from a {kind} that can be resumed; choose another --out")
            }
            Self::Taken { kind, .. } => format!("already holds a {kind}; choose another --out"),
            Self::Different { kind, difference, .. } => format!(
                "holds a {kind} that differs in its {difference}; repeat its command to resume \
                 it, or choose another --out"
            ),
        }
    }
}

/// A folder that belongs to one run until this is dropped or the process dies.
#[derive(Debug)]
pub struct RunFolder {
    path: PathBuf,
    kind: &'static str,
    holds_run: bool,
    _lock: FolderLock,
}

impl RunFolder {
    /// Creates and locks the folder, which shows that it can be written, and clears the drafts
    /// that a killed run left.
    pub fn claim(path: &Path, layout: Layout) -> Result<Self, Refusal> {
        let lock = FolderLock::acquire(path)?;
        let (kind, holds_run) = (layout.kind, path.join(layout.marker).exists());
        let mut outputs = layout.outputs.iter().map(|name| path.join(name));
        if let Some(file) = outputs.find(|file| !holds_run && file.exists()) {
            return Err(Refusal::Foreign { file, kind });
        }
        for draft in names_in(path).filter(|name| is_draft(name)) {
            _ = fs::remove_file(path.join(draft));
        }
        Ok(Self { path: path.to_owned(), kind, holds_run, _lock: lock })
    }

    /// `parent/PREFIXn`: the last such folder if the run `resumes` there, or else a new one.
    /// Creating a folder is atomic, so runs that start together get different numbers.
    pub fn numbered(
        parent: &Path,
        prefix: &str,
        resumes: impl FnOnce(&Path) -> bool,
    ) -> Result<PathBuf, Error> {
        fs::create_dir_all(parent).map_err(Error::io("create", parent))?;
        let path = |number: u64| parent.join(format!("{prefix}{number}"));
        let numbers =
            names_in(parent).filter_map(|it| it.strip_prefix(prefix)?.parse::<u32>().ok());
        let mut number = u64::from(numbers.max().unwrap_or(0));
        if number > 0 && resumes(&path(number)) {
            return Ok(path(number));
        }
        loop {
            number += 1;
            match fs::create_dir(path(number)) {
                Ok(()) => return Ok(path(number)),
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
                Err(cause) => return Err(Error::io("create", &path(number))(cause)),
            }
        }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it held a run of this kind when it was claimed.
    pub fn holds_run(&self) -> bool {
        self.holds_run
    }

    /// Refuses a folder that holds a run, for one that does not resume.
    pub fn require_fresh(&self) -> Result<(), Refusal> {
        let taken = || Refusal::Taken { folder: self.path.clone(), kind: self.kind };
        if self.holds_run { Err(taken()) } else { Ok(()) }
    }

    /// Refuses to resume if the saved run has a `difference` from the wanted one.
    pub fn require_same(&self, difference: Option<&'static str>) -> Result<(), Refusal> {
        let (folder, kind) = (self.path.clone(), self.kind);
        difference.map_or(Ok(()), |difference| Err(Refusal::Different { folder, kind, difference }))
    }
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> {
    folder.read_dir().into_iter().flatten().flatten().flat_map(|it| it.file_name().into_string())
}

fn is_draft(name: &str) -> bool {
    name.strip_prefix(DRAFT_PREFIX).is_some_and(|letters| {
        letters.len() == DRAFT_RANDOM_LETTERS
            && letters.chars().all(|it| it.is_ascii_alphanumeric())
    })
}

/// Keeps other runs out of a folder until it is dropped or the process dies.
#[derive(Debug)]
struct FolderLock {
    path: PathBuf,
    _held: Handle,
}

impl FolderLock {
    /// Creates `folder` if need be, and locks it.
    fn acquire(folder: &Path) -> Result<Self, Error> {
        fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
        let path = folder.join(LOCK_FILE);
        loop {
            let file = File::options().create(true).append(true).open(&path);
            let held = file.and_then(Handle::from_file).map_err(Error::io("write to", folder))?;
            match held.as_file().try_lock() {
                // The last holder may have removed the file since it was opened.
                Ok(()) if Handle::from_path(&path).is_ok_and(|named| named == held) => {
                    return Ok(Self { path, _held: held });
                }
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => return Err(Error::Busy(folder.to_owned())),
                Err(TryLockError::Error(cause)) => return Err(Error::io("lock", folder)(cause)),
            }
        }
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAYOUT: Layout = Layout { kind: "test", marker: "run.json", outputs: &["data.csv"] };

    #[test]
    fn a_folder_admits_one_run_at_a_time_through_a_regular_file() {
        let folder = tempfile::tempdir().unwrap();
        let first = FolderLock::acquire(folder.path()).unwrap();
        assert!(matches!(FolderLock::acquire(folder.path()), Err(Error::Busy(_))));
        assert!(File::open(folder.path().join(LOCK_FILE)).unwrap().try_lock().is_err());
        drop(first);
        drop(FolderLock::acquire(folder.path()).unwrap());
        assert_eq!(names_in(folder.path()).count(), 0);
    }

    #[test]
    fn files_are_a_runs_only_beside_its_marker_and_drafts_are_cleared() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str| fs::write(folder.path().join(name), "").unwrap();
        assert!(!RunFolder::claim(folder.path(), LAYOUT).unwrap().holds_run());
        ["data.csv", ".tmpAb12Cd", ".tmp-notes"].into_iter().for_each(write);
        assert!(matches!(RunFolder::claim(folder.path(), LAYOUT), Err(Refusal::Foreign { .. })));

        write("run.json");
        let claimed = RunFolder::claim(folder.path(), LAYOUT).unwrap();
        assert!(claimed.require_fresh().is_err() && claimed.require_same(None).is_ok());
        drop(claimed);
        let mut names: Vec<_> = names_in(folder.path()).collect();
        names.sort();
        assert_eq!(names, [".tmp-notes", "data.csv", "run.json"]);
    }
}
