//! The engine, through its public interface.

mod network;
// Only the network's code differs between processors.
#[cfg(not(emulated))]
mod rules;
