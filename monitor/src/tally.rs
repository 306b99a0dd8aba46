//! Folds records into a summary, in bounded memory. A live watch and a replay share this code.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use crate::usage::LISTED_COMMANDS;
use crate::{
    Event, FORMAT, Offence, Program, Record, Role, Sample, Setup, Stray, Verdict, WatchSummary,
};

const LISTED_OFFENCES: usize = 4096;
const LISTED_PROGRAMS: usize = 256;
/// A sample that is later than this shows that the monitor was stopped or starved.
const LATENESS_LIMIT_MS: u64 = 10_000;
/// Longer than any process name, so it cannot collide with one.
const OTHER_PROGRAMS: &str = "(all other programs)";

pub struct Tally {
    totals: WatchSummary,
    last_sample_ms: u64,
    running: BTreeMap<u32, Running>,
    ended: Programs,
    /// From a thread's id to its unfinished entry in `totals.offences`.
    open_offences: HashMap<u32, usize>,
}

#[derive(Clone)]
struct Running {
    name: String,
    role: Role,
    offended: bool,
    has_children: bool,
    in_grace_since_ms: Option<u64>,
}

#[derive(Clone, Default)]
struct Programs(BTreeMap<(Role, String), Program>);

impl Programs {
    fn add(&mut self, process: &Running) {
        let mut key = (process.role, process.name.clone());
        if self.0.len() >= LISTED_PROGRAMS && !self.0.contains_key(&key) {
            key.1 = OTHER_PROGRAMS.to_owned();
        }
        let program = self.0.entry(key).or_insert_with_key(|(role, name)| Program {
            name: name.clone(),
            role: *role,
            processes: 0,
            offending: 0,
            unconfirmed: 0,
            has_children: false,
        });
        program.processes += 1;
        program.offending += u64::from(process.offended);
        program.unconfirmed += u64::from(process.in_grace_since_ms.is_some());
        program.has_children |= process.has_children;
    }
}

impl Tally {
    pub fn new(started: Timestamp, setup: Setup) -> Self {
        let totals = WatchSummary {
            format: FORMAT,
            kind: "monitor".to_owned(),
            verdict: Verdict::Inconclusive,
            reason: String::new(),
            setup,
            started,
            duration_ms: 0,
            ending: None,
            samples: 0,
            complete_samples: 0,
            incomplete_samples: 0,
            longest_gap_ms: 0,
            most_threads: 0,
            confirmed_threads: 0,
            offending_threads: 0,
            offences: Vec::new(),
            unlisted_offences: 0,
            graced_processes: 0,
            longest_grace_ms: 0,
            programs: Vec::new(),
            usage: None,
            ran: Vec::new(),
            cost: None,
        };
        Self {
            totals,
            last_sample_ms: 0,
            running: BTreeMap::new(),
            ended: Programs::default(),
            open_offences: HashMap::new(),
        }
    }

    pub fn add(&mut self, record: &Record) {
        let now_ms = record.at_ms;
        self.totals.duration_ms = now_ms;
        match &record.event {
            Event::Start { .. } => {}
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
            Event::StrayEnded { tid } => {
                if let Some(index) = self.open_offences.remove(tid) {
                    close(&mut self.totals.offences[index], now_ms);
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
        let process = self.running.entry(pid).or_insert(Running {
            name: String::new(),
            role,
            offended: false,
            has_children: false,
            in_grace_since_ms: None,
        });
        (process.name, process.role) = (name.to_owned(), role);
        if let Some(parent) = self.running.get_mut(&parent) {
            parent.has_children = true;
        }
    }

    fn strayed(&mut self, stray: &Stray) {
        self.totals.offending_threads += u64::from(!stray.again);
        let program = self.running.get_mut(&stray.pid).map_or_else(String::new, |process| {
            process.offended = true;
            process.name.clone()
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
        (summary.verdict, summary.reason) = decide(&summary);
        summary
    }
}

fn raise(longest_ms: &mut u64, candidate_ms: u64) {
    *longest_ms = candidate_ms.max(*longest_ms);
}

fn close(offence: &mut Offence, now_ms: u64) {
    offence.duration_ms = now_ms.saturating_sub(offence.stray.since_ms);
}

/// A pass needs evidence: the absence of a violation is not enough.
fn decide(summary: &WatchSummary) -> (Verdict, String) {
    let cores = &summary.setup.cores;
    let threads = |count: u64| format!("{count} thread{}", if count == 1 { "" } else { "s" });
    let unsure = |reason: &str| (Verdict::Inconclusive, reason.to_owned());
    let usage = summary.usage.clone().unwrap_or_default();
    let limit = usage.max_memory_mib.map(|mib| format!("{mib} MiB"));
    let strays = (!summary.offences.is_empty()).then(|| {
        format!("{} not confined to {}", threads(summary.offending_threads), cores.in_words())
    });
    let excess = limit.as_ref().filter(|_| usage.is_over_limit());
    let excess = excess.map(|limit| format!("memory went over the limit of {limit}"));
    let violations: Vec<String> = strays.into_iter().chain(excess).collect();
    if !violations.is_empty() {
        (Verdict::Violation, violations.join(", and "))
    } else if summary.programs.iter().any(|program| program.unconfirmed > 0) {
        unsure("a process was last seen unpinned, before its start-up grace had run out")
    } else if summary.incomplete_samples > summary.complete_samples {
        unsure("most samples could not read every thread")
    } else if summary.confirmed_threads == 0 {
        unsure("no thread was seen")
    } else if summary.longest_gap_ms > summary.setup.interval_ms.saturating_add(LATENESS_LIMIT_MS) {
        unsure(&format!("no sample was taken for {} s", summary.longest_gap_ms / 1000))
    } else if limit.is_some() && usage.peak_memory_kib.is_none() {
        unsure("the memory could not be read")
    } else {
        let within = limit.map(|limit| format!(", within {limit}")).unwrap_or_default();
        let confirmed = threads(summary.confirmed_threads);
        (Verdict::Pass, format!("{confirmed} stayed on {}{within}", cores.in_words()))
    }
}
