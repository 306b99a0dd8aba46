//! How long to think.

use std::time::Duration;

use super::{Limits, TimeLeft, tunables};
use crate::score::Score;

/// A few milliseconds.
const LONE_MOVE_NODES: u64 = 10_000;
/// However long the game has been, the overhead of this many more moves is kept in hand.
const MOVES_TO_SURVIVE: u32 = 80;

/// What a finished iteration says about the worth of another.
#[derive(Clone, Copy)]
pub struct Outlook {
    pub score: Score,
    /// That of the iteration before, if there was one.
    pub earlier_score: Option<Score>,
    /// The best move's share of the nodes.
    pub best_move_effort: f64,
}

impl Outlook {
    /// The multiple of an ordinary move's time that this move deserves.
    fn difficulty(&self) -> f64 {
        // A best move that took nearly all the effort has no close rival.
        let rivalry = 2.0 - 1.5 * self.best_move_effort.clamp(0.0, 1.0);
        let lead = f64::from(self.score.0.abs()) / f64::from(tunables::critical_score());
        let stake = lead.min((3.0 - lead) / 2.0).max(0.0);
        let (level, critical) = (tunables::level_time_percent(), tunables::critical_time_percent());
        let for_stake = (f64::from(level) + stake * f64::from(critical - level)) / 100.0;
        let fall = self.earlier_score.map_or(0, |earlier| (earlier.0 - self.score.0).clamp(0, 100));
        let for_fall = 1.0 + f64::from(fall * tunables::falling_time_percent()) / 10_000.0;
        rivalry * for_stake * for_fall
    }
}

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
        let (moves, moves_to_survive) = horizon(&clock, overhead);
        // Without an increment, each later move needs its overhead from what is left now.
        let reserve = overhead.saturating_sub(clock.increment) * (moves_to_survive - 1);
        let share = usable.saturating_sub(reserve).max(usable / 8) / moves;
        let share = share + percent(clock.increment, tunables::increment_percent());
        // Hard moves drain a clock until its increment balances this cap. What is left then must
        // outlast a stall of the machine.
        let cap = if clock.moves_to_go.is_some() { usable * 2 / 3 } else { usable / 4 };
        let maximum = percent(share, tunables::maximum_time_percent())
            .min(cap)
            .min(limits.move_time.unwrap_or(Duration::MAX));
        Self {
            target: Some(percent(share, tunables::target_time_percent()).min(maximum)),
            maximum: Some(maximum),
        }
    }

    /// Whether another iteration is worth starting.
    pub fn wants_more(&self, elapsed: Duration, outlook: Outlook) -> bool {
        self.target.is_none_or(|target| elapsed < target.mul_f64(outlook.difficulty()))
    }

    /// With one legal move there is nothing to decide, but a GUI may adjudicate by its score.
    pub fn wants_more_for_lone_move(&self, elapsed: Duration, nodes: u64) -> bool {
        self.target.is_none_or(|target| nodes < LONE_MOVE_NODES && elapsed < target / 4)
    }
}

fn percent(time: Duration, percent: i32) -> Duration {
    time * percent as u32 / 100
}

/// The moves to spread the clock over, and the moves that it must last for at the least.
fn horizon(clock: &TimeLeft, overhead: Duration) -> (u32, u32) {
    let planned = tunables::planned_moves() as u32;
    match clock.moves_to_go {
        Some(moves) => (moves.clamp(1, planned), moves.clamp(1, MOVES_TO_SURVIVE)),
        None if clock.increment > overhead => (planned, planned),
        None => (tunables::sudden_death_moves() as u32, MOVES_TO_SURVIVE),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
    fn a_minute_lasts_for_300_moves_and_most_of_it_goes_to_the_first_40() {
        let mut remaining = Duration::from_secs(60);
        for number in 1..=300 {
            let budget = budget(remaining.as_millis() as u64, 0, None);
            let used = if number % 5 == 0 { budget.maximum } else { budget.target };
            let charged = used.unwrap() + Duration::from_millis(2);
            assert!(charged < remaining, "move {number} loses on time");
            remaining -= charged;
            assert!(number != 40 || (4..15).contains(&remaining.as_secs()), "{remaining:?}");
        }
    }

    #[test]
    fn a_run_of_hard_moves_leaves_three_increments_in_hand() {
        let mut remaining = 2000;
        for _ in 0..200 {
            remaining -= budget(remaining, 20, None).maximum.unwrap().as_millis() as u64;
            assert!(remaining >= 60, "{remaining} ms");
            remaining += 20;
        }
    }

    #[test]
    fn a_game_in_the_balance_and_a_falling_score_get_more_time() {
        let difficulty = |earlier, score| {
            let (score, earlier_score) = (Score(score), Some(Score(earlier)));
            Outlook { score, earlier_score, best_move_effort: 0.5 }.difficulty()
        };
        let level = difficulty(0, 0);
        assert!(difficulty(200, 200) > 1.5 * level);
        assert_eq!(difficulty(-200, -200), difficulty(200, 200));
        assert_eq!(difficulty(-60, 0), level);
        assert_eq!(difficulty(900, 900), level);
        assert!(difficulty(60, 0) > 1.3 * level);
    }

    #[test]
    fn a_lone_move_gets_a_short_search() {
        let budget = budget(60_000, 0, None);
        assert!(budget.wants_more_for_lone_move(Duration::ZERO, 100));
        assert!(!budget.wants_more_for_lone_move(Duration::ZERO, LONE_MOVE_NODES));
    }
}
