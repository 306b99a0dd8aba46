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
    /// At this depth. The move is due within the launch's patience.
    Depth(u32),
}

impl Limit {
    pub(crate) fn go_command(self) -> String {
        match self {
            Self::MoveTime(time) => format!("go movetime {}", time.as_millis().max(1)),
            Self::Nodes(nodes) => format!("go nodes {nodes}"),
            Self::Depth(plies) => format!("go depth {plies}"),
        }
    }

    /// When the move is due.
    pub(crate) fn allowance(self) -> Duration {
        match self {
            Self::MoveTime(time) => time,
            Self::Nodes(nodes) => Duration::from_secs(nodes / SLOWEST_NODES_PER_SECOND),
            Self::Depth(_) => Duration::ZERO,
        }
    }
}
