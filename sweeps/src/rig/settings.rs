//! The settings that all measurements share, with their limits.

use std::time::Duration;

use arbiter::{Book, StartPosition};
use serde::{Deserialize, Serialize};

use crate::Error;

pub(crate) const MOST_POSITIONS: usize = 1000;
pub(crate) const MOVETIME_MS: (u32, u32) = (10, 3_600_000);
const LONGEST_RUN_SECONDS: f64 = 86_400.0;

/// Measure until every ratio is precise enough, or the time is up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    /// Half the width of a ratio's 95% interval, as a share of the ratio.
    pub precision: f64,
    /// The time for the whole run.
    pub max_seconds: f64,
}

/// What is searched unless other positions are given.
pub fn middlegames() -> Vec<StartPosition> {
    Book::parse(include_str!("positions.epd")).positions
}

/// The value that `options` give `name` last.
pub(crate) fn option<'a>(options: &'a [(String, String)], name: &str) -> Option<&'a str> {
    let set = options.iter().rfind(|(option, _)| option.trim().eq_ignore_ascii_case(name));
    set.map(|(_, value)| value.trim())
}

pub(crate) fn check_times(goal: Option<Goal>, timeout: Duration) -> Result<(), Error> {
    if let Some(goal) = goal {
        within("--precision in percent", goal.precision * 100.0, (0.01, 50.0))?;
        within("--max-time in seconds", goal.max_seconds, (0.1, LONGEST_RUN_SECONDS))?;
    }
    within("--timeout in milliseconds", timeout.as_millis(), (1, MOVETIME_MS.1.into()))
}

pub(crate) fn within<T: PartialOrd + std::fmt::Display>(
    what: &str,
    value: T,
    (low, high): (T, T),
) -> Result<(), Error> {
    if low <= value && value <= high {
        return Ok(());
    }
    Err(Error::Setting(format!("{what} must be from {low} to {high}, not {value}")))
}

#[cfg(test)]
mod tests {
    use shakmaty::fen::Fen;
    use shakmaty::{CastlingMode, Chess, Position};

    use super::*;

    #[test]
    fn the_embedded_positions_leave_the_engine_a_free_choice() {
        let positions = middlegames();
        assert_eq!(positions.len(), 5);
        for position in positions {
            let fen: Fen = position.to_string().parse().unwrap();
            let board: Chess = fen.into_position(CastlingMode::Standard).unwrap();
            assert!(
                board.capture_moves().is_empty() && board.legal_moves().len() > 20,
                "{position}"
            );
        }
    }
}
