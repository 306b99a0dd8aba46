//! What `/proc` accounts to an engine and to its cores. It needs no privilege.

use std::collections::HashMap;

use cores::CoreSet;
use procfs::process::Process;

use crate::Sample;

/// The totals at one moment, over the engine and the processes that it started.
pub(crate) struct Usage {
    threads: HashMap<i32, Scheduled>,
    /// Unlike the threads' own figures, this includes threads that have ended.
    cpu_ticks: u64,
    core_ticks: Option<CoreTicks>,
    pub peak_memory_mib: Option<f64>,
}

#[derive(Clone, Copy, Default)]
struct Scheduled {
    wait_ns: u64,
    turns: u64,
}

#[derive(Clone, Copy, Default)]
struct CoreTicks {
    working: u64,
    stolen: u64,
    idle: u64,
}

impl Usage {
    pub fn read(pid: u32, cores: &CoreSet) -> Self {
        let mut usage =
            Self { threads: HashMap::new(), cpu_ticks: 0, core_ticks: None, peak_memory_mib: None };
        let mut pending = vec![pid];
        while let Some(pid) = pending.pop() {
            let Ok(process) = Process::new(pid as i32) else { continue };
            // Each task holds a descriptor, so they are not collected.
            for task in process.tasks().into_iter().flatten().flatten() {
                pending.extend(task.children().unwrap_or_default());
                if let Ok(stat) = task.schedstat() {
                    let scheduled = Scheduled { wait_ns: stat.run_delay, turns: stat.pcount };
                    usage.threads.insert(task.tid, scheduled);
                }
            }
            usage.cpu_ticks += process.stat().map_or(0, |stat| stat.utime + stat.stime);
            if let Some(kib) = process.status().ok().and_then(|status| status.vmhwm) {
                *usage.peak_memory_mib.get_or_insert(0.0) += kib as f64 / 1024.0;
            }
        }
        usage.core_ticks = core_ticks(cores);
        usage
    }

    /// Writes what was used since `before` into `sample`.
    pub fn record_since(&self, before: &Self, sample: &mut Sample) {
        let grown = |total: fn(&Scheduled) -> u64| {
            let growth =
                |(tid, now)| total(now).saturating_sub(before.threads.get(tid).map_or(0, total));
            // A kernel that keeps no scheduler statistics shows none, or zeros.
            let kept = self.threads.values().any(|thread| thread.turns > 0);
            kept.then(|| self.threads.iter().map(growth).sum::<u64>())
        };
        sample.memory_mib = self.peak_memory_mib.map(|mib| round_to(mib, 10.0));
        sample.run_queue_wait_ms = grown(|t| t.wait_ns).map(|ns| round_to(ns as f64 / 1e6, 100.0));
        // Every turn on a core ends in a switch, which stands in where perf is not permitted.
        sample.context_switches = sample.context_switches.or(grown(|thread| thread.turns));

        let own = self.cpu_ticks.saturating_sub(before.cpu_ticks);
        sample.cpu_ms = Some(own as f64 * 1000.0 / procfs::ticks_per_second() as f64);
        if let Some((now, then)) = self.core_ticks.zip(before.core_ticks) {
            let working = now.working.saturating_sub(then.working);
            let stolen = now.stolen.saturating_sub(then.stolen);
            let all = working + stolen + now.idle.saturating_sub(then.idle);
            let share = |ticks: u64| (all > 0).then(|| round_to(ticks as f64 / all as f64, 1000.0));
            sample.busy_share = share(working.saturating_sub(own));
            sample.steal_share = share(stolen);
        }
    }
}

fn round_to(value: f64, steps_per_unit: f64) -> f64 {
    (value * steps_per_unit).round() / steps_per_unit
}

/// procfs lists the cores without their numbers, which is wrong once one is offline.
fn core_ticks(cores: &CoreSet) -> Option<CoreTicks> {
    let stat = std::fs::read_to_string("/proc/stat").ok()?;
    let mut total = CoreTicks::default();
    for line in stat.lines().filter_map(|line| line.strip_prefix("cpu")) {
        let (core, ticks) = line.split_once(' ')?;
        if core.parse().is_ok_and(|core| cores.contains(core)) {
            let ticks: Vec<u64> = ticks.split(' ').filter_map(|field| field.parse().ok()).collect();
            let &[user, nice, system, idle, iowait, irq, softirq, steal] = ticks.first_chunk()?;
            total.working += user + nice + system + irq + softirq;
            total.idle += idle + iowait;
            total.stolen += steal;
        }
    }
    Some(total)
}
