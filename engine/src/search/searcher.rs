//! A deterministic search on the calling thread, for self-play and benchmarks.

use std::sync::Arc;
use std::time::Duration;

use super::worker::Workspace;
use super::{Job, Limits, Memory, OutOfMemory, Resources, TreeShape};
use crate::board::{Game, Move};
use crate::nnue::Network;
use crate::score::Score;
use crate::simd::InstructionSet;

/// The result of a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// `None` if there is no legal move.
    pub best: Option<Move>,
    /// The score for the side to move.
    pub score: Score,
    /// The moves made on the board.
    pub nodes: u64,
}

/// Searches on the calling thread. The same calls always give the same results.
pub struct Searcher {
    code: InstructionSet,
    resources: Resources,
    space: Workspace,
}

impl Searcher {
    /// A searcher with an empty table.
    pub fn new(
        code: InstructionSet,
        network: Arc<Network>,
        hash_mebibytes: usize,
    ) -> Result<Self, OutOfMemory> {
        let (space, memory) = (Workspace::new(&network)?, Arc::new(Memory::new(hash_mebibytes)?));
        let resources =
            Resources { memory, network, lines_wanted: 1, move_overhead: Duration::ZERO };
        Ok(Self { code, resources, space })
    }

    /// Forgets all earlier searches.
    pub fn clear(&mut self) {
        self.resources.memory.clear();
    }

    /// Searches to `depth`.
    pub fn search_depth(&mut self, game: &Game, depth: i32) -> Choice {
        self.search(game, Limits { depth: Some(depth), ..Limits::default() })
    }

    /// Searches until an iteration ends past `nodes`, giving up at ten times that.
    pub fn search_nodes(&mut self, game: &Game, nodes: u64) -> Choice {
        let hard_limit = nodes.saturating_mul(10).max(1000);
        self.search(
            game,
            Limits { soft_nodes: Some(nodes), nodes: Some(hard_limit), ..Limits::default() },
        )
    }

    /// Searches all of `nodes`, unless it reaches the greatest depth first.
    pub fn spend_nodes(&mut self, game: &Game, nodes: u64) -> Choice {
        self.search(game, Limits { nodes: Some(nodes), ..Limits::default() })
    }

    /// From now on, counts the shape of the trees. That slows the search.
    pub fn count_shape(&mut self) {
        self.space.shape = Some(TreeShape::default());
    }

    /// The counts since [`Searcher::count_shape`].
    pub fn shape(&self) -> Option<TreeShape> {
        self.space.shape
    }

    fn search(&mut self, game: &Game, limits: Limits) -> Choice {
        let job = Job::new(game, limits, self.resources.clone(), 1, Box::new(|_| {}));
        self.space.run(self.code, &job, 0, None);
        let report = job.report();
        let line = &report.lines[0];
        Choice { best: line.moves.first().copied(), score: line.score, nodes: report.nodes }
    }
}
