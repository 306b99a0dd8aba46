//! What a sweep's folder holds: `run.json` and `samples.csv`, and the `summary.json` made of them.

mod run;
mod sample;
mod summary;

pub use run::{Duel, EngineInfo, Gap, GapCause, Machine, Method, PickRule, Run};
pub use sample::Sample;
pub use summary::{Estimate, Interval, Point, Summary, Veto, VetoCause};

pub(crate) use run::FILE as RUN_FILE;
pub(crate) use sample::FILE as SAMPLES_FILE;
pub(crate) use summary::{FILE as SUMMARY_FILE, KIND};

/// The newest version of the three files.
pub(crate) const FORMAT: u32 = 1;
