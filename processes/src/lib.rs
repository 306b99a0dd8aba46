//! A tree of processes: starting it pinned, listing it, reading what it uses, pausing and ending it.
//!
//! This crate serves the lab's other crates and reports facts; judging them is their job.

// The lab reads /proc, so elsewhere this crate is empty.
#![cfg(target_os = "linux")]

mod build;
mod census;
mod counters;
mod cpu;
mod foreground;
mod guard;
mod host;
mod identity;
mod lineage;
mod mask;
mod memory;
mod pace;
mod suspension;
mod table;
mod threads;
mod tree;
mod usage;

pub use build::{Build, script_of};
pub use census::{Census, Masked};
pub use counters::{CounterReading, Counters, Counts, count_events};
pub use cpu::CpuMeter;
pub use foreground::Foreground;
pub use host::{online_cores, processor_name};
pub use identity::{Identity, IdentityError};
pub use lineage::Lineage;
pub use memory::{MemoryMeter, MemoryPeak};
pub use pace::Pace;
pub use suspension::Suspensions;
pub use table::{Entry, Table, arguments};
pub use threads::{Listing, Reading, ThreadReader};
pub use tree::{StartError, Tree};
pub use usage::{CoreShares, CoreTimes, Usage, Used, own_peak_memory_kib, own_thread_cpu_time};
