//! Sets of CPU cores, and pinning to them.
//!
//! The engine, the arbiter and the monitor all name cores, and none of them may depend on another.

mod control_groups;
mod pin;
mod processor;
mod set;
mod topology;

pub use control_groups::control_groups;
pub use pin::{PinError, allowed, pin_current_thread, require_allowed};
pub use processor::processor_model;
pub use set::{CORE_LIMIT, CoreChoice, CoreSet, ParseCoresError};
pub use topology::{apart_from, siblings};
