//! Where and how games are run. None of it is part of their result.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use cores::CoreChoice;

use crate::{EngineSpec, Launch};

/// How games are run on this machine. All of it may change on resuming.
#[derive(Clone, Debug)]
pub struct Venue {
    /// How many games run at once.
    pub concurrency: usize,
    /// The cores to share out among the games. `None` gives each game one, from the lowest allowed.
    pub cores: Option<CoreChoice>,
    /// Whether games may share a core.
    pub oversubscribe: bool,
    /// How long an answer may be overdue before the engine counts as hung.
    pub patience: Duration,
    /// Once set, the games in progress are dropped and the run returns unfinished.
    pub interrupt: Arc<AtomicBool>,
    /// Whether each game's protocol lines and standard error are kept, in the folder `logs`.
    pub log: bool,
}

impl Venue {
    /// How an engine is started here, before it is given its cores.
    pub(crate) fn launch(&self, spec: &EngineSpec) -> Launch {
        let mut launch = Launch::new(spec);
        (launch.patience, launch.interrupt) = (self.patience, Arc::clone(&self.interrupt));
        launch
    }
}

impl Default for Venue {
    fn default() -> Self {
        let Launch { patience, interrupt, .. } = Launch::new(&EngineSpec::default());
        Self { concurrency: 1, cores: None, oversubscribe: false, patience, interrupt, log: false }
    }
}
