//! What a profile stores while it runs. All else is worked out from it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use cores::CoreSet;
use serde::{Deserialize, Serialize};

use crate::rig::FORMAT;
use crate::{EngineInfo, Machine};

pub(super) const KIND: &str = "profile";
pub(super) const RUN_FILE: &str = "run.json";
/// The samples, as they were taken.
pub const SAMPLES_FILE: &str = "samples.jsonl";

/// How samples are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sampling {
    /// The kernel copies a running thread's stack.
    Perf,
    /// The lab stops a thread for a moment.
    Trace,
}

/// What the names in a stack are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Naming {
    /// The calls, and then the functions that were inlined into the innermost.
    Functions,
    /// A stage of Slopfish's search, and the functions that are inlined at one place.
    Stages,
}

/// How a profile was taken.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Method {
    /// How the samples were taken.
    pub sampler: Sampling,
    /// The processor time that one sample stands for.
    pub period_us: u32,
    /// What the names in a stack are.
    pub names: Naming,
    /// Where the engines ran.
    pub cores: CoreSet,
    /// Whether they were held to those cores.
    pub pinned: bool,
}

/// The content of `run.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Run {
    pub format: u32,
    pub kind: String,
    pub subject: String,
    pub started: String,
    pub machine: Machine,
    pub method: Method,
    pub engines: Vec<Subject>,
    /// Why a counter has no counts.
    pub unavailable: BTreeMap<String, String>,
    pub finished: bool,
    /// What ended the run, if an engine did.
    pub failure: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Subject {
    pub name: String,
    pub engine: EngineInfo,
}

/// The searches of one process of an engine: a line of `samples.jsonl`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Sitting {
    /// The engines' sittings of one number took turns on the same positions.
    pub number: u32,
    pub engine: usize,
    pub names: Vec<String>,
    pub searches: Vec<Search>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Search {
    pub position: usize,
    /// `None` if the engine failed in this search.
    pub times: Option<Times>,
    pub counts: BTreeMap<String, u64>,
    pub squared_weights: u64,
    /// Places in the sitting's names, from the outermost call in, and the number of samples.
    pub stacks: Vec<(Vec<usize>, u64)>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Times {
    /// Carried on to the end of the search, if the engine's last count came sooner.
    pub nodes: Option<u64>,
    pub cpu_ms: f64,
    /// Ready to run, while something else had the core.
    pub queued_ms: f64,
    /// With no thread ready to run. Coarse accounts can make it negative, which evens out in a sum.
    pub waiting_ms: f64,
}

impl Sitting {
    /// Each stack of `searches` with its number of samples.
    pub fn stacks<'a>(
        &'a self,
        searches: &'a [Search],
    ) -> impl Iterator<Item = (Vec<&'a str>, u64)> {
        searches.iter().flat_map(|search| &search.stacks).map(|(places, samples)| {
            (places.iter().map(|&place| self.names[place].as_str()).collect(), *samples)
        })
    }

    fn is_whole(&self, run: &Run) -> bool {
        const MOST_SAMPLES: u64 = 1 << 31;
        let is_whole = |(places, samples): &(Vec<usize>, u64)| {
            *samples < MOST_SAMPLES && places.iter().all(|&place| place < self.names.len())
        };
        self.engine < run.engines.len()
            && self.searches.iter().all(|it| it.stacks.iter().all(is_whole))
    }
}

/// Leaves out a last line that a kill has torn.
pub(super) fn load(folder: &Path) -> Result<(Run, Vec<Sitting>), store::Error> {
    let (run, path) =
        (store::read_json(&folder.join(RUN_FILE), FORMAT)?, folder.join(SAMPLES_FILE));
    let bytes = fs::read(&path).map_err(store::Error::io("read", &path))?;
    let parse = |line: &[u8]| match serde_json::from_slice::<Sitting>(line) {
        Ok(sitting) if sitting.is_whole(&run) => Ok(sitting),
        Ok(_) => Err(store::Error::damaged(&path, "a line refers to a name that it lacks")),
        Err(cause) => Err(store::Error::damaged(&path, cause)),
    };
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').filter(|it| it.ends_with(b"\n"));
    let sittings = lines.map(parse).collect::<Result<_, _>>()?;
    Ok((run, sittings))
}
