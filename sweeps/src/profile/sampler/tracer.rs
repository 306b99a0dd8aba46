//! Sampling without perf events: a parent may stop its child's thread, and look where it is.
//!
//! `/proc` does not say which of a thousand threads has the core. So each step stops those that
//! have run since the last and can still run, until it meets one that is on a core. A stop counts
//! for the processor time that its thread has used since its previous one.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};
use std::{hint, io, mem, thread};

use procfs::FromRead;
use procfs::process::{Schedstat, Stat};

use super::ptrace::{Progress, Seized};
use super::python::Interpreters;
use super::{Hits, Sampler, Settings};
use crate::profile::code::{Frame, Images, Spaces, Stack, UNTRACEABLE};

/// A thread that is on a core stops well within this.
const PROMPT_STOP: Duration = Duration::from_micros(150);
/// The engine runs this many times as long as the tracer has just held it up.
const RUN_PER_HOLD: u32 = 14;
/// New threads are looked for this seldom, in multiples of the time that the looking takes.
const WAIT_PER_LISTING: u32 = 20;

pub struct Tracer {
    root: u32,
    settings: Settings,
    /// Whether its own work takes the engine's core.
    shares_core: bool,
    threads: BTreeMap<u32, Thread>,
    /// Threads tend to take turns in the order of their ids, so a scan begins with this one.
    next_tid: u32,
    next_listing: Instant,
    next_scan: Instant,
    /// Those that have been asked to stop, and when they were last seen not to have.
    awaited: Vec<(Seized, Instant)>,
    spaces: Spaces,
    interpreters: Interpreters,
}

struct Thread {
    pid: u32,
    /// Its processor time in nanoseconds, and its number of turns, as last read.
    seen: (u64, u64),
    /// Processor time that no sample stands for yet.
    unsampled_ns: u64,
}

impl Tracer {
    /// For process `root` and its descendants. It reads their code now.
    pub fn new(root: u32, settings: Settings, shares_core: bool, images: &mut Images) -> Self {
        let mut tracer = Self {
            root,
            settings,
            shares_core,
            threads: BTreeMap::new(),
            next_tid: 0,
            next_listing: Instant::now(),
            next_scan: Instant::now(),
            awaited: Vec::new(),
            spaces: Spaces::default(),
            interpreters: Interpreters::default(),
        };
        tracer.list_threads(images);
        tracer
    }

    fn list_threads(&mut self, images: &mut Images) {
        let began = Instant::now();
        let (listed, mut known) = (processes::threads_of(self.root), mem::take(&mut self.threads));
        self.next_listing = Instant::now() + began.elapsed() * WAIT_PER_LISTING;
        for (pid, tid) in listed {
            self.spaces.prepare(pid, images);
            self.interpreters.prepare(pid);
            // Spread over a period, so that a thread that runs for less has its fair chance.
            let unsampled_ns = fastrand::u64(..self.settings.period.as_nanos() as u64);
            let new = Thread { pid, seen: (0, 0), unsampled_ns };
            self.threads.insert(tid, known.remove(&tid).unwrap_or(new));
        }
    }

    /// Asks the threads that are at work to stop, until one does so at once and is sampled.
    fn scan(&mut self, images: &mut Images, hits: &mut Hits) {
        let in_turn =
            self.threads.range(self.next_tid..).chain(self.threads.range(..self.next_tid));
        for tid in Vec::from_iter(in_turn.map(|(&tid, _)| tid)) {
            let is_awaited = self.awaited.iter().any(|(seized, _)| seized.tid == tid);
            let Some(thread) = self.threads.get_mut(&tid).filter(|_| !is_awaited) else { continue };
            if !(thread.catch_up(tid, self.settings.period) && thread.can_run(tid)) {
                continue;
            }
            match Seized::new(thread.pid, tid) {
                Ok(seized) => {
                    if self.await_briefly(seized, images, hits) {
                        self.next_tid = tid + 1;
                        return;
                    }
                }
                Err(cause) if cause.raw_os_error() == Some(libc::ESRCH) => {}
                // A thread that is ending is refused too.
                Err(_) if !thread.can_run(tid) => {}
                Err(_) => {
                    let samples = thread.take_samples(self.settings.period);
                    hits.add(vec![Frame::named(UNTRACEABLE)], samples);
                }
            }
        }
    }

    /// Says whether the thread stopped at once.
    fn await_briefly(&mut self, seized: Seized, images: &mut Images, hits: &mut Hits) -> bool {
        let (asked, others) = (Instant::now(), self.awaited.len());
        while matches!(seized.progress(), Progress::NotYet) && asked.elapsed() < PROMPT_STOP {
            if self.shares_core { thread::yield_now() } else { hint::spin_loop() }
        }
        self.attend(seized, Some(asked), images, hits);
        self.awaited.len() == others
    }

    /// Samples and releases a thread that has stopped. The engine stood still `since` then, if at all.
    fn attend(
        &mut self,
        seized: Seized,
        since: Option<Instant>,
        images: &mut Images,
        hits: &mut Hits,
    ) {
        let signal = match seized.progress() {
            Progress::Stopped { signal } => signal,
            Progress::NotYet => return self.awaited.push((seized, Instant::now())),
            Progress::Gone => return,
        };
        let (tid, period) = (seized.tid, self.settings.period);
        // The kernel's account of a thread is exact only while it is off its core.
        let samples = self.threads.get_mut(&tid).map_or(0, |thread| {
            let (_, turns) = thread.seen;
            thread.catch_up(tid, Duration::ZERO);
            // One that has only just woken did not earn its time there, and keeps it for later.
            let has_woken = thread.seen.1 != turns && seized.is_in_system_call();
            if has_woken { 0 } else { thread.take_samples(period) }
        });
        let stack = (samples > 0).then(|| self.stack_of(&seized, images));
        seized.release(signal);
        hits.held += since.map(|since| since.elapsed()).unwrap_or_default();
        stack.into_iter().for_each(|stack| hits.add(stack, samples));
    }

    fn stack_of(&mut self, seized: &Seized, images: &mut Images) -> Stack {
        let pid = seized.pid;
        self.interpreters.stack(pid, seized.tid).unwrap_or_else(|| match seized.registers() {
            None => vec![Frame::named(UNTRACEABLE)],
            Some(registers) if self.settings.with_callers => {
                self.spaces.unwind(pid, registers, seized.memory(), images)
            }
            Some(registers) => vec![self.spaces.locate(pid, registers.program_counter, images)],
        })
    }

    fn attend_to_awaited(&mut self, images: &mut Images, hits: &mut Hits) {
        // Of several, the others use the core meanwhile.
        let is_alone = self.awaited.len() == 1;
        for (seized, since) in mem::take(&mut self.awaited) {
            self.attend(seized, is_alone.then_some(since), images, hits);
        }
    }
}

impl Sampler for Tracer {
    fn begin(&mut self, images: &mut Images) -> io::Result<()> {
        self.list_threads(images);
        for (&tid, thread) in &mut self.threads {
            // What it did between the searches does not count.
            let earned = thread.unsampled_ns;
            thread.catch_up(tid, Duration::ZERO);
            thread.unsampled_ns = earned;
        }
        // Some engines start a thread or a process for each search.
        self.next_listing = Instant::now() + self.settings.period * 2;
        self.next_scan = Instant::now() + self.settings.period;
        Ok(())
    }

    fn step(&mut self, images: &mut Images, hits: &mut Hits) -> Duration {
        self.attend_to_awaited(images, hits);
        if Instant::now() >= self.next_scan {
            let (began, held_before) = (Instant::now(), hits.held);
            if began >= self.next_listing {
                self.list_threads(images);
            }
            self.scan(images, hits);
            let cost = if self.shares_core { began.elapsed() } else { hits.held - held_before };
            // One stall of the machine must not leave the rest of a search unsampled.
            let pause = (cost * RUN_PER_HOLD).min(began.elapsed().max(self.settings.period * 20));
            self.next_scan = Instant::now() + pause.max(self.settings.period);
        }
        let until_scan = self.next_scan.saturating_duration_since(Instant::now());
        if self.awaited.is_empty() { until_scan } else { until_scan.min(PROMPT_STOP * 2) }
    }

    fn end(&mut self, images: &mut Images, hits: &mut Hits) -> io::Result<()> {
        self.attend_to_awaited(images, hits);
        self.awaited.clear();
        Ok(())
    }
}

impl Thread {
    /// Says whether it has run since the last time. Where the kernel keeps no such account, it is
    /// taken to have run for `assumed`.
    fn catch_up(&mut self, tid: u32, assumed: Duration) -> bool {
        let read = Schedstat::from_file(format!("/proc/{}/task/{tid}/schedstat", self.pid));
        let Some(now) = read.ok().filter(|it| it.pcount > 0) else {
            self.unsampled_ns = self.unsampled_ns.max(assumed.as_nanos() as u64);
            return true;
        };
        let before = mem::replace(&mut self.seen, (now.sum_exec_runtime, now.pcount));
        self.unsampled_ns += self.seen.0.saturating_sub(before.0);
        self.seen != before
    }

    fn can_run(&self, tid: u32) -> bool {
        let stat = Stat::from_file(format!("/proc/{}/task/{tid}/stat", self.pid));
        stat.is_ok_and(|stat| stat.state == 'R')
    }

    fn take_samples(&mut self, period: Duration) -> u64 {
        let period = period.as_nanos() as u64;
        let samples = self.unsampled_ns / period;
        self.unsampled_ns %= period;
        samples
    }
}
