//! The executor that drives real engine processes.

mod duel;
mod examine;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use arbiter::{EngineError, Launch, Limit, UciEngine};
use cores::{CoreChoice, CoreSet};
use monitor::Watch;

use crate::host::{Aside, Counters, Usage};
use crate::schedule::{Executor, Fault};
use crate::{Duel, EngineInfo, Error, Method, Plan, Sample};

/// Long enough to fault the tables in and to wake the core from its idle state.
const WARM_UP_MS: u32 = 100;

pub(crate) struct LiveEngine {
    plan: Plan,
    launch: Launch,
    method: Method,
    options: Vec<(String, String)>,
    offered_threads: (u32, u32),
    lab_cores: CoreSet,
    unavailable: BTreeMap<String, String>,
    running: Option<Running>,
}

struct Running {
    engine: UciEngine,
    counters: Counters,
    _aside: Aside,
}

impl From<EngineError> for Fault {
    fn from(error: EngineError) -> Self {
        match error {
            EngineError::Interrupted => Self::Interrupted,
            other => Self::Failed(other.to_string()),
        }
    }
}

impl LiveEngine {
    /// Starts the engine once: one that cannot run at all is an error, not a column of failures.
    pub fn examine(
        plan: Plan,
        method: &Method,
        lab_cores: CoreSet,
        interrupt: Arc<AtomicBool>,
    ) -> Result<(Self, EngineInfo), Error> {
        let mut launch = Launch::new(&plan.command);
        launch.cores = Some(method.cores.clone());
        launch.announce_cores(&core_choice(method));
        (launch.patience, launch.interrupt) = (plan.timeout, interrupt);
        let refusal = |cause: EngineError| Error::Engine {
            command: plan.command.clone(),
            cause: match cause {
                EngineError::Hung { .. } => {
                    format!("{cause}; check that it speaks UCI, or raise --timeout")
                }
                _ => cause.to_string(),
            },
        };
        let (info, offered_threads) = examine::examine(&launch, &plan).map_err(refusal)?;
        let engine = Self {
            plan,
            launch,
            method: method.clone(),
            options: info.options.clone(),
            offered_threads,
            lab_cores,
            unavailable: BTreeMap::new(),
            running: None,
        };
        Ok((engine, info))
    }

    fn options_at(&self, threads: u32) -> Vec<(String, String)> {
        self.options.iter().cloned().chain([("Threads".to_owned(), threads.to_string())]).collect()
    }
}

fn core_choice(method: &Method) -> CoreChoice {
    if method.pinned { CoreChoice::Pinned(method.cores.clone()) } else { CoreChoice::Unpinned }
}

fn move_time(milliseconds: u32) -> Limit {
    Limit::MoveTime(Duration::from_millis(milliseconds.into()))
}

impl Executor for LiveEngine {
    fn offered_threads(&self) -> (u32, u32) {
        self.offered_threads
    }

    fn launch(&mut self, threads: u32) -> Result<Option<f64>, Fault> {
        let aside = Aside::on(&self.lab_cores).map_err(EngineError::from)?;
        let mut counters = Counters::for_next_child();
        self.unavailable.append(&mut counters.unavailable);
        let mut engine = UciEngine::start(&self.launch)?;
        for (name, value) in self.options_at(threads) {
            engine.set_option(&name, &value)?;
        }
        engine
            .search(&self.plan.positions[0], move_time(WARM_UP_MS.min(self.method.movetime_ms)))?;
        let memory_mib = processes::Usage::read(engine.pid()).peak_memory_mib();
        self.running = Some(Running { engine, counters, _aside: aside });
        Ok(memory_mib)
    }

    fn search(&mut self, position: usize) -> Result<Sample, Fault> {
        let Running { engine, counters, .. } = self.running.as_mut().expect("a launch comes first");
        let (pid, cores) = (engine.pid(), &self.method.cores);
        // Otherwise a search would profit from the table that the one before it filled.
        engine.new_game()?;

        let used = Usage::read(pid, cores);
        let counted = counters.read();
        let watch = Watch::start(pid, cores);
        let report =
            engine.search(&self.plan.positions[position], move_time(self.method.movetime_ms));
        let seen = watch.and_then(Watch::finish);
        let (report, seen) = (report?, seen.map_err(|cause| Fault::Failed(cause.to_string()))?);

        let no_count = || Fault::Failed("the engine reported no node count".to_owned());
        let mut sample = Sample {
            nodes: report.nodes.ok_or_else(no_count)?,
            elapsed_ms: report.elapsed.as_micros().max(1) as f64 / 1000.0,
            depth: report.depth,
            os_threads: seen.most_threads as u32,
            affinity_checks: seen.complete_samples,
            stray_threads: seen.offending_threads as u32,
            ..Sample::default()
        };
        counters.record_since(counted, &mut sample);
        Usage::read(pid, cores).record_since(&used, &mut sample);
        Ok(sample)
    }

    fn shut_down(&mut self) {
        self.running = None;
    }

    fn unavailable(&self) -> BTreeMap<String, String> {
        self.unavailable.clone()
    }

    fn duel(
        &mut self,
        rival: u32,
        pick: u32,
        folder: &Path,
        on_game: &mut dyn FnMut(u32),
    ) -> Result<Duel, Fault> {
        duel::play(self, [rival, pick], folder, on_game)
    }
}
