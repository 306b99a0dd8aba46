//! Measuring engines: thread-count sweeps, comparisons of speed, profiles, and tuning of options by games.
//!
//! A [`Plan`] becomes a [`Sweep`], which fills a folder with a [`Run`] and its [`Sample`]s.
//! The [`Summary`] is a pure function of those two. [`compare`] has the same shape.

// The lab reads /proc, so elsewhere this crate is empty.
#![cfg(target_os = "linux")]

mod analysis;
pub mod compare;
mod error;
mod host;
mod latency;
mod live;
mod plan;
pub mod profile;
mod record;
mod schedule;
pub mod spsa;
mod stats;
mod sweep;

pub use analysis::threads;
pub use error::Error;
pub use host::count_events;
pub use latency::Latency;
pub use plan::Plan;
pub use record::{
    Duel, EngineInfo, Estimate, Gap, GapCause, Goal, Interval, Machine, Method, PickRule, Point,
    Run, Sample, Summary, Veto, VetoCause,
};
pub use schedule::Event;
pub use stats::{Difference, Finding, Verdict};
pub use sweep::Sweep;
