//! A match of `--confirm`, between two thread counts.

use arbiter::MatchSummary;
use serde::{Deserialize, Serialize};
use stats::{Elo, Interval, Lead, PairCounts};

/// A match between two thread counts, from the side of `threads`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Duel {
    /// The rival.
    pub threads: u32,
    /// The count that the measurements picked.
    pub against_threads: u32,
    /// Games played.
    pub games: u32,
    /// An earlier release stored only `elo` and `elo_interval`.
    #[serde(default)]
    pub(super) result: Option<Outcome>,
    /// The rival's Elo over the pick as one number, which after a clean sweep is a bound.
    pub(super) elo: f64,
    /// Its 95% interval, where both ends are finite.
    pub(super) elo_interval: Option<Interval>,
    /// Whether the rival is significantly stronger.
    pub rival_wins: bool,
    /// Games forfeited by an illegal move. With any, the match says nothing about threads.
    #[serde(default)]
    pub illegal_games: usize,
    /// The match's folder, inside the sweep's.
    pub folder: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Outcome {
    elo: Elo,
    pairs: PairCounts,
}

impl Duel {
    /// `None` unless the match is finished.
    pub(super) fn of(rival: u32, pick: u32, played: &MatchSummary) -> Option<Self> {
        let elo = played.elo.filter(|_| played.finished)?;
        let illegal_games = played.incidents.iter().filter(|it| it.ending.is_violation()).count();
        Some(Self {
            threads: rival,
            against_threads: pick,
            games: played.games(),
            result: Some(Outcome { elo, pairs: played.pairs }),
            elo: elo.estimate.or(elo.low).or(elo.high).unwrap_or_default(),
            elo_interval: elo.low.zip(elo.high).map(|(low, high)| Interval { low, high }),
            rival_wins: illegal_games == 0 && Lead::of(elo.low, elo.high) == Lead::Ahead,
            illegal_games,
            folder: String::new(),
        })
    }

    /// The rival's Elo over the pick, and whether it leads as one of so many `comparisons`.
    pub fn rating(&self, comparisons: usize) -> (Elo, Lead) {
        match self.result {
            Some(Outcome { elo, pairs }) => (elo, Lead::among(pairs, comparisons)),
            None => {
                let interval = self.elo_interval.map(|it| [it.low, it.high]);
                Elo::restore(self.elo, interval, self.games, comparisons)
            }
        }
    }
}
