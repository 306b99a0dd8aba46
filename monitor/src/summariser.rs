//! Folds records into a summary, in bounded memory. A live watch and a replay share this code.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use crate::usage::LISTED_COMMANDS;
use crate::{Event, FORMAT, Offence, Program, Record, Role, Sample, Setup, Stray, WatchSummary};

const LISTED_OFFENCES: usize = 4096;
const LISTED_PROGRAMS: usize = 256;
/// Longer than any process name, so it cannot collide with one.
const OTHER_PROGRAMS: &str = "(all other programs)";

#[derive(Default)]
pub struct Summariser {
    totals: WatchSummary,
    last_sample_ms: u64,
    running: BTreeMap<u32, Running>,
    ended: Programs,
    /// From a thread's id to its unfinished entry in `totals.offences`.
    open_offences: HashMap<u32, usize>,
}

/// One process, as the summary would list it alone.
#[derive(Default)]
struct Running {
    program: Program,
    in_grace_since_ms: Option<u64>,
}

#[derive(Clone, Default)]
struct Programs(BTreeMap<(Role, String), Program>);

impl Programs {
    fn add(&mut self, Running { program: one, in_grace_since_ms }: &Running) {
        let mut key = (one.role, one.name.clone());
        if self.0.len() >= LISTED_PROGRAMS && !self.0.contains_key(&key) {
            key.1 = OTHER_PROGRAMS.to_owned();
        }
        let program = self.0.entry(key.clone()).or_default();
        (program.role, program.name) = key;
        program.processes += 1;
        program.offending += one.offending;
        program.unconfirmed += u64::from(in_grace_since_ms.is_some());
        program.has_children |= one.has_children;
    }
}

impl Summariser {
    pub fn new(started: Timestamp, setup: Setup) -> Self {
        let kind = "monitor".to_owned();
        let totals = WatchSummary { format: FORMAT, kind, setup, started, ..Default::default() };
        Self { totals, ..Self::default() }
    }

    pub fn add(&mut self, record: &Record) {
        let now_ms = record.at_ms;
        self.totals.duration_ms = now_ms;
        match &record.event {
            Event::Start { .. } | Event::Threads { .. } => {}
            Event::Process { pid, parent, name, role } => self.found(*pid, *parent, name, *role),
            Event::Exit { pid } => {
                if let Some(process) = self.running.remove(pid) {
                    self.ended.add(&process);
                }
            }
            Event::GraceBegan { pid } => {
                if let Some(process) = self.running.get_mut(pid) {
                    process.in_grace_since_ms = Some(now_ms);
                }
            }
            Event::GraceEnded { pid, pinned } => {
                let since_ms = self.running.get_mut(pid).and_then(|p| p.in_grace_since_ms.take());
                if let Some(since_ms) = since_ms.filter(|_| *pinned) {
                    self.totals.graced_processes += 1;
                    raise(&mut self.totals.longest_grace_ms, now_ms.saturating_sub(since_ms));
                }
            }
            Event::Stray(stray) => self.strayed(stray),
            Event::Change(change) => {
                if self.running.get(&change.pid).is_some_and(|it| it.program.role == Role::Judged) {
                    self.totals.changes += 1;
                    self.totals.unread_changes += u64::from(change.unread);
                }
            }
            Event::StrayEnded { tid, until_ms } => {
                if let Some(index) = self.open_offences.remove(tid) {
                    close(&mut self.totals.offences[index], until_ms.unwrap_or(now_ms));
                }
            }
            Event::Ran(ran) if self.totals.ran.len() < LISTED_COMMANDS => {
                self.totals.ran.push(ran.clone());
            }
            Event::Ran(_) => {}
            Event::Usage(usage) => self.totals.usage = Some(usage.clone()),
            Event::Sample(sample) => self.sampled(sample, now_ms),
            Event::End { ending, cost } => {
                raise(&mut self.totals.longest_gap_ms, now_ms.saturating_sub(self.last_sample_ms));
                self.totals.ending = Some(*ending);
                self.totals.cost = Some(*cost);
            }
        }
    }

    fn found(&mut self, pid: u32, parent: u32, name: &str, role: Role) {
        let program = &mut self.running.entry(pid).or_default().program;
        (program.name, program.role) = (name.to_owned(), role);
        if let Some(parent) = self.running.get_mut(&parent) {
            parent.program.has_children = true;
        }
    }

    fn strayed(&mut self, stray: &Stray) {
        self.totals.offending_threads += u64::from(!stray.again);
        let program = self.running.get_mut(&stray.pid).map_or_else(String::new, |process| {
            process.program.offending = 1;
            process.program.name.clone()
        });
        if self.totals.offences.len() < LISTED_OFFENCES {
            self.open_offences.insert(stray.tid, self.totals.offences.len());
            self.totals.offences.push(Offence { stray: stray.clone(), program, duration_ms: 0 });
        } else {
            self.totals.unlisted_offences += 1;
        }
    }

    fn sampled(&mut self, sample: &Sample, now_ms: u64) {
        let totals = &mut self.totals;
        totals.samples += 1;
        totals.complete_samples += u64::from(sample.threads > 0 && !sample.incomplete);
        totals.incomplete_samples += u64::from(sample.incomplete);
        totals.most_threads = totals.most_threads.max(sample.threads);
        totals.confirmed_threads =
            totals.confirmed_threads.saturating_add(sample.newly_confirmed as u64);
        raise(&mut totals.longest_gap_ms, now_ms.saturating_sub(self.last_sample_ms));
        self.last_sample_ms = now_ms;
    }

    /// The summary of the records so far.
    pub fn summary(&self) -> WatchSummary {
        let mut summary = self.totals.clone();
        for &index in self.open_offences.values() {
            close(&mut summary.offences[index], summary.duration_ms);
        }
        let mut programs = self.ended.clone();
        self.running.values().for_each(|process| programs.add(process));
        summary.programs = programs.0.into_values().collect();
        (summary.verdict, summary.reason) = summary.decide();
        summary
    }
}

fn raise(longest_ms: &mut u64, candidate_ms: u64) {
    *longest_ms = candidate_ms.max(*longest_ms);
}

fn close(offence: &mut Offence, now_ms: u64) {
    offence.duration_ms = now_ms.saturating_sub(offence.stray.since_ms);
}
