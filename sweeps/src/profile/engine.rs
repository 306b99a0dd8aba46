//! Where one engine's time went.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stats::{Estimate, Interval, text};

use super::naming::{brief, is_inlined};
use super::record::{Sitting, Subject};
use super::tally::{Detail, Tally, Unit};
use crate::EngineInfo;

/// From this share of its searches on, an engine's waiting is part of the headline.
const NOTABLE_WAIT_PERCENT: f64 = 10.0;
/// A function with this much of the time says little, if others were inlined into it.
const LUMP_PERCENT: f64 = 75.0;

/// Where one engine's time went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EngineProfile {
    /// What it is called in this run.
    pub name: String,
    /// Its command and its options.
    pub engine: EngineInfo,
    /// How many searches it finished.
    pub searches: u64,
    /// How many samples it gave.
    pub samples: u64,
    /// Processor time for each node; `None` if it reports no nodes.
    pub ns_per_node: Option<f64>,
    /// Processor time for each search.
    pub ms_per_search: Option<f64>,
    /// The share of its searches in which no thread was ready to run.
    pub waiting_percent: Option<f64>,
    /// The share in which it was ready, and something else had the core.
    pub queued_percent: Option<f64>,
    /// The kernel's counters, for each node or each search as the profile's unit says.
    pub counters: BTreeMap<String, f64>,
    /// The functions that were compiled, with the largest own share first.
    pub functions: Vec<Function>,
    /// The same time with inlined functions apart; empty without line tables.
    pub with_inlined: Vec<Function>,
}

/// One function's part of an engine's processor time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// What has no name of its own is in square brackets.
    pub name: String,
    /// The share that was spent in the function itself.
    pub self_percent: f64,
    /// That share's interval, which allows for the sampling alone.
    pub self_interval: Option<Interval>,
    /// The share that was spent in it and in all that it calls; `None` if it was inlined.
    pub total_percent: Option<f64>,
    /// Its own time for each node; `None` if the engine reports no nodes.
    pub ns_per_node: Option<f64>,
}

impl Function {
    /// Its own share as a percentage, with the interval.
    pub fn share(&self) -> Estimate {
        Estimate { mean: self.self_percent, interval: self.self_interval }
    }
}

impl EngineProfile {
    pub(super) fn of(subject: &Subject, sittings: &[&Sitting], unit: Unit) -> Self {
        let tally = Tally::of_all(sittings, Detail::Compiled);
        let running = |unit| tally.cost(unit).map(|cost| cost.running);
        let ns_per_node = running(Unit::NsPerNode).filter(|_| tally.has_nodes());
        let finer = Some(Tally::of_all(sittings, Detail::Inlined)).filter(|it| it.own != tally.own);
        let waiting_ms = tally.all.waiting_ms.max(0.0);
        let all_ms = tally.all.cpu_ms + tally.all.queued_ms + waiting_ms;
        let percent = |ms: f64| (all_ms > 0.0).then(|| 100.0 * ms / all_ms);
        Self {
            name: subject.name.clone(),
            engine: subject.engine.clone(),
            searches: tally.all.searches,
            samples: tally.samples,
            ns_per_node,
            ms_per_search: running(Unit::MsPerSearch),
            waiting_percent: percent(waiting_ms),
            queued_percent: percent(tally.all.queued_ms),
            counters: counters(sittings, unit),
            functions: functions(&tally, ns_per_node),
            with_inlined: finer.map(|it| functions(&it, ns_per_node)).unwrap_or_default(),
        }
    }

    /// One of its two lists.
    pub fn listed(&self, detail: Detail) -> &[Function] {
        match detail {
            Detail::Inlined if !self.with_inlined.is_empty() => &self.with_inlined,
            _ => &self.functions,
        }
    }

    /// The function of this name, if it was ever sampled.
    pub fn function(&self, name: &str, detail: Detail) -> Option<&Function> {
        self.listed(detail).iter().find(|function| function.name == name)
    }

    /// Whether one compiled function has nearly all of the time, and is mostly made of others.
    pub(super) fn is_mostly_inlined(&self) -> bool {
        self.functions.first().is_some_and(|top| {
            let kept = self.function(&top.name, Detail::Inlined).map_or(0.0, |it| it.self_percent);
            top.self_percent >= LUMP_PERCENT && kept < top.self_percent / 2.0
        })
    }

    pub(super) fn headline(&self, detail: Detail) -> String {
        let share = |it: &Function| (format!("{:.0}%", it.self_percent), brief(&it.name));
        let mut shares = self.listed(detail).iter().filter(|it| it.self_percent >= 0.5).map(share);
        let (percent, function) =
            shares.next().unwrap_or(("less than 1%".into(), "each function".into()));
        let second =
            shares.next().map(|(percent, function)| format!(" and {percent} in {function}"));
        let waiting = self.waiting_percent.filter(|&percent| percent >= NOTABLE_WAIT_PERCENT);
        let waiting =
            waiting.map(|percent| format!(" waits for {percent:.0}% of its searches, and"));
        format!(
            "{}{} spends {percent} of its processor time in {function}{}",
            text::name(&self.name),
            waiting.unwrap_or_default(),
            second.unwrap_or_default()
        )
    }
}

fn functions(tally: &Tally, ns_per_node: Option<f64>) -> Vec<Function> {
    let function = |(&name, &total): (&&str, &u64)| {
        let own = tally.percent(tally.own.get(name).copied().unwrap_or(0));
        Function {
            name: name.to_owned(),
            self_percent: own.mean,
            self_interval: own.interval,
            // Only the innermost call is split into what was inlined.
            total_percent: (!is_inlined(name)).then(|| 100.0 * tally.share(total)),
            ns_per_node: ns_per_node.map(|whole| whole * own.mean / 100.0),
        }
    };
    let mut functions: Vec<Function> = tally.total.iter().map(function).collect();
    functions.sort_by(|a, b| b.self_percent.total_cmp(&a.self_percent));
    functions
}

fn counters(sittings: &[&Sitting], unit: Unit) -> BTreeMap<String, f64> {
    let mut sums = BTreeMap::<&String, (f64, f64)>::new();
    for search in sittings.iter().flat_map(|sitting| &sitting.searches) {
        let work =
            search.times.and_then(|it| if unit == Unit::NsPerNode { it.nodes } else { Some(1) });
        let Some(work @ 1..) = work else { continue };
        for (name, &count) in &search.counts {
            let sum = sums.entry(name).or_default();
            *sum = (sum.0 + count as f64, sum.1 + work as f64);
        }
    }
    sums.into_iter().map(|(name, (count, work))| (name.clone(), count / work)).collect()
}
