//! Starts and ends engines so that those alive at once stay within the memory cap.

use super::memory::Outlook;
use super::{Fault, Schedule};

impl Schedule<'_> {
    /// Gives the count an engine, unless it has one, ending others if memory is short.
    pub(super) fn seat(&mut self, threads: u32) -> Result<(), Fault> {
        if !self.running.contains(&threads) {
            let needed_mib = self.admit(threads)?;
            self.make_room(needed_mib);
            self.executor.launch(threads)?.inspect(|&mib| self.memory.observe(threads, mib));
            self.running.push(threads);
        }
        Ok(())
    }

    fn make_room(&mut self, needed_mib: f64) {
        while let Some(&newest) = self.running.last()
            && !self.memory.has_room(&self.running, needed_mib)
        {
            self.shut_down(newest);
        }
    }

    pub(super) fn shut_down(&mut self, threads: u32) {
        self.running.retain(|&count| count != threads);
        self.executor.shut_down(threads);
    }

    /// The memory that a count needs. Refuses one that the engine does not offer, or that would not fit.
    fn admit(&mut self, threads: u32) -> Result<f64, Fault> {
        let (fewest, most) = self.executor.offered_threads();
        if !(fewest..=most).contains(&threads) {
            return Err(Fault::Skipped(format!("the engine offers Threads {fewest} to {most}")));
        }
        loop {
            let probe = match self.memory.outlook(threads, fewest) {
                Outlook::Fits(mib) => return Ok(mib),
                Outlook::TooLarge(reason) => return Err(Fault::Skipped(reason)),
                Outlook::Probe(probe) => probe,
            };
            self.make_room(f64::INFINITY);
            let launched = self.executor.launch(probe);
            self.executor.shut_down(probe);
            let unknown = |why: &str| {
                let probe = crate::threads(probe);
                Fault::Skipped(format!("its memory cannot be projected from {probe}: {why}"))
            };
            match launched {
                Ok(Some(mib)) => self.memory.observe(probe, mib),
                Ok(None) => return Err(unknown("/proc does not show it")),
                Err(Fault::Failed(why) | Fault::Skipped(why)) => return Err(unknown(&why)),
                Err(other) => return Err(other),
            }
        }
    }
}
