//! Writes what `/proc` accounts to an engine and to its cores into a sample.

use cores::CoreSet;
use processes::CoreTimes;

use crate::Sample;

/// The totals at one moment.
pub(crate) struct Usage {
    engine: processes::Usage,
    cores: Option<CoreTimes>,
}

impl Usage {
    pub fn read(pid: u32, cores: &CoreSet) -> Self {
        Self { engine: processes::Usage::read(pid), cores: CoreTimes::read(cores) }
    }

    /// Writes what was used since `before` into `sample`.
    pub fn record_since(&self, before: &Self, sample: &mut Sample) {
        let used = self.engine.since(&before.engine);
        sample.memory_mib = self.engine.peak_memory_mib().map(|mib| round_to(mib, 10.0));
        sample.run_queue_wait_ms =
            used.run_queue_wait.map(|wait| round_to(wait.as_secs_f64() * 1e3, 100.0));
        // Every turn on a core ends in a switch, which stands in where perf is not permitted.
        sample.context_switches = sample.context_switches.or(used.turns);
        sample.cpu_ms = Some(used.cpu_time.as_millis() as f64);
        let times = self.cores.zip(before.cores);
        let shares = times.and_then(|(now, then)| now.shares_since(&then, used.cpu_time));
        sample.busy_share = shares.map(|shares| round_to(shares.others, 1000.0));
        sample.steal_share = shares.map(|shares| round_to(shares.stolen, 1000.0));
    }
}

fn round_to(value: f64, steps_per_unit: f64) -> f64 {
    (value * steps_per_unit).round() / steps_per_unit
}
