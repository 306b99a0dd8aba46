//! Makes a book: random walks under the rule, kept when an engine finds them level.

use std::collections::HashSet;

use shakmaty::{Chess, Position};

use crate::{EngineError, Limit, StartPosition, UciEngine, rules};

/// So many walks in a row without a new position mean that there are no more to find.
const FRUITLESS_WALK_LIMIT: u32 = 5000;

/// What a book's positions must be.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BookRecipe {
    /// The same seed and engine give the same book.
    pub seed: u64,
    /// The random moves to play, counting each side's. Captures that are then due are played too.
    pub plies: u32,
    /// The search that scores each position.
    pub nodes: u64,
    /// The largest score, for either side, that counts as balanced.
    pub max_centipawns: u32,
}

impl Default for BookRecipe {
    fn default() -> Self {
        Self { seed: 1, plies: 8, nodes: 20_000, max_centipawns: 60 }
    }
}

impl BookRecipe {
    /// Distinct, balanced positions with no capture due. It ends when it finds no more.
    pub fn positions(
        &self,
        engine: &mut UciEngine,
    ) -> impl Iterator<Item = Result<StartPosition, EngineError>> {
        let mut random = fastrand::Rng::with_seed(self.seed);
        let mut seen = HashSet::new();
        std::iter::from_fn(move || {
            (0..FRUITLESS_WALK_LIMIT).find_map(|_| {
                let position = self.walk(&mut random)?;
                seen.insert(rules::repetition_key(&position)).then_some(())?;
                self.keep_if_balanced(StartPosition(position), engine).transpose()
            })
        })
    }

    fn walk(&self, random: &mut fastrand::Rng) -> Option<Chess> {
        let mut game = rules::Game::new(&Chess::default());
        while game.ending().is_none() {
            let moves = rules::legal_moves(&game.position);
            let is_quiet = !moves[0].is_capture() && !game.position.is_check();
            if is_quiet && game.moves.len() >= self.plies as usize {
                return Some(game.position);
            }
            game.play(moves[random.u32(..moves.len() as u32) as usize]);
        }
        None
    }

    fn keep_if_balanced(
        &self,
        position: StartPosition,
        engine: &mut UciEngine,
    ) -> Result<Option<StartPosition>, EngineError> {
        engine.new_game()?;
        let score = engine.search(&position, Limit::Nodes(self.nodes))?.score;
        let score = score.ok_or(EngineError::Unsupported("reports no score".to_owned()))?;
        Ok((score.centipawns().abs() <= self.max_centipawns.into()).then_some(position))
    }
}
