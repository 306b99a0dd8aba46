//! Keeps an entrant that may not ponder off the processor in its opponent's turns.
//!
//! A signal wakes every thread, so one that waits quietly gets none. Once it has been found working,
//! it is paused after each of its moves for the rest of the game.

use std::thread;
use std::time::{Duration, Instant};

use processes::{Held, Hold, Lineage, Suspensions};

// What waiting quietly may take in a game. To use more is no offence, and only brings the pause.
const QUIET_ONCE: Duration = Duration::from_millis(2);
/// For going back to sleep after a move.
const QUIET_PER_TURN: Duration = Duration::from_micros(250);
/// For a runtime's timers.
const QUIET_SHARE: f64 = 0.01;

/// The longest wait for every thread to stop. Each must get the core for that.
const STOPPING: Duration = Duration::from_secs(2);
const STOPPING_STEP: Duration = Duration::from_micros(100);
/// A stopped process uses no time at all, but the last of what it used may be booked late.
const BOOKED_LATE: Duration = Duration::from_millis(1);
/// Fewer in a game could be somebody's stray signal.
const BREAKOUTS_THAT_PROVE: u32 = 3;

pub struct Pause {
    is_restless: bool,
    /// Set while it is paused.
    hold: Option<Hold>,
    /// Its running total of processor time, when all its threads were last seen stopped.
    stopped_at_cpu: Option<Duration>,
    suspensions: Suspensions,
    breakouts: u32,
    /// How many of the opponent's turns it was paused in.
    pub turns: u32,
}

impl Pause {
    pub fn new() -> Self {
        let suspensions = Suspensions::so_far();
        Self {
            is_restless: false,
            hold: None,
            stopped_at_cpu: None,
            suspensions,
            breakouts: 0,
            turns: 0,
        }
    }

    /// Takes note that it has `used` this much in its opponent's `turns`, which `lasted` this long.
    pub fn observe(&mut self, used: Duration, turns: u32, lasted: Duration) {
        self.is_restless |=
            used > QUIET_ONCE + QUIET_PER_TURN * turns + lasted.mul_f64(QUIET_SHARE);
    }

    /// Pauses it if it is restless, or again if it has run while paused, and waits until that holds.
    /// Says whether it has just stopped every thread. `cpu` is its running total.
    pub fn enforce(&mut self, lineage: &mut Lineage, cpu: Duration) -> bool {
        let has_run = self.check_for_breakout(cpu);
        if !self.is_restless || (self.stopped_at_cpu.is_some() && !has_run) {
            return false;
        }
        if self.hold.is_none() {
            self.turns += 1;
            lineage.pause();
        }
        let mut hold = self.hold.take().filter(|_| !has_run).unwrap_or_default();
        let deadline = Instant::now() + STOPPING;
        let held = loop {
            match hold.tighten(lineage.members_quickly()) {
                Held::Stopping if Instant::now() < deadline => thread::sleep(STOPPING_STEP),
                Held::Continued if self.violation().is_none() && Instant::now() < deadline => {
                    self.count_breakout();
                }
                held => break held,
            }
        };
        self.hold = Some(hold);
        self.stopped_at_cpu = None;
        held == Held::Stopped
    }

    /// Call it after [`Self::enforce`] has stopped every thread, with a new reading.
    pub fn note_stopped(&mut self, cpu: Duration) {
        self.stopped_at_cpu = Some(cpu);
    }

    /// Whether it has run since it was seen stopped.
    pub fn check_for_breakout(&mut self, cpu: Duration) -> bool {
        let has_run = self.stopped_at_cpu.take_if(|then| cpu > *then + BOOKED_LATE).is_some();
        if has_run {
            self.count_breakout();
        }
        has_run
    }

    pub fn release(&mut self, lineage: &mut Lineage) {
        self.stopped_at_cpu = None;
        if self.hold.take().is_some() {
            lineage.resume();
        }
    }

    /// The evidence that it got round the pause.
    pub fn violation(&self) -> Option<String> {
        (self.breakouts >= BREAKOUTS_THAT_PROVE)
            .then(|| format!("it was paused, and was found running again {} times", self.breakouts))
    }

    fn count_breakout(&mut self) {
        // A batch system that suspends the lab continues every process of the job.
        if self.suspensions.any_since() {
            self.suspensions = Suspensions::so_far();
        } else {
            self.breakouts += 1;
        }
    }
}
