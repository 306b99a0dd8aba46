//! The search. Follow `is_forced` to find each place where the rule changes it.

mod clock;
mod deepening;
mod endings;
mod evaluations;
mod glance;
mod history;
mod job;
mod limits;
mod mate;
mod memory;
mod node;
mod picker;
mod pool;
mod pruning;
mod pvs;
mod quiescence;
mod report;
mod searcher;
mod table;
mod tree_shape;
pub(crate) mod tunables;
mod turns;
mod words;
mod worker;

pub(crate) use deepening::MAX_DEPTH;
pub(crate) use job::{Job, Resources};
pub(crate) use limits::{Limits, TimeLeft};
pub(crate) use memory::Memory;
pub(crate) use pool::Pool;
pub use pool::ThreadCount;
pub(crate) use report::{Event, Line, Listener, Report};
pub use searcher::{Choice, Searcher};
pub use table::{Bound, Entry, Table};
pub use tree_shape::TreeShape;
pub use words::OutOfMemory;
