//! The principal variation search of one node below the root.

use arrayvec::ArrayVec;

use super::deepening::MAX_DEPTH;
use super::history::PieceTo;
use super::mate::{Finding, Goal};
use super::node::{Best, Effort, Node, Window};
use super::picker::{Picker, QuietContext, is_forced};
use super::pruning::{Extension, Prune, check_extension, is_dangerous};
use super::tunables;
use super::worker::Worker;
use crate::board::{Move, Position};
use crate::score::Score;
use crate::simd::Isa;

impl<I: Isa> Worker<'_, I> {
    /// The score of `position`, exact inside `window`. `PV` nodes keep the best line.
    #[inline(always)]
    pub fn search<const PV: bool>(
        &mut self,
        position: &Position,
        window: Window,
        depth: i32,
        ply: usize,
        cut: bool,
    ) -> Score {
        if depth <= 0 {
            return self.quiesce::<PV>(position, window, ply, 0);
        }
        self.enter_node::<PV>(position, window, depth, ply, cut)
    }

    #[inline]
    fn enter_node<const PV: bool>(
        &mut self,
        position: &Position,
        window: Window,
        depth: i32,
        ply: usize,
        cut: bool,
    ) -> Score {
        self.isa.enter(
            #[inline(always)]
            move || {
                let height = self.moves.height();
                let score = self.search_node::<PV>(position, window, depth, ply, cut);
                self.moves.unwind(height);
                score
            },
        )
    }

    #[inline(always)]
    fn search_node<const PV: bool>(
        &mut self,
        position: &Position,
        window: Window,
        depth: i32,
        ply: usize,
        cut: bool,
    ) -> Score {
        if PV {
            self.clear_line(ply);
        }
        if let Some(score) = self.trivial_score(position, ply) {
            return score;
        }
        let window = window.reachable_from(ply);
        if window.alpha >= window.beta {
            return window.alpha;
        }

        // The table's entry is still on its way from memory, so other work comes first.
        let mut picker = Picker::with_captures(&mut self.moves, position);
        if let Some(reply) = picker.single_reply(&self.moves, position) {
            return self.follow_single_reply::<PV>(position, reply, window, depth, ply, cut);
        }
        // With a move left out this is another question, which the table must not answer or learn.
        let excluded = self.frames[ply].excluded;
        let (has_all_moves, mut entry) = (excluded == Move::NONE, None);
        if has_all_moves {
            self.begin_frame(position, ply);
            self.learn_from_evaluation(ply);
            entry = self.probe(position, ply);
        }
        let (evaluation, improving) = (self.frames[ply].evaluation, self.is_improving(ply));
        let mut node =
            Node { position, window, depth, ply, cut, entry, excluded, evaluation, improving };

        if !PV && has_all_moves {
            node.depth += i32::from(self.was_reduced_too_much(ply));
            if let Some(score) = node.known_score() {
                return score;
            }
            if let Some(score) = self.prune_node(&node) {
                return score;
            }
        }
        // Without a hash move the ordering is poor; a shallower search finds one for next time.
        let unguided = has_all_moves && !is_forced(position) && node.hash_move() == Move::NONE;
        node.depth -= i32::from(unguided && (PV || cut) && depth >= tunables::unguided_min_depth());

        let nodes_before = self.nodes;
        let mut best = self.search_moves::<PV>(&node, &mut picker);
        if has_all_moves && !self.job.is_halted() {
            let spent = self.nodes - nodes_before;
            if let Some(mate) = self.overlooked::<PV>(Goal::Mate, &node, &best, spent) {
                best = mate;
            } else if self.longs_for_stalemate(if PV { best.score } else { window.alpha })
                && let Some(draw) = self.overlooked::<PV>(Goal::Stalemate, &node, &best, spent)
            {
                best = draw;
                if best.score >= window.beta {
                    // A proof holds at any depth.
                    (node.depth, node.evaluation) = (MAX_DEPTH, None);
                }
            }
            self.record(&node, &best);
        }
        best.score
    }

    /// A `goal` that the search of the moves missed, where it would change the node's result. The
    /// mate search gets a share of the nodes `spent` here, which is a measure of how much it matters.
    #[inline(always)]
    fn overlooked<const PV: bool>(
        &mut self,
        goal: Goal,
        node: &Node,
        best: &Best,
        spent: u64,
    ) -> Option<Best> {
        let share = match (goal, PV) {
            (Goal::Mate, true) => tunables::mate_share_pv(),
            (Goal::Mate, false) => tunables::mate_share(),
            (Goal::Stalemate, true) => tunables::stalemate_share_pv(),
            (Goal::Stalemate, false) => tunables::stalemate_share(),
        };
        let nodes = spent * share as u64 / 1024;
        let is_worth_starting = PV || nodes >= tunables::mate_min_nodes() as u64;
        if best.score >= node.window.beta || best.score.is_mate() || !is_worth_starting {
            return None;
        }
        let quest = self.forcing_quest(goal, node.ply, nodes);
        let Finding::Proof { score, first } = self.seek_proof(node.position, node.ply, &quest)
        else {
            return None;
        };
        if PV {
            self.adopt_proof(node.position, node.ply, first, &quest);
        }
        Some(Best { score, played: first })
    }

    /// A lone capture is no choice, and captures run out, so it costs no depth. It needs no table
    /// entry either: the next node's serves.
    #[inline(always)]
    fn follow_single_reply<const PV: bool>(
        &mut self,
        position: &Position,
        reply: Move,
        window: Window,
        depth: i32,
        ply: usize,
        cut: bool,
    ) -> Score {
        self.begin_frame(position, ply);
        let mut child = position.clone();
        self.make(position, &mut child, reply, ply, true);
        let effort =
            Effort { depth: depth - 1 + tunables::extend_single_replies(), reduction: None };
        let score = self.search_child::<PV>(&child, window, effort, ply + 1, cut);
        self.unmake();
        if PV {
            self.extend_line(ply, reply);
        }
        score
    }

    /// Evaluates the node, unless a check or a compulsory capture makes that meaningless.
    #[inline(always)]
    pub fn begin_frame(&mut self, position: &Position, ply: usize) {
        let calm = !is_forced(position) && !position.in_check();
        self.frames[ply].evaluation = if calm { Some(self.evaluate(position, ply)) } else { None };
        self.frames[ply + 1].killer = Move::NONE;
        self.frames[ply + 2].cutoffs = 0;
    }

    /// Whether the move that led here is much reduced, although it raised its player's evaluation.
    #[inline(always)]
    fn was_reduced_too_much(&self, ply: usize) -> bool {
        let (parent, here) = (&self.frames[ply - 1], &self.frames[ply]);
        i32::from(here.reduction) >= tunables::regretted_plies()
            && parent.evaluation.zip(here.evaluation).is_some_and(|(before, now)| -now > before)
    }

    #[inline(always)]
    fn is_improving(&self, ply: usize) -> bool {
        let earlier = |ago| self.frames[ply.checked_sub(ago)?].evaluation;
        earlier(0) > earlier(2).or(earlier(4))
    }

    #[inline(always)]
    fn search_moves<const PV: bool>(&mut self, node: &Node, picker: &mut Picker) -> Best {
        let (position, ply, mut window) = (node.position, node.ply, node.window);
        picker.order(&mut self.moves, position, self.history, node.hash_move());
        let mut context = QuietContext::UNUSED;
        if !is_forced(position) {
            context = self.quiet_context(position, ply);
            picker.add_quiets();
        }

        let mut best = Best { score: -Score::INFINITE, played: Move::NONE };
        let mut failures = ArrayVec::<Move, 32>::new();
        let mut searched = 0;
        while let Some(candidate) = picker.next(&mut self.moves, position, self.history, &context) {
            if candidate == node.excluded {
                continue;
            }
            if !best.score.is_loss() {
                match self.prune_move(node, &context, window.alpha, candidate, searched) {
                    Prune::No => {}
                    Prune::ThisMove => continue,
                    Prune::AllButDangerous => {
                        picker.retain(
                            &mut self.moves,
                            #[inline(always)]
                            |later| is_dangerous(position, &context, window.alpha, later),
                        );
                        continue;
                    }
                }
            }
            let extension = match self.extension::<PV>(node, candidate) {
                Extension::Plies(plies) => plies,
                Extension::SeveralFailHigh(score) => return Best { score, played: Move::NONE },
            };

            let mut child = position.clone();
            self.make(position, &mut child, candidate, ply, true);
            let extension = if extension == 0 { check_extension(node, &child) } else { extension };
            let reduction = (searched > 0)
                .then(|| self.reduction::<PV>(node, &context, candidate, &child, searched));
            let effort = Effort { depth: node.depth - 1 + extension, reduction };
            let score = self.search_child::<PV>(&child, window, effort, ply + 1, node.cut);
            self.unmake();
            searched += 1;
            if self.job.is_halted() {
                return Best { score: Score::DRAW, played: Move::NONE };
            }

            if !self.consider::<PV>(&mut best, &mut window, candidate, score, ply) {
                _ = failures.try_push(candidate);
            } else if score >= window.beta {
                self.learn(node, &context, candidate, &failures);
                break;
            }
        }
        if best.played == Move::NONE {
            self.reward_last_quiet(ply, tunables::unanswered_bonus_per_ply() * node.depth);
        }
        if searched == 0 {
            best.score = node.score_without_moves();
        } else if !PV {
            best.score = node.tempered(best.score);
        }
        best
    }

    /// The score of a move, from its parent's side. Later moves are expected to be worse, so each
    /// first gets a short search with a null window, and more only if it surprises.
    #[inline(always)]
    pub fn search_child<const PV: bool>(
        &mut self,
        child: &Position,
        window: Window,
        effort: Effort,
        ply: usize,
        parent_cut: bool,
    ) -> Score {
        let depth = effort.depth;
        let Some(reduction) = effort.reduction else {
            return -self.search::<PV>(child, window.flipped(), depth, ply, !PV && !parent_cut);
        };
        let scout = Window::below(-window.alpha);
        let reduced = (depth - reduction).max(1).min(depth);
        self.frames[ply].reduction = (depth - reduced) as u8;
        let mut score =
            -self.search::<false>(child, scout, reduced, ply, reduced < depth || !parent_cut);
        self.frames[ply].reduction = 0;
        if score > window.alpha && reduced < depth {
            let surprises = ply > 1 && score > window.alpha + tunables::surprise_margin();
            score =
                -self.search::<false>(child, scout, depth + i32::from(surprises), ply, !parent_cut);
        }
        if PV && score > window.alpha {
            score = -self.search::<true>(child, window.flipped(), depth, ply, false);
        }
        score
    }

    /// Rewards the quiet move that led here by what it did to the evaluation.
    #[inline(always)]
    fn learn_from_evaluation(&mut self, ply: usize) {
        if let [.., parent, here] = self.frames[..=ply]
            && let (Some(before), Some(now)) = (parent.evaluation, here.evaluation)
        {
            let limit = tunables::evaluation_reward_limit();
            let bonus = ((-now.0 - before.0) * tunables::evaluation_reward()).clamp(-limit, limit);
            self.reward_last_quiet(ply, bonus);
        }
    }

    /// Rewards the move that led to `ply`, if it was a free and quiet one.
    #[inline(always)]
    fn reward_last_quiet(&self, ply: usize, bonus: i32) {
        if let [.., earlier, parent] = self.frames[..ply]
            && parent.evaluation.is_some()
            && parent.piece_to != PieceTo::NONE
        {
            let bonus = bonus.min(tunables::history_bonus_limit());
            self.history.continuation(earlier.piece_to, parent.piece_to).reward(bonus);
        }
    }

    /// Rewards the move that failed high, at the cost of those tried before it.
    #[inline(always)]
    fn learn(&mut self, node: &Node, context: &QuietContext, success: Move, failures: &[Move]) {
        let bonus = (tunables::history_bonus_per_ply() * node.depth
            - tunables::history_bonus_offset())
        .min(tunables::history_bonus_limit());
        let malus = bonus * tunables::history_malus_percent() / 100;
        for (played, bonus) in
            failures.iter().map(|&failed| (failed, -malus)).chain([(success, bonus)])
        {
            if played.is_capture() {
                self.history.capture(node.position, played).reward(bonus);
            } else {
                context.reward(self.history, node.position, played, bonus);
            }
        }
        let frame = &mut self.frames[node.ply];
        frame.cutoffs = frame.cutoffs.saturating_add(1);
        if !success.is_capture() {
            frame.killer = success;
        }
    }

    #[inline(always)]
    fn record(&mut self, node: &Node, best: &Best) {
        let entry = best.entry(node.window.beta, node.depth);
        self.table.store(node.position.key(), node.ply, entry);
        if let Some(evaluation) = node.evaluation
            && entry.settles(evaluation)
            && !best.score.is_mate()
        {
            for counter in self.history.corrections(node.position, self.recent(node.ply)) {
                counter.correct(best.score.0 - evaluation.0, node.depth);
            }
        }
    }
}
