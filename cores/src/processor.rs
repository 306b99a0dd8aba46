//! The name of the processor.

use std::fs;

/// The model, as Linux names it; `None` where the system does not say.
pub fn processor_name() -> Option<String> {
    let description = fs::read_to_string("/proc/cpuinfo").ok()?;
    let mut fields = description.lines().filter_map(|line| line.split_once(':'));
    let (_, name) = fields.find(|(key, _)| key.trim() == "model name")?;
    Some(name.trim().to_owned())
}
