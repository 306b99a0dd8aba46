//! Saves made-up records, draws them through the public interface, and reads the output back.
#![cfg(target_os = "linux")]

mod affinity;
mod captions;
mod clocks;
mod elo;
mod folders;
mod imports;
mod records;
mod report;
mod sizes;
mod svg;
mod sweep;
