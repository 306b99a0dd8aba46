//! Sets of CPU cores, and pinning to them.
//!
//! The engine, the arbiter and the monitor all name cores, and none of them may depend on another.

mod pin;
mod processor;
mod set;
mod topology;

pub use pin::{PinError, allowed, pin_current_thread, require_allowed};
pub use processor::processor_model;
pub use set::{CORE_LIMIT, CoreChoice, CoreSet, ParseCoresError};
pub use topology::{apart_from, siblings};
