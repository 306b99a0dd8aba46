//! Counts that describe a search tree.

use crate::board::{CaptureTest, Position};

/// What the nodes of some searches were like. A node is one move made on the board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TreeShape {
    /// All nodes. Each takes one capture test.
    pub nodes: u64,
    /// Nodes at which a capture is due.
    pub forced_nodes: u64,
    /// Forced nodes with one legal move.
    pub single_reply_nodes: u64,
    /// Moves made by the quiescence search.
    pub quiescence_nodes: u64,
    /// Runs of the network.
    pub evaluations: u64,
    /// Capture tests settled by a capture by an unpinned piece.
    pub unpinned_captures: u64,
    /// Capture tests settled by the stored en passant square.
    pub en_passant_captures: u64,
    /// Capture tests settled because nothing is attacked or pinned.
    pub nothing_attacked: u64,
    /// Capture tests that had to try the king's captures.
    pub king_walks: u64,
    /// Capture tests that had to walk the pins.
    pub pin_walks: u64,
}

impl TreeShape {
    #[cold]
    pub(super) fn count_node(&mut self, position: &Position) {
        self.nodes += 1;
        self.forced_nodes += u64::from(position.must_capture());
        self.single_reply_nodes +=
            u64::from(position.must_capture() && position.legal_moves().len() == 1);
        *match position.capture_test() {
            CaptureTest::UnpinnedCapture => &mut self.unpinned_captures,
            CaptureTest::EnPassant => &mut self.en_passant_captures,
            CaptureTest::NothingAttacked => &mut self.nothing_attacked,
            CaptureTest::KingWalk(_) => &mut self.king_walks,
            CaptureTest::PinWalk(_) => &mut self.pin_walks,
        } += 1;
    }
}
