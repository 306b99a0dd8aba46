//! Measures a running engine and all that it starts, and judges each game's use.
//!
//! Processor time is read between turns, when no clock runs. Threads, masks and memory are looked
//! at during turns too, at a pace that keeps the cost to the players small.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use cores::CoreSet;
use processes::{Census, CpuMeter, Identity, Lineage, Masked, MemoryMeter, Pace};

use super::{GameUsage, Resource};
use crate::text::excerpt;

/// An engine that never reaps its orphans is restarted before they use up the machine's process ids.
const UNREAPED_LIMIT: usize = 100;

// What an engine that is not thinking may still use on its opponent's time.
/// For a collector of garbage, or a stall of the machine.
const IDLE_PER_GAME: Duration = Duration::from_millis(100);
/// For tidying up after a move, and for the kernel's accounts, which can lag by a tick.
const IDLE_PER_TURN: Duration = Duration::from_millis(5);
/// For each thread's going back to sleep.
const IDLE_PER_THREAD_AND_TURN: Duration = Duration::from_micros(50);
/// For polling its input.
const IDLE_SHARE: f64 = 0.05;

/// Who is to move, as an engine sees it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Own,
    Opponents,
}

pub struct Account {
    lineage: Lineage,
    cpu: CpuMeter,
    memory: MemoryMeter,
    pace: Pace,
    /// The processes of the latest look.
    looked_at: HashSet<Identity>,
    /// `None` if it is not pinned.
    given_cores: Option<CoreSet>,
    may_ponder: bool,
    game: Ledger,
}

/// The game so far.
#[derive(Default)]
struct Ledger {
    /// `None` until the engine's first turn: before that, it may still be starting up.
    turn: Option<(Turn, Instant)>,
    has_seen_search: bool,
    cores: CoreSet,
    threads: usize,
    stray: Option<Masked>,
    own_turn_cpu: Duration,
    opponent_turn_cpu: Duration,
    opponent_time: Duration,
    opponent_turns: u32,
}

impl Account {
    /// `None` where `/proc` does not show the process.
    pub fn open(pid: u32, given_cores: Option<CoreSet>, may_ponder: bool) -> Option<Self> {
        let (lineage, pace) = (Lineage::of(pid)?, Pace::beside(None));
        let (cpu, memory, looked_at, game) = Default::default();
        Some(Self { lineage, cpu, memory, pace, looked_at, given_cores, may_ponder, game })
    }

    /// Call it on the thread that referees the game.
    pub fn begin_game(&mut self) {
        self.pace = Pace::beside(self.given_cores.as_ref());
        self.game = Ledger::default();
        self.look(MemoryMeter::glance);
    }

    /// Call it before the clock starts.
    pub fn begin_turn(&mut self, turn: Turn) {
        if self.game.turn.is_some() || turn == Turn::Own {
            self.settle_turn();
            self.game.turn = Some((turn, Instant::now()));
        }
    }

    /// Some engines have their threads only while they search, so one look a game is due then.
    pub fn look_if_due(&mut self) {
        let is_searching = matches!(self.game.turn, Some((Turn::Own, _)));
        if self.pace.is_due() || (is_searching && !self.game.has_seen_search) {
            self.look(MemoryMeter::glance);
            self.game.has_seen_search |= is_searching;
        }
    }

    /// `None` if the engine was gone before it could be read.
    pub fn end_game(&mut self, max_memory_mib: Option<u64>) -> Option<GameUsage> {
        self.settle_turn();
        self.look(MemoryMeter::read);
        let game = std::mem::take(&mut self.game);
        let peak = self.memory.peak().filter(|_| game.threads > 0)?;
        let exceeded = max_memory_mib.filter(|&limit| peak.kib > limit.saturating_mul(1024));
        let evidence = [
            (Resource::Cores, self.given_cores.as_ref().and_then(|given| game.straying(given))),
            (Resource::Memory, exceeded.map(|limit| format!("{peak}; the limit is {limit} MiB"))),
            (Resource::OpponentTime, game.thinking().filter(|_| !self.may_ponder)),
        ];
        let found = |(resource, seen): (_, Option<String>)| Some((resource, excerpt(&seen?)));
        Some(GameUsage {
            violations: evidence.into_iter().filter_map(found).collect(),
            cores: game.cores,
            threads: game.threads,
            peak_memory_kib: peak.kib,
            own_turn_cpu_ms: game.own_turn_cpu.as_millis() as u64,
            opponent_turn_cpu_ms: game.opponent_turn_cpu.as_millis() as u64,
        })
    }

    pub fn is_littered(&self) -> bool {
        self.lineage.unreaped() >= UNREAPED_LIMIT
    }

    fn settle_turn(&mut self) {
        let members = self.lineage.members_quickly();
        if members.iter().all(|process| self.looked_at.contains(process)) {
            self.game.charge(self.cpu.read(members));
        } else {
            self.look(MemoryMeter::glance);
        }
        if let Some((Turn::Opponents, began)) = self.game.turn {
            self.game.opponent_time += began.elapsed();
            self.game.opponent_turns += 1;
        }
    }

    fn look(&mut self, read_memory: fn(&mut MemoryMeter, &[Identity])) {
        self.pace = self.pace.after(|| {
            let members = self.lineage.members();
            self.looked_at = members.iter().copied().collect();
            // A child whose parent ignores its end takes its time with it.
            self.game.charge(self.cpu.read(members));
            read_memory(&mut self.memory, members);
            if let Some(census) = Census::of(members.iter().map(|process| process.id)) {
                self.game.count(census, self.given_cores.as_ref());
            }
        });
    }
}

impl Ledger {
    fn charge(&mut self, used: Duration) {
        match self.turn {
            Some((Turn::Own, _)) => self.own_turn_cpu += used,
            Some((Turn::Opponents, _)) => self.opponent_turn_cpu += used,
            None => {}
        }
    }

    fn count(&mut self, census: Census, given: Option<&CoreSet>) {
        self.threads = self.threads.max(census.threads);
        self.cores = self.cores.iter().chain(census.cores.iter()).collect();
        let strays = |thread: &Masked| given.is_some_and(|given| !thread.cores.is_subset(given));
        self.stray = self.stray.take().or_else(|| census.masks.into_iter().find(strays));
    }

    fn straying(&self, given: &CoreSet) -> Option<String> {
        let Masked { pid, tid, program, cores, .. } = self.stray.as_ref()?;
        let (taken, given) = (cores.in_words(), given.in_words());
        Some(format!(
            "thread {tid} of {program:?} (pid {pid}) allowed {taken}; it was given {given}"
        ))
    }

    fn thinking(&self) -> Option<String> {
        let per_turn = IDLE_PER_TURN + IDLE_PER_THREAD_AND_TURN * self.threads as u32;
        let idle =
            IDLE_PER_GAME + per_turn * self.opponent_turns + self.opponent_time.mul_f64(IDLE_SHARE);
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
    fn polling_and_tidying_up_are_not_thinking() {
        let thinks = |cpu_ms, threads| {
            let ledger = Ledger {
                threads,
                opponent_turn_cpu: Duration::from_millis(cpu_ms),
                opponent_time: Duration::from_secs(60),
                opponent_turns: 40,
                ..Ledger::default()
            };
            ledger.thinking().is_some()
        };
        assert!(!thinks(3_300, 1) && thinks(3_400, 1));
        assert!(!thinks(5_300, 1024) && thinks(5_400, 1024));
    }
}
