//! Holds every start of a program to one build: what it runs, and the code and data that it loads.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use crate::build::{file_name, is_path, running_files};
use crate::{Build, FileLog, Identity};

/// These belong to the machine, and differ between the nodes of a cluster.
const SYSTEM_FOLDERS: &[&str] = &[
    "/bin",
    "/dev",
    "/etc",
    "/lib",
    "/lib32",
    "/lib64",
    "/proc",
    "/run/systemd",
    "/sbin",
    "/sys",
    "/usr/bin",
    "/usr/include",
    "/usr/lib",
    "/usr/lib32",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/sbin",
    "/usr/share",
    "/var/cache",
    "/var/lib/sss",
];
/// But here Debian keeps engines' books and networks.
const GAMES_FOLDER: &str = "/usr/share/games";
/// Other programs rewrite what is in folders whose names begin so, and no build is any different.
const CACHES: [&str; 4] = ["__pycache__", ".cache", ".git", "hsperfdata_"];

/// The build that a run began with, and what the program has been seen to load and write.
#[derive(Clone, Debug)]
pub struct Provenance {
    known: Build,
    folder: PathBuf,
    survey: Option<Survey>,
    /// One start cannot show all that a program writes, such as what it learns from a lost game.
    later_writes: FileLog,
}

#[derive(Clone, Debug)]
struct Survey {
    loaded: Build,
    /// `None` where the kernel does not tell.
    written: Option<BTreeSet<PathBuf>>,
}

impl Provenance {
    /// For a program that starts in `folder`. Nothing is known of it yet.
    pub fn new(folder: &Path) -> Self {
        Self {
            known: Build::default(),
            folder: resolved(folder),
            survey: None,
            later_writes: FileLog::default(),
        }
    }

    /// What every start must agree with, to be saved with the run.
    pub fn build(&mut self) -> &Build {
        self.forget_later_writes();
        &self.known
    }

    /// Where every start after the survey must note its files.
    pub fn log(&self) -> FileLog {
        self.later_writes.clone()
    }

    /// Takes on the build of a saved run.
    pub fn hold_to(&mut self, known: Build) {
        self.known = known;
    }

    /// Whether [`Self::survey`] has been called.
    pub fn is_surveyed(&self) -> bool {
        self.survey.is_some()
    }

    /// Learns from the `log` of a start that began at `began` and has ended. Any of `settings`
    /// that names a file counts as loaded.
    pub fn survey(&mut self, log: &FileLog, settings: &[&str], began: SystemTime) {
        let (read, written) = log.take().map(|files| (files.read, files.written)).unzip();
        let written = written.map(|paths| paths.iter().map(|path| resolved(path)).collect());
        let read = read.into_iter().flatten().filter(|path| !is_machines(&resolved(path)));
        let named = settings.iter().map(|setting| self.folder.join(setting));
        // An empty file is a flag or a lock.
        let has_content =
            |path: &Path| path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
        let is_loaded =
            |path: &PathBuf| has_content(path) && !is_own(path, written.as_ref(), began);
        let loaded = read.chain(named).filter(is_loaded).map(|path| (self.key(&path), path));
        self.survey = Some(Survey { loaded: Build::of_loaded(loaded.collect()), written });
    }

    /// Checks the tree of `pid`, which was started from `program`. Call it once that has answered,
    /// when any wrapper has started the real one. Fails with the name of a file that has changed.
    pub fn check(&mut self, pid: u32, program: &Path) -> Result<(), String> {
        let written = self.survey.as_ref().and_then(|survey| survey.written.as_ref());
        // What it compiles may get a new folder at each start, so there the name alone decides.
        let own_names: BTreeSet<String> =
            written.into_iter().flatten().map(|it| file_name(it)).collect();
        let began = SystemTime::now() - Identity::find(pid).map(Identity::age).unwrap_or_default();
        let mut running = running_files(pid, program, &self.folder);
        running.retain(|(name, path)| !own_names.contains(name) && !is_own(path, written, began));

        let is_written =
            |key: &str| written.is_some_and(|all| all.contains(&resolved(&self.folder.join(key))));
        self.known.forget(|key| own_names.contains(key) || is_written(key));
        let loaded = self.survey.as_ref().map(|survey| survey.loaded.clone()).unwrap_or_default();
        self.known.merge(&Build::of(&running, &loaded))?;
        // A write is noted before it is made, so the log is read after the files.
        loop {
            let confirmed = self.known.confirm_loaded(&loaded, &self.folder);
            if confirmed.is_ok() || !self.forget_later_writes() {
                return confirmed;
            }
        }
    }

    /// Returns whether any of them was a part of the build.
    fn forget_later_writes(&mut self) -> bool {
        let written = self.later_writes.take().unwrap_or_default().written;
        let written = BTreeSet::from_iter(written.iter().map(|path| resolved(path)));
        let is_written =
            |key: &str| is_path(key) && written.contains(&resolved(&self.folder.join(key)));
        !written.is_empty() && self.known.forget(is_written)
    }

    /// From the program's folder where it can be, so that a contest's folder may move.
    fn key(&self, path: &Path) -> String {
        let plain: PathBuf = path.components().collect();
        let within = plain.strip_prefix(&self.folder).map(|rest| Path::new(".").join(rest));
        within.as_ref().unwrap_or(&plain).to_string_lossy().into_owned()
    }
}

/// Whether the program wrote the file itself. Without the kernel's word, the file's age must tell.
fn is_own(path: &Path, written: Option<&BTreeSet<PathBuf>>, began: SystemTime) -> bool {
    let began = began.duration_since(UNIX_EPOCH).unwrap_or_default();
    let began = (began.as_secs() as i64, i64::from(began.subsec_nanos()));
    match written {
        Some(written) => written.contains(&resolved(path)),
        None => path.metadata().is_ok_and(|file| (file.ctime(), file.ctime_nsec()) >= began),
    }
}

fn is_machines(path: &Path) -> bool {
    let is_cache = |name: &str| CACHES.iter().any(|cache| name.starts_with(cache));
    (SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
        && !path.starts_with(GAMES_FOLDER))
        || path.iter().any(|name| is_cache(&name.to_string_lossy()))
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Read;
    use std::process::{Command, Stdio};

    use super::*;
    use crate::Tree;

    /// Starts `wrapper.sh` as a run that is resumed would, and returns the build to save.
    fn resume(folder: &Path, known: &Build, hears_calls: bool) -> Result<Build, String> {
        let mut command = Command::new("sh");
        command.arg("wrapper.sh").current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let began = SystemTime::now();
        let log = FileLog::with_reading();
        let noted = hears_calls.then(|| log.clone());
        let mut tree = Tree::start_noting_files(&mut command, None, noted).unwrap();
        let (_input, output, _) = tree.take_pipes();
        output.unwrap().read_exact(&mut [0]).unwrap();
        let mut provenance = Provenance::new(folder);
        provenance.hold_to(known.clone());
        provenance.survey(&log, &["net", "16"], began);
        provenance.check(tree.pid(), &folder.join("wrapper.sh"))?;
        Ok(provenance.build().clone())
    }

    #[test]
    fn a_change_behind_an_unchanged_wrapper_is_another_build_unless_the_program_made_it() {
        for (hears_calls, edited) in [
            (true, "inner.sh"),
            (true, "./lib/part.sh"),
            (true, "./net"),
            (false, "inner.sh"),
            (false, "./net"),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let write = |name: &str, text: &str| {
                fs::write(folder.path().join(name), text).unwrap();
                // A process's age is known only to a tick.
                std::thread::sleep(std::time::Duration::from_millis(20));
            };
            fs::create_dir(folder.path().join("lib")).unwrap();
            write("wrapper.sh", "echo $$ > draft; mv draft seen; cat seen >&2; sh inner.sh; true");
            write("inner.sh", "cd lib; . ./part.sh; echo; read _");
            write("lib/part.sh", ":");
            write("net", "weights");
            let first = resume(folder.path(), &Build::default(), hears_calls).unwrap();
            assert_eq!(resume(folder.path(), &first, hears_calls).as_ref(), Ok(&first));
            write(edited, "echo; read _");
            assert_eq!(resume(folder.path(), &first, hears_calls), Err(edited.to_owned()));
        }
    }
}
