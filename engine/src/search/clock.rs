//! How long to think.

use std::time::Duration;

use super::{Limits, tunables};

/// The time for one move.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    /// What a move of ordinary difficulty deserves. Checked between iterations.
    target: Option<Duration>,
    /// Where the search is cut off.
    pub maximum: Option<Duration>,
}

impl Budget {
    /// `overhead` is what each move loses between the engine and the clock.
    pub fn new(limits: &Limits, overhead: Duration) -> Self {
        let Some(clock) = limits.clock else {
            return Self { target: None, maximum: limits.move_time };
        };
        let usable = clock.remaining.saturating_sub(overhead);
        let planned = tunables::planned_moves() as u32;
        let moves = clock.moves_to_go.map_or(planned, |moves| moves.clamp(1, planned));
        // Without an increment, each later move needs its overhead from what is left now.
        let reserve = overhead.saturating_sub(clock.increment) * (moves - 1);
        let share = usable.saturating_sub(reserve).max(usable / 8) / moves;
        let share = share + clock.increment * 3 / 4;
        let maximum =
            (share * 3).min(usable * 2 / 3).min(limits.move_time.unwrap_or(Duration::MAX));
        Self { target: Some((share * 3 / 5).min(maximum)), maximum: Some(maximum) }
    }

    /// Whether another iteration is worth starting. A best move that took nearly all the effort has
    /// no close rival, and with only one legal move there is nothing to decide.
    pub fn wants_more(&self, elapsed: Duration, best_move_effort: f64, legal_moves: usize) -> bool {
        self.target.is_none_or(|target| {
            legal_moves > 1
                && elapsed < target.mul_f64(2.0 - 1.5 * best_move_effort.clamp(0.0, 1.0))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::TimeLeft;

    fn budget(remaining_ms: u64, increment_ms: u64, moves_to_go: Option<u32>) -> Budget {
        let [remaining, increment] = [remaining_ms, increment_ms].map(Duration::from_millis);
        let clock = Some(TimeLeft { remaining, increment, moves_to_go });
        Budget::new(&Limits { clock, ..Limits::default() }, Duration::from_millis(10))
    }

    #[test]
    fn no_move_may_use_the_whole_clock() {
        for remaining in [0, 5, 205, 60_000] {
            for (increment, moves) in [(0, None), (0, Some(1)), (0, Some(0)), (90_000, Some(1))] {
                let maximum = budget(remaining, increment, moves).maximum.unwrap();
                assert!(maximum <= Duration::from_millis(remaining.saturating_sub(10)) * 2 / 3);
            }
        }
    }

    #[test]
    fn a_lone_move_is_played_at_once() {
        assert!(budget(60_000, 0, None).wants_more(Duration::ZERO, 1.0, 2));
        assert!(!budget(60_000, 0, None).wants_more(Duration::ZERO, 1.0, 1));
    }
}
