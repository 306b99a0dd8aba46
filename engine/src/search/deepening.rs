//! The root: iterative deepening with aspiration windows.

use std::cmp::Reverse;

use super::mate::{Finding, Goal, Quest};
use super::node::{Effort, Window};
use super::picker::{MoveStack, Picker};
use super::pruning::{PLY, late_move_reduction};
use super::worker::Worker;
use super::{Bound, Entry, Line, Report, tunables};
use crate::board::Move;
use crate::score::{MAX_PLY, Score};
use crate::simd::Isa;

pub const MAX_DEPTH: i32 = MAX_PLY as i32 - 8;

struct RootMove {
    played: Move,
    /// Its score is minus infinity unless the move was once the best in the latest pass.
    line: Line,
    nodes: u64,
    /// The score of a mate that is proved against this move, or infinity.
    ceiling: Score,
    /// The line after this move, once it is proved to force a draw at least.
    escape: Option<Vec<Move>>,
}

/// Puts the best line that any thread has found first, so that other moves are measured against it.
fn adopt(moves: &mut [RootMove], best_line: Line) {
    if let Some(at) = moves.iter().position(|root| best_line.moves.first() == Some(&root.played)) {
        moves[..=at].rotate_right(1);
        moves[0].line = best_line;
    }
}

impl<I: Isa> Worker<'_, I> {
    /// Searches ever deeper, until the job is halted.
    pub fn deepen(&mut self) {
        let job = self.job;
        let mut moves = self.ordered_root_moves();
        let mut last_depth = job.limits.depth.unwrap_or(MAX_DEPTH).clamp(1, MAX_DEPTH);
        // The root's accumulator is the base for all the others.
        self.run_network(&job.root);
        self.begin_frame(&job.root, 0);
        let mut nodes_at_last_quest = 0;
        while !moves.is_empty() && self.root_depth < last_depth {
            // Lazy SMP: skip what another thread has finished, and let odd threads run a ply ahead.
            let (completed, best_line) = job.standing();
            if job.lines_wanted == 1 && completed > 0 {
                adopt(&mut moves, best_line);
            }
            let lead = i32::from(completed > 0 && self.index % 2 == 1);
            self.root_depth = (completed + 1 + lead).min(last_depth);
            self.selective_depth = 0;
            let spent = self.nodes - nodes_at_last_quest;
            if !self.seek_root_mate(&mut moves, spent) {
                last_depth = self.root_depth;
            }
            self.seek_root_stalemate(&mut moves, spent);
            nodes_at_last_quest = self.nodes;
            let previous: Vec<Score> =
                moves[..job.lines_wanted].iter().map(|root| root.line.score).collect();
            for (rank, expected) in previous.into_iter().enumerate() {
                if rank == 0 && expected.is_win() {
                    self.shorten_mate(&mut moves);
                } else {
                    self.aspirate(&mut moves[rank..], expected);
                }
                if job.is_halted() {
                    return;
                }
            }
            moves[..job.lines_wanted].sort_by_key(|root| Reverse(root.line.score));
            self.publish(&moves);
        }
        if job.limits.restless && !moves.is_empty() {
            self.search_again_and_again(&mut moves);
        }
        job.finish();
    }

    /// Repeats the last iteration until the job is halted, and reports as the nodes mount up.
    fn search_again_and_again(&mut self, moves: &mut [RootMove]) {
        let (expected, mut reported) = (moves[0].line.score, self.nodes);
        while !self.job.is_halted() {
            self.search_root(moves, Window::below(expected + 1), self.root_depth);
            if self.index == 0 && self.nodes > reported + reported / 4 {
                reported = self.nodes;
                self.job.repeat_progress();
            }
        }
    }

    /// Gives the mate search its share of the nodes `spent` since its last turn, and puts a mate
    /// first. Returns false if the mate that the caller asked for does not exist.
    fn seek_root_mate(&mut self, moves: &mut [RootMove], spent: u64) -> bool {
        if !moves[0].line.score.is_win() {
            let nodes = spent * tunables::mate_share_root() as u64 / 1024;
            self.pursue(moves, &self.forcing_quest(Goal::Mate, 0, nodes));
        }
        let wanted = self.job.limits.mate_in_moves;
        let quest = wanted.and_then(|wanted| self.exhaustive_quest(wanted, spent * 2));
        quest.is_none_or(|quest| !matches!(self.pursue(moves, &quest), Finding::NoProof))
    }

    fn pursue(&mut self, moves: &mut [RootMove], quest: &Quest) -> Finding {
        let job = self.job;
        let finding = self.seek_proof(&job.root, 0, quest);
        if let Finding::Proof { score, first } = finding
            && score > moves[0].line.score
        {
            self.adopt_proof(&job.root, 0, first, quest);
            let line = Line { score, moves: self.line(0).to_vec(), unfinished: None };
            job.improve(self.root_depth, &line, true);
            adopt(moves, line);
        }
        finding
    }

    /// Gives a side that is far behind its share of the nodes `spent`, to look for a stalemate.
    fn seek_root_stalemate(&mut self, moves: &mut [RootMove], spent: u64) {
        if !self.longs_for_stalemate(moves[0].line.score) {
            return;
        }
        let nodes = spent * tunables::stalemate_share_root() as u64 / 1024;
        let quest = self.forcing_quest(Goal::Stalemate, 0, nodes);
        // A draw beats the score of a side that is behind, so a proof's move now stands first.
        if let Finding::Proof { .. } = self.pursue(moves, &quest) {
            moves[0].escape = Some(self.line(0)[1..].to_vec());
        }
    }

    /// Looks for a quicker mate than the first move's, which stands if there is none.
    fn shorten_mate(&mut self, moves: &mut [RootMove]) {
        let known = moves[0].line.clone();
        // An equal mate will do in place of one whose line is cut short.
        let alpha = known.score - i32::from(known.bound() != Bound::Exact);
        self.search_root(moves, Window { alpha, beta: Score::INFINITE }, self.root_depth);
        if moves[0].line.score < known.score {
            moves[0].line = known;
        }
        moves.sort_by_key(|root| Reverse(root.line.score));
    }

    fn ordered_root_moves(&self) -> Vec<RootMove> {
        let root = &self.job.root;
        let stack = &mut MoveStack::default();
        let mut picker = Picker::with_captures(stack, root);
        picker.order(
            stack,
            root,
            self.history,
            self.table.probe(root.key(), 0).map_or(Move::NONE, |entry| entry.best),
        );
        if !root.must_capture() {
            picker.add_quiets();
        }
        let context = self.quiet_context(root, 0);
        let mut moves = Vec::with_capacity(self.job.root_moves.len());
        moves.extend(
            std::iter::from_fn(|| picker.next(stack, root, self.history, &context))
                .filter(|legal| self.job.root_moves.contains(legal))
                .map(|played| RootMove {
                    played,
                    line: Line { score: -Score::INFINITE, ..Line::default() },
                    nodes: 0,
                    ceiling: Score::INFINITE,
                    escape: None,
                }),
        );
        moves
    }

    fn publish(&self, moves: &[RootMove]) {
        let best = &moves[0];
        let entry = Entry {
            best: best.played,
            score: best.line.score,
            depth: self.root_depth,
            bound: Bound::Exact,
        };
        // A score among only some of the legal moves is not the position's.
        if self.job.limits.root_moves.is_empty() {
            self.table.store(self.job.root.key(), 0, entry);
        }
        let iteration = Report {
            depth: self.root_depth,
            selective_depth: self.selective_depth.max(best.line.moves.len()),
            lines: moves[..self.job.lines_wanted].iter().map(|root| root.line.clone()).collect(),
            ..Report::default()
        };
        self.job.complete(iteration, best.nodes as f64 / self.nodes.max(1) as f64);
    }

    /// Brings the best of `moves` to the front, searching a window around `expected` that widens
    /// until the score falls inside it.
    fn aspirate(&mut self, moves: &mut [RootMove], expected: Score) {
        let mut width =
            tunables::aspiration_window() + expected.0.abs() / tunables::aspiration_score_divisor();
        let mut window = Window { alpha: -Score::INFINITE, beta: Score::INFINITE };
        if self.root_depth >= tunables::aspiration_min_depth() && !expected.is_mate() {
            window = Window { alpha: expected - width, beta: expected + width };
        }
        let mut depth = self.root_depth;
        loop {
            let score = self.search_root(moves, window, depth);
            if self.job.is_halted() {
                return;
            }
            moves.sort_by_key(|root| Reverse(root.line.score));
            width += width / 2;
            if score <= window.alpha {
                window.alpha = (score - width).max(-Score::INFINITE);
                depth = self.root_depth;
            } else if score >= window.beta {
                window.beta = (score + width).min(Score::INFINITE);
                // The move is good enough already; finding out how good can be cheaper.
                depth = (depth - i32::from(!score.is_mate())).max(self.root_depth - 2);
            } else {
                return;
            }
        }
    }

    fn search_root(&mut self, moves: &mut [RootMove], mut window: Window, depth: i32) -> Score {
        let job = self.job;
        moves.iter_mut().for_each(|root| root.line.score = -Score::INFINITE);
        let mut best = -Score::INFINITE;
        for (searched, at) in (0..).zip(0..moves.len()) {
            let root = &mut moves[at];
            let nodes_before = self.nodes;
            let mut child = job.root.clone();
            self.make(&job.root, &mut child, root.played, 0, true);
            let plain = !root.played.is_capture() && !child.must_capture() && !child.in_check();
            let reduction = late_move_reduction(depth, searched) - tunables::root_relief()
                + tunables::root_plain_reduction() * i32::from(plain);
            let reduction = (reduction / PLY).max(0);
            let effort =
                Effort { depth: depth - 1, reduction: (searched > 0).then_some(reduction) };
            let mut score = self.search_child::<true>(&child, window, effort, 1, false);
            self.unmake();
            if let Some(replies) = root.escape.as_ref().filter(|_| score < Score::DRAW) {
                score = Score::DRAW;
                self.set_line(1, replies);
            }
            root.nodes += self.nodes - nodes_before;
            if job.is_halted() {
                break;
            }

            best = best.max(score);
            if score > window.alpha {
                window.alpha = score;
                self.extend_line(0, root.played);
                root.line.score = score;
                self.line(0).clone_into(&mut root.line.moves);
                if job.lines_wanted == 1 && !score.is_loss() {
                    job.improve(self.root_depth, &root.line, searched > 0);
                }
            }
            if score >= window.beta {
                break;
            }
            if score.is_loss() {
                root.ceiling = score;
                self.shun(root.played, moves);
            }
        }
        best
    }

    /// Keeps a move that is `mated` from being the answer, while another may hold out longer.
    fn shun(&self, mated: Move, moves: &[RootMove]) {
        if let Some(other) = moves.iter().min_by_key(|root| Reverse(root.ceiling)) {
            self.job.retreat(mated, other.played, other.ceiling);
        }
    }
}
