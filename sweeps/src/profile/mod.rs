//! Where an engine's searches spend their time, and which functions differ between engines.
//!
//! A [`Plan`] is run by [`take`], which stores the samples. The [`ProfileSummary`] is a pure function
//! of what is stored.

mod advice;
mod changes;
mod code;
mod engine;
mod firefox;
mod folded;
mod folder;
mod live;
mod naming;
mod plan;
mod record;
mod sampled_seat;
mod sampler;
mod stages;
mod summary;
mod tally;
mod trial;

pub use changes::{Change, WHOLE_SEARCH};
pub use engine::{EngineProfile, Function};
pub use firefox::FIREFOX_FILE;
pub use folded::{STACKS_FILE, Stacks};
pub use folder::ProfileFolder;
pub use live::take;
pub use naming::{brief, is_inlined};
pub use plan::Plan;
pub use record::{Method, Naming, SAMPLES_FILE, Sampling};
pub use summary::{ProfileSummary, Stage};
pub use tally::{Detail, Unit};
