//! What to sweep, with its defaults and limits.

use std::time::Duration;

use arbiter::{EngineSpec, Opening, TimeControl};
use cores::{CoreChoice, CoreSet};

use crate::rig::{
    MOST_POSITIONS, MOVETIME_MS, check_times, check_words, engine_cores, fens, middlegames, option,
    within,
};
use crate::{Error, Goal, Method, PickRule};

pub(crate) const FULL_LADDER: [u32; 15] =
    [1, 2, 3, 4, 6, 8, 11, 16, 22, 32, 64, 128, 256, 512, 1024];
const QUICK_LADDER: [u32; 6] = [1, 2, 4, 22, 128, 1024];

const MOST_THREADS: u32 = 65_535;
const MOST_COUNTS: usize = 256;
const MOST_REPEATS: u32 = 100;
const MOST_GAMES: u32 = 100_000;

/// What to sweep. [`Plan::full`] and [`Plan::quick`] give the defaults.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The engine, with its options other than `Threads`. `Hash` is 64 unless it is among them.
    pub engine: EngineSpec,
    /// The counts, in any order.
    pub threads: Vec<u32>,
    /// The engine's cores; `None` is the lowest that this process may use.
    pub cores: Option<CoreChoice>,
    /// The length of one search, unless the engine can keep only whole seconds.
    pub usual_movetime_ms: u32,
    /// A length that the user insists on.
    pub movetime_ms: Option<u32>,
    /// How often, at least, each count is started afresh.
    pub repeats: u32,
    /// What to measure on for after that; `None` stops there.
    pub goal: Option<Goal>,
    /// The option that sets the count; `None` looks for `Threads` and its usual other names.
    pub threads_option: Option<String>,
    /// What each start searches.
    pub positions: Vec<Opening>,
    /// Which pick is recommended.
    pub pick: PickRule,
    /// Games against each rival; 0 plays none.
    pub confirm_games: u32,
    /// The time control of those games.
    pub confirm_tc: TimeControl,
    /// Counts that the pick must meet besides 1 and the nps peak. They join the ladder.
    pub rivals: Vec<u32>,
    /// The memory that the engine may take; `None` is 80% of what is available.
    pub max_memory_mib: Option<u64>,
    /// How long an answer may be overdue before the engine counts as hung.
    pub timeout: Duration,
}

impl Plan {
    /// The full sweep's goal, which with the charts keeps it under three minutes.
    pub const GOAL: Goal = Goal { precision: 0.02, max_seconds: 176.0 };

    /// The full ladder from 1 to 1024.
    pub fn full(engine: EngineSpec) -> Self {
        Self {
            engine,
            threads: FULL_LADDER.to_vec(),
            cores: None,
            usual_movetime_ms: 250,
            movetime_ms: None,
            repeats: 4,
            goal: Some(Self::GOAL),
            threads_option: None,
            positions: middlegames(),
            pick: PickRule::Safe,
            confirm_games: 0,
            confirm_tc: "2+0.02".parse().expect("a valid time control"),
            rivals: Vec::new(),
            max_memory_mib: None,
            timeout: Duration::from_secs(30),
        }
    }

    /// Six counts over the same range, with fewer and shorter searches.
    pub fn quick(engine: EngineSpec) -> Self {
        Self {
            threads: QUICK_LADDER.to_vec(),
            usual_movetime_ms: 200,
            repeats: 3,
            positions: middlegames()[..3].to_vec(),
            goal: None,
            ..Self::full(engine)
        }
    }

    /// The plan as it is recorded, if it is within the limits. `allowed` is this process's mask.
    pub(crate) fn method(&self, allowed: &CoreSet) -> Result<Method, Error> {
        let mut threads = [&self.threads[..], &self.rivals].concat();
        threads.sort_unstable();
        threads.dedup();
        for &count in &threads {
            within("a thread count", count, (1, MOST_THREADS))?;
        }
        within("the number of thread counts", threads.len(), (1, MOST_COUNTS))?;
        let movetime_ms = self.movetime_ms.unwrap_or(self.usual_movetime_ms);
        within("--movetime", movetime_ms, MOVETIME_MS)?;
        within("--repeats", self.repeats, (1, MOST_REPEATS))?;
        within("the number of positions", self.positions.len(), (1, MOST_POSITIONS))?;
        within("--confirm", self.confirm_games, (0, MOST_GAMES))?;
        check_words(&self.engine)?;
        check_times(self.goal, self.timeout)?;
        if option(&self.engine.options, "Threads").is_some() {
            return Err(Error::Setting("the sweep sets Threads itself; use --threads".into()));
        }
        Ok(Method {
            threads,
            cores: engine_cores(self.cores.as_ref(), allowed),
            pinned: self.cores != Some(CoreChoice::Unpinned),
            movetime_ms,
            repeats: self.repeats,
            positions: fens(&self.positions),
            pick: self.pick,
            // Games come in pairs, with the colours swapped.
            confirm_games: self.confirm_games.next_multiple_of(2),
            confirm_tc: self.confirm_tc.to_string(),
            rivals: self.rivals.clone(),
            root_filter: self.engine.root_filter,
            paired: true,
            goal: self.goal,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ladder_is_sorted_and_the_default_core_is_the_lowest_allowed() {
        let plan =
            Plan { threads: vec![22, 1, 22], rivals: vec![4], ..Plan::full(EngineSpec::default()) };
        let method = plan.method(&"2-3".parse().unwrap()).unwrap();
        assert_eq!((method.threads, method.cores), (vec![1, 4, 22], CoreSet::single(2)));
    }
}
