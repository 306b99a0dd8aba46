//! Judges one process's threads from sample to sample. No clock and no `/proc` here.

use std::collections::BTreeMap;

use cores::CoreSet;
use processes::{Identity, Listing, Outcome, Reading};

use crate::{Cause, Event, Sample, Stray};

/// A thread absent from this many incomplete listings in a row is taken to have ended.
const ABSENCES_ALLOWED: u8 = 10;
/// The slice that a thread was running when it was pinned can still add one tick.
const TICKS_THAT_PROVE_A_RUN: u64 = 2;

/// What one sample has found so far.
#[derive(Default)]
pub struct Findings {
    /// Offences that ended. They are logged first, since a new offender may reuse the number.
    pub ended: Vec<Event>,
    pub events: Vec<Event>,
    pub sample: Sample,
    pub last_cpus: BTreeMap<usize, usize>,
    /// Every core that a thread outside its grace is allowed.
    pub cores: CoreSet,
}

impl Findings {
    /// The lines so far, in the order for the log.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.ended.drain(..).chain(self.events.drain(..)).collect()
    }
}

pub struct Judge {
    pid: u32,
    grace: Grace,
    threads: BTreeMap<Identity, History>,
}

#[derive(Clone, Copy)]
enum Grace {
    Offered { until_ms: u64 },
    InUse { until_ms: u64 },
    Over,
}

#[derive(Default)]
struct History {
    /// The last CPU and the processor time at the previous sample, if the mask was right then.
    while_pinned: Option<(usize, u64)>,
    logged_mask: Option<CoreSet>,
    outside_since_ms: Option<u64>,
    /// The mask in the open offence.
    offending_with: Option<CoreSet>,
    ever_offended: bool,
    ever_confirmed: bool,
    absences: u8,
}

impl History {
    fn evidence(&self, reading: &Reading, cores: &CoreSet) -> Option<Cause> {
        if !reading.allowed.is_subset(cores) {
            return Some(Cause::Mask);
        }
        // The last CPU alone proves nothing: a sleeper keeps the one from before its pin.
        let (cpu, ticks) = self.while_pinned?;
        let has_run =
            reading.last_cpu != cpu || reading.cpu_ticks >= ticks + TICKS_THAT_PROVE_A_RUN;
        (has_run && !cores.contains(reading.last_cpu)).then_some(Cause::RanOutside)
    }

    fn end_offence(&mut self, tid: u32, findings: &mut Findings) {
        if self.offending_with.take().is_some() {
            findings.ended.push(Event::StrayEnded { tid, until_ms: None });
        }
    }
}

impl Judge {
    pub fn new(pid: u32, grace_until_ms: u64) -> Self {
        Self { pid, grace: Grace::Offered { until_ms: grace_until_ms }, threads: BTreeMap::new() }
    }

    pub fn observe(
        &mut self,
        listing: &Listing,
        cores: &CoreSet,
        now_ms: u64,
        findings: &mut Findings,
    ) {
        self.list_masks(listing, findings);
        self.update_grace(listing, cores, now_ms, findings);
        self.threads.values_mut().for_each(|history| history.absences += 1);
        for reading in &listing.readings {
            self.observe_thread(reading, cores, now_ms, findings);
        }
        let absences_allowed = if listing.incomplete { ABSENCES_ALLOWED } else { 0 };
        self.threads.retain(|thread, history| {
            let has_ended = history.absences > absences_allowed;
            if has_ended {
                history.end_offence(thread.id, findings);
            }
            !has_ended
        });
        findings.sample.incomplete |= listing.incomplete;
    }

    /// Takes in a call that was made `at_ms`. Returns whether it leaves its thread in violation.
    ///
    /// No grace covers leaving the cores. A thread that was never on them is left to the samples.
    pub fn observe_change(
        &mut self,
        change: &processes::Change,
        cores: &CoreSet,
        at_ms: u64,
        findings: &mut Findings,
    ) -> bool {
        let Outcome::Set(allowed) = &change.outcome else { return false };
        let (tid, history) = (change.thread.id, self.threads.entry(change.thread).or_default());
        let (was_inside, is_inside) = (change.before.is_subset(cores), allowed.is_subset(cores));
        if was_inside && is_inside {
            return false;
        }
        // The call accounts for wherever the thread last ran.
        history.while_pinned = None;
        let offends = !is_inside && (was_inside || history.offending_with.is_some());
        if history.offending_with.take_if(|mask| mask != allowed).is_some() {
            history.outside_since_ms = None;
            findings.events.push(Event::StrayEnded { tid, until_ms: Some(at_ms) });
        }
        if offends && history.offending_with.replace(allowed.clone()).is_none() {
            findings.cores.extend(allowed.iter());
            findings.events.push(Event::Stray(Stray {
                pid: self.pid,
                tid,
                name: change.name.clone(),
                since_ms: at_ms,
                cause: Cause::Change,
                allowed: allowed.clone(),
                last_cpu: change.last_cpu,
                again: std::mem::replace(&mut history.ever_offended, true),
            }));
        }
        offends
    }

    /// Whether the process has had to be pinned since an earlier sample.
    pub fn is_past_grace(&self) -> bool {
        matches!(self.grace, Grace::Over)
    }

    /// Closes the offences of a process that has ended.
    pub fn dismiss(self, findings: &mut Findings) {
        for (thread, mut history) in self.threads {
            history.end_offence(thread.id, findings);
        }
    }

    /// Logs each thread's mask, unless the log has it.
    fn list_masks(&mut self, listing: &Listing, findings: &mut Findings) {
        let mut news: Vec<&Reading> = Vec::new();
        for reading in &listing.readings {
            let logged = &mut self.threads.entry(reading.thread).or_default().logged_mask;
            if logged.as_ref() != Some(&reading.allowed) {
                *logged = Some(reading.allowed.clone());
                news.push(reading);
            }
        }
        for alike in news.chunk_by(|one, next| one.allowed == next.allowed) {
            let tids = alike.iter().map(|reading| reading.thread.id).collect();
            let allowed = alike[0].allowed.clone();
            findings.events.push(Event::Threads { pid: self.pid, tids, allowed });
        }
    }

    /// The grace is for getting pinned, so it ends the first time that the process is.
    fn update_grace(
        &mut self,
        listing: &Listing,
        cores: &CoreSet,
        now_ms: u64,
        findings: &mut Findings,
    ) {
        if listing.readings.is_empty() || matches!(self.grace, Grace::Over) {
            return;
        }
        let pinned = listing.readings.iter().all(|reading| reading.allowed.is_subset(cores));
        self.grace = match self.grace {
            Grace::Offered { until_ms } if !pinned && now_ms < until_ms => {
                findings.events.push(Event::GraceBegan { pid: self.pid });
                Grace::InUse { until_ms }
            }
            Grace::InUse { until_ms } if !pinned && now_ms < until_ms => self.grace,
            Grace::InUse { .. } => {
                findings.events.push(Event::GraceEnded { pid: self.pid, pinned });
                Grace::Over
            }
            Grace::Offered { .. } | Grace::Over => Grace::Over,
        };
    }

    fn observe_thread(
        &mut self,
        reading: &Reading,
        cores: &CoreSet,
        now_ms: u64,
        findings: &mut Findings,
    ) {
        let tid = reading.thread.id;
        let history = self.threads.entry(reading.thread).or_default();
        let evidence = history.evidence(reading, cores);
        history.absences = 0;
        history.while_pinned =
            (evidence != Some(Cause::Mask)).then_some((reading.last_cpu, reading.cpu_ticks));
        findings.sample.threads += 1;
        *findings.last_cpus.entry(reading.last_cpu).or_default() += 1;
        let is_in_grace = matches!(self.grace, Grace::InUse { .. });
        if !is_in_grace {
            findings.cores.extend(reading.allowed.iter());
        }

        let Some(cause) = evidence else {
            history.outside_since_ms = None;
            history.end_offence(tid, findings);
            findings.sample.pinned += 1;
            findings.sample.newly_confirmed += usize::from(!history.ever_confirmed);
            history.ever_confirmed = true;
            return;
        };
        // Another mask is another offence, so that the log has each.
        if history.offending_with.as_ref().is_some_and(|mask| *mask != reading.allowed) {
            history.outside_since_ms = None;
            history.end_offence(tid, findings);
        }
        let since_ms = *history.outside_since_ms.get_or_insert(now_ms);
        if cause == Cause::Mask && is_in_grace {
            findings.sample.in_grace += 1;
            return;
        }
        findings.sample.offending += 1;
        if history.offending_with.is_none() {
            history.offending_with = Some(reading.allowed.clone());
            findings.events.push(Event::Stray(Stray {
                pid: self.pid,
                tid,
                name: reading.name.clone(),
                since_ms,
                cause,
                allowed: reading.allowed.clone(),
                last_cpu: reading.last_cpu,
                again: std::mem::replace(&mut history.ever_offended, true),
            }));
        }
    }
}

#[cfg(test)]
mod tests;
