//! One thread's state, and the steps that every kind of node shares.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::endings::bishop_and_knight;
use super::evaluations::Evaluations;
use super::history::{History, PieceTo};
use super::mate::{Branch, ProofTable};
use super::node::{Best, Window};
use super::picker::{MoveStack, QuietContext};
use super::turns::Seat;
use super::{Entry, Job, OutOfMemory, Table, TreeShape, tunables};
use crate::board::{Move, Position};
use crate::nnue::{Accumulators, Network};
use crate::score::{MAX_PLY, Score};
use crate::simd::{InstructionSet, Isa, dispatch};

/// About half a millisecond.
const NODES_BETWEEN_CHECKS: u64 = 1024;

/// What the search remembers about one ply of its path.
#[derive(Clone, Copy)]
pub struct Frame {
    /// The move being searched, or [`PieceTo::NONE`] for a pass.
    pub piece_to: PieceTo,
    /// `None` where the evaluation means nothing: in check, or with a capture due.
    pub evaluation: Option<Score>,
    pub killer: Move,
    /// A move left out, to see whether any other comes close to it.
    pub excluded: Move,
    /// The plies by which the move that led here is being reduced.
    pub reduction: u8,
    /// The nodes at this ply that have failed high since the node two plies up began.
    pub cutoffs: u8,
}

impl Frame {
    const EMPTY: Self = Self {
        piece_to: PieceTo::NONE,
        evaluation: None,
        killer: Move::NONE,
        excluded: Move::NONE,
        reduction: 0,
        cutoffs: 0,
    };
}

/// The memory that a thread keeps between searches.
pub struct Workspace {
    accumulators: Accumulators,
    /// By ply: the best line from there. They grow as needed, since most stay short.
    lines: Vec<Vec<Move>>,
    /// The moves of every position on the mate search's path.
    branches: Vec<Branch>,
    pub shape: Option<TreeShape>,
}

impl Workspace {
    pub fn new(network: &Network) -> Result<Self, OutOfMemory> {
        let refused = || OutOfMemory("a search thread".to_owned());
        Ok(Self {
            accumulators: Accumulators::new(network).ok_or_else(refused)?,
            lines: vec![Vec::new(); MAX_PLY + 1],
            branches: Vec::new(),
            shape: None,
        })
    }

    /// Does thread `index`'s part of `job`.
    pub fn run(&mut self, code: InstructionSet, job: &Job, index: usize, seat: Option<Seat>) {
        if job.is_halted() {
            return;
        }
        self.accumulators.reset();
        dispatch!(code, |isa| Worker::new(isa, job, self, index, seat).deepen());
    }

    /// Frees what a sleeping thread can do without.
    fn release(&mut self) {
        self.accumulators.release();
        if self.branches.is_empty() {
            self.branches = Vec::new();
        }
    }
}

pub struct Worker<'a, I> {
    pub isa: I,
    pub job: &'a Job,
    pub table: &'a Table,
    pub proofs: &'a ProofTable,
    pub history: &'a History,
    pub index: usize,
    pub nodes: u64,
    /// The node count at which the search beyond the horizon stops branching.
    pub last_quiescence_node: u64,
    pub selective_depth: usize,
    pub root_depth: i32,
    pub frames: [Frame; MAX_PLY + 2],
    pub moves: MoveStack,
    evaluations: &'a Evaluations,
    space: &'a mut Workspace,
    seat: Option<Seat<'a>>,
    published_nodes: &'a AtomicU64,
    next_check: u64,
    /// The keys of the game's positions that can recur, then of the path, up to the parent node.
    keys: Vec<u64>,
}

impl<'a, I: Isa> Worker<'a, I> {
    /// It is boxed, and built apart, so that no copies of it stay on the stack.
    #[inline(never)]
    fn new(
        isa: I,
        job: &'a Job,
        space: &'a mut Workspace,
        index: usize,
        seat: Option<Seat<'a>>,
    ) -> Box<Self> {
        Box::new(Self {
            isa,
            seat,
            job,
            table: &job.memory.table,
            proofs: &job.memory.proofs,
            history: job.memory.history(),
            evaluations: job.memory.evaluations(),
            index,
            nodes: 0,
            last_quiescence_node: 0,
            selective_depth: 0,
            root_depth: 0,
            frames: [Frame::EMPTY; MAX_PLY + 2],
            moves: MoveStack::default(),
            space,
            published_nodes: &job.counters[index].0,
            // Even with no time at all, a first iteration is better than a blind move.
            next_check: job.limits.nodes.unwrap_or(u64::MAX).clamp(1, NODES_BETWEEN_CHECKS),
            keys: job.earlier_keys.iter().copied().chain([0; MAX_PLY + 1]).collect(),
        })
    }

    /// Turns `child`, a copy of `position`, into the position after `played`. This is one node.
    #[inline(always)]
    pub fn make(
        &mut self,
        position: &Position,
        child: &mut Position,
        played: Move,
        ply: usize,
        will_probe: bool,
    ) {
        let change = position.change(played);
        let key = position.likely_key_after(&change);
        self.isa.prefetch(self.evaluations.slot(key));
        if will_probe {
            self.isa.prefetch(self.table.bucket(key));
        }
        child.apply(played, &change);
        self.space.accumulators.push(change);
        self.leave(position, PieceTo::of(position, played), ply);
        self.count_node(child);
    }

    /// Counts the move that was just made to reach `child`.
    #[inline(always)]
    pub fn count_node(&mut self, child: &Position) {
        if let Some(shape) = &mut self.space.shape {
            shape.count_node(child);
        }
        self.nodes += 1;
        self.published_nodes.store(self.nodes, Relaxed);
        if self.nodes >= self.next_check {
            self.check_limits();
        }
    }

    #[inline(always)]
    pub fn unmake(&mut self) {
        self.space.accumulators.pop();
    }

    /// Records `position` on the path, before a move or a pass.
    #[inline(always)]
    pub fn leave(&mut self, position: &Position, piece_to: PieceTo, ply: usize) {
        self.note_on_path(position, ply);
        self.frames[ply].piece_to = piece_to;
    }

    #[inline(always)]
    pub fn note_on_path(&mut self, position: &Position, ply: usize) {
        self.keys[self.job.earlier_keys.len() + ply] = position.key();
    }

    #[inline(always)]
    pub fn branches(&mut self) -> &mut Vec<Branch> {
        &mut self.space.branches
    }

    #[cold]
    fn check_limits(&mut self) {
        if let Some(nodes) = self.seat.as_mut().and_then(Seat::extension) {
            self.next_check = self.nodes + nodes;
            return;
        }
        self.next_check = self.nodes + self.job.check_limits(NODES_BETWEEN_CHECKS);
        if let Some(seat) = &mut self.seat {
            self.space.release();
            seat.sit_out(self.job);
        }
    }

    #[inline(always)]
    pub fn count_quiescence_node(&mut self) {
        if let Some(shape) = &mut self.space.shape {
            shape.quiescence_nodes += 1;
        }
    }

    /// The score of a node below the root that needs no search: drawn, too deep, or abandoned.
    #[inline(always)]
    pub fn trivial_score(&mut self, position: &Position, ply: usize) -> Option<Score> {
        let over = self.job.is_halted()
            || ply >= MAX_PLY - 1
            || position.lacks_mating_material()
            || position.halfmove_clock() >= 4
                && (self.is_repetition(position, ply) || position.fifty_moves_passed());
        over.then_some(Score::DRAW)
    }

    /// One recurrence inside the tree is a draw, since whoever chose it can choose it again.
    /// A position from before the root must have occurred twice.
    #[inline(always)]
    pub fn is_repetition(&self, position: &Position, ply: usize) -> bool {
        let earlier = &self.keys[..self.job.earlier_keys.len() + ply];
        let (mut plies_ago, mut seen) = (4, false);
        while plies_ago <= position.halfmove_clock().min(earlier.len()) {
            if earlier[earlier.len() - plies_ago] == position.key() {
                if seen || plies_ago < ply {
                    return true;
                }
                seen = true;
            }
            plies_ago += 2;
        }
        false
    }

    /// The table's entry. Its key omits the game's past, so a mate counts only if neither the
    /// fifty-move rule nor a third repetition can come first.
    #[inline(always)]
    pub fn probe(&self, position: &Position, ply: usize) -> Option<Entry> {
        let entry = self.table.probe(position.key(), ply)?;
        let clock = position.halfmove_clock();
        let may_be_drawn = entry.score.mate_in_plies().is_some_and(|mate_ply| {
            clock + mate_ply > 100 + ply || clock >= ply && !self.job.repeated_keys.is_empty()
        });
        Some(if may_be_drawn { entry.move_only() } else { entry })
    }

    /// The network's score, corrected by what searches found, and fading as a fifty-move draw nears.
    #[inline(always)]
    pub fn evaluate(&mut self, position: &Position, ply: usize) -> Score {
        let raw = match self.evaluations.get(position.key()) {
            Some(known) => known,
            None => self.run_network(position),
        };
        let [pawns, white, black, recent] = self.history.corrections(position, self.recent(ply));
        let correction = ((pawns.get() + white.get() + black.get())
            * tunables::correction_weight()
            + recent.get() * tunables::recent_correction_weight())
            / 512;
        Score::estimate(raw.0 * (256 - position.halfmove_clock() as i32) / 256 + correction)
    }

    #[inline(always)]
    pub fn run_network(&mut self, position: &Position) -> Score {
        self.isa.enter(
            #[inline(always)]
            || {
                if let Some(shape) = &mut self.space.shape {
                    shape.evaluations += 1;
                }
                let score = match bishop_and_knight(position) {
                    Some(score) => score,
                    None => {
                        self.space.accumulators.evaluate_with(self.isa, &self.job.network, position)
                    }
                };
                self.evaluations.insert(position.key(), score);
                score
            },
        )
    }

    /// The moves one and two plies before `ply`.
    #[inline(always)]
    pub fn recent(&self, ply: usize) -> [PieceTo; 2] {
        let piece_to =
            |ago| ply.checked_sub(ago).map_or(PieceTo::NONE, |at| self.frames[at].piece_to);
        [piece_to(1), piece_to(2)]
    }

    #[inline(always)]
    pub fn quiet_context(&self, position: &Position, ply: usize) -> QuietContext {
        QuietContext {
            threats: position.threats(),
            checks: position.check_squares(position.turn()),
            killer: self.frames[ply].killer,
            recent: self.recent(ply),
        }
    }

    /// Takes the `score` of `played` into a node's `best` and `window`. Returns whether it beat alpha.
    #[inline(always)]
    pub fn consider<const PV: bool>(
        &mut self,
        best: &mut Best,
        window: &mut Window,
        played: Move,
        score: Score,
        ply: usize,
    ) -> bool {
        best.score = best.score.max(score);
        let beats_alpha = score > window.alpha;
        if beats_alpha {
            (best.played, window.alpha) = (played, score);
            if PV {
                self.extend_line(ply, played);
            }
        }
        beats_alpha
    }

    /// The best line found from `ply` on.
    pub fn line(&self, ply: usize) -> &[Move] {
        &self.space.lines[ply]
    }

    #[inline(always)]
    pub fn clear_line(&mut self, ply: usize) {
        self.space.lines[ply].clear();
    }

    pub fn set_line(&mut self, ply: usize, moves: &[Move]) {
        moves.clone_into(&mut self.space.lines[ply]);
    }

    /// Makes the line from `ply` be `first`, then the line from the next ply.
    pub fn extend_line(&mut self, ply: usize, first: Move) {
        if let [line, rest, ..] = &mut self.space.lines[ply..] {
            line.clear();
            line.push(first);
            line.extend_from_slice(rest);
        }
    }
}
