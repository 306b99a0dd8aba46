//! Makes a book: random walks under the rule, kept when an engine finds them level.

use std::collections::HashSet;

use shakmaty::{Chess, Color, Position};

use crate::proof::proves_mate;
use crate::{EngineError, Limit, Opening, UciEngine, rules};

/// So many walks in a row without a new position mean that there are no more to find.
const FRUITLESS_WALK_LIMIT: u32 = 5000;

/// What a book's positions must be.
#[derive(Clone, Debug)]
pub struct BookRecipe {
    /// The same seed and engine give the same book.
    pub seed: u64,
    /// The random moves to play, counting each side's. Captures that are then due are played too.
    pub plies: u32,
    /// The search that scores each position.
    pub nodes: u64,
    /// Smaller searches that come first. Most walks fail one, which spares them the full search.
    pub screening_nodes: Vec<u64>,
    /// The largest score, for either side, that counts as balanced.
    pub max_centipawns: u32,
    /// The size of the search for a forced mate by each side. With 0 there is none.
    pub proof_nodes: usize,
}

impl Default for BookRecipe {
    fn default() -> Self {
        let (screening_nodes, proof_nodes) = (Vec::new(), 0);
        Self { seed: 1, plies: 8, nodes: 20_000, screening_nodes, max_centipawns: 60, proof_nodes }
    }
}

impl BookRecipe {
    /// Distinct, balanced openings with no capture due. It ends when it finds no more.
    pub fn openings(
        &self,
        engine: &mut UciEngine,
    ) -> impl Iterator<Item = Result<Opening, EngineError>> {
        let mut random = fastrand::Rng::with_seed(self.seed);
        let mut seen = HashSet::new();
        std::iter::from_fn(move || {
            (0..FRUITLESS_WALK_LIMIT).find_map(|_| {
                let game = self.walk(&mut random)?;
                seen.insert(rules::repetition_key(&game.position)).then_some(())?;
                let opening = Opening { start: game.start, moves: game.moves };
                self.keep_if_balanced(opening, engine).transpose()
            })
        })
    }

    fn walk(&self, random: &mut fastrand::Rng) -> Option<rules::Game> {
        let mut game = rules::Game::new(&Chess::default());
        while game.ending().is_none() {
            let moves = rules::legal_moves(&game.position);
            let is_quiet = !moves[0].is_capture() && !game.position.is_check();
            if is_quiet && game.moves.len() >= self.plies as usize {
                return Some(game);
            }
            game.play(moves[random.u32(..moves.len() as u32) as usize]);
        }
        None
    }

    /// The opening, if every search finds it level and no mate is proved.
    pub fn keep_if_balanced(
        &self,
        opening: Opening,
        engine: &mut UciEngine,
    ) -> Result<Option<Opening>, EngineError> {
        for &nodes in self.screening_nodes.iter().chain([&self.nodes]) {
            engine.new_game()?;
            let score = engine.search(&opening.position(), Limit::Nodes(nodes))?.score;
            let score = score.ok_or(EngineError::Unsupported("reports no score".to_owned()))?;
            if score.centipawns().abs() > self.max_centipawns.into() {
                return Ok(None);
            }
        }
        let position = opening.position().0;
        let mates = |side| proves_mate(&position, side, self.proof_nodes);
        Ok((!Color::ALL.into_iter().any(mates)).then_some(opening))
    }
}
