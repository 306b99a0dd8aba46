//! The key under which the engine saves a tuning. The engine has none of the lab's libraries.

use std::{env, fs};

/// The processor's name with its family and model, since virtual machines often give a vague name.
pub fn processor_model() -> String {
    model_in(&fs::read_to_string("/proc/cpuinfo").unwrap_or_default())
}

fn model_in(description: &str) -> String {
    let field = |wanted: &str| {
        let mut fields = description.lines().filter_map(|line| line.split_once(':'));
        Some(fields.find(|(name, _)| name.trim() == wanted)?.1.trim())
    };
    let name = field("model name").unwrap_or(env::consts::ARCH);
    match (field("cpu family").or(field("CPU implementer")), field("model").or(field("CPU part"))) {
        (Some(family), Some(model)) => format!("{name} (family {family}, model {model})"),
        _ => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Saved tunings are matched by this text, so it must never change.
    #[test]
    fn the_model_is_spelled_as_saved_tunings_have_it() {
        let x86 = "cpu family\t: 25\nmodel\t\t: 1\nmodel name\t: AMD EPYC\n";
        assert_eq!(model_in(x86), "AMD EPYC (family 25, model 1)");
        let arm = "CPU implementer\t: 0x41\nCPU part\t: 0xd0c\n";
        assert_eq!(model_in(arm), format!("{} (family 0x41, model 0xd0c)", env::consts::ARCH));
        assert_eq!(model_in(""), env::consts::ARCH);
    }
}
