//! Comparisons of speed: is this build, option or engine faster?
//!
//! A [`Plan`] becomes a [`Comparison`], which fills a folder with `run.json` and `samples.csv`.
//! The [`ComparisonSummary`] is a pure function of those two.

mod analysis;
mod live;
mod pauses;
mod plan;
mod record;
mod schedule;
#[cfg(test)]
mod simulation;
mod summary;
#[cfg(test)]
mod tests;
mod trial;
mod warnings;
mod work;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::Error;
use crate::rig::{self, FORMAT, Folder, Place, Record};
use live::LiveEngines;
pub use plan::Plan;
use record::Run;
pub use record::{Contender, Method};
pub use summary::{ComparisonSummary, Standing, Threshold};

/// A checked plan, whose engines have all been seen to search.
pub struct Comparison {
    wanted: Run,
    engines: LiveEngines,
    has_own_movetime: bool,
}

impl Comparison {
    /// Checks `plan` and tries its engines. Setting `interrupt` stops the run within moments.
    pub fn prepare(plan: Plan, interrupt: Arc<AtomicBool>) -> Result<Self, Error> {
        plan.check()?;
        let place = Place::new(plan.cores.as_ref())?;
        let (machine, has_own_movetime) = (place.machine(), plan.movetime_ms.is_some());
        let engines = trial::try_out(plan, place, &interrupt)?;
        let wanted = Run {
            format: FORMAT,
            kind: Run::KIND.to_owned(),
            started: rig::now(),
            method: engines.method.clone(),
            engines: engines.contenders.clone(),
            machine,
            ..Run::default()
        };
        Ok(Self { wanted, engines, has_own_movetime })
    }

    /// Starts or resumes the comparison in `folder`, and tells `report` of the summary so far, with
    /// the seconds that it has taken. After an interrupt the summary is not `finished`.
    pub fn run(
        mut self,
        folder: &Path,
        mut report: impl FnMut(&ComparisonSummary, f64),
    ) -> Result<ComparisonSummary, Error> {
        // Another trial may choose another length, and the same command must still resume.
        if let (false, Ok(saved)) = (self.has_own_movetime, Run::load(folder)) {
            let chosen = &mut self.wanted.method.movetime_ms;
            *chosen = chosen.and(saved.method.movetime_ms).or(*chosen);
        }
        let mut folder = Folder::open(folder, &self.wanted)?;
        self.engines.continue_run(&folder.run);
        let ending =
            schedule::run(&mut folder.run, &mut folder.samples, &mut self.engines, &mut report);
        let summary = folder.save();
        match ending {
            Ok(()) | Err(Error::Interrupted) => summary,
            Err(error) => Err(error),
        }
    }
}
