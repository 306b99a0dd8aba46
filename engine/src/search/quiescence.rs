//! The search beyond the horizon, until no capture is due.

use super::node::{Best, Window};
use super::picker::{Picker, QuietContext, exchange, is_forced};
use super::tunables;
use super::worker::Worker;
use crate::board::{Bitboard, Move, Position, Role};
use crate::score::Score;
use crate::simd::Isa;

/// What a side scores when each move that there was time to try is mated, and others are left.
const NEARLY_MATED: Score = Score(-3000);

struct QuiescentNode<'a> {
    position: &'a Position,
    window: Window,
    ply: usize,
    past_horizon: i32,
    /// The score that the mover has without any of the moves to be searched.
    standing: Score,
}

impl<I: Isa> Worker<'_, I> {
    /// The score of a position `past_horizon` plies beyond the main search's depth.
    #[inline]
    pub fn quiesce<const PV: bool>(
        &mut self,
        position: &Position,
        window: Window,
        ply: usize,
        past_horizon: i32,
    ) -> Score {
        self.isa.enter(
            #[inline(always)]
            move || {
                let height = self.moves.height();
                let score = self.quiesce_node::<PV>(position, window, ply, past_horizon);
                self.moves.unwind(height);
                score
            },
        )
    }

    #[inline(always)]
    fn quiesce_node<const PV: bool>(
        &mut self,
        position: &Position,
        window: Window,
        ply: usize,
        past_horizon: i32,
    ) -> Score {
        if PV {
            self.clear_line(ply);
            self.selective_depth = self.selective_depth.max(ply);
        }
        if let Some(score) = self.trivial_score(position, ply) {
            return score;
        }

        // No stand-pat: the side to move cannot decline a capture, or ignore a check.
        let may_stand =
            !position.in_check() && (!is_forced(position) || tunables::ablate_stand_pat() != 0);
        if may_stand && position.is_bare_stalemate() {
            return Score::DRAW;
        }
        let standing = if may_stand { self.evaluate(position, ply) } else { Score::mated_at(ply) };
        let mut picker = Picker::with_captures(&mut self.moves, position);

        // Deeper in, a trip to memory costs more than the search that it could save.
        let uses_table = past_horizon == 0 && picker.single_reply(&self.moves, position).is_none();
        let entry = if uses_table { self.probe(position, ply) } else { None };
        if let Some(entry) = entry
            && !PV
            && entry.settles(window.beta)
        {
            return entry.score;
        }
        let promotes = may_stand && !is_forced(position) && may_promote(position);
        if standing >= window.beta || may_stand && !promotes && !position.must_capture() {
            return standing;
        }

        picker.order(
            &mut self.moves,
            position,
            self.history,
            entry.map_or(Move::NONE, |entry| entry.best),
        );
        let mut context = QuietContext::UNUSED;
        if promotes {
            picker.add_safe_queenings(&mut self.moves, position);
        } else if position.in_check() && !is_forced(position) {
            context = self.quiet_context(position, ply);
            picker.add_quiets();
        }
        let node = QuiescentNode { position, window, ply, past_horizon, standing };
        let best = self.quiesce_moves::<PV>(node, &mut picker, &context);
        if uses_table && !self.job.is_halted() {
            self.table.store(position.key(), ply, best.entry(window.beta, 0));
        }
        best.score
    }

    #[inline(always)]
    fn quiesce_moves<const PV: bool>(
        &mut self,
        node: QuiescentNode,
        picker: &mut Picker,
        context: &QuietContext,
    ) -> Best {
        let QuiescentNode { position, mut window, ply, past_horizon, standing } = node;
        // With no stand-pat to cut them short, lines of many captures would grow without bound.
        let breadth = match past_horizon / tunables::quiescence_narrowing() {
            0 if position.must_capture() => i32::MAX,
            0 | 1 => 2,
            _ => 1,
        };
        if past_horizon == 0 {
            self.last_quiescence_node = self.nodes + tunables::quiescence_nodes() as u64;
        }
        let mut best = Best { score: standing, played: Move::NONE };
        window.alpha = window.alpha.max(standing);
        let mut searched = 0;
        while let Some(candidate) = picker.next(&mut self.moves, position, self.history, context) {
            // Among many queens most lines end in mate, and then nothing else bounds the tree.
            if searched > 0 && self.nodes >= self.last_quiescence_node {
                best.score = if best.score.is_loss() { NEARLY_MATED } else { best.score };
                break;
            }
            // Once some move is known not to lose, those that are unlikely to be better can go.
            if searched > 0 && !best.score.is_loss() {
                if searched >= breadth {
                    break;
                }
                if exchange(position, candidate) < 0 {
                    continue;
                }
            }
            let mut child = position.clone();
            self.make(position, &mut child, candidate, ply, false);
            self.count_quiescence_node();
            let score = -self.quiesce::<PV>(&child, window.flipped(), ply + 1, past_horizon + 1);
            self.unmake();
            searched += 1;

            self.consider::<PV>(&mut best, &mut window, candidate, score, ply);
            if score >= window.beta {
                break;
            }
        }
        best
    }
}

#[inline(always)]
fn may_promote(position: &Position) -> bool {
    let (single, _) =
        position.pawn_pushes(position.turn(), position.pieces(position.turn(), Role::Pawn));
    (single & Bitboard::BACK_RANKS).is_occupied()
}
