//! The machine that the processes run on.

use std::fs;

use cores::CoreSet;
use sysinfo::{CpuRefreshKind, System};

/// The cores that exist now, where `/sys` is mounted.
pub fn online_cores() -> Option<CoreSet> {
    fs::read_to_string("/sys/devices/system/cpu/online").ok()?.parse().ok()
}

/// The processor's name, as every kind of run stores it; `None` where the system does not say.
pub fn processor_name() -> Option<String> {
    let mut system = System::new().ok()?;
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    Some(system.cpus().first()?.brand().trim().to_owned()).filter(|name| !name.is_empty())
}
