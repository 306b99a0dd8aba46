//! How an engine is started, and where its program is found.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use cores::{CoreChoice, CoreSet};
use processes::Build;

use super::EngineError;

/// Debian installs chess programs here, and often leaves them off `PATH`.
const GAMES_FOLDERS: [&str; 2] = ["/usr/local/games", "/usr/games"];

/// How to start an engine.
#[derive(Clone, Debug)]
#[non_exhaustive]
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
    build: Option<Arc<Mutex<Build>>>,
}

impl Launch {
    /// Unpinned, in the current folder, with 30 seconds of patience.
    pub fn new(command_line: impl Into<String>) -> Self {
        Self {
            command_line: command_line.into(),
            cores: None,
            environment: Vec::new(),
            folder: None,
            patience: Duration::from_secs(30),
            interrupt: Arc::default(),
            build: None,
        }
    }

    /// Tells Slopfish its cores: left alone, it would narrow any mask to one. Others ignore this.
    pub fn announce_cores(&mut self, choice: &CoreChoice) {
        self.environment.push(("SLOPFISH_CORE".to_owned(), choice.to_string()));
    }

    /// From now on, a start of another build than `known`, or than any earlier start's, fails with
    /// [`EngineError::Rebuilt`]. `known` is empty for a new run.
    pub fn hold_to_build(&mut self, known: Build) {
        self.build = Some(Arc::new(Mutex::new(known)));
    }

    /// What has been started since [`Self::hold_to_build`], to be saved with the run.
    pub fn build(&self) -> Build {
        self.build
            .as_ref()
            .map(|it| it.lock().expect("no holder panics").clone())
            .unwrap_or_default()
    }

    pub(super) fn check_build(&self, pid: u32) -> Result<(), EngineError> {
        let Some(known) = &self.build else { return Ok(()) };
        let running = Build::running(pid, &self.program()?);
        known.lock().expect("no holder panics").merge(&running).map_err(EngineError::Rebuilt)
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
        let mut words = shlex::split(&self.command_line).unwrap_or_default().into_iter();
        let name =
            words.next().ok_or_else(|| EngineError::BadCommand(self.command_line.clone()))?;
        let program = self.find(&name).ok_or(EngineError::NotFound(name))?;
        Ok((program, words.collect()))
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
        let mut candidates = folders.iter().map(|folder| folder.join(name));
        let found = candidates.find(|path| path.is_file() && (is_path || is_executable(path)))?;
        std::path::absolute(found).ok()
    }
}

fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.permissions().mode() & 0o111 != 0)
}
