//! A first start of the engines, which settles how they are sampled and how long they search.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use arbiter::{EngineError, EngineSpec, Launch, Limit, Opening, Protocol, Searcher};
use stats::text;

use super::plan::Plan;
use super::record::{KIND, Method, Naming, Run, Sampling, Subject};
use super::sampled_seat::Started;
use super::sampler::Settings;
use crate::rig::{self, FORMAT, Place, blame};
use crate::{EngineInfo, Error, Machine};

/// Not a round number, which an engine's own timer could keep step with.
const PERIOD: Duration = Duration::from_micros(1499);
/// A difference needs more samples, and their cost falls on all the engines alike.
const COMPARING_PERIOD: Duration = Duration::from_micros(997);
/// A stage needs no callers, which makes a sample cheap.
const STAGES_PERIOD: Duration = Duration::from_micros(199);
const HASH_MIB: i64 = 16;
const SHORT_SEARCH_MS: u32 = 100;
/// As in a sweep: each of many threads needs its turn.
const LONG_SEARCH_MS: u32 = 250;
/// XBoard's `st` has whole seconds, and simple engines cannot be hurried.
const XBOARD_SEARCH_MS: u32 = 1000;
/// An engine of one worker may have a few more threads, for its input and its clock.
const FEW_THREADS: usize = 3;

/// What the first start settled.
pub(super) struct Setup {
    /// How each engine is started.
    pub starts: Vec<(EngineSpec, Launch)>,
    pub positions: Vec<Opening>,
    pub limit: Limit,
    pub settings: Settings,
    pub run: Run,
}

/// It also gives the engines as they were started, so that a slow start is not made twice.
pub(super) fn try_out(
    plan: &Plan,
    place: &Place,
    machine: Machine,
    interrupt: &Arc<AtomicBool>,
) -> Result<(Setup, Vec<Started>), Error> {
    let with_callers = plan.names != Naming::Stages;
    let period = match plan.engines.len() {
        _ if !with_callers => STAGES_PERIOD,
        1 => PERIOD,
        _ => COMPARING_PERIOD,
    };
    let (settings, started) = (Settings { period, with_callers }, rig::now());
    let (mut starts, mut infos, mut all_take_fens) = (Vec::new(), Vec::new(), true);
    for spec in &plan.engines {
        let launch = place.launch(spec, plan.timeout, interrupt);
        let (info, takes_fens) = meet(spec, &launch).map_err(blame(spec))?;
        all_take_fens &= takes_fens;
        starts.push((info.complete(spec), launch));
        infos.push(info);
    }
    let positions = rig::reachable(plan.positions.clone(), all_take_fens);
    let perf = (plan.sampler != Some(Sampling::Trace)).then_some(settings);
    let start = |(spec, launch): &(EngineSpec, Launch)| {
        Started::new(spec, launch, &positions[0], perf).map_err(blame(spec))
    };
    let first = starts.iter().map(start).collect::<Result<Vec<_>, _>>()?;

    let names = rig::names(&plan.engines, &infos);
    let sampler = choose_sampler(plan.sampler, &first, &names)?;
    let (limit, searches) = choose_limit(plan, &first);
    let subject = format!("Searches {searches} in {}", text::count(positions.len(), "position"));
    let period_us = period.as_micros() as u32;
    let named = names.into_iter().zip(infos);
    let run = Run {
        format: FORMAT,
        kind: KIND.to_owned(),
        subject: subject + &plan.remark,
        started,
        machine,
        method: Method {
            sampler,
            period_us,
            names: plan.names,
            cores: place.cores.clone(),
            pinned: place.is_pinned,
        },
        engines: named.map(|(name, engine)| Subject { name, engine }).collect(),
        unavailable: Default::default(),
        finished: false,
        failure: None,
    };
    Ok((Setup { starts, positions, limit, settings, run }, first))
}

fn meet(spec: &EngineSpec, launch: &Launch) -> Result<(EngineInfo, bool), EngineError> {
    let engine = Searcher::start(spec, launch)?;
    Ok((EngineInfo::of(&engine, spec, launch, HASH_MIB)?, engine.takes_fens()))
}

/// With the same in words.
fn choose_limit(plan: &Plan, engines: &[Started]) -> (Limit, String) {
    if let Some(plies) = plan.depth {
        let limit = Limit::Work { depth: plan.depth, clock: plan.timeout };
        return (limit, format!("to depth {plies}"));
    }
    let ms = plan.movetime_ms.unwrap_or(
        if plan.engines.iter().any(|spec| spec.protocol == Protocol::Xboard) {
            XBOARD_SEARCH_MS
        } else if engines.iter().any(|engine| engine.thread_count() > FEW_THREADS) {
            LONG_SEARCH_MS
        } else {
            SHORT_SEARCH_MS
        },
    );
    (Limit::MoveTime(Duration::from_millis(ms.into())), format!("with a limit of {ms} ms"))
}

/// One way for all engines, since the two book the kernel's time differently.
fn choose_sampler(
    wanted: Option<Sampling>,
    engines: &[Started],
    names: &[String],
) -> Result<Sampling, Error> {
    let perf_refusal = engines.iter().find_map(Started::perf_refusal);
    let refused =
        |(engine, name): (&Started, &String)| Some(untraceable(name, &engine.trace_refusal()?));
    let trace_refusal = || engines.iter().zip(names).find_map(refused);
    match (wanted, perf_refusal) {
        (Some(Sampling::Perf), Some(cause)) => Err(Error::Setting(format!(
            "perf events cannot be used ({cause}); leave out --sampler, and the engine is traced"
        ))),
        (Some(Sampling::Trace), _) | (None, Some(_)) => {
            trace_refusal().map_or(Ok(Sampling::Trace), Err)
        }
        // Python's stacks can only be read while their thread stands still.
        (None, None) if engines.iter().any(Started::is_python) && trace_refusal().is_none() => {
            Ok(Sampling::Trace)
        }
        _ => Ok(Sampling::Perf),
    }
}

pub(super) fn untraceable(name: &str, cause: &io::Error) -> Error {
    let cause = format!(
        "it cannot be traced ({cause}); check that it is not setuid or under a debugger, that \
         kernel.yama.ptrace_scope is below 2, and that its container allows ptrace"
    );
    Error::Unmeasurable { name: name.to_owned(), cause }
}
