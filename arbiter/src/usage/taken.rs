//! How much of a stretch of its turn an entrant lost to other programs and the hypervisor.

use std::time::Duration;

/// Less than this is the ordinary cost of waking up, or two readings that were not simultaneous.
pub const NEGLIGIBLE: Duration = Duration::from_micros(250);

/// What the kernel's accounts show of some milliseconds of a turn.
#[derive(Default)]
pub struct Stretch {
    pub wall: Duration,
    /// How many the entrant has.
    pub cores: u32,
    /// Of its whole process tree.
    pub cpu: Duration,
    /// Summed over its cores, as is `stolen`.
    pub idle: Duration,
    pub stolen: Duration,
    /// Each living thread's processor time, and its wait for a core.
    pub threads: Vec<[Duration; 2]>,
    /// The tree's processor time over the span of `threads`, which may have begun earlier.
    pub threads_cpu: Duration,
}

impl Stretch {
    /// The time for which the entrant did not have all its cores.
    pub fn shortfall(&self) -> Duration {
        self.wall.saturating_sub(self.cpu / self.cores)
    }

    pub fn taken(&self) -> Duration {
        self.probably_taken().max(self.certainly_taken()) + self.stolen / self.cores
    }

    /// Time counts if the entrant did not run, something else did, and its threads were waiting.
    /// So its sleep is left out by the third test, and its threads' contention by the first.
    fn probably_taken(&self) -> Duration {
        let [ran, waited] = [0, 1].map(|at| self.threads.iter().map(|it| it[at]).sum::<Duration>());
        let wanted = (ran + waited).div_duration_f64(self.wall).ceil() as u32;
        let cores_wanted = wanted.clamp(1, self.cores);
        let off_the_cores = (self.wall * cores_wanted).saturating_sub(self.cpu);
        let to_others = (self.wall * self.cores).saturating_sub(self.cpu + self.idle);
        // A thread that has ended takes its wait with it, and gets the benefit of the doubt.
        let by_ended_threads = self.threads_cpu.saturating_sub(ran);
        let is_unknown = by_ended_threads > NEGLIGIBLE.max(self.threads_cpu / 4);
        let waited = if is_unknown { Duration::MAX } else { waited };
        off_the_cores.min(to_others).min(waited) / cores_wanted
    }

    /// A thread's wait beyond all the work of its fellows. The kernel books a wait when it ends, so
    /// this can be longer than the stretch.
    fn certainly_taken(&self) -> Duration {
        let beyond_fellows = |&[ran, waited]: &[Duration; 2]| {
            waited.saturating_sub(self.threads_cpu.saturating_sub(ran))
        };
        self.threads.iter().map(beyond_fellows).max().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of 100 ms, given the cores, the tree's time, the idle time, and each thread's run and wait.
    fn taken(cores: u32, cpu: u64, idle: u64, threads: &[[u64; 2]]) -> u128 {
        let [wall, cpu, idle] = [100, cpu, idle].map(Duration::from_millis);
        let threads = threads.iter().map(|times| times.map(Duration::from_millis)).collect();
        let stolen = Duration::ZERO;
        Stretch { wall, cores, cpu, idle, stolen, threads, threads_cpu: cpu }.taken().as_millis()
    }

    #[test]
    fn waiting_for_another_program_is_given_back() {
        assert_eq!(taken(1, 50, 0, &[[50, 50]]), 50);
        assert_eq!(taken(1, 80, 0, &[[20, 80]; 4]), 20, "four threads");
        assert_eq!(taken(1, 50, 0, &[[25, 25]; 2]), 50, "two threads in turn");
        assert_eq!(taken(1, 50, 0, &[[0, 0]]), 50, "a thread that has ended");
        assert_eq!(taken(1, 10, 0, &[[10, 290]]), 290, "a wait that began earlier");
        assert_eq!(taken(4, 90, 200, &[[90, 10]]), 10, "one thread with four cores");
    }

    #[test]
    fn its_own_sleep_and_contention_are_not() {
        assert_eq!(taken(1, 0, 0, &[[0, 0]]), 0, "asleep on a busy core");
        assert_eq!(taken(1, 20, 0, &[[20, 20]]), 20, "asleep for a part of the time");
        assert_eq!(taken(1, 100, 0, &[[25, 75]; 4]), 0, "contention");
        assert_eq!(taken(1, 40, 60, &[[10, 30]; 4]), 0, "contention and then sleep");
        assert_eq!(taken(2, 200, 0, &[[50, 50]; 4]), 0, "contention on two cores");
    }

    #[test]
    fn what_the_hypervisor_kept_is_given_back() {
        let [wall, cpu, stolen] = [100, 70, 30].map(Duration::from_millis);
        let threads = vec![[cpu, Duration::ZERO]];
        let stretch = Stretch {
            wall,
            cores: 1,
            cpu,
            stolen,
            threads,
            threads_cpu: cpu,
            ..Stretch::default()
        };
        assert_eq!(stretch.taken(), stolen);
    }
}
