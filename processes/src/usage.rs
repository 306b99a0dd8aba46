//! What `/proc` accounts to a tree and to its cores. It needs no privilege.

use std::collections::HashMap;
use std::fs;
use std::time::Duration;

use cores::CoreSet;
use procfs::FromRead;
use procfs::process::{Process, Schedstat, Stat};
use rustix::time::ClockId;

use crate::identity::{from_ticks, read_clock};
use crate::table::{thread_ids, tree_of};
use crate::{Identity, MemoryMeter};

/// The totals at one moment, over a process and its descendants.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    members: Vec<Identity>,
    threads: HashMap<u32, Scheduled>,
    /// Unlike the threads' own figures, this includes threads and children that have ended.
    cpu_ticks: u64,
    peak_memory_kib: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Scheduled {
    pid: u32,
    run_ns: u64,
    wait_ns: u64,
    turns: u64,
}

/// What a tree used between two moments. `None` where the kernel keeps no such statistics.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Used {
    /// Processor time, to the kernel's tick.
    pub cpu_time: Duration,
    /// Time spent waiting for a core, summed over the threads.
    pub run_queue_wait: Option<Duration>,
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
        self.threads.iter().any(|(tid, Scheduled { pid, .. })| {
            Stat::from_file(format!("/proc/{pid}/task/{tid}/stat")).is_ok_and(|it| it.state == 'R')
        })
    }

    /// The processor time of each thread that still exists, since `before`.
    pub fn run_times_since(&self, before: &Self) -> Vec<Duration> {
        let earlier = |tid| before.threads.get(tid).map_or(0, |thread| thread.run_ns);
        let grown = self.threads.iter().map(|(tid, now)| now.run_ns.saturating_sub(earlier(tid)));
        grown.map(Duration::from_nanos).collect()
    }

    fn of(members: Vec<Identity>) -> Self {
        let mut usage = Self { members: members.clone(), ..Self::default() };
        for Identity { id: pid, .. } in members {
            let Ok(process) = Process::new(pid as i32) else { continue };
            for tid in thread_ids(pid).unwrap_or_default() {
                if let Ok(stat) = Schedstat::from_file(format!("/proc/{pid}/task/{tid}/schedstat"))
                {
                    let (run_ns, wait_ns) = (stat.sum_exec_runtime, stat.run_delay);
                    usage
                        .threads
                        .insert(tid, Scheduled { pid, run_ns, wait_ns, turns: stat.pcount });
                }
            }
            if let Ok(stat) = process.stat() {
                usage.cpu_ticks += stat.utime + stat.stime + (stat.cutime + stat.cstime) as u64;
            }
        }
        usage
    }

    /// The peak resident memory of the live processes, as [`MemoryMeter`] counts it.
    pub fn peak_memory_mib(&self) -> Option<f64> {
        self.peak_memory_kib.map(|kib| kib as f64 / 1024.0)
    }

    /// What was used since `before`.
    pub fn since(&self, before: &Self) -> Used {
        let grown = |total: fn(&Scheduled) -> u64| {
            let growth =
                |(tid, now)| total(now).saturating_sub(before.threads.get(tid).map_or(0, total));
            // A kernel that keeps no scheduler statistics shows none, or zeros.
            let kept = self.threads.values().any(|thread| thread.turns > 0);
            kept.then(|| self.threads.iter().map(growth).sum::<u64>())
        };
        Used {
            cpu_time: from_ticks(self.cpu_ticks.saturating_sub(before.cpu_ticks)),
            run_queue_wait: grown(|thread| thread.wait_ns).map(Duration::from_nanos),
            turns: grown(|thread| thread.turns),
        }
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
#[non_exhaustive]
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

    /// The shares since `before`, while the tree itself used `own`. `None` within one tick.
    pub fn shares_since(&self, before: &Self, own: Duration) -> Option<CoreShares> {
        let working = from_ticks(self.working.saturating_sub(before.working));
        let stolen = self.stolen_since(before);
        let all = working + stolen + from_ticks(self.idle.saturating_sub(before.idle));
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

/// The peak resident memory of this process.
pub fn own_peak_memory_kib() -> Option<u64> {
    Process::myself().ok()?.status().ok()?.vmhwm
}
