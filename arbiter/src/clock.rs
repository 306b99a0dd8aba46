//! One side's clock.

use std::time::Duration;

use shakmaty::{ByColor, Color, Position};

use crate::rules::Game;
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

/// What a move did to the mover's clock.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// After the move and its increment, if the control is a chess clock.
    pub left: Option<Duration>,
    /// The part of the move's time that was not charged.
    pub given_back: Duration,
}

impl Clock {
    /// The clock of `side` as `game` leaves its opening.
    ///
    /// A period counts as XBoard counts it: by move number, from 1 in the first position that an
    /// engine is sent, through the opening's moves.
    pub fn new(control: TimeControl, game: &Game, side: Color) -> Self {
        let whole_moves = game.position.fullmoves().get() - game.start.fullmoves().get();
        let moves_made =
            whole_moves + u32::from(side.is_white() && game.position.turn().is_black());
        let left =
            if let TimeControl::Clock { base, .. } = control { base } else { Duration::ZERO };
        Self { control, left, moves_made }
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

    /// Of the move that was charged last.
    pub fn timing(&self, given_back: Duration) -> Timing {
        Timing {
            left: matches!(self.control, TimeControl::Clock { .. }).then_some(self.left),
            given_back: if self.is_timed() { given_back } else { Duration::ZERO },
        }
    }

    pub fn charge(&mut self, elapsed: Duration) {
        if let TimeControl::Clock { base, increment, .. } = self.control {
            let new_period = if self.moves_to_go() == Some(1) { base } else { Duration::ZERO };
            self.left = self.left.saturating_sub(elapsed) + increment + new_period;
            self.moves_made += 1;
        }
    }

    /// Takes off time that was used after a move, and so can lose no game at once.
    pub fn deduct(&mut self, overtime: Duration) {
        self.left = self.left.saturating_sub(overtime);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Opening;

    fn game(opening: &str) -> Game {
        opening.parse::<Opening>().unwrap().game()
    }

    #[test]
    fn a_period_counts_the_openings_moves_and_not_the_number_in_a_fen() {
        for (opening, to_go) in [
            ("startpos moves e2e4 e7e6 d2d4", [8, 9]),
            ("4k3/8/8/8/8/8/8/4K2R w - - 0 7", [10, 10]),
            ("4k3/8/8/8/8/8/8/4K2R b - - 0 7", [9, 10]),
        ] {
            let clock = |side| Clock::new("10/1".parse().unwrap(), &game(opening), side);
            assert_eq!(
                [Color::White, Color::Black].map(|it| clock(it).moves_to_go()),
                to_go.map(Some)
            );
        }
    }

    #[test]
    fn a_period_adds_its_time_again_after_its_last_move() {
        let mut clock = Clock::new("2/10+1".parse().unwrap(), &game("startpos"), Color::White);
        let mut seen = Vec::new();
        for _ in 0..3 {
            clock.charge(Duration::from_secs(3));
            seen.push((clock.left.as_secs(), clock.moves_to_go().unwrap()));
        }
        assert_eq!(seen, [(8, 1), (16, 2), (14, 1)]);
    }
}
