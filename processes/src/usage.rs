//! What `/proc` accounts to a tree and to its cores. It needs no privilege.

use std::collections::HashMap;
use std::fs;
use std::time::Duration;

use cores::CoreSet;
use procfs::FromRead;
use procfs::process::{Process, Schedstat};
use rustix::time::ClockId;

use crate::identity::{from_ticks, read_clock, thread_stat_of};
use crate::table::{thread_ids, tree_of};
use crate::{CpuMeter, Identity, MemoryMeter};

/// A thread is a helper if the busiest one ran more than this many times as long.
const HELPER_DIVISOR: u64 = 10;

/// The totals at one moment, over a process and its descendants.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    members: Vec<Identity>,
    threads: HashMap<u32, Scheduled>,
    /// Unlike the threads' own figures, this includes threads and children that have ended.
    cpu_time: Duration,
    peak_memory_kib: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Scheduled {
    pid: u32,
    run_ns: u64,
    wait_ns: u64,
    turns: u64,
}

impl Scheduled {
    fn read(pid: u32, tid: u32) -> Option<Self> {
        let stat = Schedstat::from_file(format!("/proc/{pid}/task/{tid}/schedstat")).ok()?;
        let (run_ns, wait_ns) = (stat.sum_exec_runtime, stat.run_delay);
        Some(Self { pid, run_ns, wait_ns, turns: stat.pcount })
    }
}

/// What a tree used between two moments. `None` where the kernel keeps no such statistics.
#[derive(Clone, Copy, Debug, Default)]
pub struct Used {
    /// Processor time. That of children that have been reaped is known only to the kernel's tick.
    pub cpu_time: Duration,
    /// Time spent waiting for a core, summed over the threads.
    pub run_queue_wait: Option<Duration>,
    /// The same, without helpers that hardly ran. They wait behind the tree's own workers, so their
    /// waiting is no sign that the work was held up.
    pub workers_wait: Option<Duration>,
    /// How often a thread was put on a core.
    pub turns: Option<u64>,
}

impl Usage {
    /// Reads process `pid` and its descendants.
    pub fn read(pid: u32) -> Self {
        let (members, mut memory) = (tree_of(pid), MemoryMeter::default());
        memory.glance(&members);
        Self { peak_memory_kib: memory.peak().map(|peak| peak.kib), ..Self::of(members) }
    }

    /// Reads the same processes again, which is quick. It leaves out memory, and any new process.
    pub fn again(&self) -> Self {
        Self::of(self.members.clone())
    }

    /// Whether any of the threads that were read is now on a core, or waiting for one.
    pub fn is_running(&self) -> bool {
        let mut stats = self.threads.iter().flat_map(|(&tid, it)| thread_stat_of(it.pid, tid));
        stats.any(|stat| stat.state == 'R')
    }

    /// The processor time of each thread that still exists, since `before`.
    pub fn run_times_since(&self, before: &Self) -> Vec<Duration> {
        self.growth_since(before).map(|thread| Duration::from_nanos(thread.run_ns)).collect()
    }

    /// The processor time of each thread that still exists and its wait for a core, since `before`.
    pub fn runs_and_waits_since(&self, before: &Self) -> Vec<[Duration; 2]> {
        let times = |thread: Scheduled| [thread.run_ns, thread.wait_ns].map(Duration::from_nanos);
        self.growth_since(before).map(times).collect()
    }

    /// As [`Self::is_running`], but it asks only about the threads that had run since `before`.
    pub fn is_still_running_since(&self, before: &Self) -> bool {
        let has_run = |(tid, now): &(&u32, &Scheduled)| {
            before
                .threads
                .get(tid)
                .is_none_or(|it| (it.turns, it.run_ns) != (now.turns, now.run_ns))
        };
        let active = self.threads.iter().filter(has_run);
        active.flat_map(|(&tid, it)| thread_stat_of(it.pid, tid)).any(|stat| stat.state == 'R')
    }

    /// Reads just these processes, and leaves out memory.
    pub fn of(members: Vec<Identity>) -> Self {
        let mut threads = HashMap::new();
        for &Identity { id: pid, .. } in &members {
            for tid in thread_ids(pid).unwrap_or_default() {
                threads.extend(Scheduled::read(pid, tid).map(|thread| (tid, thread)));
            }
        }
        let cpu_time = CpuMeter::default().read(&members);
        Self { members, threads, cpu_time, peak_memory_kib: None }
    }

    /// The peak resident memory of the live processes, as [`MemoryMeter`] counts it.
    pub fn peak_memory_mib(&self) -> Option<f64> {
        self.peak_memory_kib.map(|kib| kib as f64 / 1024.0)
    }

    /// What was used since `before`.
    pub fn since(&self, before: &Self) -> Used {
        let grown = self.growth_since(before);
        let busiest_ns = grown.clone().map(|thread| thread.run_ns).max().unwrap_or(0);
        // A kernel that keeps no scheduler statistics shows none, or zeros.
        let kept = self.threads.values().any(|thread| thread.turns > 0);
        let wait_of_those_that_ran = |least_ns: u64| {
            let threads = grown.clone().filter(|thread| thread.run_ns >= least_ns);
            kept.then(|| Duration::from_nanos(threads.map(|thread| thread.wait_ns).sum()))
        };
        Used {
            cpu_time: self.cpu_time.saturating_sub(before.cpu_time),
            run_queue_wait: wait_of_those_that_ran(0),
            workers_wait: wait_of_those_that_ran(busiest_ns / HELPER_DIVISOR),
            turns: kept.then(|| grown.clone().map(|thread| thread.turns).sum()),
        }
    }

    fn growth_since(&self, before: &Self) -> impl Iterator<Item = Scheduled> + Clone {
        self.threads.iter().map(|(tid, now)| {
            let then = before.threads.get(tid).copied().unwrap_or_default();
            Scheduled {
                pid: now.pid,
                run_ns: now.run_ns.saturating_sub(then.run_ns),
                wait_ns: now.wait_ns.saturating_sub(then.wait_ns),
                turns: now.turns.saturating_sub(then.turns),
            }
        })
    }
}

/// How some cores have spent their time since boot, in ticks.
#[derive(Clone, Copy, Debug, Default)]
pub struct CoreTimes {
    working: u64,
    stolen: u64,
    idle: u64,
}

/// The shares of some cores' time that a tree could not have.
#[derive(Clone, Copy, Debug, Default)]
pub struct CoreShares {
    /// What went to other programs.
    pub others: f64,
    /// What the hypervisor kept.
    pub stolen: f64,
}

impl CoreTimes {
    /// procfs lists the cores without their numbers, which is wrong once one is offline.
    pub fn read(cores: &CoreSet) -> Option<Self> {
        let stat = fs::read_to_string("/proc/stat").ok()?;
        let mut total = Self::default();
        for line in stat.lines().filter_map(|line| line.strip_prefix("cpu")) {
            let (core, ticks) = line.split_once(' ')?;
            if core.parse().is_ok_and(|core| cores.contains(core)) {
                let ticks: Vec<u64> = ticks.split(' ').flat_map(str::parse).collect();
                let &[user, nice, system, idle, iowait, irq, softirq, steal] =
                    ticks.first_chunk()?;
                total.working += user + nice + system + irq + softirq;
                total.idle += idle + iowait;
                total.stolen += steal;
            }
        }
        Some(total)
    }

    /// What the hypervisor has kept since `before`.
    pub fn stolen_since(&self, before: &Self) -> Duration {
        from_ticks(self.stolen.saturating_sub(before.stolen))
    }

    /// How long the cores had nothing to do since `before`.
    pub fn idle_since(&self, before: &Self) -> Duration {
        from_ticks(self.idle.saturating_sub(before.idle))
    }

    /// The shares since `before`, while the tree itself used `own`. `None` within one tick.
    pub fn shares_since(&self, before: &Self, own: Duration) -> Option<CoreShares> {
        let working = from_ticks(self.working.saturating_sub(before.working));
        let stolen = self.stolen_since(before);
        let all = working + stolen + self.idle_since(before);
        (!all.is_zero()).then(|| CoreShares {
            others: working.saturating_sub(own).div_duration_f64(all),
            stolen: stolen.div_duration_f64(all),
        })
    }
}

/// The processor time that the calling thread has used.
pub fn own_thread_cpu_time() -> Duration {
    read_clock(ClockId::ThreadCPUTime)
}

/// How long the calling thread has waited for a core.
pub fn own_thread_wait() -> Option<Duration> {
    let stat = Schedstat::from_file("/proc/thread-self/schedstat").ok()?;
    Some(Duration::from_nanos(stat.run_delay))
}

/// The peak resident memory of this process.
pub fn own_peak_memory_kib() -> Option<u64> {
    Process::myself().ok()?.status().ok()?.vmhwm
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_helper_that_queues_behind_the_workers_does_not_hold_them_up() {
        let usage = |threads_ms: [(u64, u64); 3]| {
            let thread = |(run, wait): (u64, u64)| Scheduled {
                pid: 1,
                run_ns: run * 1_000_000,
                wait_ns: wait * 1_000_000,
                turns: 1,
            };
            Usage { threads: (1..).zip(threads_ms.map(thread)).collect(), ..Usage::default() }
        };
        let used = usage([(100, 3), (50, 4), (902, 90)]).since(&usage([(0, 0), (0, 0), (900, 10)]));
        assert_eq!(used.run_queue_wait, Some(Duration::from_millis(87)));
        assert_eq!(used.workers_wait, Some(Duration::from_millis(7)));
    }
}
