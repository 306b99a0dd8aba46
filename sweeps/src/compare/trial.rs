//! A first run of the engines, which settles what is fair to ask of them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use arbiter::{EngineError, EngineSpec, Launch, Limit, Opening, Searcher};

use super::live::LiveEngines;
use super::schedule::SITTINGS_TO_MAKE_TIME_FOR;
use super::work::{Trial, Work};
use super::{Contender, Method, Plan};
use crate::rig::{self, Place, Probe, Rig, Seat, Timed, Timekeeping, blame, milliseconds};
use crate::{EngineInfo, Error};

/// A short search hardly fills a table, and a larger one takes longer to clear than to search.
const DEFAULT_HASH_MIB: i64 = 16;
/// The host changes least between the shortest searches.
const SHORT_SEARCH_MS: u32 = 10;
/// As in a sweep.
const LONG_SEARCH_MS: u32 = 250;
/// The monitor's interval, so that a search bears one reading.
const WATCHED_SEARCH_MS: u32 = 90;
const TRIAL_MS: u32 = 30;
const TRIAL_SEARCHES: usize = 5;
/// Engines whose memory differs by more than this factor use the caches differently.
const LIKE_MEMORY: f64 = 1.25;
/// An engine that ignores the depth would otherwise take the whole timeout.
const PATIENCE_AT_A_DEPTH: Duration = Duration::from_secs(2);

/// One engine, with its options settled.
struct Candidate {
    spec: EngineSpec,
    launch: Launch,
    info: EngineInfo,
    takes_fens: bool,
    /// `None` with `--depth`, where it does not matter.
    timekeeping: Option<Timekeeping>,
}

/// What a few short searches showed.
#[derive(Default)]
struct Sprint {
    /// Whether one thread searched without rest until the time was up, and reported then. Threads
    /// that take turns, naps and a reserve for the move would all distort a very short search.
    is_steady: bool,
    /// The depth that it reached in each of the first positions.
    depths: Vec<Option<u32>>,
    memory_mib: Option<f64>,
}

pub(super) fn try_out(
    plan: Plan,
    place: Place,
    interrupt: &Arc<AtomicBool>,
) -> Result<LiveEngines, Error> {
    let mut rig = Rig::new(place);
    let aside = rig.place.step_aside()?;
    let meet = |spec| {
        let launch = rig.place.launch(spec, plan.timeout, interrupt);
        Candidate::meet(spec, launch, plan.depth.is_none()).map_err(blame(spec))
    };
    let candidates = plan.engines.iter().map(meet).collect::<Result<Vec<_>, _>>()?;
    let positions =
        rig::reachable(plan.positions.clone(), candidates.iter().all(|it| it.takes_fens));
    let infos: Vec<_> = candidates.iter().map(|it| it.info.clone()).collect();
    let names = rig::names(&plan.engines, &infos);
    let mut contenders: Vec<_> =
        names.into_iter().zip(&candidates).map(|(name, it)| it.contender(name)).collect();

    let counts_nodes =
        |it: &Candidate| it.timekeeping.is_some_and(|it| it != Timekeeping::Uncounted);
    let movetime_ms = if candidates.iter().all(counts_nodes) {
        let fair_ms = fair_length(&plan, &candidates, &positions, &mut contenders)?;
        let longest = |so_far, it: &Candidate| {
            let timekeeping = it.timekeeping.unwrap_or(Timekeeping::Exact);
            timekeeping.movetime_ms(plan.movetime_ms, so_far).map_err(blame(&it.spec))
        };
        let movetime_ms = candidates.iter().try_fold(fair_ms, longest)?;
        if fair_ms == SHORT_SEARCH_MS && movetime_ms < WATCHED_SEARCH_MS {
            rig.probe_pause = Probe::SHORT_PAUSE;
        }
        Some(movetime_ms)
    } else {
        let longest = Duration::from_secs_f64(plan.goal.max_seconds / SITTINGS_TO_MAKE_TIME_FOR);
        for (Candidate { spec, launch, .. }, contender) in candidates.iter().zip(&mut contenders) {
            let work = Trial { spec, launch, depth: plan.depth, longest }.run();
            contender.ignores_depth = work.map_err(blame(spec))? == Work::ItsOwn;
        }
        None
    };
    if interrupt.load(Ordering::Relaxed) {
        return Err(Error::Interrupted);
    }
    drop(aside);

    let mut starts: Vec<_> = candidates.into_iter().map(|it| (it.spec, it.launch)).collect();
    if plan.monitor_cost {
        let name = format!("{} under the monitor", contenders[0].name);
        contenders.push(Contender { name, watched: true, ..contenders[0].clone() });
        starts.push(starts[0].clone());
    }
    let method = Method {
        cores: rig.place.cores.clone(),
        pinned: rig.place.is_pinned,
        movetime_ms,
        depth: plan.depth,
        positions: rig::fens(&positions),
        goal: plan.goal,
        fail_below: plan.fail_below,
    };
    Ok(LiveEngines { method, contenders, starts, positions, rig })
}

/// The shortest search that misjudges none of them. It also gives the `contenders` their trees.
fn fair_length(
    plan: &Plan,
    candidates: &[Candidate],
    positions: &[Opening],
    contenders: &mut [Contender],
) -> Result<u32, Error> {
    if plan.monitor_cost {
        return Ok(WATCHED_SEARCH_MS);
    }
    let sprint = |it: &Candidate| it.sprint(positions).map_err(blame(&it.spec));
    let sprints = candidates.iter().map(sprint).collect::<Result<Vec<_>, _>>()?;
    if let Some(depths) = common_depths(&sprints) {
        for (contender, candidate) in contenders.iter_mut().zip(candidates) {
            contender.tree_nodes = candidate.tree_nodes(positions, &depths);
        }
    }
    let all = || contenders.iter().zip(sprints.iter().map(|it| it.memory_mib));
    let are_alike = all().zip(all().skip(1)).all(|(one, other)| are_alike(one, other));
    let are_steady = sprints.iter().all(|sprint| sprint.is_steady);
    Ok(if are_steady && are_alike { SHORT_SEARCH_MS } else { LONG_SEARCH_MS })
}

/// Whether two engines, each with its memory, are builds of one program with one size of table.
/// A very short search spends its time on starting up and on an empty table, which is fair only then.
pub(super) fn are_alike(one: (&Contender, Option<f64>), other: (&Contender, Option<f64>)) -> bool {
    let ((one, one_mib), (other, other_mib)) = (one, other);
    let family = |it: &Contender| it.engine.name.split_whitespace().next().map(str::to_lowercase);
    let are_related = family(one) == family(other)
        || one.tree_nodes.is_some() && one.tree_nodes == other.tree_nodes;
    are_related
        && rig::table_size(&one.engine.options) == rig::table_size(&other.engine.options)
        && one_mib.zip(other_mib).is_none_or(|(a, b)| a.max(b) <= LIKE_MEMORY * a.min(b))
}

impl Candidate {
    fn meet(spec: &EngineSpec, launch: Launch, is_timed: bool) -> Result<Self, EngineError> {
        let engine = Searcher::start(spec, &launch)?;
        let info = EngineInfo::of(&engine, spec, &launch, DEFAULT_HASH_MIB)?;
        let (spec, takes_fens) = (info.complete(spec), engine.takes_fens());
        drop(engine);
        let timekeeping = is_timed.then(|| Timekeeping::of(&spec, &launch)).transpose()?;
        Ok(Self { spec, launch, info, takes_fens, timekeeping })
    }

    fn contender(&self, name: String) -> Contender {
        let pace_ms = match self.timekeeping {
            Some(Timekeeping::WholeSeconds(time)) => Some(milliseconds(time)),
            _ => None,
        };
        let (engine, build) = (self.info.clone(), self.launch.build());
        Contender { name, engine, pace_ms, build, ..Contender::default() }
    }

    fn sprint(&self, positions: &[Opening]) -> Result<Sprint, EngineError> {
        if self.timekeeping != Some(Timekeeping::Exact) {
            return Ok(Sprint::default());
        }
        let limit = |ms: u32| Limit::MoveTime(Duration::from_millis(ms.into()));
        let mut seat = Seat::start(&self.spec, &self.launch, &positions[0], limit(1))?;
        let mut try_out = || {
            let search = |position| Ok(seat.search(position, limit(TRIAL_MS), None, drop)?.0);
            let searches = positions.iter().cycle().take(TRIAL_SEARCHES).map(search);
            searches.collect::<Result<Vec<Timed>, EngineError>>()
        };
        let searches = try_out()?;
        Ok(Sprint {
            // One stall of the machine must not cost the whole run its precision.
            is_steady: is_steady(&searches) || is_steady(&try_out()?),
            depths: searches.iter().take(positions.len()).map(|timed| timed.report.depth).collect(),
            memory_mib: seat.memory_mib(),
        })
    }

    /// Its nodes at those `depths`, each from an empty table.
    fn tree_nodes(&self, positions: &[Opening], depths: &[u32]) -> Option<Vec<u64>> {
        let mut engine = Searcher::start(&self.spec, &self.launch).ok()?;
        let nodes = |(position, &depth): (_, &u32)| {
            let limit = Limit::Work { depth: Some(depth), clock: 2 * PATIENCE_AT_A_DEPTH };
            engine.prepare(position, limit).and_then(|()| engine.go()).ok()?;
            engine.await_move(PATIENCE_AT_A_DEPTH).ok()??.nodes
        };
        positions.iter().zip(depths).map(nodes).collect()
    }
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
fn common_depths(sprints: &[Sprint]) -> Option<Vec<u32>> {
    let least =
        |index| sprints.iter().map(|it| it.depths.get(index).copied().flatten()).min().flatten();
    let most = sprints.iter().map(|sprint| sprint.depths.len()).max().filter(|&most| most > 0)?;
    (0..most).map(|index| Some(least(index)?.max(1))).collect()
}
