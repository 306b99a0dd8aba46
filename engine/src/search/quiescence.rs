//! The search beyond the horizon, until no capture is due.

use super::node::{Best, Window};
use super::picker::{Picker, QuietContext, exchange, is_forced};
use super::tunables;
use super::worker::Worker;
use crate::board::{Bitboard, Move, Position, Role};
use crate::score::Score;
use crate::simd::Isa;

impl<I: Isa> Worker<'_, I> {
    #[inline]
    pub fn quiesce<const PV: bool>(
        &mut self,
        position: &Position,
        window: Window,
        ply: usize,
        at_horizon: bool,
    ) -> Score {
        self.isa.enter(
            #[inline(always)]
            move || {
                if PV {
                    self.clear_line(ply);
                    self.selective_depth = self.selective_depth.max(ply);
                }
                if let Some(score) = self.trivial_score(position, ply) {
                    return score;
                }
                let entry = self.table.probe(position.key(), ply);
                if let Some(entry) = entry
                    && !PV
                    && entry.settles(window.beta)
                {
                    return entry.score;
                }

                let mut picker = Picker::new(entry.map_or(Move::NONE, |entry| entry.best));
                let mut context = QuietContext::UNUSED;
                let mut standing = Score::mated_at(ply);
                // No stand-pat: the side to move cannot decline a capture, or ignore a check.
                if !position.in_check()
                    && (!is_forced(position) || tunables::ablate_stand_pat() != 0)
                {
                    standing = self.evaluate(position);
                    let with_offers = at_horizon && tunables::quiescence_offers() != 0;
                    let tries_quiets =
                        !is_forced(position) && (with_offers || may_promote(position));
                    if standing >= window.beta || !tries_quiets && !position.must_capture() {
                        return standing;
                    }
                    if tries_quiets {
                        picker.add_winning_quiets(position, with_offers);
                    }
                }
                if position.must_capture() {
                    picker.add_captures(position, self.history);
                }
                if position.in_check() && !is_forced(position) {
                    context = self.quiet_context(position, ply);
                    picker.add_quiets();
                }

                let best = self.quiesce_moves::<PV>(
                    position,
                    window,
                    ply,
                    standing,
                    &mut picker,
                    &context,
                );
                if !self.job.is_halted() {
                    self.table.store(position.key(), ply, best.entry(window.beta, 0));
                }
                best.score
            },
        )
    }

    /// `standing` is the score that the mover has without any of the picker's moves.
    #[inline(always)]
    fn quiesce_moves<const PV: bool>(
        &mut self,
        position: &Position,
        mut window: Window,
        ply: usize,
        standing: Score,
        picker: &mut Picker,
        context: &QuietContext,
    ) -> Best {
        let mut best = Best { score: standing, played: Move::NONE };
        window.alpha = window.alpha.max(standing);
        let mut searched = 0;
        while let Some(candidate) = picker.next(position, self.history, context) {
            // Once some move is known not to lose, those that are unlikely to be better can go.
            if searched > 0 && !best.score.is_loss() {
                if !candidate.is_capture() && searched >= 2 {
                    break;
                }
                if searched >= tunables::quiescence_captures() && exchange(position, candidate) < 0
                {
                    continue;
                }
            }
            let mut child = position.clone();
            self.make(position, &mut child, candidate, ply);
            self.count_quiescence_node();
            let score = -self.quiesce::<PV>(&child, window.flipped(), ply + 1, false);
            self.unmake();
            searched += 1;

            best.score = best.score.max(score);
            if score > window.alpha {
                (best.played, window.alpha) = (candidate, score);
                if PV {
                    self.extend_line(ply, candidate);
                }
                if score >= window.beta {
                    break;
                }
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
