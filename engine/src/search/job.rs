//! One search, as all its threads see it.
//!
//! With 1024 threads on one core, any one thread can wait seconds for its turn. So there is no main
//! thread: whichever is running watches the clock, reports progress and gives the answer.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::clock::{Budget, Outlook};
use super::{Bound, Event, Limits, Line, Listener, Memory, Report};
use crate::board::{Game, Move, Position};
use crate::nnue::Network;
use crate::score::Score;

/// On a cache line of its own, since one thread writes it at every node.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct NodeCounter(pub AtomicU64);

/// What the threads of a job agree on, under its lock.
struct SharedState {
    report: Report,
    /// The depth of the best line, which may come from an iteration that is not complete.
    best_line_depth: i32,
    /// The score of the deepest iteration that is complete.
    completed_score: Option<Score>,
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
    /// The positions that have occurred twice, so that one more visit draws.
    pub(super) repeated_keys: Vec<u64>,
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
    state: Mutex<SharedState>,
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
        let (started, root) =
            (limits.asked_at.unwrap_or_else(Instant::now), game.position().clone());
        let root_moves = limits.moves_to_search(&root);
        resources.memory.begin_search();
        let earlier_keys: Vec<u64> = game.repeatable_keys().collect();
        let mut keys = [&earlier_keys[..], &[root.key()]].concat();
        keys.sort_unstable();
        let repeated = keys.chunk_by(u64::eq).filter(|visits| visits.len() > 1);
        Self {
            root,
            earlier_keys,
            repeated_keys: repeated.map(|visits| visits[0]).collect(),
            lines_wanted: resources.lines_wanted.min(root_moves.len()),
            root_moves,
            memory: resources.memory,
            network: resources.network,
            counters: (0..threads).map(|_| NodeCounter::default()).collect(),
            budget: Budget::new(&limits, resources.move_overhead),
            started,
            clock_started: if limits.ponder { OnceLock::new() } else { started.into() },
            halted: AtomicBool::new(false),
            state: Mutex::new(SharedState {
                report: Report { lines: vec![Line::default()], ..Report::default() },
                best_line_depth: 0,
                completed_score: None,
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
        self.answer(&mut self.lock_state());
    }

    /// Turns pondering into a search on the clock.
    pub fn ponder_hit(&self) {
        _ = self.clock_started.set(Instant::now());
        let mut state = self.lock_state();
        state.held = self.limits.infinite;
        if state.finished {
            self.reach_limit(&mut state);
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
        self.reach_limit(&mut self.lock_state());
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
    /// `overtook` another: a thread's first move has been compared with nothing. The moves that are
    /// still to come may be better, so its score is a lower bound.
    pub(super) fn improve(&self, depth: i32, line: &Line, overtook: bool) {
        let mut state = self.lock_state();
        let same_move = line.moves.first() == state.report.lines[0].moves.first();
        let first_score = state.best_line_depth == 0;
        if depth > state.report.depth
            && depth >= state.best_line_depth
            && (overtook || same_move || first_score)
            && !state.report.lines[0].mates_sooner_than(line)
        {
            state.best_line_depth = depth;
            state.report.lines[0] = Line { unfinished: Some(Bound::Lower), ..line.clone() };
        }
    }

    /// Gives up the move `mated`, if it is the answer so far, for the move `other`, which scores at
    /// most `ceiling`. Time may run out before the iteration finds the best defence.
    pub(super) fn retreat(&self, mated: Move, other: Move, ceiling: Score) {
        let line = &mut self.lock_state().report.lines[0];
        if line.moves.first().is_none_or(|&best| best == mated) && !line.score.is_mate() {
            let score = line.score.min(ceiling);
            *line = Line { score, moves: vec![other], unfinished: Some(Bound::Upper) };
        }
    }

    /// Takes a thread's finished iteration, if it is the first of that depth.
    pub(super) fn complete(&self, mut iteration: Report, best_move_effort: f64) {
        let mut state = self.lock_state();
        if iteration.depth <= state.report.depth {
            return;
        }
        if self.lines_wanted == 1 && state.report.lines[0].mates_sooner_than(&iteration.lines[0]) {
            iteration.lines[0] = state.report.lines[0].clone();
        }
        iteration.lines[0].unfinished = None;
        let mate = iteration.lines[0].score.mate_in_moves().filter(|&moves| moves > 0);
        let limit_reached = self.limits.depth.is_some_and(|limit| iteration.depth >= limit)
            || self.limits.soft_nodes.is_some_and(|limit| self.nodes() >= limit)
            || mate.zip(self.limits.mate_in_moves).is_some_and(|(found, wanted)| found <= wanted);
        let elapsed = self.started.elapsed();
        let time_used = !if self.root_moves.len() > 1 {
            let (score, earlier_score) = (iteration.lines[0].score, state.completed_score);
            self.budget.wants_more(elapsed, Outlook { score, earlier_score, best_move_effort })
        } else {
            self.budget.wants_more_for_lone_move(elapsed, self.nodes())
        };
        state.best_line_depth = iteration.depth;
        state.completed_score = Some(iteration.lines[0].score);
        state.report = iteration;
        state.finished |= time_used;
        if limit_reached || time_used && !state.held {
            self.reach_limit(&mut state);
        }
        self.tell_progress(&mut state);
    }

    /// Reports the standing result again, with the nodes and the time of now.
    pub(super) fn repeat_progress(&self) {
        self.tell_progress(&mut self.lock_state());
    }

    fn tell_progress(&self, state: &mut SharedState) {
        let report = self.up_to_date(&state.report);
        if let Some(listener) = &mut state.listener {
            listener(Event::Progress(report));
        }
    }

    /// The deepest iteration that is complete, and the best line so far.
    pub(super) fn standing(&self) -> (i32, Line) {
        let report = &self.lock_state().report;
        (report.depth, report.lines[0].clone())
    }

    fn reach_limit(&self, state: &mut SharedState) {
        self.halted.store(true, Relaxed);
        state.finished = true;
        if !state.held {
            self.answer(state);
        }
    }

    fn answer(&self, state: &mut SharedState) {
        if let Some(mut listener) = state.listener.take() {
            let (scored, line) = (state.best_line_depth > 0, &mut state.report.lines[0]);
            if !scored && !line.score.is_loss() {
                let first = line.moves.first().or(self.root_moves.first()).copied();
                *line = Line::unsearched(&self.root, first, &self.network);
            }
            listener(Event::Answer(self.up_to_date(&state.report)));
        }
    }

    pub(super) fn report(&self) -> Report {
        self.up_to_date(&self.lock_state().report)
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

    fn lock_state(&self) -> MutexGuard<'_, SharedState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
