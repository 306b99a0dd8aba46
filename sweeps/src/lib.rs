//! Measuring engines: thread-count sweeps, comparisons of speed, profiles, and tuning of options by games.
//!
//! A [`Plan`] becomes a [`Sweep`], which fills a folder with a [`Run`] and its [`Sample`]s.
//! The [`SweepSummary`] is a pure function of those two. [`compare`] has the same shape.

// The lab reads /proc, so elsewhere this crate is empty.
#![cfg(target_os = "linux")]

mod analysis;
pub mod compare;
mod error;
mod host;
mod latency;
mod live;
mod pairing;
mod plan;
pub mod profile;
mod record;
mod schedule;
mod sweep;

pub use analysis::threads;
pub use error::Error;
pub use host::count_events;
pub use latency::Latency;
pub use plan::Plan;
pub use record::{
    Duel, EngineInfo, Gap, GapCause, Goal, Machine, Method, PickRule, Point, Run, Sample,
    SweepSummary, Veto, VetoCause,
};
pub use schedule::Event;
pub use sweep::Sweep;
