//! When a search ends.

use std::time::Duration;

/// Far slower than any engine: it only bounds the wait for a search with no clock.
const SLOWEST_NODES_PER_SECOND: u64 = 10_000;

/// When a search ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// After this long.
    MoveTime(Duration),
    /// After this many nodes.
    Nodes(u64),
    /// When its work is done. Nothing hurries it.
    Work {
        /// `None` leaves the amount of work to the engine.
        depth: Option<u32>,
        /// The time that it is told it has, where the protocol wants one.
        clock: Duration,
    },
    /// When it is told to stop.
    Endless,
}

impl Limit {
    pub(crate) fn go_command(self) -> String {
        match self {
            Self::MoveTime(time) | Self::Work { depth: None, clock: time } => {
                format!("go movetime {}", time.as_millis().max(1))
            }
            Self::Nodes(nodes) => format!("go nodes {nodes}"),
            Self::Work { depth: Some(plies), .. } => format!("go depth {plies}"),
            Self::Endless => "go infinite".to_owned(),
        }
    }

    /// When the move is due.
    pub(crate) fn allowance(self) -> Duration {
        match self {
            Self::MoveTime(time) | Self::Work { clock: time, .. } => time,
            Self::Nodes(nodes) => Duration::from_secs(nodes / SLOWEST_NODES_PER_SECOND),
            Self::Endless => Duration::ZERO,
        }
    }
}
