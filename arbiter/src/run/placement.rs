//! Which cores the engines and the arbiter run on.

use cores::{CoreChoice, CoreSet};

use super::{Match, MatchError};

/// The cores of the two engines of one game; `None` is unpinned.
pub type TableCores = Option<[CoreSet; 2]>;

pub struct Placement {
    pub tables: Vec<TableCores>,
    /// Allowed cores that no engine has.
    pub spare: Option<CoreSet>,
}

impl Placement {
    pub fn new(game_match: &Match) -> Result<Self, MatchError> {
        if let Some(CoreChoice::Pinned(cores)) = &game_match.cores {
            cores::require_allowed(cores)?;
        }
        Self::within(&cores::allowed()?, game_match)
    }

    fn within(allowed: &CoreSet, game_match: &Match) -> Result<Self, MatchError> {
        // A pondering engine would take time from its opponent on a shared core.
        let per_table = if game_match.engines.iter().any(|engine| engine.ponder) { 2 } else { 1 };
        let needed = game_match.concurrency * per_table;
        let pool: Vec<usize> = match &game_match.cores {
            Some(CoreChoice::Pinned(cores)) => cores.iter().collect(),
            _ => allowed.iter().take(needed).collect(),
        };
        if pool.is_empty() || pool.len() < needed && !game_match.oversubscribe {
            return Err(MatchError::Oversubscribed { needed, available: pool.len() });
        }
        if game_match.cores == Some(CoreChoice::Unpinned) {
            return Ok(Self { tables: vec![None; game_match.concurrency], spare: None });
        }
        let shares = pool.chunks_exact((pool.len() / needed).max(1)).cycle().take(needed);
        let shares: Vec<CoreSet> = shares.map(|share| share.iter().copied().collect()).collect();
        let spare = allowed.without(&shares.iter().flat_map(CoreSet::iter).collect());
        let seats = |table: &[CoreSet]| Some([table[0].clone(), table[per_table - 1].clone()]);
        let tables = shares.chunks(per_table).map(seats).collect();
        Ok(Self { tables, spare: (!spare.is_empty()).then_some(spare) })
    }

    pub fn describe(&self) -> Vec<String> {
        let list = |table| both(table).map_or(CoreChoice::Unpinned, CoreChoice::Pinned).to_string();
        self.tables.iter().map(list).collect()
    }

    /// Where a game's referee runs: on a spare core, or else on its own game's and no other's.
    pub fn referee_cores(&self, table: usize) -> Option<CoreSet> {
        self.spare.clone().or_else(|| both(&self.tables[table]))
    }
}

fn both(table: &TableCores) -> Option<CoreSet> {
    table.as_ref().map(|seats| seats.iter().flat_map(CoreSet::iter).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{EngineSpec, Settings};

    fn place(change: impl FnOnce(&mut Match)) -> Result<(String, Option<String>), MatchError> {
        let mut planned = Match::new(["a", "b"].map(EngineSpec::new), Settings::new(2, None));
        change(&mut planned);
        let placement = Placement::within(&"2-5".parse().unwrap(), &planned)?;
        Ok((placement.describe().join(" "), placement.spare.map(String::from)))
    }

    #[test]
    fn games_take_the_lowest_cores_and_the_arbiter_the_rest() {
        assert_eq!(place(|_| {}).unwrap(), ("2".into(), Some("3-5".into())));
        assert_eq!(place(|it| it.concurrency = 4).unwrap(), ("2 3 4 5".into(), None));
        assert_eq!(place(|it| it.engines[1].ponder = true).unwrap().0, "2-3");
        assert_eq!(place(|it| it.cores = "none".parse().ok()).unwrap(), ("none".into(), None));
        let halves = place(|it| (it.cores, it.concurrency) = ("2-5".parse().ok(), 2));
        assert_eq!(halves.unwrap().0, "2-3 4-5");
    }

    #[test]
    fn games_share_a_core_only_when_told_to() {
        assert!(matches!(place(|it| it.concurrency = 5), Err(MatchError::Oversubscribed { .. })));
        let told = place(|it| (it.concurrency, it.oversubscribe) = (5, true));
        assert_eq!(told.unwrap().0, "2 3 4 5 2");
    }
}
