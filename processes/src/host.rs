//! The machine that the processes run on.

use std::fs;

use cores::CoreSet;
use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, System};

/// Which machine this is, and who runs the lab on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Host {
    /// Its name.
    pub name: Option<String>,
    /// The version of its kernel.
    pub kernel: Option<String>,
    /// The user's number.
    pub uid: u32,
}

impl Host {
    /// This one.
    pub fn own() -> Self {
        let (name, kernel) = (System::host_name().ok(), System::kernel_version().ok());
        Self { name, kernel, uid: rustix::process::getuid().as_raw() }
    }
}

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
