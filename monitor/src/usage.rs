//! What the judged processes use together, and what they run.

use std::collections::HashSet;
use std::time::Duration;

use cores::CoreSet;
use processes::{Build, CpuMeter, Identity, MemoryMeter, Pace};
use serde::{Deserialize, Serialize};

use crate::Event;

/// Figures that change no verdict are logged no more often than this.
const LOG_INTERVAL_MS: u64 = 2000;
pub const LISTED_COMMANDS: usize = 64;
const LISTED_ARGUMENT_BYTES: usize = 4096;

/// The totals so far, over all judged processes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WatchUsage {
    /// Every core that a thread was allowed, outside its process's grace.
    pub cores: CoreSet,
    /// Processor time during the watch.
    pub cpu_ms: u64,
    /// The most resident memory at once, with shared pages counted once.
    pub peak_memory_kib: Option<u64>,
    /// That peak in words, with the process that held the most.
    pub memory_evidence: Option<String>,
    /// The limit, if one was set.
    pub max_memory_mib: Option<u64>,
}

impl WatchUsage {
    /// Whether the peak is above the limit.
    pub fn is_over_limit(&self) -> bool {
        let both = self.peak_memory_kib.zip(self.max_memory_mib);
        both.is_some_and(|(peak_kib, limit_mib)| peak_kib > limit_mib.saturating_mul(1024))
    }
}

/// What a judged process ran.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ran {
    /// Its command line, up to 4 KiB.
    pub command: Vec<String>,
    /// The name of its program or, for an interpreter, of its script.
    pub file: Option<String>,
    /// That file's SHA-256. Both are `None` where the monitor's user may not read it.
    pub sha256: Option<String>,
}

pub struct Accountant {
    cpu: CpuMeter,
    memory: MemoryMeter,
    pace: Pace,
    cpu_time: Duration,
    usage: WatchUsage,
    logged: Option<(u64, WatchUsage)>,
    commands: HashSet<Ran>,
}

impl Accountant {
    /// The time of all that a `keeper` reaps is counted.
    pub fn new(watched: &CoreSet, max_memory_mib: Option<u64>, keeper: Option<u32>) -> Self {
        let (memory, cpu_time, logged, commands) = Default::default();
        let cpu = keeper.map(CpuMeter::kept_by).unwrap_or_default();
        let usage = WatchUsage { max_memory_mib, ..WatchUsage::default() };
        Self { cpu, memory, pace: Pace::beside(Some(watched)), cpu_time, usage, logged, commands }
    }

    pub fn cpu_ms(&self) -> u64 {
        self.usage.cpu_ms
    }

    /// Leaves out the time that `judged` used before the watch.
    pub fn pass_over(&mut self, judged: &[Identity]) {
        self.cpu.read(judged);
    }

    /// `judged` come parents first, with those that are not yet reaped. `cores` are their threads'.
    pub fn observe(&mut self, judged: &[Identity], cores: &CoreSet, now_ms: u64) -> Vec<Event> {
        self.cpu_time += self.cpu.read(judged);
        if self.pace.is_due() {
            self.pace = self.pace.after(|| self.memory.read(judged));
        } else {
            self.memory.read_each_alone(judged);
        }
        self.usage.cores.extend(cores.iter());
        self.usage.cpu_ms = self.cpu_time.as_millis() as u64;
        self.usage.peak_memory_kib = self.memory.peak().map(|peak| peak.kib);
        self.usage.memory_evidence = self.memory.peak().map(ToString::to_string);

        let is_due = self.logged.as_ref().is_none_or(|(at_ms, logged)| {
            now_ms >= at_ms + LOG_INTERVAL_MS
                || logged.is_over_limit() != self.usage.is_over_limit()
                || logged.cores != self.usage.cores
        });
        if !is_due {
            return Vec::new();
        }
        // A wrapper may have become a program of its own name, which no sample shows.
        let mut events: Vec<Event> = judged.iter().filter_map(|it| self.identify(it.id)).collect();
        events.extend(self.flush(now_ms));
        events
    }

    /// The totals, unless the log already has them.
    pub fn flush(&mut self, now_ms: u64) -> Option<Event> {
        let earlier = self.logged.replace((now_ms, self.usage.clone()));
        let is_news = earlier.is_none_or(|(_, logged)| logged != self.usage);
        is_news.then(|| Event::Usage(self.usage.clone()))
    }

    /// What the process runs, unless the log already has it.
    pub fn identify(&mut self, pid: u32) -> Option<Event> {
        if self.commands.len() >= LISTED_COMMANDS {
            return None;
        }
        let mut bytes = 0;
        let fits = |word: &String| {
            bytes += word.len() + 1;
            bytes <= LISTED_ARGUMENT_BYTES
        };
        let command: Vec<String> =
            processes::arguments(pid)?.into_iter().take_while(fits).collect();
        let (file, sha256) = Build::file_of(pid).unzip();
        // One that is ending has neither, and one that is in `exec` may have given one of each.
        let is_settled = !command.is_empty() && processes::arguments(pid)?.starts_with(&command);
        let ran = Ran { command, file, sha256 };
        (is_settled && self.commands.insert(ran.clone())).then_some(Event::Ran(ran))
    }
}
