//! One side's clock.

use std::time::Duration;

use shakmaty::{ByColor, Color};

use crate::{Limit, TimeControl};

/// Told to use a fixed time, an engine uses all of it and answers after that.
const MOVE_TIME_GRACE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub control: TimeControl,
    /// Zero unless the control is a chess clock.
    pub left: Duration,
    moves_made: u32,
}

impl Clock {
    pub fn new(control: TimeControl) -> Self {
        let left =
            if let TimeControl::Clock { base, .. } = control { base } else { Duration::ZERO };
        Self { control, left, moves_made: 0 }
    }

    /// The clock of side `of` as `viewer` is told it: its own, when the other side has none.
    pub fn shown(clocks: &ByColor<Self>, of: Color, viewer: Color) -> Self {
        clocks[if matches!(clocks[of].control, TimeControl::Clock { .. }) { of } else { viewer }]
    }

    pub fn increment(&self) -> Duration {
        match self.control {
            TimeControl::Clock { increment, .. } => increment,
            _ => Duration::ZERO,
        }
    }

    pub fn moves_to_go(&self) -> Option<u32> {
        let TimeControl::Clock { period_moves, .. } = self.control else { return None };
        period_moves.map(|period| period - self.moves_made % period)
    }

    /// When the next move is due.
    pub fn allowance(&self) -> Duration {
        match self.control {
            TimeControl::Clock { .. } => self.left,
            TimeControl::MoveTime(time) => time + MOVE_TIME_GRACE,
            TimeControl::Nodes(nodes) => Limit::Nodes(nodes).allowance(),
        }
    }

    /// Whether a late move loses.
    pub fn is_timed(&self) -> bool {
        !matches!(self.control, TimeControl::Nodes(_))
    }

    pub fn charge(&mut self, elapsed: Duration) {
        if let TimeControl::Clock { base, increment, .. } = self.control {
            let new_period = if self.moves_to_go() == Some(1) { base } else { Duration::ZERO };
            self.left = self.left.saturating_sub(elapsed) + increment + new_period;
            self.moves_made += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_adds_its_time_again_after_its_last_move() {
        let mut clock = Clock::new("2/10+1".parse().unwrap());
        let mut seen = Vec::new();
        for _ in 0..3 {
            clock.charge(Duration::from_secs(3));
            seen.push((clock.left.as_secs(), clock.moves_to_go().unwrap()));
        }
        assert_eq!(seen, [(8, 1), (16, 2), (14, 1)]);
    }
}
