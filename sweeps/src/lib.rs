//! Thread-count sweeps: planning, measurement, statistics and the pick.
//!
//! A [`Plan`] becomes a [`Sweep`], which fills a folder with a [`Run`] and its [`Sample`]s.
//! The [`Summary`] is a pure function of those two.

mod analysis;
mod error;
mod host;
mod live;
mod plan;
mod record;
mod schedule;
mod sweep;

pub use analysis::threads;
pub use error::Error;
pub use host::count_events;
pub use plan::Plan;
pub use record::{
    Duel, EngineInfo, Estimate, Gap, GapCause, Interval, Machine, Method, PickRule, Point, Run,
    Sample, Summary, Veto, VetoCause,
};
pub use schedule::Event;
pub use sweep::Sweep;
