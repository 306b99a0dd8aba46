//! Time controls, as typed: `5+0.05`, `40/60`, `st=0.1`, `nodes=5000`.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

const LONGEST_SECONDS: f64 = 1e6;
const MOST_NODES: u64 = 1_000_000_000_000;

/// How long an engine may think.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum TimeControl {
    /// A chess clock.
    Clock {
        /// The moves after which `base` is added again.
        period_moves: Option<u32>,
        /// The time at the start.
        base: Duration,
        /// Added after each move.
        increment: Duration,
    },
    /// The same time for every move.
    MoveTime(Duration),
    /// The same number of nodes for every move.
    Nodes(u64),
}

/// Why a text is not a time control.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not a time control; write seconds as in 5+0.05, 1:30+1, 40/60 or st=0.1, or nodes=5000"
)]
pub struct ParseTimeControlError(String);

impl FromStr for TimeControl {
    type Err = ParseTimeControlError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        parse(text.trim()).ok_or_else(|| ParseTimeControlError(text.to_owned()))
    }
}

fn parse(text: &str) -> Option<TimeControl> {
    let positive = |time: &Duration| !time.is_zero();
    match text.split_once('=') {
        Some(("nodes", nodes)) => {
            nodes.parse().ok().filter(|n| (1..=MOST_NODES).contains(n)).map(TimeControl::Nodes)
        }
        Some(("st", time)) => seconds(time).filter(positive).map(TimeControl::MoveTime),
        Some(_) => None,
        None => {
            let (period_moves, clock) = match text.split_once('/') {
                Some((moves, clock)) => (Some(moves.parse().ok().filter(|&n| n > 0)?), clock),
                None => (None, text),
            };
            let (base, increment) = clock.split_once('+').unwrap_or((clock, "0"));
            let base = seconds(base).filter(positive)?;
            Some(TimeControl::Clock { period_moves, base, increment: seconds(increment)? })
        }
    }
}

/// `90`, `0.05` or `1:30`, to the millisecond.
fn seconds(text: &str) -> Option<Duration> {
    let (minutes, seconds) = text.trim().split_once(':').unwrap_or(("0", text.trim()));
    let seconds = seconds.parse::<f64>().ok().filter(|seconds| *seconds >= 0.0)?;
    let total = f64::from(minutes.parse::<u32>().ok()?) * 60.0 + seconds;
    (total <= LONGEST_SECONDS).then(|| Duration::from_millis((total * 1000.0).round() as u64))
}

pub(crate) fn in_seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1000.0
}

impl fmt::Display for TimeControl {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Clock { period_moves, base, increment } => {
                if let Some(moves) = period_moves {
                    write!(out, "{moves}/")?;
                }
                write!(out, "{}", in_seconds(base))?;
                if increment.is_zero() { Ok(()) } else { write!(out, "+{}", in_seconds(increment)) }
            }
            Self::MoveTime(time) => write!(out, "st={}", in_seconds(time)),
            Self::Nodes(nodes) => write!(out, "nodes={nodes}"),
        }
    }
}

impl TryFrom<String> for TimeControl {
    type Error = ParseTimeControlError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<TimeControl> for String {
    fn from(control: TimeControl) -> Self {
        control.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_print_as_they_are_typed() {
        for text in ["5+0.05", "0.2+0.002", "40/60", "40/4.5+1", "st=0.1", "nodes=5000"] {
            assert_eq!(text.parse::<TimeControl>().unwrap().to_string(), text);
        }
        assert_eq!("1:30+0".parse::<TimeControl>().unwrap().to_string(), "90");
    }

    #[test]
    fn nonsense_is_refused() {
        for text in ["", "0", "-5", "5+-1", "0/60", "inf", "nan", "1e99", "nodes=0", "5+0,05"] {
            assert!(text.parse::<TimeControl>().is_err(), "{text}");
        }
    }
}
