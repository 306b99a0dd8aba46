//! Where the search looks less deep, or deeper.
//!
//! Chess prunes on the evaluation because the mover can usually keep what it has. With a capture due
//! it cannot, so such a node has no evaluation, and nothing here that needs one applies.

use super::history::PieceTo;
use super::node::{Node, Window};
use super::picker::{QuietContext, exchange};
use super::worker::Worker;
use super::{Bound, tunables};
use crate::board::{Move, Position};
use crate::score::Score;
use crate::simd::Isa;

/// Reductions are summed in this many parts of a ply.
pub const PLY: i32 = 1024;

pub enum Prune {
    No,
    ThisMove,
    /// This move, and all later ones that are not [`is_dangerous`].
    AllButDangerous,
}

pub enum Extension {
    Plies(i32),
    /// The node fails high even without its best move.
    SeveralFailHigh(Score),
}

impl<I: Isa> Worker<'_, I> {
    /// The score of a node so good, or so bad, that its moves need no search.
    #[inline(always)]
    pub fn prune_node(&mut self, node: &Node) -> Option<Score> {
        let beta = node.window.beta;
        if beta.is_mate() {
            return None;
        }
        if is_settled_by_shallower_search(node) {
            return Some(beta);
        }
        let Some(evaluation) = node.evaluation else {
            let ablated = tunables::ablate_null_move() != 0 && !node.position.in_check();
            return if ablated {
                let evaluation = self.evaluate(node.position, node.ply);
                self.null_move(node, evaluation)
            } else {
                None
            };
        };
        let searched =
            node.entry.filter(|entry| entry.settles(evaluation) && !entry.score.is_mate());
        let estimate = searched.map_or(evaluation, |entry| entry.score);

        // Razoring. Most such nodes follow an offer that gave a man away for nothing.
        if node.depth <= tunables::razor_depth()
            && estimate + tunables::razor_margin() * node.depth < beta
            && !is_desperate(beta)
        {
            return Some(estimate);
        }

        // Reverse futility: the opponent is unlikely to win back this much in the plies left.
        let margin =
            tunables::reverse_futility_margin() * (2 * node.depth - i32::from(node.improving)) / 2;
        let max_depth = if is_desperate(-beta) {
            tunables::wary_futility_depth()
        } else {
            tunables::reverse_futility_depth()
        };
        if node.depth <= max_depth && estimate - margin >= beta {
            return Some(Score((estimate.0 + beta.0) / 2));
        }

        self.null_move(node, estimate)
    }

    /// If even passing fails high, some move will. With only pawns, zugzwang is too common.
    #[inline(always)]
    fn null_move(&mut self, node: &Node, estimate: Score) -> Option<Score> {
        let beta = node.window.beta;
        if node.depth < tunables::null_move_min_depth()
            || estimate < beta
            || self.frames[node.ply - 1].piece_to == PieceTo::NONE
            || !node.position.mover_has_pieces()
        {
            return None;
        }
        let for_lead = (estimate.0 - beta.0) / tunables::null_move_lead_per_ply();
        let reduction = tunables::null_move_reduction()
            + node.depth / tunables::null_move_depth_per_ply()
            + for_lead.min(tunables::null_move_lead_plies());
        self.leave(node.position, PieceTo::NONE, node.ply);
        let (passed, window) = (node.position.pass(), node.window.flipped());
        let score =
            -self.search::<false>(&passed, window, node.depth - reduction, node.ply + 1, !node.cut);
        (score >= beta).then_some(if score.is_mate() { beta } else { score })
    }

    /// Whether to skip a move, once `searched` others have shown that the node is not lost.
    #[inline(always)]
    pub fn prune_move(
        &self,
        node: &Node,
        context: &QuietContext,
        alpha: Score,
        candidate: Move,
        searched: i32,
    ) -> Prune {
        let plain = !candidate.is_capture() && candidate.promotion().is_none();
        let Some(evaluation) = node.evaluation.filter(|_| plain) else { return Prune::No };
        let depth = node.depth;
        if is_dangerous(node.position, context, alpha, candidate) {
            // A check that only gives a man away is left to the mate search.
            let is_ruinous = !is_desperate(alpha)
                && context.is_offer(candidate)
                && evaluation + exchange(node.position, candidate)
                    <= alpha - tunables::offered_check_margin() * depth;
            return if is_ruinous { Prune::ThisMove } else { Prune::No };
        }
        if context.is_offer(candidate)
            && self.continues_string(node)
            && depth >= tunables::offer_string_min_depth()
            && searched < tunables::offer_string_moves()
        {
            return Prune::No;
        }
        if depth <= tunables::history_pruning_depth()
            && context.history(self.history, node.position, candidate)
                < -tunables::history_pruning_margin() * depth
        {
            return Prune::ThisMove;
        }
        let likely_depth = (depth - late_move_reduction(depth, searched) / PLY).max(0);
        let late = searched
            >= (tunables::late_move_base() + depth * depth) / (2 - i32::from(node.improving));
        let futile = likely_depth <= tunables::futility_depth()
            && evaluation + tunables::futility_base() + tunables::futility_margin() * likely_depth
                <= alpha;

        if late || futile {
            Prune::AllButDangerous
        } else if context.is_offer(candidate)
            && exchange(node.position, candidate) < -tunables::losing_offer_margin() * depth
        {
            Prune::ThisMove
        } else {
            Prune::No
        }
    }

    /// Whether the opponent has just had no free move, so that an offer may be the next of a string.
    #[inline(always)]
    fn continues_string(&self, node: &Node) -> bool {
        self.frames[node.ply - 1].evaluation.is_none()
    }

    #[inline(always)]
    pub fn extension<const PV: bool>(&mut self, node: &Node, candidate: Move) -> Extension {
        let Some(entry) = node.entry.filter(|entry| {
            node.depth >= tunables::singular_min_depth()
                && entry.best == candidate
                && entry.bound != Bound::Upper
                && entry.depth >= node.depth - tunables::singular_entry_plies()
                && !entry.score.is_mate()
                && (node.ply as i32) < 2 * self.root_depth
        }) else {
            return Extension::Plies(0);
        };

        // Singular extension: if no other move comes close, much depends on this one.
        let threshold = entry.score - tunables::singular_margin() * node.depth;
        self.frames[node.ply].excluded = candidate;
        let rival = self.search::<false>(
            node.position,
            Window::below(threshold),
            (node.depth / 2).max(1),
            node.ply,
            node.cut,
        );
        self.frames[node.ply].excluded = Move::NONE;
        if rival < threshold {
            let far_ahead = !PV && rival < threshold - tunables::double_extension_margin();
            Extension::Plies(1 + i32::from(far_ahead))
        } else if !PV && threshold >= node.window.beta {
            Extension::SeveralFailHigh(threshold)
        } else {
            Extension::Plies(-i32::from(entry.score >= node.window.beta))
        }
    }

    /// The plies by which the first look at a later move is shortened.
    #[inline(always)]
    pub fn reduction<const PV: bool>(
        &self,
        node: &Node,
        context: &QuietContext,
        played: Move,
        child: &Position,
        searched: i32,
    ) -> i32 {
        if node.depth < 2 {
            return 0;
        }
        let mut reduction = late_move_reduction(node.depth, searched);
        reduction += tunables::cut_node_reduction() * i32::from(node.cut);
        reduction -= tunables::pv_relief() * i32::from(PV);
        reduction -= tunables::check_relief() * i32::from(child.in_check());
        if played.is_capture() {
            reduction -= tunables::capture_relief();
            reduction -= self.history.capture(node.position, played).get()
                / tunables::history_per_reduction();
        } else {
            reduction += tunables::worsening_reduction() * i32::from(!node.improving);
            let refutations = i32::from(self.frames[node.ply + 1].cutoffs);
            reduction +=
                tunables::refuted_reduction() * i32::from(refutations > tunables::refuted_moves());
            reduction -= tunables::quiet_relief();
            if child.must_capture() {
                reduction -= tunables::offer_relief();
                reduction +=
                    tunables::offer_string_reduction() * i32::from(self.continues_string(node));
                reduction -=
                    tunables::desperate_relief() * i32::from(is_desperate(node.window.alpha));
            }
            reduction -= context.history(self.history, node.position, played)
                / tunables::history_per_reduction();
        }
        (reduction / PLY).max(0)
    }
}

/// A check that must be taken leaves the opponent no say, so near the horizon it costs no depth.
#[inline(always)]
pub fn check_extension(node: &Node, child: &Position) -> i32 {
    let is_offered_check =
        !node.position.must_capture() && child.in_check() && child.must_capture();
    i32::from(is_offered_check && node.depth <= tunables::offered_check_depth())
}

/// Whether a search a few plies too short cleared beta by much. That needs no evaluation, so it is
/// the one cut that a forced node has.
#[inline(always)]
fn is_settled_by_shallower_search(node: &Node) -> bool {
    node.entry.is_some_and(|entry| {
        let missing_plies = (node.depth - entry.depth).max(1);
        entry.bound != Bound::Upper
            && entry.depth > 0
            && missing_plies <= tunables::shallow_bound_plies()
            && entry.score - tunables::shallow_bound_margin() * missing_plies >= node.window.beta
            && !entry.score.is_mate()
            && !is_desperate(-node.window.beta)
    })
}

/// Whether a side that can expect `score` has nothing to lose.
#[inline(always)]
fn is_desperate(score: Score) -> bool {
    score.0 < -tunables::desperation() && !score.is_mate()
}

/// Whether a quiet move must be searched however bad it looks. Sacrifices cannot be declined, so a
/// lead in material is no protection: they can drag the leader into a mate or a stalemate.
#[inline(always)]
pub fn is_dangerous(
    position: &Position,
    context: &QuietContext,
    alpha: Score,
    quiet: Move,
) -> bool {
    // While one of its men is attacked, nearly any move is a sacrifice.
    let is_attacked = || (context.threats & position.side(position.turn())).is_occupied();
    is_desperate(alpha) && (context.is_offer(quiet) || is_attacked())
        || context.checks.are_reached_by(position, quiet)
}

/// In 1024ths of a ply, for the move that follows `searched` others.
#[inline(always)]
pub fn late_move_reduction(depth: i32, searched: i32) -> i32 {
    /// 64 × log2(n), as a line through each doubling. In integers, every platform searches alike.
    const LOG2: [i32; 64] = {
        let (mut logarithms, mut n) = ([0; 64], 1i32);
        while n < 64 {
            logarithms[n as usize] = 64 * (n.ilog2() as i32 - 1) + (n << 6 >> n.ilog2());
            n += 1;
        }
        logarithms
    };
    let product = LOG2[depth.clamp(0, 63) as usize] * LOG2[(searched + 1).clamp(0, 63) as usize];
    tunables::reduction_base() + tunables::reduction_growth() * product / 8192
}
