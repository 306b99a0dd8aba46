//! What the measurements of speed share: their axes, and the machine that they ran on.

use cores::CoreSet;
use stats::text;
use sweeps::{EngineInfo, Machine};

use super::games::options;
use crate::draw::Axis;
use crate::table::{Block, UNAVAILABLE};

pub fn axis_of_threads(counts: impl Iterator<Item = u32>) -> Axis {
    Axis::log2("Threads (log scale)", counts.map(f64::from))
}

/// Holds every ratio, and at least `least_reach` on each side of 1, so that a trifle looks like one.
pub fn ratio_axis(title: &str, ratios: impl Iterator<Item = f64>, least_reach: f64) -> Axis {
    Axis::linear(title, ratios.chain([1.0 - least_reach, 1.0 + least_reach]))
}

pub fn setting_parts(machine: &Machine, cores: &CoreSet, is_pinned: bool) -> Vec<String> {
    let pinning = if is_pinned { "pinned to" } else { "unpinned on" };
    let parts = [
        Some(machine.processor.clone()),
        machine.virtualisation.as_ref().map(|name| format!("virtualised ({name})")),
        machine.kernel.as_ref().map(|release| format!("Linux {release}")),
        Some(format!("{pinning} {}", cores.in_words())),
    ];
    parts.into_iter().flatten().collect()
}

pub fn machine(machine: &Machine) -> Vec<Block> {
    let or =
        |value: &Option<String>, otherwise: &str| value.clone().unwrap_or(otherwise.to_owned());
    let physical = machine.physical_cores.map(|cores| format!(", {cores} physical"));
    let caches = (!machine.caches.is_empty()).then(|| machine.caches.join(", "));
    Block::facts([
        ("Processor", machine.processor.clone()),
        ("Cores", format!("{} logical{}", machine.logical_cores, or(&physical, ""))),
        ("Caches", or(&caches, UNAVAILABLE)),
        ("Memory", text::memory(machine.memory_mib as f64)),
        ("System", or(&machine.system, UNAVAILABLE)),
        ("Kernel", or(&machine.kernel, UNAVAILABLE)),
        ("Governor", or(&machine.governor, UNAVAILABLE)),
        ("Virtualisation", or(&machine.virtualisation, "none detected")),
        ("CPU quota", or(&machine.cpu_quota_cores.map(|cores| text::count(cores, "core")), "none")),
    ])
    .under("Machine")
}

/// How it was run.
pub fn engine(name: &str, engine: &EngineInfo) -> String {
    let (command, options) = (engine.command.join(" "), options(&engine.options));
    let checksum = engine.sha256.as_deref().unwrap_or(UNAVAILABLE);
    format!("{name} ({command}; options: {options}); SHA-256 {checksum}")
}
