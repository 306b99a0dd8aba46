//! One watch: finds the processes, samples them and keeps the summary.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::time::{Duration, Instant};

use cores::CoreSet;
use jiff::Timestamp;
use processes::{Entry, Foreground, Identity, Table, ThreadReader};

use crate::family::{Family, Root};
use crate::judge::{Findings, Judge};
use crate::summariser::Summariser;
use crate::usage::Accountant;
use crate::{
    Cost, Ending, Error, Event, FORMAT, Record, Role, Settings, Setup, Target, WatchSummary,
};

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
    launch: Option<Foreground>,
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
        let mut launch = None;
        let root = match &settings.target {
            Target::Pid(pid) => Root::Process(Identity::find(*pid)?),
            Target::Name(name) => Root::Name(name.clone()),
            Target::Command(words) => {
                let pin = settings.pins_command.then_some(&settings.cores);
                Root::ChildrenExcept(launch.insert(start(words, pin)?).guard_pid())
            }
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
        };
        let start = stamp(0, Event::Start { format: FORMAT, setup: setup.clone() });
        let (only, lab_commands) = (settings.only.clone(), settings.lab_commands.clone());
        let accounts = settings.accounts || settings.max_memory_mib.is_some();
        Ok(Self {
            accountant: accounts.then(|| Accountant::new(&settings.cores, settings.max_memory_mib)),
            settings,
            online,
            family: Family::new(root, only, lab_commands, std::process::id()),
            members: BTreeMap::new(),
            launch,
            summariser: Summariser::new(start.time, setup),
            unreported_start: Some(start),
            started: Instant::now(),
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
        for (reader, judge) in self.members.values_mut().flat_map(|member| &mut member.judged) {
            judge.observe(&reader.list(), &self.settings.cores, now_ms, &mut findings);
        }
        if let Some(judged) = judged {
            self.account(&judged, now_ms, &mut findings);
            // Only now, because reaping a process discards its accounts.
            self.ending = self.find_ending();
        }
        self.last_sample = Some(now);
        let Findings { ended, events, mut sample, last_cpus, .. } = findings;
        sample.last_cpus = last_cpus.into_iter().collect();
        self.report(now_ms, ended.into_iter().chain(events).chain([Event::Sample(sample)]))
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

    /// Ends the watch and any launched command. Returns the log's last lines and the summary.
    pub fn finish(mut self, ending: Ending) -> (Vec<Record>, WatchSummary) {
        let cost = Cost {
            cpu_ms: millis(processes::own_thread_cpu_time().saturating_sub(self.cpu_at_start)),
            peak_memory_kib: processes::own_peak_memory_kib(),
        };
        let now_ms = millis(self.started.elapsed());
        let usage = self.accountant.as_mut().and_then(|accountant| accountant.flush(now_ms));
        let records = self.report(now_ms, usage.into_iter().chain([Event::End { ending, cost }]));
        (records, self.summary())
    }

    fn report(&mut self, now_ms: u64, events: impl IntoIterator<Item = Event>) -> Vec<Record> {
        let start = self.unreported_start.take();
        let records = start.into_iter().chain(events.into_iter().map(|event| stamp(now_ms, event)));
        records.inspect(|record| self.summariser.add(record)).collect()
    }

    /// Brings the members up to date. Returns the judged ones, with any that are not yet reaped.
    fn follow(&mut self, table: &Table, now_ms: u64, findings: &mut Findings) -> Vec<Identity> {
        let mut current = self.family.update(table, processes::arguments);
        let judged = current.iter().filter(|(_, role)| *role == Role::Judged);
        let judged = judged.map(|(entry, _)| entry.process).collect();
        current.retain(|(entry, _)| !entry.has_ended);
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
        judged
    }

    fn account(&mut self, judged: &[Identity], now_ms: u64, findings: &mut Findings) {
        let Some(accountant) = &mut self.accountant else { return };
        if self.last_sample.is_none() && self.launch.is_none() {
            accountant.pass_over(judged);
        }
        let newcomers = findings.events.iter().filter_map(|event| match event {
            Event::Process { pid, role: Role::Judged, .. } => accountant.identify(*pid),
            _ => None,
        });
        findings.events.extend(newcomers.collect::<Vec<_>>());
        findings.events.extend(accountant.observe(judged, &findings.cores, now_ms));
    }

    fn find_ending(&mut self) -> Option<Ending> {
        let is_empty = self.members.is_empty();
        match (&mut self.launch, &self.settings.target) {
            (Some(launch), _) => {
                launch.guard(self.members.keys().map(|process| process.id).collect());
                // A child that ended during the scan may have left one that the scan missed.
                let settled = !launch.reap();
                let ending =
                    |code| if code == 0 { Ending::Exited } else { Ending::CommandFailed(code) };
                launch.exit_code().map(ending).filter(|_| settled && is_empty)
            }
            (None, Target::Pid(_)) => is_empty.then_some(Ending::Exited),
            (None, _) => None,
        }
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

/// The command inherits the standard streams and, without a `pin`, the calling thread's mask.
fn start(words: &[String], pin: Option<&CoreSet>) -> Result<Foreground, Error> {
    let program = words.first().cloned().unwrap_or_default();
    let mut command = Command::new(&program);
    // Left alone, Slopfish would narrow any mask to one core. Others ignore this.
    command.args(words.iter().skip(1)).envs(pin.map(|cores| ("SLOPFISH_CORE", cores.to_string())));
    Foreground::start(&mut command, pin)
        .map_err(|cause| Error::Start { program, cause: cause.into() })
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
