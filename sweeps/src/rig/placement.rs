//! Where the engines run, and where the lab does meanwhile.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use arbiter::{EngineSpec, Launch};
use cores::{CoreChoice, CoreSet, PinError};
use processes::Build;

use super::{Probe, machine};
use crate::Machine;

pub(crate) struct Place {
    pub cores: CoreSet,
    pub is_pinned: bool,
    /// Empty if the engines have every core.
    lab_cores: CoreSet,
}

impl Place {
    pub fn new(choice: Option<&CoreChoice>) -> Result<Self, PinError> {
        let allowed = cores::allowed()?;
        let cores = engine_cores(choice, &allowed);
        cores::require_allowed(&cores)?;
        let lab_cores = cores::apart_from(&cores, &allowed);
        Ok(Self { cores, is_pinned: choice != Some(&CoreChoice::Unpinned), lab_cores })
    }

    pub fn choice(&self) -> CoreChoice {
        if self.is_pinned { CoreChoice::Pinned(self.cores.clone()) } else { CoreChoice::Unpinned }
    }

    pub fn machine(&self) -> Machine {
        machine::describe(self.cores.iter().next().unwrap_or_default(), self.lab_cores.is_empty())
    }

    /// Every start from it must be of the same build.
    pub fn launch(
        &self,
        spec: &EngineSpec,
        patience: Duration,
        interrupt: &Arc<AtomicBool>,
    ) -> Launch {
        let mut launch = Launch::new(spec);
        launch.cores = Some(self.cores.clone());
        launch.announce_cores(&self.choice());
        (launch.patience, launch.interrupt) = (patience, Arc::clone(interrupt));
        launch.hold_to_build(Build::default());
        launch
    }

    /// Keeps the calling thread, and the threads that it starts, off the engines' cores.
    pub fn step_aside(&self) -> Result<Aside, PinError> {
        let aside = Aside { inherited: cores::allowed()? };
        if !self.lab_cores.is_empty() {
            cores::pin_current_thread(&self.lab_cores)?;
        }
        Ok(aside)
    }

    /// `None` on several cores, where an engine's own load would slow the probe, and be excused.
    pub fn probe(&self, pause: Duration) -> Option<Probe> {
        (self.cores.len() == 1).then(|| Probe::start(self.cores.clone(), pause))?
    }
}

/// With no choice, the lowest core that is `allowed`.
pub(crate) fn engine_cores(choice: Option<&CoreChoice>, allowed: &CoreSet) -> CoreSet {
    match choice {
        None => allowed.iter().take(1).collect(),
        Some(CoreChoice::Unpinned) => allowed.clone(),
        Some(CoreChoice::Pinned(cores)) => cores.clone(),
    }
}

/// Holds the calling thread on some cores until it is dropped.
pub(crate) struct Aside {
    inherited: CoreSet,
}

impl Drop for Aside {
    fn drop(&mut self) {
        _ = cores::pin_current_thread(&self.inherited);
    }
}
