//! Measures a running engine and all that it starts.
//!
//! Processor time is read between turns, when no clock runs. Threads, masks and memory are looked
//! at during turns too, at a pace that keeps the cost to the players small.

use std::collections::HashSet;
use std::time::Instant;

use cores::CoreSet;
use processes::{Census, Identity, Lineage, MemoryMeter, Pace};

use super::ledger::Ledger;
use super::{GameUsage, Turn};

/// An engine that never reaps its orphans is restarted before they use up the machine's process ids.
const UNREAPED_LIMIT: usize = 100;

pub struct Account {
    lineage: Lineage,
    memory: MemoryMeter,
    pace: Pace,
    /// The processes of the latest look.
    looked_at: HashSet<Identity>,
    /// `None` if it is not pinned.
    given_cores: Option<CoreSet>,
    may_ponder: bool,
    game: Ledger,
}

impl Account {
    /// `None` where `/proc` does not show the process.
    pub fn open(pid: u32, given_cores: Option<CoreSet>, may_ponder: bool) -> Option<Self> {
        let (lineage, pace) = (Lineage::of(pid)?, Pace::beside(None));
        let (memory, looked_at, game) = Default::default();
        Some(Self { lineage, memory, pace, looked_at, given_cores, may_ponder, game })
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
            // Taken first, so that the turn spans all the time that is charged to it.
            let began = Instant::now();
            self.settle_turn();
            self.game.turn = Some((turn, began));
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
        let (game, given) = (std::mem::take(&mut self.game), self.given_cores.as_ref());
        game.judge(self.memory.peak()?, given, max_memory_mib, self.may_ponder)
    }

    pub fn is_littered(&self) -> bool {
        self.lineage.unreaped() >= UNREAPED_LIMIT
    }

    fn settle_turn(&mut self) {
        let members = self.lineage.members_quickly();
        if members.iter().all(|process| self.looked_at.contains(process)) {
            self.game.charge(self.lineage.cpu_time());
        } else {
            self.look(MemoryMeter::glance);
        }
        self.game.close_turn();
    }

    fn look(&mut self, read_memory: fn(&mut MemoryMeter, &[Identity])) {
        self.pace = self.pace.after(|| {
            // A child whose parent ignores its end takes its time with it.
            self.game.charge(self.lineage.cpu_time());
            let members = self.lineage.members();
            self.looked_at = members.iter().copied().collect();
            read_memory(&mut self.memory, members);
            if let Some(census) = Census::of(members.iter().map(|process| process.id)) {
                self.game.count(census, self.given_cores.as_ref());
            }
        });
    }
}
