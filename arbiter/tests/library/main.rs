//! The arbiter, through its public interface.
#![cfg(target_os = "linux")]

mod client;
mod files;
mod independence;
