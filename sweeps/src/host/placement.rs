//! Keeps the sweep, and the threads that it starts, off the engine's cores.

use cores::{CoreSet, PinError};

/// Holds the calling thread on some cores until it is dropped.
pub(crate) struct Aside {
    inherited: CoreSet,
}

impl Aside {
    /// With no cores to go to, the thread stays where it is.
    pub fn on(cores: &CoreSet) -> Result<Self, PinError> {
        let aside = Self { inherited: cores::allowed()? };
        if !cores.is_empty() {
            cores::pin_current_thread(cores)?;
        }
        Ok(aside)
    }
}

impl Drop for Aside {
    fn drop(&mut self) {
        _ = cores::pin_current_thread(&self.inherited);
    }
}
