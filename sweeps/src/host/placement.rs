//! Keeps the sweep, and the threads that it starts, off the engine's cores.

use std::fs;

use cores::{CoreSet, PinError};

/// The allowed cores that are not the engine's, nor if possible their hyper-threads.
pub(crate) fn cores_apart_from(engine: &CoreSet, allowed: &CoreSet) -> CoreSet {
    let siblings = |core| {
        let path = format!("/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list");
        fs::read_to_string(path).ok()?.parse::<CoreSet>().ok()
    };
    let others = allowed.without(engine);
    let distant =
        engine.iter().filter_map(siblings).fold(others.clone(), |rest, near| rest.without(&near));
    if distant.is_empty() { others } else { distant }
}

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
