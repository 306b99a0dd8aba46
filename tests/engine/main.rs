//! The engine, through the binary.

#[path = "../support/mod.rs"]
mod support;

mod book;
// The arbiter judges its claims.
#[cfg(all(feature = "lab", target_os = "linux"))]
mod mates;
mod process;
mod uci;
mod xboard;
