//! A first run of each engine: who it is, how short a search may be, and what tree it searches.

use std::time::Duration;

use arbiter::{EngineError, EngineSpec, Launch, Limit, StartPosition, UciEngine};

use crate::EngineInfo;
use crate::rig::{self, Seat, Timed};

/// A short search hardly fills a table, and a larger one takes longer to clear than to search.
const DEFAULT_HASH_MIB: i64 = 16;
const TRIAL_MS: u32 = 30;
const TRIAL_SEARCHES: usize = 5;
/// An engine that ignores `go depth` would otherwise take the whole timeout.
const PATIENCE_AT_A_DEPTH: Duration = Duration::from_secs(5);

pub(super) struct Trial {
    pub info: EngineInfo,
    /// Whether one thread searched without rest until the time was up, and reported then. Threads
    /// that take turns, naps and a reserve for the move would all distort a very short search.
    pub is_steady: bool,
    /// The depth that it reached in each of the first positions.
    pub depths: Vec<Option<u32>>,
}

pub(super) fn run(
    launch: &Launch,
    spec: &EngineSpec,
    positions: &[StartPosition],
) -> Result<Trial, EngineError> {
    let info =
        rig::set_up(&mut UciEngine::start(launch)?, launch, &spec.options, DEFAULT_HASH_MIB)?;
    let mut seat = Seat::start(launch, &info.options, &positions[0], Duration::from_millis(1))?;
    let mut try_out = || {
        let search = |position| Ok(seat.search(position, TRIAL_MS, None, drop)?.0);
        let searches = positions.iter().cycle().take(TRIAL_SEARCHES).map(search);
        searches.collect::<Result<Vec<Timed>, EngineError>>()
    };
    let searches = try_out()?;
    searches.iter().try_for_each(|timed| timed.nodes().map(drop))?;
    Ok(Trial {
        info,
        // One stall of the machine must not cost the whole run its precision.
        is_steady: is_steady(&searches) || is_steady(&try_out()?),
        depths: searches.iter().take(positions.len()).map(|timed| timed.report.depth).collect(),
    })
}

fn is_steady(searches: &[Timed]) -> bool {
    let is_plain = |timed: &&Timed| {
        timed.nodes_ms() >= 0.8 * f64::from(TRIAL_MS) && timed.spent.working_threads(1) == Some(1)
    };
    let rested = searches.iter().map(|timed| timed.spent.rest_within(timed.report.elapsed));
    let elapsed: Duration = searches.iter().map(|timed| timed.report.elapsed).sum();
    // One search may meet a mate.
    searches.iter().filter(is_plain).count() + 1 >= searches.len()
        && rested.sum::<Duration>() < elapsed / 10
}

/// In each position, the depth that every engine reached in its trial, and so reaches quickly.
pub(super) fn common_depths(trials: &[Trial]) -> Option<Vec<u32>> {
    let least = |index| trials.iter().map(|trial| trial.depths[index]).min().flatten();
    (0..trials[0].depths.len()).map(|index| Some(least(index)?.max(1))).collect()
}

/// The engine's nodes at those `depths`, each from an empty table.
pub(super) fn tree_nodes(
    launch: &Launch,
    info: &EngineInfo,
    positions: &[StartPosition],
    depths: &[u32],
) -> Option<Vec<u64>> {
    let mut launch = launch.clone();
    launch.patience = launch.patience.min(PATIENCE_AT_A_DEPTH);
    let mut engine = UciEngine::start_with(&launch, &info.options).ok()?;
    let nodes = |(position, &depth)| {
        engine.new_game().ok()?;
        engine.search(position, Limit::Depth(depth)).ok()?.nodes
    };
    positions.iter().zip(depths).map(nodes).collect()
}

/// The name that each was given, or else the first of its own name, its options and its command
/// that tells the engines apart. Equal ones are numbered.
pub(super) fn names(specs: &[EngineSpec], trials: &[Trial]) -> Vec<String> {
    let particular_options = |spec: &EngineSpec| {
        let own =
            spec.options.iter().filter(|it| !specs.iter().all(|all| all.options.contains(it)));
        let words: Vec<String> = own.map(|(name, value)| format!("{name}={value}")).collect();
        if words.is_empty() { "defaults".to_owned() } else { words.join(" ") }
    };
    let name_by = |way: &dyn Fn(&EngineSpec, &Trial) -> String| -> Vec<String> {
        let name = |(spec, trial): (&EngineSpec, _)| spec.name.clone().unwrap_or(way(spec, trial));
        specs.iter().zip(trials).map(name).collect()
    };
    let choices = [
        name_by(&|_, trial| trial.info.name.clone()),
        name_by(&|spec, _| particular_options(spec)),
        name_by(&|_, trial| trial.info.command.join(" ")),
        name_by(&|spec, _| spec.command.clone()),
    ];
    let numbered = || (1..).zip(&choices[0]).map(|(n, name)| format!("{name} ({n})")).collect();
    choices.iter().find(|names| stats::text::all_differ(names)).cloned().unwrap_or_else(numbered)
}
