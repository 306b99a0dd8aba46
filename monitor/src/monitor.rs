//! One watch: finds the processes, samples them and keeps the summary.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use cores::CoreSet;
use jiff::Timestamp;
use processes::{Entry, Evidence, Host, Identity, Table, ThreadReader, Tree};

use crate::family::{Family, Root};
use crate::judge::{Findings, Judge};
use crate::launch::{self, Concerned};
use crate::summariser::Summariser;
use crate::usage::Accountant;
use crate::{
    Change, Cost, Ending, Error, Event, FORMAT, Record, Role, Settings, Setup, Target, WatchSummary,
};

/// How long a launched command gets to obey SIGTERM.
const PATIENCE: Duration = Duration::from_secs(2);

struct Member {
    name: String,
    judged: Option<(ThreadReader, Judge)>,
    role: Role,
}

/// A watch in progress. Start, sample and finish it on one thread.
pub struct Monitor {
    settings: Settings,
    online: Option<CoreSet>,
    family: Family,
    members: BTreeMap<Identity, Member>,
    launch: Option<Tree>,
    accountant: Option<Accountant>,
    summariser: Summariser,
    unreported_start: Option<Record>,
    started: Instant,
    cpu_at_start: Duration,
    last_sample: Option<Instant>,
    ending: Option<Ending>,
}

impl Monitor {
    /// Finds or starts the target, then moves the calling thread off the watched cores if its
    /// mask has another.
    pub fn start(settings: Settings) -> Result<Self, Error> {
        Identity::find(std::process::id()).map_err(|_| Error::Proc)?;
        let online = processes::online_cores();
        if let Some(online) = online.clone().filter(|online| !settings.cores.is_subset(online)) {
            return Err(Error::NoSuchCore { missing: settings.cores.without(&online), online });
        }
        let (mut launch, started) = (None, Instant::now());
        let root = match &settings.target {
            Target::Pid(pid) => match processes::keeper_of(*pid) {
                Some(keeper) => Root::ChildrenOf(keeper),
                None => Root::Process(Identity::find(*pid)?),
            },
            Target::Name(name) => Root::Name { name: name.clone(), all_users: settings.all_users },
            Target::Command(words) => {
                let pin = settings.pins_command.then_some(&settings.cores);
                Root::ChildrenOf(launch.insert(launch::start(words, pin)?).keeper_pid())
            }
        };
        let evidence = match &launch {
            Some(tree) => tree.changes().evidence().clone(),
            None => Evidence::Sampling { reason: "the monitor did not launch it".to_owned() },
        };
        let setup = Setup {
            target: settings.target.clone(),
            only: settings.only.clone(),
            cores: settings.cores.clone(),
            grace_ms: millis(settings.grace),
            interval_ms: millis(settings.interval),
            // Only after the launch, or the command would inherit the monitor's mask.
            monitor_cores: step_aside(&settings.cores),
            online_cores: online.clone().unwrap_or_default(),
            processor: processes::processor_name(),
            host: Some(Host::own()),
            evidence: Some(evidence),
        };
        let start = stamp(0, Event::Start { format: FORMAT, setup: setup.clone() });
        let (only, lab_commands) = (settings.only.clone(), settings.lab_commands.clone());
        let accounts = settings.accounts || settings.max_memory_mib.is_some();
        // A keeper also reaps the wrappers that `only` leaves out.
        let keeper = launch.as_ref().filter(|_| only.is_empty()).map(Tree::keeper_pid);
        Ok(Self {
            accountant: accounts
                .then(|| Accountant::new(&settings.cores, settings.max_memory_mib, keeper)),
            settings,
            online,
            family: Family::new(root, only, lab_commands, std::process::id()),
            members: BTreeMap::new(),
            launch,
            summariser: Summariser::new(start.time, setup),
            unreported_start: Some(start),
            started,
            cpu_at_start: processes::own_thread_cpu_time(),
            last_sample: None,
            ending: None,
        })
    }

    /// Reads every thread once, and returns the new lines of the log.
    pub fn sample(&mut self) -> Vec<Record> {
        Self::sample_together(std::slice::from_mut(self)).remove(0)
    }

    /// As [`Self::sample`] for each, but the machine's processes are listed only once.
    pub fn sample_together(monitors: &mut [Self]) -> Vec<Vec<Record>> {
        let (now, table) = (Instant::now(), Table::scan().ok());
        monitors.iter_mut().map(|monitor| monitor.sample_from(table.as_ref(), now)).collect()
    }

    fn sample_from(&mut self, table: Option<&Table>, now: Instant) -> Vec<Record> {
        let now_ms = millis(now - self.started);
        let mut findings = Findings::default();
        findings.sample.incomplete = table.is_none();
        let judged = table.map(|table| self.follow(table, now_ms, &mut findings));
        let mut events = findings.take_events();
        for (reader, judge) in self.members.values_mut().flat_map(|member| &mut member.judged) {
            judge.observe(&reader.list(), &self.settings.cores, now_ms, &mut findings);
        }
        if let Some(judged) = judged {
            self.account(&judged, &events, now_ms, &mut findings);
        }
        self.last_sample = Some(now);
        events.extend(findings.take_events());
        findings.sample.last_cpus = findings.last_cpus.into_iter().collect();
        self.report(now_ms, events.into_iter().chain([Event::Sample(findings.sample)]))
    }

    /// How long to wait before the next sample.
    pub fn pause(&self) -> Duration {
        let left = |last: Instant| self.settings.interval.saturating_sub(last.elapsed());
        self.last_sample.map_or(Duration::ZERO, left)
    }

    /// How the target ended, once nothing is left of it. A name can always come back.
    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    /// The verdict so far.
    pub fn summary(&self) -> WatchSummary {
        self.summariser.summary()
    }

    /// Ends the watch. Returns the log's last lines and the summary.
    pub fn finish(&mut self, ending: Ending) -> (Vec<Record>, WatchSummary) {
        // Calls may have been made since the last sample.
        let is_running = self.launch.is_some() && self.ending.is_none();
        let mut records = if is_running { self.sample() } else { Vec::new() };
        let cost = Cost {
            cpu_ms: millis(processes::own_thread_cpu_time().saturating_sub(self.cpu_at_start)),
            peak_memory_kib: processes::own_peak_memory_kib(),
        };
        let now_ms = millis(self.started.elapsed());
        let usage = self.accountant.as_mut().and_then(|accountant| accountant.flush(now_ms));
        records.extend(self.report(now_ms, usage.into_iter().chain([Event::End { ending, cost }])));
        (records, self.summary())
    }

    /// Asks a launched command to end. It is killed if it is slow to, or once that `is_urgent`.
    pub fn end_command(self, is_urgent: impl Fn() -> bool) {
        if let Some(tree) = self.launch {
            tree.end_gently(PATIENCE, is_urgent);
        }
    }

    fn report(&mut self, now_ms: u64, events: impl IntoIterator<Item = Event>) -> Vec<Record> {
        let start = self.unreported_start.take();
        let records = start.into_iter().chain(events.into_iter().map(|event| stamp(now_ms, event)));
        records.inspect(|record| self.summariser.add(record)).collect()
    }

    /// Brings the members up to date, and takes in their calls. Returns the judged ones, with any
    /// that are not yet reaped.
    fn follow(&mut self, table: &Table, now_ms: u64, findings: &mut Findings) -> Vec<Identity> {
        // In this order, whatever has ended or is not in `table` has no call left to be taken.
        self.ending = self.launch.as_mut().and_then(launch::ending);
        let changes = self.launch.as_ref().map(|tree| tree.changes().take()).unwrap_or_default();
        let concerned = Concerned::by(&changes);
        let fuller = concerned.added_to(table);
        let table = fuller.as_ref().unwrap_or(table);
        let mut current = self.family.update(table, |pid| concerned.arguments(pid));
        let judged = current.iter().filter(|(_, role)| *role == Role::Judged);
        let judged = judged.map(|(entry, _)| entry.process).collect();
        current.retain(|(entry, _)| !entry.has_ended || concerned.contains(entry.process));
        let alive: BTreeSet<Identity> = current.iter().map(|(entry, _)| entry.process).collect();
        for (process, member) in self.members.extract_if(.., |known, _| !alive.contains(known)) {
            if let Some((_, judge)) = member.judged {
                judge.dismiss(findings);
            }
            findings.events.push(Event::Exit { pid: process.id });
        }
        for (entry, role) in current {
            self.admit(entry, role, now_ms, findings);
        }
        changes.iter().for_each(|change| self.judge_change(change, findings));
        if matches!(self.settings.target, Target::Pid(_)) && self.members.is_empty() {
            self.ending = Some(Ending::Exited);
        }
        judged
    }

    fn judge_change(&mut self, change: &processes::Change, findings: &mut Findings) {
        let mut line = Change::of(change, self.started);
        let member = change.line.first().and_then(|entry| self.members.get_mut(&entry.process));
        if let Some((_, judge)) = member.and_then(|member| member.judged.as_mut()) {
            let at_ms = line.at_us / 1000;
            line.offends = judge.observe_change(change, &self.settings.cores, at_ms, findings);
        }
        findings.events.push(Event::Change(line));
    }

    /// `found` are this sample's lines about processes.
    fn account(
        &mut self,
        judged: &[Identity],
        found: &[Event],
        now_ms: u64,
        findings: &mut Findings,
    ) {
        let Some(accountant) = &mut self.accountant else { return };
        if self.last_sample.is_none() && self.launch.is_none() {
            accountant.pass_over(judged);
        }
        findings.events.extend(found.iter().filter_map(|event| match event {
            Event::Process { pid, role: Role::Judged, .. } => accountant.identify(*pid),
            _ => None,
        }));
        findings.events.extend(accountant.observe(judged, &findings.cores, now_ms));
        findings.sample.cpu_ms = Some(accountant.cpu_ms());
    }

    /// A child of a pinned process was born pinned, and needs no time to become so.
    fn grace_for(&self, entry: &Entry) -> Duration {
        let parent = self.members.iter().find(|(process, _)| process.id == entry.parent);
        let judge = parent.and_then(|(_, member)| member.judged.as_ref());
        if judge.is_some_and(|(_, judge)| judge.is_past_grace()) {
            return Duration::ZERO;
        }
        // A process found later is new, or a wrapper that has only now become the engine.
        let age = self.last_sample.is_none().then(|| entry.process.age());
        self.settings.grace.saturating_sub(age.unwrap_or_default())
    }

    fn admit(&mut self, entry: &Entry, role: Role, now_ms: u64, findings: &mut Findings) {
        let known = self.members.get(&entry.process);
        if known.is_some_and(|member| member.name == entry.name && member.role == role) {
            return;
        }
        let (pid, name) = (entry.process.id, entry.name.clone());
        let judged = self.members.remove(&entry.process).and_then(|member| member.judged);
        let judged = judged.or_else(|| {
            (role == Role::Judged).then(|| {
                let judge = Judge::new(pid, now_ms.saturating_add(millis(self.grace_for(entry))));
                (ThreadReader::new(entry.process, self.online.clone()), judge)
            })
        });
        self.members.insert(entry.process, Member { name: name.clone(), judged, role });
        findings.events.push(Event::Process { pid, parent: entry.parent, name, role });
    }
}

/// Moves the calling thread off `watched`, and off their hyper-threads, as far as its own mask
/// allows. Returns the cores that it is left with.
fn step_aside(watched: &CoreSet) -> CoreSet {
    let spare = cores::apart_from(watched, &cores::allowed().unwrap_or_default());
    if !spare.is_empty() {
        // A refusal shows in the mask returned, and so in the verdict.
        _ = cores::pin_current_thread(&spare);
    }
    cores::allowed().unwrap_or_default()
}

fn stamp(at_ms: u64, event: Event) -> Record {
    let now = Timestamp::now();
    Record { time: Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now), at_ms, event }
}

fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}
