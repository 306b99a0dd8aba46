//! Times an entrant's turns, and finds the time in them that was not its own.

use std::thread;
use std::time::{Duration, Instant};

use cores::CoreSet;
use processes::{CoreTimes, Identity, Suspensions, Usage, own_thread_cpu_time, own_thread_wait};

use super::taken::{NEGLIGIBLE, Stretch};

/// The longest wait for an entrant to fall asleep after its move.
const SETTLING: Duration = Duration::from_micros(500);
const SETTLING_STEP: Duration = Duration::from_micros(50);

pub struct Stopwatch {
    cores: CoreSet,
    start: Mark,
    lap: Mark,
    taken: Duration,
    /// They are slow to read, so it is done only when the entrant fell short of its cores.
    threads: Usage,
    suspensions: Suspensions,
    /// [`referee_busy`] as the referee last turned away from the entrant's output.
    referee_mark: Duration,
    /// Once set, the move was not there in time, so the referee's delays no longer excuse it.
    pub has_flag_fallen: bool,
}

#[derive(Clone, Copy)]
struct Mark {
    at: Instant,
    /// The entrant's running total.
    cpu: Duration,
    core_times: Option<CoreTimes>,
}

/// One turn.
#[derive(Clone, Copy, Default)]
pub struct Timed {
    pub wall: Duration,
    /// What the entrant is not charged for.
    pub given_back: Duration,
    /// The time that a core had neither idle nor for the entrant, in seconds. The kernel counts idle
    /// time in ticks, so this can be negative, and means something only as a sum over many turns.
    pub others_seconds: f64,
    /// The time that it worked after its move, before its opponent's clock started.
    pub overtime: Duration,
}

impl Stopwatch {
    pub fn new(cores: CoreSet) -> Self {
        let start = Mark { at: Instant::now(), cpu: Duration::ZERO, core_times: None };
        Self {
            cores,
            start,
            lap: start,
            taken: Duration::ZERO,
            threads: Usage::default(),
            suspensions: Suspensions::so_far(),
            referee_mark: Duration::ZERO,
            has_flag_fallen: false,
        }
    }

    /// Forgets the waits and the suspensions before a game.
    pub fn reset(&mut self, members: &[Identity]) {
        (self.threads, self.suspensions) = (Usage::of(members.to_vec()), Suspensions::so_far());
    }

    /// `cpu` is the entrant's running total, here and below.
    pub fn start(&mut self, cpu: Duration) {
        self.note_referee();
        let core_times = CoreTimes::read(&self.cores);
        self.start = Mark { at: Instant::now(), cpu, core_times };
        (self.lap, self.taken, self.has_flag_fallen) = (self.start, Duration::ZERO, false);
    }

    /// What is given back of the turn up to the last lap. An entrant always pays for the processor
    /// time that it had.
    pub fn given_back(&self) -> Duration {
        self.taken.min(self.between(self.start, self.lap).shortfall())
    }

    /// Call it whenever the referee finds no answer yet.
    pub fn note_referee(&mut self) {
        self.referee_mark = referee_busy();
    }

    /// How long an answer that has just been read may have lain in the pipe.
    pub fn referee_delay(&self) -> Duration {
        let delay = referee_busy().saturating_sub(self.referee_mark);
        if self.has_flag_fallen { Duration::ZERO } else { delay }
    }

    /// The entrant's threads, if the lap that ends `at` needs them.
    pub fn read_threads(&self, at: Instant, cpu: Duration, members: &[Identity]) -> Option<Usage> {
        let stretch = self.between(self.lap, Mark { at, cpu, core_times: None });
        (stretch.shortfall() > NEGLIGIBLE).then(|| Usage::of(members.to_vec()))
    }

    /// The kernel's account of a running thread lags by up to a tick, and is exact once it sleeps.
    pub fn await_rest(&self, threads: &Usage) {
        let deadline = Instant::now() + SETTLING;
        while threads.is_still_running_since(&self.threads) && Instant::now() < deadline {
            thread::sleep(SETTLING_STEP);
        }
    }

    pub fn lap(&mut self, at: Instant, cpu: Duration, threads: Option<Usage>) {
        let end = Mark { at, cpu, core_times: CoreTimes::read(&self.cores) };
        let mut stretch = self.between(self.lap, end);
        self.lap = end;
        let Some(threads) = threads else { return };
        stretch.threads = threads.runs_and_waits_since(&self.threads);
        stretch.threads_cpu = threads.since(&self.threads).cpu_time;
        self.threads = threads;
        let taken = stretch.taken();
        // While the lab stands still, an entrant may be stopped too, or its move lie unread.
        let is_unexplained = stretch.shortfall() > taken + NEGLIGIBLE;
        if is_unexplained && self.suspensions.any_since() {
            self.suspensions = Suspensions::so_far();
            self.taken += stretch.shortfall();
        } else {
            self.taken += taken;
        }
    }

    /// Ends the turn at the last lap.
    pub fn stop(&mut self, referee_delay: Duration) -> Timed {
        self.taken += referee_delay;
        let Stretch { wall, cores, cpu, idle, .. } = self.between(self.start, self.lap);
        // The idle time runs on to this moment.
        let not_others = ((cpu + idle) / cores).div_duration_f64(self.start.at.elapsed());
        Timed {
            wall,
            given_back: self.given_back(),
            others_seconds: wall.as_secs_f64() * (1.0 - not_others),
            overtime: (cpu / cores).saturating_sub(wall),
        }
    }

    fn between(&self, start: Mark, end: Mark) -> Stretch {
        let (wall, cores) = (end.at - start.at, self.cores.len().max(1) as u32);
        let cpu = end.cpu - start.cpu;
        let (idle, stolen) = match start.core_times.zip(end.core_times) {
            Some((then, now)) => (now.idle_since(&then), now.stolen_since(&then)),
            None => ((wall * cores).saturating_sub(cpu), Duration::ZERO),
        };
        Stretch { wall, cores, cpu, idle, stolen, ..Stretch::default() }
    }
}

/// How long the calling thread has worked, or waited for a core.
fn referee_busy() -> Duration {
    own_thread_cpu_time() + own_thread_wait().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_beyond_the_length_of_a_turn_is_overtime() {
        for (cpu_ms, overtime_ms) in [(7, 0), (14, 4)] {
            let mut stopwatch = Stopwatch::new(CoreSet::single(0));
            stopwatch.start(Duration::ZERO);
            let moved = stopwatch.start.at + Duration::from_millis(10);
            stopwatch.lap(moved, Duration::from_millis(cpu_ms), None);
            assert_eq!(stopwatch.stop(Duration::ZERO).overtime.as_millis(), overtime_ms);
        }
    }
}
