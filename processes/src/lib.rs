//! A tree of processes: starting it pinned, seeing its masks, reading what it uses and what it
//! loads, pausing and ending it.
//!
//! This crate serves the lab's other crates and reports facts; judging them is their job.

// The lab reads /proc, so elsewhere this crate is empty.
#![cfg(target_os = "linux")]

mod build;
mod calls;
mod census;
mod counters;
mod cpu;
mod hold;
mod host;
mod identity;
mod keeper;
mod lineage;
mod mask;
mod memory;
mod pace;
mod provenance;
mod suspension;
mod table;
mod threads;
mod tree;
mod usage;

pub use build::{Build, scripts_of};
pub use calls::{Change, Changes, Evidence, FileLog, Outcome};
pub use census::{Census, Masked};
pub use counters::{CounterReading, Counters, Counts, count_events};
pub use cpu::CpuMeter;
pub use hold::{Held, Hold};
pub use host::{Host, online_cores, processor_name};
pub use identity::{Identity, IdentityError};
pub use keeper::{KEEPER_NAME, keeper_of};
pub use lineage::Lineage;
pub use memory::{MemoryMeter, MemoryPeak};
pub use pace::Pace;
pub use provenance::Provenance;
pub use suspension::Suspensions;
pub use table::{Entry, Table, arguments, is_own_users, threads_of};
pub use threads::{Listing, Reading, ThreadReader};
pub use tree::{StartError, Tree};
pub use usage::{
    CoreShares, CoreTimes, Usage, Used, own_peak_memory_kib, own_thread_cpu_time, own_thread_wait,
};
