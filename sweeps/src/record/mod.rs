//! What a sweep's folder holds: `run.json` and `samples.csv`, and the `summary.json` made of them.

pub(crate) mod rows;
mod run;
mod sample;
mod summary;

pub use run::{Duel, EngineInfo, Gap, GapCause, Goal, Machine, Method, PickRule, Run};
pub use sample::Sample;
pub use summary::{Point, SweepSummary, Veto, VetoCause};

pub(crate) use run::FILE as RUN_FILE;
pub(crate) use summary::{FILE as SUMMARY_FILE, KIND};

/// The newest version of the three files.
pub(crate) const FORMAT: u32 = 1;

/// The files of a sweep or of a comparison.
pub(crate) const fn layout(kind: &'static str) -> store::Layout {
    store::Layout { kind, marker: RUN_FILE, outputs: &[rows::FILE, SUMMARY_FILE] }
}
