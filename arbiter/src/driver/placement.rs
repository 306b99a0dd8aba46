//! Which cores the engines and the arbiter run on.

use std::collections::{HashMap, HashSet};

use cores::{CoreChoice, CoreSet};
use stats::{Warning, WarningKind};

use super::{MatchError, Venue, within};

const CONCURRENCY_LIMIT: usize = 1024;

/// The cores of the two engines of one game; `None` is unpinned.
pub type TableCores = Option<[CoreSet; 2]>;

pub struct Placement {
    pub tables: Vec<TableCores>,
    /// Allowed cores that no engine has.
    pub spare: Option<CoreSet>,
    /// Says that two engines think at once on one physical core.
    pub warning: Option<Warning>,
}

impl Placement {
    pub fn new(venue: &Venue, anyone_ponders: bool) -> Result<Self, MatchError> {
        within("--concurrency", venue.concurrency, 1, CONCURRENCY_LIMIT)?;
        if let Some(CoreChoice::Pinned(cores)) = &venue.cores {
            cores::require_allowed(cores)?;
        }
        let physical = |core| cores::siblings(core).and_then(|it| it.iter().next()).unwrap_or(core);
        Self::within(&cores::allowed()?, physical, venue, anyone_ponders)
    }

    /// `physical` gives the same number for the hyper-threads of one core.
    fn within(
        allowed: &CoreSet,
        physical: impl Fn(usize) -> usize,
        venue: &Venue,
        anyone_ponders: bool,
    ) -> Result<Self, MatchError> {
        // A pondering engine would take time from its opponent on a shared core.
        let per_table = if anyone_ponders { 2 } else { 1 };
        let needed = venue.concurrency * per_table;
        let pool: Vec<usize> = match &venue.cores {
            Some(CoreChoice::Pinned(cores)) => cores.iter().collect(),
            _ => {
                let mut seen = HashSet::new();
                let (apart, siblings): (Vec<_>, Vec<_>) =
                    allowed.iter().partition(|&core| seen.insert(physical(core)));
                apart.into_iter().chain(siblings).take(needed).collect()
            }
        };
        if pool.is_empty() || pool.len() < needed && !venue.oversubscribe {
            return Err(MatchError::Oversubscribed { needed, available: pool.len() });
        }
        if venue.cores == Some(CoreChoice::Unpinned) {
            return Ok(Self { tables: vec![None; venue.concurrency], spare: None, warning: None });
        }
        let shares = pool.chunks_exact((pool.len() / needed).max(1)).cycle().take(needed);
        let shares: Vec<CoreSet> = shares.map(|share| share.iter().copied().collect()).collect();
        let spare = allowed.without(&shares.iter().flat_map(CoreSet::iter).collect());
        let seats = |table: &[CoreSet]| Some([table[0].clone(), table[per_table - 1].clone()]);
        let tables = shares.chunks(per_table).map(seats).collect();
        let warning = sibling_warning(&shares, physical);
        Ok(Self { tables, spare: (!spare.is_empty()).then_some(spare), warning })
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

fn sibling_warning(shares: &[CoreSet], physical: impl Fn(usize) -> usize) -> Option<Warning> {
    let mut users = HashMap::new();
    let mut cores = shares.iter().flat_map(|share| share.iter().map(move |core| (share, core)));
    cores.find_map(|(share, core)| {
        let (first_share, first) = *users.entry(physical(core)).or_insert((share, core));
        (first_share != share).then(|| {
            let fact = format!(
                "Cores {first} and {core} are hyper-threads of one physical core, so their engines \
                 slow each other."
            );
            Warning::new(WarningKind::Machine, fact)
                .advising("Lower --concurrency, or name others with --core.")
        })
    })
}

fn both(table: &TableCores) -> Option<CoreSet> {
    table.as_ref().map(|seats| seats.iter().flat_map(CoreSet::iter).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(change: impl FnOnce(&mut Venue)) -> Result<(String, Option<String>), MatchError> {
        let mut venue = Venue::default();
        change(&mut venue);
        let placement = Placement::within(&"2-5".parse().unwrap(), |core| core, &venue, false)?;
        Ok((placement.describe().join(" "), placement.spare.map(String::from)))
    }

    #[test]
    fn engines_that_think_at_once_get_separate_physical_cores_or_a_warning() {
        let place = |concurrency, cores: &str, ponders| {
            let venue = Venue { concurrency, cores: cores.parse().ok(), ..Venue::default() };
            let placement =
                Placement::within(&"0-3".parse().unwrap(), |it| it / 2, &venue, ponders);
            placement.map(|it| (it.describe().join(" "), it.warning.is_some())).unwrap()
        };
        assert_eq!(place(2, "default", false), ("0 2".into(), false));
        assert_eq!(place(1, "default", true), ("0,2".into(), false));
        assert_eq!(place(2, "0-3", false), ("0-1 2-3".into(), false));
        assert_eq!(place(3, "default", false), ("0 2 1".into(), true));
        assert_eq!(place(2, "0-1", false), ("0 1".into(), true));
    }

    #[test]
    fn games_take_the_lowest_cores_and_the_arbiter_the_rest() {
        assert_eq!(place(|_| {}).unwrap(), ("2".into(), Some("3-5".into())));
        assert_eq!(place(|it| it.concurrency = 4).unwrap(), ("2 3 4 5".into(), None));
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
