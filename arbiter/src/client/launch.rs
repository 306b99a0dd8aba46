//! How an engine is started, and where its program is found.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use cores::{CoreChoice, CoreSet};
use processes::{Build, FileLog, Provenance};

use super::{EngineError, Transcript, rehearsal};
use crate::EngineSpec;
use crate::words::from_home;

/// Debian installs chess programs here, and often leaves them off `PATH`.
const GAMES_FOLDERS: [&str; 2] = ["/usr/local/games", "/usr/games"];

/// How to start an engine.
#[derive(Clone, Debug)]
pub struct Launch {
    /// The program and its arguments, quoted as in a shell. No shell runs it.
    pub command_line: String,
    /// The mask that it has from its first instruction. `None` inherits the caller's.
    pub cores: Option<CoreSet>,
    /// Variables added to the environment.
    pub environment: Vec<(String, String)>,
    /// Its working folder.
    pub folder: Option<PathBuf>,
    /// How long an answer may be overdue before the engine counts as hung.
    pub patience: Duration,
    /// Once set, every wait ends with [`EngineError::Interrupted`].
    pub interrupt: Arc<AtomicBool>,
    /// The build that every start must have. Clones share it.
    provenance: Option<Arc<Mutex<Provenance>>>,
    /// How it is rehearsed.
    spec: EngineSpec,
    /// Set only in a rehearsal.
    rehearsal_log: Option<FileLog>,
    /// The limit on its memory, for an engine that asks to be told.
    pub(crate) memory_limit_mib: Option<u64>,
    /// Where all that passes through its pipes is noted.
    pub(crate) transcript: Option<Transcript>,
}

impl Launch {
    /// The engine's command in its folder: unpinned, with 30 seconds of patience.
    pub fn new(spec: &EngineSpec) -> Self {
        Self {
            command_line: spec.command.clone(),
            cores: None,
            environment: Vec::new(),
            folder: spec.folder.clone(),
            patience: Duration::from_secs(30),
            interrupt: Arc::default(),
            provenance: None,
            spec: spec.clone(),
            rehearsal_log: None,
            memory_limit_mib: None,
            transcript: None,
        }
    }

    /// Tells Slopfish its cores: left alone, it would narrow any mask to one. Others ignore this.
    pub fn announce_cores(&mut self, choice: &CoreChoice) {
        self.environment.push(("SLOPFISH_CORE".to_owned(), choice.to_string()));
    }

    /// From now on, a start of another build than `known`, or than any earlier start's, fails with
    /// [`EngineError::Rebuilt`]. `known` is empty for a new run.
    pub fn hold_to_build(&mut self, known: Build) {
        let folder = self.folder.as_deref().unwrap_or(Path::new("."));
        let mut own = self.provenance().map_or_else(|| Provenance::new(folder), |it| it.clone());
        own.hold_to(known);
        self.provenance = Some(Arc::new(Mutex::new(own)));
    }

    /// What has been started since [`Self::hold_to_build`], to be saved with the run.
    pub fn build(&self) -> Build {
        self.provenance().map(|mut it| it.build().clone()).unwrap_or_default()
    }

    pub(super) fn check_build(&self, pid: u32) -> Result<(), EngineError> {
        let Some(mut provenance) = self.provenance() else { return Ok(()) };
        provenance.check(pid, &self.program()?).map_err(EngineError::Rebuilt)
    }

    /// Learns what the engine loads, before its first start that is held to a build.
    pub(super) fn rehearse_if_due(&self) -> Result<(), EngineError> {
        let Some(mut provenance) = self.provenance().filter(|it| !it.is_surveyed()) else {
            return Ok(());
        };
        let (log, began) = (FileLog::with_reading(), SystemTime::now());
        let launch = Self { provenance: None, rehearsal_log: Some(log.clone()), ..self.clone() };
        rehearsal::play(&self.spec, &launch)?;
        let values: Vec<&str> = self.spec.options.iter().map(|(_, value)| value.as_str()).collect();
        provenance.survey(&log, &values, began);
        Ok(())
    }

    /// Where a start notes the files that it uses.
    pub(super) fn file_log(&self) -> Option<FileLog> {
        self.rehearsal_log.clone().or_else(|| Some(self.provenance()?.log()))
    }

    fn provenance(&self) -> Option<MutexGuard<'_, Provenance>> {
        Some(self.provenance.as_ref()?.lock().expect("no holder panics"))
    }

    /// The absolute path of the program that would run.
    pub fn program(&self) -> Result<PathBuf, EngineError> {
        Ok(self.resolve()?.0)
    }

    /// The program and its arguments.
    pub(super) fn resolve(&self) -> Result<(PathBuf, Vec<String>), EngineError> {
        // A path with spaces in it needs no second layer of quotes.
        if let Some(program) = self.find(&self.command_line) {
            return Ok((program, Vec::new()));
        }
        let words = shlex::split(&self.command_line).unwrap_or_default();
        if let Some(path) = self.unquoted_path(&words) {
            return Err(EngineError::UnquotedPath(path));
        }
        let mut words = words.into_iter();
        let name =
            words.next().ok_or_else(|| EngineError::BadCommand(self.command_line.clone()))?;
        let Some(program) = self.find(&name) else {
            let is_there = self.folder.clone().unwrap_or_default().join(&name).is_file();
            return Err(if is_there {
                EngineError::NotAProgram(name)
            } else {
                EngineError::NotFound(name)
            });
        };
        Ok((program, words.map(|word| from_home(&word).to_string_lossy().into_owned()).collect()))
    }

    /// Several leading words that together name a program. The first alone may name another.
    fn unquoted_path(&self, words: &[String]) -> Option<String> {
        let mut joined = (2..=words.len()).rev().map(|count| words[..count].join(" "));
        joined.find(|path| self.find(path).is_some())
    }

    fn find(&self, name: &str) -> Option<PathBuf> {
        let mut folders: Vec<PathBuf> = self.folder.iter().cloned().collect();
        let is_path = name.contains('/');
        if is_path {
            folders.push(".".into());
        } else {
            folders.extend(std::env::var_os("PATH").iter().flat_map(std::env::split_paths));
            folders.extend(GAMES_FOLDERS.map(PathBuf::from));
        }
        // A path that cannot be run is kept, so that the error says why.
        let mut candidates = folders.iter().map(|folder| folder.join(from_home(name)));
        let found = candidates.find(|path| path.is_file() && (is_path || is_executable(path)))?;
        std::path::absolute(found).ok()
    }
}

fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.permissions().mode() & 0o111 != 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_with_a_space_never_starts_the_program_that_its_first_word_names() {
        let folder = tempfile::tempdir().unwrap();
        let (decoy, engine) = (folder.path().join("My"), folder.path().join("My Engine/eng"));
        std::fs::create_dir(engine.parent().unwrap()).unwrap();
        [&decoy, &engine].iter().for_each(|program| std::fs::write(program, "").unwrap());
        let program = |line: String| Launch::new(&EngineSpec::new(line)).program();
        let shown = engine.display();

        let refusal = program(format!("{shown} --fast")).unwrap_err().to_string();
        assert!(refusal.contains("My Engine/eng") && refusal.contains("quotes"), "{refusal}");
        assert_eq!(program(format!("\"{shown}\" --fast")).unwrap(), engine);
        assert_eq!(program(shown.to_string()).unwrap(), engine);
        assert_eq!(program(format!("{} --fast", decoy.display())).unwrap(), decoy);
    }
}
