//! One searched position: the record from which a book is rebuilt.

use std::cmp::Reverse;

use engine::{Game, Move, Position, Score, Searcher};
use serde::{Deserialize, Serialize};

/// The other moves share this part of the nodes that found the best one.
const ESTIMATES_SHARE: u64 = 4;
/// The full search preferred its move, so an estimate is at least this many centipawns worse.
const LEAST_DEFICIT: i32 = 10;

#[derive(Debug, PartialEq)]
pub struct Searched {
    pub position: Position,
    /// Every legal move, for the mover and best first. Only the first has had a full search.
    pub moves: Vec<(Move, Score)>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    fen: String,
    moves: Vec<(String, i32)>,
}

impl Searched {
    /// Searches `position`, which has a legal move. The result depends on no earlier search.
    pub fn of(position: Position, searcher: &mut Searcher, nodes: u64) -> Self {
        searcher.clear();
        let (game, legal) = (Game::new(position.clone()), position.legal_moves());
        let choice = searcher.spend_nodes(&game, nodes);
        let best = choice.best.unwrap_or(legal[0]);
        let nodes_each = nodes / ESTIMATES_SHARE / legal.len() as u64;
        let ceiling = Score::from_centipawns(choice.score.centipawns() - LEAST_DEFICIT);
        let others = legal.into_iter().filter(|&other| other != best).map(|other| {
            let mut game = game.clone();
            game.play(other);
            let score = match game.ending() {
                None => -searcher.search_nodes(&game, nodes_each).score.closer_to_mate(-1),
                Some(_) => Score::default(),
            };
            (other, score.min(ceiling))
        });
        let mut moves: Vec<_> = others.collect();
        moves.sort_by_key(|&(_, score)| Reverse(score));
        moves.insert(0, (best, choice.score));
        Self { position, moves }
    }

    pub fn to_line(&self) -> String {
        let moves =
            self.moves.iter().map(|(played, score)| (played.to_string(), score.centipawns()));
        let record = Record { fen: self.position.to_string(), moves: moves.collect() };
        serde_json::to_string(&record).expect("text and numbers can be written") + "\n"
    }

    pub fn from_line(line: &str) -> Result<Self, String> {
        let record: Record = serde_json::from_str(line).map_err(|cause| cause.to_string())?;
        let position = record.fen.parse::<Position>().map_err(|cause| cause.to_string())?;
        let read = |(text, score): &(String, i32)| match position.parse_move(text) {
            Ok(legal) => Ok((legal, Score::from_centipawns(*score))),
            Err(cause) => Err(format!("{text:?}: {cause}")),
        };
        let moves = record.moves.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        if moves.is_empty() {
            return Err("it has no moves".to_owned());
        }
        Ok(Self { position, moves })
    }
}
