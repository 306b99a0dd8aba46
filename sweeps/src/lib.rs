//! The speed of engines: a ladder of thread counts, comparisons, profiles and latency, over one rig.
//!
//! A [`Plan`] becomes a [`Sweep`], which fills a folder with a [`Run`] and its [`Sample`]s.
//! The [`SweepSummary`] is a pure function of those two. [`compare`] has the same shape.

// The lab reads /proc, so elsewhere this crate is empty.
#![cfg(target_os = "linux")]

pub mod compare;
mod error;
mod ladder;
mod latency;
pub mod profile;
mod rig;

pub use error::Error;
pub use ladder::{
    Duel, Event, Gap, GapCause, Method, PickRule, Plan, Point, Run, Sample, Sweep, SweepSummary,
    Veto, VetoCause, threads,
};
pub use latency::Latency;
pub use processes::count_events;
pub use rig::{EngineInfo, Goal, Machine, middlegames};
