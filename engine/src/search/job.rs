//! One search, as all its threads see it.
//!
//! With 1024 threads on one core, any one thread can wait seconds for its turn. So there is no main
//! thread: whichever is running watches the clock, reports progress and gives the answer.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::clock::Budget;
use super::evaluations::Evaluations;
use super::history::History;
use super::{Limits, OutOfMemory, Table};
use crate::board::{Game, Move, Position};
use crate::nnue::Network;
use crate::score::Score;

/// What is kept from one search to the next.
pub struct Memory {
    pub(super) table: Table,
    pub(super) history: History,
    pub(super) evaluations: Evaluations,
}

impl Memory {
    pub fn new(hash_mebibytes: usize) -> Result<Self, OutOfMemory> {
        Ok(Self {
            table: Table::new(hash_mebibytes)?,
            history: History::new(),
            evaluations: Evaluations::new(),
        })
    }

    pub fn clear(&self) {
        self.table.clear();
        self.history.clear();
        self.evaluations.clear();
    }
}

/// A line of play and its score.
#[derive(Clone, Debug, Default)]
pub struct Line {
    pub score: Score,
    pub moves: Vec<Move>,
}

/// The state of a search.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The deepest iteration that any thread has completed.
    pub depth: i32,
    pub selective_depth: usize,
    /// Best first, and never empty. A line has no moves if there is no legal move.
    pub lines: Vec<Line>,
    pub nodes: u64,
    pub elapsed: Duration,
    pub permille_full: usize,
}

pub enum Event {
    /// An iteration is complete.
    Progress(Report),
    /// The search is over. This comes once, and last.
    Answer(Report),
}

pub type Listener = Box<dyn FnMut(Event) + Send>;

/// On a cache line of its own, since one thread writes it at every node.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct NodeCounter(pub AtomicU64);

struct Bulletin {
    report: Report,
    /// The depth of the best line, which may come from an iteration that is not complete.
    best_line_depth: i32,
    /// Whether the answer has to wait for `stop` or a ponder hit.
    held: bool,
    /// Whether a limit was reached while the answer was held.
    finished: bool,
    /// `None` once the answer is given.
    listener: Option<Listener>,
}

pub struct Job {
    pub(super) root: Position,
    pub(super) earlier_keys: Vec<u64>,
    pub(super) root_moves: Vec<Move>,
    pub(super) limits: Limits,
    pub(super) lines_wanted: usize,
    pub(super) memory: Arc<Memory>,
    pub(super) network: Arc<Network>,
    pub(super) counters: Box<[NodeCounter]>,
    budget: Budget,
    started: Instant,
    /// When the mover's clock began to run: at the start, or at the ponder hit.
    clock_started: OnceLock<Instant>,
    halted: AtomicBool,
    bulletin: Mutex<Bulletin>,
}

/// The engine's side of a search, as opposed to the caller's [`Limits`].
#[derive(Clone)]
pub struct Resources {
    pub memory: Arc<Memory>,
    pub network: Arc<Network>,
    pub lines_wanted: usize,
    pub move_overhead: Duration,
}

impl Job {
    pub fn new(
        game: &Game,
        limits: Limits,
        resources: Resources,
        threads: usize,
        listener: Listener,
    ) -> Self {
        let (started, root) = (Instant::now(), game.position().clone());
        let mut root_moves = root.legal_moves().to_vec();
        if !limits.root_moves.is_empty() {
            root_moves.retain(|legal| limits.root_moves.contains(legal));
        }
        let mated = root_moves.is_empty() && root.in_check();
        let unsearched = Line {
            score: if mated { Score::mated_at(0) } else { Score::DRAW },
            moves: root_moves.iter().copied().take(1).collect(),
        };
        resources.memory.table.begin_search();
        Self {
            root,
            earlier_keys: game.repeatable_keys().collect(),
            lines_wanted: resources.lines_wanted.min(root_moves.len()),
            root_moves,
            memory: resources.memory,
            network: resources.network,
            counters: (0..threads).map(|_| NodeCounter::default()).collect(),
            budget: Budget::new(&limits, resources.move_overhead),
            started,
            clock_started: if limits.ponder { OnceLock::new() } else { started.into() },
            halted: AtomicBool::new(false),
            bulletin: Mutex::new(Bulletin {
                report: Report { lines: vec![unsearched], ..Report::default() },
                best_line_depth: 0,
                held: limits.infinite || limits.ponder,
                finished: false,
                listener: Some(listener),
            }),
            limits,
        }
    }

    /// Ends the search and gives the answer, unless it has been given.
    pub fn stop(&self) {
        self.halted.store(true, Relaxed);
        self.answer(&mut self.bulletin());
    }

    /// Turns pondering into a search on the clock.
    pub fn ponder_hit(&self) {
        _ = self.clock_started.set(Instant::now());
        let mut bulletin = self.bulletin();
        bulletin.held = self.limits.infinite;
        if bulletin.finished {
            self.reach_limit(&mut bulletin);
        }
    }

    #[inline(always)]
    pub(super) fn is_halted(&self) -> bool {
        self.halted.load(Relaxed)
    }

    /// Ends the search because it has done what was asked.
    pub(super) fn finish(&self) {
        // Before the lock: if its holder is waiting for a turn, the others must make way.
        self.halted.store(true, Relaxed);
        self.reach_limit(&mut self.bulletin());
    }

    /// Ends the search if it is out of time or nodes. Returns how many nodes may pass until the
    /// next check, at most `interval`.
    pub(super) fn check_limits(&self, interval: u64) -> u64 {
        let nodes_left =
            self.limits.nodes.map_or(interval, |limit| limit.saturating_sub(self.nodes()));
        let clock = self.clock_started.get().zip(self.budget.maximum);
        if nodes_left == 0 || clock.is_some_and(|(started, maximum)| started.elapsed() >= maximum) {
            self.finish();
        }
        nodes_left.clamp(1, interval)
    }

    /// Takes a line from an iteration that is still under way. It can change the best move only if it
    /// `overtook` another: a thread's first move has been compared with nothing.
    pub(super) fn improve(&self, depth: i32, line: &Line, overtook: bool) {
        let mut bulletin = self.bulletin();
        let same_move = line.moves.first() == bulletin.report.lines[0].moves.first();
        let first_score = bulletin.best_line_depth == 0;
        if depth > bulletin.report.depth
            && depth >= bulletin.best_line_depth
            && (overtook || same_move || first_score)
        {
            bulletin.best_line_depth = depth;
            bulletin.report.lines[0] = line.clone();
        }
    }

    /// Takes a thread's finished iteration, if it is the first of that depth.
    pub(super) fn complete(&self, iteration: Report, best_move_effort: f64) {
        let mut bulletin = self.bulletin();
        if iteration.depth <= bulletin.report.depth {
            return;
        }
        let mate = iteration.lines[0].score.mate_in_moves().filter(|&moves| moves > 0);
        let limit_reached = self.limits.depth.is_some_and(|limit| iteration.depth >= limit)
            || self.limits.soft_nodes.is_some_and(|limit| self.nodes() >= limit)
            || mate.zip(self.limits.mate_in_moves).is_some_and(|(found, wanted)| found <= wanted);
        let time_used = !self.budget.wants_more(
            self.started.elapsed(),
            best_move_effort,
            self.root_moves.len(),
        );
        bulletin.best_line_depth = iteration.depth;
        bulletin.report = iteration;
        bulletin.finished |= time_used;
        if limit_reached || time_used && !bulletin.held {
            self.reach_limit(&mut bulletin);
        }
        let report = self.up_to_date(&bulletin.report);
        if let Some(listener) = &mut bulletin.listener {
            listener(Event::Progress(report));
        }
    }

    /// The deepest iteration that is complete, and the best line so far.
    pub(super) fn standing(&self) -> (i32, Line) {
        let report = &self.bulletin().report;
        (report.depth, report.lines[0].clone())
    }

    fn reach_limit(&self, bulletin: &mut Bulletin) {
        self.halted.store(true, Relaxed);
        bulletin.finished = true;
        if !bulletin.held {
            self.answer(bulletin);
        }
    }

    fn answer(&self, bulletin: &mut Bulletin) {
        if let Some(mut listener) = bulletin.listener.take() {
            listener(Event::Answer(self.up_to_date(&bulletin.report)));
        }
    }

    pub(super) fn report(&self) -> Report {
        self.up_to_date(&self.bulletin().report)
    }

    fn up_to_date(&self, report: &Report) -> Report {
        Report {
            nodes: self.nodes(),
            elapsed: self.started.elapsed(),
            // Self-play asks for many tiny searches, and nobody reads this figure there.
            permille_full: if self.limits.soft_nodes.is_some() {
                0
            } else {
                self.memory.table.permille_full()
            },
            ..report.clone()
        }
    }

    fn nodes(&self) -> u64 {
        self.counters.iter().map(|counter| counter.0.load(Relaxed)).sum()
    }

    fn bulletin(&self) -> MutexGuard<'_, Bulletin> {
        self.bulletin.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
