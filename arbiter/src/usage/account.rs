//! Measures a running engine and all that it starts.
//!
//! Processor time is read between turns, and a few times in each. Threads, masks and memory are
//! looked at with a pace that keeps the cost to the players small.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use cores::CoreSet;
use processes::{Census, Changes, Evidence, Identity, Lineage, MemoryMeter, Pace};

use super::GameUsage;
use super::ledger::{Ledger, Turn};
use super::pause::Pause;
use super::stopwatch::{Stopwatch, Timed};

/// An engine that never reaps its orphans is restarted before they use up the machine's process ids.
const UNREAPED_LIMIT: usize = 100;

/// Each thread needs the core to go back to sleep after a move, which with more takes milliseconds.
const FEW_THREADS: usize = 32;
const LONGEST_WINDING_DOWN: Duration = Duration::from_millis(10);
const WINDING_DOWN_STEP: Duration = Duration::from_micros(200);

pub struct Account {
    lineage: Lineage,
    changes: Changes,
    /// The running total of its processor time.
    cpu: Duration,
    memory: MemoryMeter,
    look_pace: Pace,
    lap_pace: Pace,
    /// The processes of the latest look.
    looked_at: HashSet<Identity>,
    /// `None` if it is not pinned.
    given_cores: Option<CoreSet>,
    may_ponder: bool,
    game: Ledger,
    pause: Pause,
    stopwatch: Stopwatch,
}

impl Account {
    /// `None` where `/proc` does not show the process.
    pub fn open(
        pid: u32,
        changes: Changes,
        given_cores: Option<CoreSet>,
        may_ponder: bool,
    ) -> Option<Self> {
        let lineage = Lineage::of(pid)?;
        let usable_cores = given_cores.clone().or_else(|| cores::allowed().ok())?;
        Some(Self {
            stopwatch: Stopwatch::new(usable_cores),
            lineage,
            changes,
            cpu: Duration::ZERO,
            memory: MemoryMeter::default(),
            look_pace: Pace::beside(None),
            lap_pace: Pace::beside(None),
            looked_at: HashSet::new(),
            given_cores,
            may_ponder,
            game: Ledger::default(),
            pause: Pause::new(),
        })
    }

    /// Call it on the thread that referees the game, once both sides are ready.
    pub fn begin_game(&mut self) {
        self.look_pace = Pace::beside(self.given_cores.as_ref());
        self.lap_pace = self.look_pace;
        (self.game, self.pause) = (Ledger::default(), Pause::new());
        self.game.has_unseen_calls = *self.changes.evidence() != Evidence::Calls;
        self.look(MemoryMeter::glance);
        self.stopwatch.reset(self.lineage.members_quickly());
        self.read_cpu();
        self.game.begin(Turn::Opponents);
    }

    /// Call it just before its clock starts.
    pub fn begin_turn(&mut self) {
        self.look_at_newcomers();
        self.observe_waiting();
        self.pause.check_for_breakout(self.cpu);
        self.game.begin(Turn::Own);
        self.stopwatch.start(self.cpu);
    }

    /// Call it once its clock runs, so that it gains no time from waking.
    pub fn release(&mut self) {
        self.pause.release(&mut self.lineage);
    }

    /// Call it as soon as its move is read, which was `at`.
    pub fn end_turn(&mut self, at: Instant) -> Timed {
        let referee_delay = self.stopwatch.referee_delay();
        let is_paused = self.enforce_pause();
        self.look_at_newcomers();
        self.read_cpu();
        if !is_paused && !self.may_ponder && self.game.threads > FEW_THREADS {
            self.await_winding_down();
        }
        let threads = self.stopwatch.read_threads(at, self.cpu, self.lineage.members_quickly());
        if let Some(threads) = threads.as_ref().filter(|_| !is_paused && !self.may_ponder) {
            self.stopwatch.await_rest(threads);
            self.read_cpu();
        }
        self.stopwatch.lap(at, self.cpu, threads);
        let timed = self.stopwatch.stop(referee_delay);
        self.game.end_own_turn(timed);
        if self.may_ponder { Timed { overtime: Duration::ZERO, ..timed } } else { timed }
    }

    /// Call it now and then in every turn.
    pub fn inspect(&mut self) {
        let is_searching = self.game.is_own_turn();
        if is_searching {
            self.stopwatch.note_referee();
            if self.lap_pace.is_due() {
                self.lap_pace = self.lap_pace.after(|| _ = self.given_back());
            }
        } else {
            self.observe_waiting();
            self.enforce_pause();
        }
        // Some engines have their threads only while they search, so one look a game is due then.
        if self.look_pace.is_due() || (is_searching && !self.game.has_seen_search) {
            self.look(MemoryMeter::glance);
            self.game.has_seen_search |= is_searching;
        }
    }

    pub fn note_fallen_flag(&mut self) {
        self.stopwatch.has_flag_fallen = true;
    }

    /// What it is given back of its turn up to this moment.
    pub fn given_back(&mut self) -> Duration {
        self.read_cpu();
        let now = Instant::now();
        let threads = self.stopwatch.read_threads(now, self.cpu, self.lineage.members_quickly());
        self.stopwatch.lap(now, self.cpu, threads);
        self.stopwatch.given_back()
    }

    /// `None` if the engine was gone before it could be read.
    pub fn end_game(&mut self, max_memory_mib: Option<u64>) -> Option<GameUsage> {
        self.read_cpu();
        self.pause.check_for_breakout(self.cpu);
        self.game.close_turn();
        self.look(MemoryMeter::read);
        self.release();
        let (game, given) = (std::mem::take(&mut self.game), self.given_cores.as_ref());
        game.judge(self.memory.peak()?, given, max_memory_mib, &self.pause)
    }

    /// What a game's verdict on its cores rests on, if some of its calls were not seen.
    pub fn weak_evidence(&self) -> Evidence {
        match self.changes.evidence() {
            Evidence::Calls => {
                Evidence::Sampling { reason: "it hid a mask that it set".to_owned() }
            }
            sampling => sampling.clone(),
        }
    }

    pub fn is_littered(&self) -> bool {
        self.lineage.unreaped() >= UNREAPED_LIMIT
    }

    /// It pays for this time itself, so it needs no pause, which would cost it far more.
    fn await_winding_down(&mut self) {
        let deadline = Instant::now() + LONGEST_WINDING_DOWN;
        while Instant::now() < deadline {
            let before = self.cpu;
            std::thread::sleep(WINDING_DOWN_STEP);
            self.read_cpu();
            if self.cpu == before {
                return;
            }
        }
    }

    fn observe_waiting(&mut self) {
        self.read_cpu();
        if !self.may_ponder {
            let (used, turns, lasted) = self.game.waiting();
            self.pause.observe(used, turns, lasted);
        }
    }

    /// Says whether it has just been stopped.
    fn enforce_pause(&mut self) -> bool {
        let has_stopped = self.pause.enforce(&mut self.lineage, self.cpu);
        if has_stopped {
            self.read_cpu();
            self.pause.note_stopped(self.cpu);
        }
        has_stopped
    }

    fn read_cpu(&mut self) {
        let used = self.lineage.cpu_time();
        self.cpu += used;
        self.game.charge(used);
    }

    fn look_at_newcomers(&mut self) {
        if !self.lineage.members_quickly().iter().all(|process| self.looked_at.contains(process)) {
            self.look(MemoryMeter::glance);
        }
    }

    fn look(&mut self, read_memory: fn(&mut MemoryMeter, &[Identity])) {
        self.look_pace = self.look_pace.after(|| {
            // A child whose parent ignores its end takes its time with it.
            self.read_cpu();
            for change in self.changes.take() {
                self.game.note_change(&change, self.given_cores.as_ref());
            }
            let members = self.lineage.members();
            self.looked_at = members.iter().copied().collect();
            read_memory(&mut self.memory, members);
            if let Some(census) = Census::of(members.iter().map(|process| process.id)) {
                self.game.count(census, self.given_cores.as_ref());
            }
        });
    }
}
