//! The engine, through its public interface. Only the network's code differs between processors, so
//! only its tests run under emulation.

#[cfg(not(emulated))]
mod book;
#[cfg(not(emulated))]
mod fen;
mod network;
#[cfg(not(emulated))]
mod rules;
