//! The description of the machine. It is taken once, before anything is timed.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use cores::CoreSet;
use procfs::{CpuInfo, Current};
use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// The computer. `None` means that the system does not say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    /// The processor's brand name.
    pub processor: String,
    /// Hardware threads.
    pub logical_cores: usize,
    /// Cores, not counting hyper-threads.
    pub physical_cores: Option<usize>,
    /// The caches of the engine's first core, such as "L2 512K".
    pub caches: Vec<String>,
    /// Installed memory, or the container's limit.
    pub memory_mib: u64,
    /// The distribution.
    pub system: Option<String>,
    /// The kernel release.
    pub kernel: Option<String>,
    /// The frequency governor of the engine's first core.
    pub governor: Option<String>,
    /// The hypervisor, if there is one.
    pub virtualisation: Option<String>,
    /// The control group's CPU limit, if there is one.
    pub cpu_quota_cores: Option<f64>,
    /// Whether the sweep had no core of its own.
    pub lab_shares_cores: bool,
}

/// `core` is the engine's first.
pub(crate) fn describe(core: usize, lab_shares_cores: bool) -> Machine {
    let cpu = PathBuf::from(format!("/sys/devices/system/cpu/cpu{core}"));
    let mut system = System::new().ok();
    let cpus = system.as_mut().map_or(&[][..], |system| {
        system.refresh_cpu_list(CpuRefreshKind::nothing());
        system.cpus()
    });
    Machine {
        processor: processes::processor_name().unwrap_or(std::env::consts::ARCH.to_owned()),
        logical_cores: cpus.len(),
        physical_cores: physical_cores(processes::online_cores(), cores::siblings),
        caches: (0..).map_while(|index| cache(&cpu.join(format!("cache/index{index}")))).collect(),
        memory_mib: memory_bytes().map_or(0, |(total, _)| total >> 20),
        system: System::long_os_version().ok(),
        kernel: System::kernel_version().ok(),
        governor: line(cpu.join("cpufreq/scaling_governor")),
        virtualisation: hypervisor(),
        cpu_quota_cores: cpu_quota(),
        lab_shares_cores,
    }
}

pub(crate) fn available_memory_mib() -> Option<u64> {
    memory_bytes().map(|(_, available)| available >> 20)
}

/// Total and available memory, within the limits of this process's control group.
fn memory_bytes() -> Option<(u64, u64)> {
    let (mut system, me) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let only_me = ProcessesToUpdate::Some(&[me]);
    _ = system.refresh_processes_specifics(only_me, false, ProcessRefreshKind::nothing());
    let (total, available) = (system.total_memory(), system.available_memory());
    Some(match system.process(me).and_then(sysinfo::Process::cgroup_limits) {
        // The group's own "free" counts the page cache as used, though it gives way.
        Some(group) => {
            (group.total_memory, available.min(group.total_memory.saturating_sub(group.rss)))
        }
        None => (total, available),
    })
}

/// `/proc/cpuinfo` does not show which threads share a core on ARM, and the kernel's topology does.
fn physical_cores(
    online: Option<CoreSet>,
    siblings: impl Fn(usize) -> Option<CoreSet>,
) -> Option<usize> {
    let first_sibling = |core| siblings(core)?.iter().next();
    Some(online?.iter().map(first_sibling).collect::<Option<BTreeSet<_>>>()?.len())
}

fn line(path: impl AsRef<Path>) -> Option<String> {
    Some(fs::read_to_string(path).ok()?.trim().to_owned())
}

fn cache(folder: &Path) -> Option<String> {
    let kind = match line(folder.join("type"))?.as_str() {
        "Data" => "d",
        "Instruction" => "i",
        _ => "",
    };
    Some(format!("L{}{kind} {}", line(folder.join("level"))?, line(folder.join("size"))?))
}

fn hypervisor() -> Option<String> {
    let flagged = CpuInfo::current().ok()?.flags(0)?.contains(&"hypervisor");
    let vendor = || line("/sys/hypervisor/type").or_else(|| line("/sys/class/dmi/id/sys_vendor"));
    flagged.then(|| vendor().unwrap_or_else(|| "unnamed hypervisor".to_owned()))
}

/// The tightest CPU limit on this process's control group or a group above it.
fn cpu_quota() -> Option<f64> {
    let limit = |group: PathBuf| {
        let read = |file| line(group.join(file));
        let legacy = || Some(read("cpu.cfs_quota_us")? + " " + &read("cpu.cfs_period_us")?);
        quota_cores(&read("cpu.max").or_else(legacy)?)
    };
    cores::control_groups("cpu").into_iter().filter_map(limit).reduce(f64::min)
}

/// "QUOTA PERIOD", where "max" or -1 is no limit.
fn quota_cores(limit: &str) -> Option<f64> {
    let (quota, period) = limit.split_once(' ')?;
    Some(quota.parse::<u64>().ok()? as f64 / period.parse::<f64>().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotas_of_both_control_group_versions_are_read() {
        assert_eq!(quota_cores("150000 100000"), Some(1.5));
        assert_eq!(quota_cores("max 100000"), None);
        assert_eq!(quota_cores("-1 100000"), None);
    }

    #[test]
    fn threads_of_one_core_count_once_and_an_unknown_topology_gives_no_count() {
        let in_pairs = |core: usize| ["0-1", "2-3"][core / 2].parse().ok();
        assert_eq!(physical_cores("0-3".parse().ok(), in_pairs), Some(2));
        assert_eq!(physical_cores("0-3".parse().ok(), |_| None), None);
    }

    #[test]
    fn this_machine_is_described() {
        let machine = describe(0, false);
        assert!(machine.logical_cores > 0 && machine.kernel.is_some(), "{machine:?}");
        assert!((1..=machine.memory_mib).contains(&available_memory_mib().unwrap()));
    }
}
