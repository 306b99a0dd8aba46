//! A tree of processes: starting it pinned, listing it, reading what it uses, pausing and ending it.
//!
//! This crate serves the lab's other crates and reports facts; judging them is their job.

mod build;
mod census;
mod foreground;
mod guard;
mod identity;
mod mask;
mod suspension;
mod table;
mod threads;
mod tree;
mod usage;

pub use build::Build;
pub use census::Census;
pub use foreground::Foreground;
pub use identity::{Identity, IdentityError};
pub use mask::online_cores;
pub use suspension::Suspensions;
pub use table::{Entry, Table, arguments};
pub use threads::{Listing, Reading, ThreadReader};
pub use tree::{StartError, Tree};
pub use usage::{CoreShares, CoreTimes, Usage, Used, own_peak_memory_kib, own_thread_cpu_time};
