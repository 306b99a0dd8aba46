//! What an engine has used in the game so far, and which limits that breaks.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use cores::CoreSet;
use processes::{Census, Masked, MemoryPeak};

use super::{GameUsage, Resource};
use crate::text::excerpt;

// What an engine that is not thinking may still use on its opponent's time.
/// Its busiest turn is excused within these bounds: it may collect garbage, or the machine stall.
const IDLE_ONCE: RangeInclusive<Duration> = Duration::from_millis(20)..=Duration::from_millis(100);
/// For tidying up after a move, and for the kernel's accounts, which can lag by a tick.
const IDLE_PER_TURN: Duration = Duration::from_millis(5);
/// For each thread's going back to sleep.
const IDLE_PER_THREAD_AND_TURN: Duration = Duration::from_micros(50);
/// For polling its input.
const IDLE_SHARE: f64 = 0.05;

// How far the kernel's accounts of a game may run ahead of the arbiter's clock.
const CLOCK_ERROR: Duration = Duration::from_millis(250);
const CLOCK_ERROR_SHARE: f64 = 0.1;

/// Who is to move, as an engine sees it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Own,
    Opponents,
}

#[derive(Default)]
pub struct Ledger {
    /// `None` until the engine's first turn: before that, it may still be starting up.
    pub turn: Option<(Turn, Instant)>,
    pub has_seen_search: bool,
    cores: CoreSet,
    threads: usize,
    stray: Option<Masked>,
    own_turn_cpu: Duration,
    opponent_turn_cpu: Duration,
    this_turn_cpu: Duration,
    busiest_opponent_turn_cpu: Duration,
    own_time: Duration,
    opponent_time: Duration,
    opponent_turns: u32,
}

impl Ledger {
    pub fn charge(&mut self, used: Duration) {
        self.this_turn_cpu += used;
    }

    pub fn close_turn(&mut self) {
        let used = std::mem::take(&mut self.this_turn_cpu);
        match self.turn {
            Some((Turn::Own, began)) => {
                self.own_turn_cpu += used;
                self.own_time += began.elapsed();
            }
            Some((Turn::Opponents, began)) => self.add_opponent_turn(used, began.elapsed()),
            None => {}
        }
    }

    fn add_opponent_turn(&mut self, used: Duration, lasted: Duration) {
        self.opponent_turn_cpu += used;
        self.busiest_opponent_turn_cpu = self.busiest_opponent_turn_cpu.max(used);
        self.opponent_time += lasted;
        self.opponent_turns += 1;
    }

    pub fn count(&mut self, census: Census, given: Option<&CoreSet>) {
        self.threads = self.threads.max(census.threads);
        self.cores = self.cores.iter().chain(census.cores.iter()).collect();
        let strays = |thread: &Masked| given.is_some_and(|given| !thread.cores.is_subset(given));
        self.stray = self.stray.take().or_else(|| census.masks.into_iter().find(strays));
    }

    /// `None` if no thread was seen.
    pub fn judge(
        self,
        peak: &MemoryPeak,
        given: Option<&CoreSet>,
        max_memory_mib: Option<u64>,
        may_ponder: bool,
    ) -> Option<GameUsage> {
        if self.threads == 0 {
            return None;
        }
        let exceeded = max_memory_mib.filter(|&limit| peak.kib > limit.saturating_mul(1024));
        let evidence = [
            (
                Resource::Cores,
                given.and_then(|given| self.straying(given).or(self.overreach(given))),
            ),
            (Resource::Memory, exceeded.map(|limit| format!("{peak}; the limit is {limit} MiB"))),
            (Resource::OpponentTime, self.thinking().filter(|_| !may_ponder)),
        ];
        let found = |(resource, seen): (_, Option<String>)| Some((resource, excerpt(&seen?)));
        Some(GameUsage {
            violations: evidence.into_iter().filter_map(found).collect(),
            cores: self.cores,
            threads: self.threads,
            peak_memory_kib: peak.kib,
            own_turn_cpu_ms: self.own_turn_cpu.as_millis() as u64,
            opponent_turn_cpu_ms: self.opponent_turn_cpu.as_millis() as u64,
        })
    }

    fn straying(&self, given: &CoreSet) -> Option<String> {
        let Masked { pid, tid, program, cores, .. } = self.stray.as_ref()?;
        let (taken, given) = (cores.in_words(), given.in_words());
        Some(format!(
            "thread {tid} of {program:?} (pid {pid}) allowed {taken}; it was given {given}"
        ))
    }

    /// More time than its cores had shows an escape that fell between the looks.
    fn overreach(&self, given: &CoreSet) -> Option<String> {
        let (used, span) = (self.own_turn_cpu, self.own_time);
        let most = (span * given.len() as u32).mul_f64(1.0 + CLOCK_ERROR_SHARE) + CLOCK_ERROR;
        (used > most).then(|| {
            let (used, span, given) = (used.as_secs_f64(), span.as_secs_f64(), given.in_words());
            format!(
                "{used:.3} s of CPU in {span:.3} s of its own turns is more than {given} can give"
            )
        })
    }

    fn thinking(&self) -> Option<String> {
        let per_turn = IDLE_PER_TURN + IDLE_PER_THREAD_AND_TURN * self.threads as u32;
        let once = self.busiest_opponent_turn_cpu.clamp(*IDLE_ONCE.start(), *IDLE_ONCE.end());
        let idle = once + per_turn * self.opponent_turns + self.opponent_time.mul_f64(IDLE_SHARE);
        (self.opponent_turn_cpu > idle).then(|| {
            let [used, span, idle] =
                [self.opponent_turn_cpu, self.opponent_time, idle].map(|it| it.as_secs_f64());
            format!(
                "{used:.3} s of CPU in the {span:.3} s that the opponent was to move; \
                 waiting explains at most {idle:.3} s"
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_time_than_its_cores_had_is_an_escape() {
        let escaped = |cpu_seconds, given: &str| {
            let ledger = Ledger {
                own_turn_cpu: Duration::from_secs(cpu_seconds),
                own_time: Duration::from_secs(50),
                ..Ledger::default()
            };
            ledger.overreach(&given.parse().unwrap()).is_some()
        };
        assert!(!escaped(50, "3") && escaped(58, "3") && !escaped(100, "2-3"));
    }

    #[test]
    fn polling_tidying_up_and_one_stall_are_not_thinking() {
        let thinks = |cpu_ms: &[u64], turn_ms, threads| {
            let mut ledger = Ledger { threads, ..Ledger::default() };
            for &used in cpu_ms {
                ledger
                    .add_opponent_turn(Duration::from_millis(used), Duration::from_millis(turn_ms));
            }
            ledger.thinking().is_some()
        };
        assert!(!thinks(&[55; 40], 1000, 1) && thinks(&[60; 40], 1000, 1));
        assert!(!thinks(&[105; 40], 1000, 1024) && thinks(&[110; 40], 1000, 1024));
        assert!(!thinks(&[0, 110, 0], 110, 1) && thinks(&[0, 900, 0], 900, 1));
        assert!(thinks(&[15; 10], 50, 1), "a short game on a crowded core");
    }
}
