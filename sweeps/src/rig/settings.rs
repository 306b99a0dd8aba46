//! The settings that all measurements share, with their limits.

use std::time::Duration;

use arbiter::{Book, EngineSpec, Opening};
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
pub fn middlegames() -> Vec<Opening> {
    Book::parse(include_str!("positions.epd")).openings().collect()
}

/// Middlegames that are reached by moves from the start, which any engine can be given.
pub(crate) fn played_middlegames() -> Vec<Opening> {
    Book::parse(include_str!("openings.pgn")).openings().collect()
}

/// Swaps the built-in FENs for as many played middlegames, unless all the engines take FENs.
pub(crate) fn reachable(positions: Vec<Opening>, all_take_fens: bool) -> Vec<Opening> {
    match !all_take_fens && middlegames().starts_with(&positions) {
        true => played_middlegames()[..positions.len()].to_vec(),
        false => positions,
    }
}

/// As a run records them.
pub(crate) fn fens(positions: &[Opening]) -> Vec<String> {
    positions.iter().map(|opening| opening.position().to_string()).collect()
}

pub(crate) fn check_words(engine: &EngineSpec) -> Result<(), Error> {
    if engine.time_control.is_none() && !engine.ponder {
        return Ok(());
    }
    let cause = "tc=, st=, nodes= and ponder= are for games; here every search has the same limit, \
        such as --movetime";
    Err(Error::Setting(cause.to_owned()))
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
        let positions = fens(&[middlegames(), played_middlegames()].concat());
        assert_eq!(positions.len(), 10);
        for position in positions {
            let fen: Fen = position.parse().unwrap();
            let board: Chess = fen.into_position(CastlingMode::Standard).unwrap();
            assert!(
                board.capture_moves().is_empty() && board.legal_moves().len() > 20,
                "{position}"
            );
        }
    }
}
