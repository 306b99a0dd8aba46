//! XBoard's time controls.

use std::time::Duration;

use crate::search::{Limits, TimeLeft};

/// Longer times are cut to this, so that no sum of them overflows.
const LONGEST_SECONDS: f64 = 1e9;

pub struct Clock {
    /// 0 if the base time is for the whole game.
    moves_per_period: u32,
    base: Duration,
    increment: Duration,
    /// Set by `st`, and then used in place of the clock.
    per_move: Option<Duration>,
    remaining: Duration,
    /// The game's length when the control began.
    first_ply: usize,
    pub depth: Option<i32>,
}

impl Default for Clock {
    /// XBoard's own default: 40 moves in 5 minutes.
    fn default() -> Self {
        let base = Duration::from_secs(300);
        Self {
            moves_per_period: 40,
            base,
            increment: Duration::ZERO,
            per_move: None,
            remaining: base,
            first_ply: 0,
            depth: None,
        }
    }
}

/// A number of `unit_seconds`; negative counts as none.
fn duration(number: &str, unit_seconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(
        (number.parse::<f64>().ok()? * unit_seconds).clamp(0.0, LONGEST_SECONDS),
    )
    .ok()
}

impl Clock {
    /// `level MOVES MINUTES[:SECONDS] INCREMENT`
    pub fn set_level(&mut self, arguments: &str, ply: usize) -> Option<()> {
        let [moves, base, increment] = arguments.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        // The protocol reserves what follows the time for later periods.
        let base =
            base.split(|symbol: char| !symbol.is_ascii_digit() && !":.".contains(symbol)).next()?;
        let (minutes, seconds) = base.split_once(':').unwrap_or((base, "0"));
        let base = duration(minutes, 60.0)? + duration(seconds, 1.0)?;
        let (moves_per_period, increment) = (moves.parse().ok()?, duration(increment, 1.0)?);
        *self = Self {
            moves_per_period,
            base,
            increment,
            per_move: None,
            remaining: base,
            first_ply: ply,
            ..*self
        };
        Some(())
    }

    /// `st SECONDS`
    pub fn set_per_move(&mut self, seconds: &str) -> Option<()> {
        duration(seconds, 1.0).map(|time| self.per_move = Some(time))
    }

    /// `time CENTISECONDS`
    pub fn set_remaining(&mut self, centiseconds: &str) -> Option<()> {
        duration(centiseconds, 0.01).map(|time| self.remaining = time)
    }

    pub fn new_game(&mut self) {
        (self.remaining, self.first_ply, self.depth) = (self.base, 0, None);
    }

    /// Keeps the clock after the engine's move at `ply`, for pondering and for people who send no `time`.
    pub fn spend(&mut self, used: Duration, ply: usize) {
        let new_period = if self.moves_to_go(ply) == Some(1) { self.base } else { Duration::ZERO };
        self.remaining = self.remaining.saturating_sub(used) + self.increment + new_period;
    }

    fn moves_to_go(&self, ply: usize) -> Option<u32> {
        let played = (ply.saturating_sub(self.first_ply) / 2) as u32;
        Some(self.moves_per_period - played.checked_rem(self.moves_per_period)?)
    }

    /// The limits for the engine's move at `ply`.
    pub fn limits(&self, ply: usize, overhead: Duration) -> Limits {
        let clock = TimeLeft {
            remaining: self.remaining,
            increment: self.increment,
            moves_to_go: self.moves_to_go(ply),
        };
        Limits {
            depth: self.depth,
            // Unlike UCI's `movetime`, exceeding `st` loses the game.
            move_time: self.per_move.map(|time| (time * 19 / 20).saturating_sub(overhead)),
            clock: self.per_move.is_none().then_some(clock),
            ..Limits::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time_left(clock: &Clock, ply: usize) -> (u128, u128, Option<u32>) {
        let left = clock.limits(ply, Duration::ZERO).clock.unwrap();
        (left.remaining.as_millis(), left.increment.as_millis(), left.moves_to_go)
    }

    #[test]
    fn each_command_has_its_own_unit() {
        let mut clock = Clock::default();
        clock.set_level("0 4:57 3.0", 0).unwrap();
        assert_eq!(time_left(&clock, 0), (297_000, 3000, None));
        clock.set_remaining("150").unwrap();
        assert_eq!(time_left(&clock, 0).0, 1500);
        clock.set_remaining("-3").unwrap();
        assert_eq!(time_left(&clock, 0).0, 0);
        clock.set_per_move("2").unwrap();
        assert_eq!(clock.limits(0, Duration::ZERO).move_time, Some(Duration::from_millis(1900)));
        assert_eq!(clock.set_per_move("NaN"), None);
    }

    #[test]
    fn a_period_repeats() {
        let mut clock = Clock::default();
        clock.set_level("40 1 0", 0).unwrap();
        assert_eq!(
            [0, 1, 78, 79, 80].map(|ply| time_left(&clock, ply).2.unwrap()),
            [40, 40, 1, 1, 40]
        );
        clock.spend(Duration::from_secs(50), 78);
        assert_eq!(time_left(&clock, 80).0, 70_000);
    }
}
