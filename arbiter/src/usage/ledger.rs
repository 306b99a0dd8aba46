//! What an engine has used in the game so far, and which limits that breaks.

use std::time::{Duration, Instant};

use cores::CoreSet;
use processes::{Census, Change, Masked, MemoryPeak};

use super::pause::Pause;
use super::stopwatch::Timed;
use super::{GameUsage, Refereeing, Resource};
use crate::text::excerpt;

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
    /// `None` outside a game.
    turn: Option<(Turn, Instant)>,
    pub has_seen_search: bool,
    /// Whether it could set a mask without the lab learning which.
    pub has_unseen_calls: bool,
    cores: CoreSet,
    pub threads: usize,
    /// With how it was seen.
    stray: Option<(Masked, &'static str)>,
    own_turn_cpu: Duration,
    opponent_turn_cpu: Duration,
    this_turn_cpu: Duration,
    own_time: Duration,
    opponent_time: Duration,
    opponent_turns: u32,
    /// Unlike `own_time`, without the readings around each turn.
    timed: Duration,
    given_back: Duration,
    others_seconds: f64,
}

impl Ledger {
    pub fn charge(&mut self, used: Duration) {
        self.this_turn_cpu += used;
    }

    pub fn is_own_turn(&self) -> bool {
        matches!(self.turn, Some((Turn::Own, _)))
    }

    pub fn begin(&mut self, turn: Turn) {
        self.close_turn();
        self.turn = Some((turn, Instant::now()));
    }

    pub fn end_own_turn(&mut self, timed: Timed) {
        self.begin(Turn::Opponents);
        self.timed += timed.wall;
        self.given_back += timed.given_back;
        self.others_seconds += timed.others_seconds;
    }

    pub fn close_turn(&mut self) {
        let used = std::mem::take(&mut self.this_turn_cpu);
        match self.turn.take() {
            Some((Turn::Own, began)) => {
                self.own_turn_cpu += used;
                self.own_time += began.elapsed();
            }
            Some((Turn::Opponents, began)) => {
                self.opponent_turn_cpu += used;
                self.opponent_time += began.elapsed();
                self.opponent_turns += 1;
            }
            None => {}
        }
    }

    /// In its opponent's turn: its processor time off its own clock, the opponent's turns, and their
    /// length.
    pub fn waiting(&self) -> (Duration, u32, Duration) {
        let so_far = self.turn.map(|(_, began)| began.elapsed()).unwrap_or_default();
        let used = self.opponent_turn_cpu + self.this_turn_cpu;
        (used, self.opponent_turns + 1, self.opponent_time + so_far)
    }

    pub fn count(&mut self, census: Census, given: Option<&CoreSet>) {
        self.threads = self.threads.max(census.threads);
        self.cores = self.cores.iter().chain(census.cores.iter()).collect();
        let strays = |thread: &Masked| given.is_some_and(|given| !thread.cores.is_subset(given));
        if let Some(thread) = census.masks.into_iter().find(strays) {
            self.stray.get_or_insert((thread, "in a sample"));
        }
    }

    pub fn note_change(&mut self, change: &Change, given: Option<&CoreSet>) {
        self.has_unseen_calls |= change.is_unread();
        if let Some(thread) = given.and_then(|given| change.escape_from(given)) {
            self.cores = self.cores.iter().chain(thread.cores.iter()).collect();
            self.stray.get_or_insert((thread, "as the mask was set"));
        }
    }

    /// `None` if no thread was seen.
    pub fn judge(
        self,
        peak: &MemoryPeak,
        given: Option<&CoreSet>,
        max_memory_mib: Option<u64>,
        pause: &Pause,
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
            (Resource::OpponentTime, pause.violation()),
        ];
        let found = |(resource, seen): (_, Option<String>)| Some((resource, excerpt(&seen?)));
        Some(GameUsage {
            violations: evidence.into_iter().filter_map(found).collect(),
            cores: self.cores,
            threads: self.threads,
            peak_memory_kib: peak.kib,
            own_turn_cpu_ms: self.own_turn_cpu.as_millis() as u64,
            opponent_turn_cpu_ms: self.opponent_turn_cpu.as_millis() as u64,
            refereeing: Some(Refereeing {
                own_turn_ms: self.timed.as_millis() as u64,
                others_ms: (self.others_seconds * 1000.0) as u64,
                given_back_ms: self.given_back.as_millis() as u64,
                paused_turns: pause.turns.into(),
                sampled_games: self.has_unseen_calls.into(),
            }),
        })
    }

    fn straying(&self, given: &CoreSet) -> Option<String> {
        let (Masked { pid, tid, program, cores }, how) = self.stray.as_ref()?;
        let (taken, given) = (cores.in_words(), given.in_words());
        Some(format!(
            "thread {tid} of {program:?} (pid {pid}) allowed {taken}; it was given {given} (seen {how})"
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
}
