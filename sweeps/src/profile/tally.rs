//! The samples and times of some searches, added up by function.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use stats::{Estimate, Mean};

use super::naming::is_inlined;
use super::record::{Search, Sitting};

/// What a cost is counted by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    /// Nanoseconds a node.
    #[default]
    NsPerNode,
    /// Milliseconds a search, where an engine reports no nodes.
    MsPerSearch,
}

impl Unit {
    /// What follows a number.
    pub fn words(self) -> &'static str {
        match self {
            Self::NsPerNode => "ns a node",
            Self::MsPerSearch => "ms a search",
        }
    }
}

/// Whose an inlined function's time is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    /// It belongs to the function that was compiled, as in other profilers.
    #[default]
    Compiled,
    /// It is its own.
    Inlined,
}

#[derive(Default)]
pub(super) struct Tally<'a> {
    pub samples: u64,
    squared_weights: f64,
    /// The samples in which a function was the innermost call.
    pub own: BTreeMap<&'a str, u64>,
    /// The samples in which it was any call.
    pub total: BTreeMap<&'a str, u64>,
    pub all: Totals,
    /// Of the searches that came with a node count.
    pub counted: Totals,
}

#[derive(Default)]
pub(super) struct Totals {
    pub searches: u64,
    pub nodes: f64,
    pub cpu_ms: f64,
    pub queued_ms: f64,
    pub waiting_ms: f64,
}

/// In one [`Unit`].
#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub running: f64,
    pub waiting: f64,
}

impl<'a> Tally<'a> {
    pub fn of(
        sittings: impl IntoIterator<Item = (&'a Sitting, &'a [Search])>,
        detail: Detail,
    ) -> Self {
        let mut tally = Self::default();
        for (sitting, searches) in sittings {
            for (mut stack, samples) in sitting.stacks(searches) {
                stack.retain(|name| detail == Detail::Inlined || !is_inlined(name));
                tally.samples += samples;
                stack.last().iter().for_each(|name| *tally.own.entry(name).or_default() += samples);
                for name in BTreeSet::from_iter(stack) {
                    *tally.total.entry(name).or_default() += samples;
                }
            }
            for search in searches {
                tally.squared_weights += search.squared_weights as f64;
                tally.all.add(search);
                if search.times.is_some_and(|times| times.nodes > Some(0)) {
                    tally.counted.add(search);
                }
            }
        }
        tally
    }

    pub fn of_all(sittings: &[&'a Sitting], detail: Detail) -> Self {
        Self::of(sittings.iter().map(|&it| (it, &it.searches[..])), detail)
    }

    /// As many separate samples would tell as much.
    pub fn independent_samples(&self) -> f64 {
        let samples = self.samples as f64;
        samples * samples / self.squared_weights.max(samples).max(1.0)
    }

    pub fn share(&self, samples: u64) -> f64 {
        samples as f64 / self.samples.max(1) as f64
    }

    pub fn own_share(&self, name: &str) -> f64 {
        self.share(self.own.get(name).copied().unwrap_or(0))
    }

    /// With an interval that allows for the sampling alone.
    pub fn percent(&self, samples: u64) -> Estimate {
        let (value, all) = (self.share(samples), self.independent_samples());
        // Agresti and Coull's error, which is not zero for what was never seen.
        let eased = (value * all + 2.0) / (all + 4.0);
        let error = (eased * (1.0 - eased) / all).sqrt();
        Mean { value, error, freedom: all }.estimate(|it| 100.0 * it.clamp(0.0, 1.0))
    }

    /// Whether the searches that have a node count stand for all of them. An engine may give none
    /// for a move that it makes at once.
    pub fn has_nodes(&self) -> bool {
        self.counted.nodes > 0.0 && self.counted.cpu_ms >= self.all.cpu_ms / 2.0
    }

    pub fn cost(&self, unit: Unit) -> Option<Cost> {
        let (totals, divisor) = match unit {
            Unit::NsPerNode => (&self.counted, self.counted.nodes / 1e6),
            Unit::MsPerSearch => (&self.all, self.all.searches as f64),
        };
        (divisor > 0.0).then(|| Cost {
            running: totals.cpu_ms / divisor,
            waiting: totals.waiting_ms.max(0.0) / divisor,
        })
    }
}

impl Totals {
    fn add(&mut self, search: &Search) {
        let Some(times) = search.times else { return };
        self.searches += 1;
        self.nodes += times.nodes.unwrap_or(0) as f64;
        self.cpu_ms += times.cpu_ms;
        self.queued_ms += times.queued_ms;
        self.waiting_ms += times.waiting_ms;
    }
}

impl Cost {
    pub fn whole(self) -> f64 {
        self.running + self.waiting
    }
}
