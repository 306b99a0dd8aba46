//! What a caller asks of a watch.

use std::time::Duration;

use cores::CoreSet;

use crate::Target;

/// What to watch, and how.
#[derive(Clone, Debug)]
pub struct Settings {
    /// What is watched, with its descendants.
    pub target: Target,
    /// The cores that every judged thread must stay on.
    pub cores: CoreSet,
    /// If not empty, only processes with these names, and their descendants, are judged.
    pub only: Vec<String>,
    /// Whether a name finds the processes of other users too.
    pub all_users: bool,
    /// Subcommands that make a `slopfish` found by name a lab command rather than an engine.
    pub lab_commands: Vec<String>,
    /// How long a new process may take to pin itself.
    pub grace: Duration,
    /// The time between samples.
    pub interval: Duration,
    /// Whether a launched command has `cores` as its mask from its first instruction.
    pub pins_command: bool,
    /// Whether to record what the judged processes use and run. A memory limit implies it.
    pub accounts: bool,
    /// The most resident memory that they may hold together.
    pub max_memory_mib: Option<u64>,
}

impl Settings {
    /// Judges everything under `target`, with no grace, a little over ten times a second.
    pub fn new(target: Target, cores: CoreSet) -> Self {
        Self {
            target,
            cores,
            only: Vec::new(),
            all_users: false,
            lab_commands: Vec::new(),
            grace: Duration::ZERO,
            interval: Duration::from_millis(90),
            pins_command: false,
            accounts: false,
            max_memory_mib: None,
        }
    }
}
