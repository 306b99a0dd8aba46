//! What must hold between the lines of a log. Each offence is there twice, as its own line and in
//! the counts of the samples or in its change, so a log that has lost either gives itself away.

use std::collections::HashSet;

use crate::{Event, Record, Sample, WatchUsage};

#[derive(Default)]
pub struct Consistency {
    latest_ms: u64,
    has_ended: bool,
    /// A list, because a new thread can take the id of one that is not yet known to have ended.
    offending_threads: Vec<u32>,
    usage: Option<WatchUsage>,
    processes_in_grace: HashSet<u32>,
    /// Those that the next sample must count as offending.
    processes_out_of_grace: usize,
}

impl Consistency {
    /// Takes each record after the start line. An error says what it contradicts.
    pub fn check(&mut self, record: &Record) -> Result<(), &'static str> {
        require(!self.has_ended, "it follows the end line")?;
        require(record.at_ms >= self.latest_ms, "its time is before the previous line's")?;
        self.latest_ms = record.at_ms;
        match &record.event {
            Event::Start { .. } => return Err("it starts a second watch"),
            Event::Stray(stray) => self.offending_threads.push(stray.tid),
            Event::Change(change) => require(
                !change.offends || self.offending_threads.contains(&change.tid),
                "it is an offence that no stray line names",
            )?,
            Event::StrayEnded { tid, .. } => {
                let place = self.offending_threads.iter().position(|known| known == tid);
                self.offending_threads
                    .swap_remove(place.ok_or("it ends an offence that never began")?);
            }
            Event::GraceBegan { pid } => _ = self.processes_in_grace.insert(*pid),
            Event::GraceEnded { pid, pinned } => {
                require(self.processes_in_grace.remove(pid), "it ends a grace that never began")?;
                self.processes_out_of_grace += usize::from(!pinned);
            }
            Event::Exit { pid } => _ = self.processes_in_grace.remove(pid),
            Event::Usage(usage) => {
                let follows = |earlier: WatchUsage| {
                    earlier.max_memory_mib == usage.max_memory_mib
                        && earlier.peak_memory_kib <= usage.peak_memory_kib
                };
                let earlier = self.usage.replace(usage.clone());
                require(earlier.is_none_or(follows), "it lowers the peak or changes the limit")?;
            }
            Event::Sample(sample) => self.check_sample(sample)?,
            Event::End { .. } => {
                require(self.processes_out_of_grace == 0, "a grace ran out, yet nothing offends")?;
                self.has_ended = true;
            }
            _ => {}
        }
        Ok(())
    }

    fn check_sample(&mut self, sample: &Sample) -> Result<(), &'static str> {
        let Sample { threads, pinned, in_grace, offending, .. } = *sample;
        let parts = pinned.saturating_add(in_grace).saturating_add(offending);
        require(threads == parts, "its counts of threads do not add up")?;
        require(
            offending <= self.offending_threads.len(),
            "it counts an offending thread that no stray line names",
        )?;
        require(
            offending >= std::mem::take(&mut self.processes_out_of_grace),
            "a grace ran out, yet nothing offends",
        )?;
        require(
            in_grace == 0 || !self.processes_in_grace.is_empty(),
            "it counts a thread in a grace that never began",
        )
    }
}

fn require(holds: bool, contradiction: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(contradiction) }
}
