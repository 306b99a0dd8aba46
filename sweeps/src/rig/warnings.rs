//! What may spoil any measurement of speed.

use stats::{Warning, WarningKind};

use super::Machine;

/// A smaller share of other programs may be only the rounding of the kernel's ticks.
pub(crate) const BUSY_SHARE: f64 = 0.10;
pub(crate) const BUSY_ADVICE: &str =
    "Stop them, or pass --core with an idle core, and measure again.";
pub(crate) const EARLY_ADVICE: &str =
    "Use undecided positions with several legal moves, and turn off any opening book.";

pub(crate) fn unfinished(kind: &str) -> Warning {
    Warning::new(WarningKind::Unfinished, format!("The {kind} is unfinished."))
        .advising("Run the same command to resume.")
}

pub(crate) fn quota(machine: &Machine, cores: usize) -> Option<Warning> {
    let quota = machine.cpu_quota_cores.filter(|&quota| quota < cores as f64)?;
    let fact =
        format!("A CPU quota of {quota:.2} cores throttles the {cores} that the engine may use.");
    let advice = "Raise the container's limit, or pass fewer cores to --core.";
    Some(Warning::new(WarningKind::Machine, fact).advising(advice))
}

pub(crate) fn zero_nodes(empty: usize, searches: usize) -> Warning {
    let fact = format!(
        "In {empty} of {searches} searches the engine used its time and reported 0 nodes, so they \
         have no nps."
    );
    Warning::new(WarningKind::Engine, fact)
        .advising("Its last `info` line with `nodes` must give the true count.")
}

pub(crate) fn suspensions(count: u32) -> Option<Warning> {
    let times = if count == 1 { "once".to_owned() } else { format!("{count} times") };
    let fact =
        format!("The run was suspended {times}. What it was measuring then was measured again.");
    (count > 0).then(|| Warning::new(WarningKind::Suspended, fact))
}
