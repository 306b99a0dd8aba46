//! The search. Follow `is_forced` to find each place where the rule changes it.

mod clock;
mod deepening;
mod evaluations;
mod history;
mod job;
mod limits;
mod node;
mod picker;
mod pool;
mod pruning;
mod pvs;
mod quiescence;
mod searcher;
mod table;
mod tree_shape;
pub(crate) mod tunables;
mod turns;
mod worker;

pub(crate) use job::{Event, Job, Line, Listener, Memory, Report, Resources};
pub(crate) use limits::{Limits, TimeLeft};
pub(crate) use pool::Pool;
pub use pool::ThreadCount;
pub use searcher::{Choice, Searcher};
pub use table::{Bound, Entry, OutOfMemory, Table};
pub use tree_shape::TreeShape;
