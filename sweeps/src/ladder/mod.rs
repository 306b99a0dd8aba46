//! A sweep: one engine at a ladder of thread counts, from the plan to the pick.

mod analysis;
mod duel;
mod live;
mod plan;
mod run;
mod sample;
mod schedule;
mod summary;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::Error;
use crate::rig::{self, FORMAT, Folder, Place, Record};
pub use duel::Duel;
use live::LiveLadder;
pub use plan::Plan;
pub use run::{Gap, GapCause, Method, PickRule, Run};
pub use sample::Sample;
pub use schedule::Event;
pub use summary::{Point, SweepSummary, Veto, VetoCause};

/// The default cap, as a share of the memory that is available.
const MEMORY_PERCENT: u64 = 80;

/// A checked plan, whose engine has been seen to start.
pub struct Sweep {
    wanted: Run,
    engine: LiveLadder,
    memory_cap_mib: u64,
}

impl Sweep {
    /// Checks `plan` and tries its engine. Setting `interrupt` stops the sweep within moments.
    pub fn prepare(plan: Plan, interrupt: Arc<AtomicBool>) -> Result<Self, Error> {
        let method = plan.method(&cores::allowed()?)?;
        let place = Place::new(plan.cores.as_ref())?;
        let memory_cap_mib = memory_cap_mib(&plan)?;
        let machine = place.machine();
        let spec = plan.engine.clone();
        let engine =
            LiveLadder::examine(plan, method, place, &interrupt).map_err(rig::blame(&spec))?;
        let method = engine.method.clone();
        let (started, info, build) = (rig::now(), engine.info.clone(), engine.launch.build());
        let wanted =
            Run { format: FORMAT, started, method, engine: info, machine, build, ..Run::default() };
        Ok(Self { wanted, engine, memory_cap_mib })
    }

    /// The summary in `folder`, if this same sweep has been finished there.
    pub fn finished_in(&self, folder: &Path) -> Option<SweepSummary> {
        let saved = Run::load(folder).ok().filter(|saved| saved.finished)?;
        saved.difference(&self.wanted).is_none().then(|| SweepSummary::load(folder).ok())?
    }

    /// The engine, the machine and the method.
    pub fn setting(&self) -> &Run {
        &self.wanted
    }

    /// `runs/NAME-N`: the last one if this sweep can resume there, otherwise the next.
    /// Where `runs` cannot be written, it is a new temporary folder that is kept.
    pub fn default_folder(&self, name: &str) -> Result<PathBuf, Error> {
        let runs = Path::new("runs");
        if fs::create_dir_all(runs).and_then(|()| tempfile::tempfile_in(runs)).is_ok() {
            return Folder::numbered(runs, name, &self.wanted);
        }
        let elsewhere = tempfile::Builder::new().prefix(&format!("slopfish-{name}-")).tempdir();
        Ok(elsewhere.map_err(store::Error::io("write to runs/ or", &std::env::temp_dir()))?.keep())
    }

    /// Starts or resumes the sweep in `folder`. After an interrupt the summary is not `finished`.
    pub fn run(
        mut self,
        folder: &Path,
        mut report: impl FnMut(Event),
    ) -> Result<SweepSummary, Error> {
        let folder = Folder::open(folder, &self.wanted)?;
        self.engine.launch.hold_to_build(folder.run.build.clone());
        schedule::run(folder, &mut self.engine, self.memory_cap_mib, &mut report)
    }
}

fn memory_cap_mib(plan: &Plan) -> Result<u64, Error> {
    let cap_mib = match (plan.max_memory_mib, rig::available_memory_mib()) {
        (Some(cap_mib), available) => cap_mib.min(available.unwrap_or(cap_mib)),
        (None, Some(available)) => available * MEMORY_PERCENT / 100,
        (None, None) => {
            return Err(Error::Setting("free memory is unknown; pass --max-memory".into()));
        }
    };
    match rig::table_size(&plan.engine.options).and_then(|mib| mib.parse::<u64>().ok()) {
        Some(hash_mib) if hash_mib > cap_mib => Err(Error::Setting(format!(
            "Hash={hash_mib} alone is over the memory cap of {cap_mib} MiB; lower it, or raise --max-memory"
        ))),
        _ => Ok(cap_mib),
    }
}

/// "1 thread" or "22 threads".
pub fn threads(count: u32) -> String {
    stats::text::count(count, "thread")
}
