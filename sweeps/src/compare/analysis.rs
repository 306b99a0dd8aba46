//! From a comparison's samples to its `summary.json`.

use std::path::Path;

use serde::{Deserialize, Serialize};
use statrs::statistics::{Data, Median};
use stats::{Contrast, Contrasts, Estimate, Finding, Mean, percent, relative};

use super::record::{Run, Sample};
use super::{Contender, Method, warnings};
use crate::rig::warnings::BUSY_SHARE;
use crate::rig::{FORMAT, Machine, Record, SUMMARY_FILE, Timing, ended_early, log_ratios};

/// A search is left out of the ratios if the core stood still for more than this share of it.
const STANDSTILL_SHARE: f64 = 0.10;

/// What a comparison found. It follows from the folder's `run.json` and `samples.csv` alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComparisonSummary {
    /// The version of this file.
    pub format: u32,
    /// Always "comparison".
    pub kind: String,
    /// When it began, in RFC 3339.
    pub started: String,
    /// False while it can still be resumed.
    pub finished: bool,
    /// The answer, with its warnings.
    pub finding: Finding,
    /// The answer to `--fail-below`, if it was asked.
    pub threshold: Option<Threshold>,
    /// Whether all the engines searched the same tree; `None` if one could not be asked.
    pub same_tree: Option<bool>,
    /// In the order given. The first is the baseline.
    pub engines: Vec<Standing>,
    /// How often the engines were started afresh.
    pub sittings: u32,
    /// How long it took.
    pub seconds: f64,
    /// Where it was measured.
    pub machine: Machine,
    /// How it was measured.
    pub method: Method,
}

/// One engine's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// Who it is.
    #[serde(flatten)]
    pub contender: Contender,
    /// Its nps over the first engine's; `None` if either gave no usable search.
    pub ratio: Option<Estimate>,
    /// The first engine's nodes per second, times `ratio`.
    pub nps: Option<f64>,
    /// Its usable searches.
    pub searches: usize,
}

/// Whether the engines reach the least ratio that was asked of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Threshold {
    /// Every interval lies at or above it.
    Met,
    /// An interval lies below it.
    Missed,
    /// The data cannot say.
    Undecided,
}

impl ComparisonSummary {
    /// Reads `summary.json` in `folder`.
    pub fn load(folder: &Path) -> Result<Self, store::Error> {
        store::read_json(&folder.join(SUMMARY_FILE), FORMAT)
    }

    /// Works the summary out again from `run.json` and `samples.csv` in `folder`.
    pub fn rebuild(folder: &Path) -> Result<Self, store::Error> {
        Run::rebuild(folder)
    }

    /// The answer, with its warnings.
    pub fn finding(&self) -> Finding {
        self.finding.clone()
    }

    /// The widest margin of a ratio, as a share of it; `None` while one has no interval.
    pub fn margin(&self) -> Option<f64> {
        let margins = self.engines.iter().map(|engine| engine.ratio?.relative_margin());
        margins.collect::<Option<Vec<f64>>>()?.into_iter().reduce(f64::max)
    }

    /// A sentence on whether the engines did the same work.
    pub fn tree_remark(&self) -> &'static str {
        match self.same_tree {
            Some(true) => "They searched the same tree: their nodes at a fixed depth are equal.",
            Some(false) => {
                "They searched different trees, so their nodes are not the same work, and more \
                 nps need not mean more strength."
            }
            None => "Whether they searched the same tree was not established.",
        }
    }
}

pub(super) fn summarise(run: &Run, samples: &[Sample]) -> ComparisonSummary {
    let is_usable =
        |it: &&Sample| it.nodes > 0 && !ended_early(it.elapsed_ms, run.method.movetime_ms);
    let own = |engine| samples.iter().filter(|it| it.engine == engine).filter(is_usable).collect();
    let by_engine: Vec<Vec<&Sample>> = (1..=run.engines.len().max(1) as u32).map(own).collect();
    // Whatever the monitor takes from the engine's core is its cost, and must not be excused.
    let is_raw = run.engines.iter().any(|engine| engine.watched);
    let repays_stalls = !is_raw && by_engine.iter().all(|own| runs_alone(own));
    let timing = |sample: &&Sample| {
        let lost_share = if repays_stalls { stall_ms(sample) / sample.elapsed_ms } else { 0.0 };
        Timing {
            sitting: sample.sitting,
            round: sample.round,
            position: sample.position,
            nps: sample.nodes as f64 * 1000.0 / (sample.nodes_ms * (1.0 - lost_share)),
            probe_rate: sample.probe_rate.filter(|_| !is_raw),
        }
    };
    // Such a search is mostly noise. But where they are common, an engine may be their cause.
    let stood_still = |it: &&Sample| it.standstill_ms > Some(STANDSTILL_SHARE * it.elapsed_ms);
    let are_few =
        |own: &Vec<&Sample>| own.iter().copied().filter(stood_still).count() * 4 <= own.len();
    let skips_standstills = repays_stalls && by_engine.iter().all(are_few);
    let counts = |sample: &&&Sample| !(skips_standstills && stood_still(sample));
    let timings: Vec<Vec<Timing>> =
        by_engine.iter().map(|own| own.iter().filter(counts).map(timing).collect()).collect();
    let level = Mean::of(&timings[0].iter().map(|timing| timing.nps).collect::<Vec<_>>());
    let mut ratios = log_ratios(&timings[0], &timings[1..]);
    ratios.insert(0, level.map(|_| Mean::EXACTLY_ZERO));

    let standing =
        |((contender, ratio), own): ((&Contender, &Option<Mean>), &Vec<&Sample>)| Standing {
            contender: contender.clone(),
            ratio: ratio.map(|ratio| ratio.estimate(f64::exp)),
            nps: level.zip(*ratio).map(|(level, ratio)| level.value * ratio.value.exp()),
            searches: own.len(),
        };
    let busy_share = by_engine.iter().map(|own| stalled_share(own)).fold(0.0, f64::max);
    let is_unfair = busy_share > BUSY_SHARE && !repays_stalls;
    let named =
        run.engines.iter().zip(&ratios).skip(1).map(|(it, ratio)| Some((&*it.name, (*ratio)?)));
    let contrasts =
        named.collect::<Option<Vec<_>>>().and_then(Contrasts::judge).filter(|_| !is_unfair);
    let trees: Option<Vec<_>> = run.engines.iter().map(|it| it.tree_nodes.as_ref()).collect();
    let mut summary = ComparisonSummary {
        format: FORMAT,
        kind: Run::KIND.to_owned(),
        started: run.started.clone(),
        finished: run.finished,
        finding: match &contrasts {
            Some(contrasts) => finding(contrasts, &run.engines[0].name),
            None if is_unfair => {
                Finding::inconclusive("Other programs took too much to compare nps")
            }
            None => Finding::inconclusive("Too few usable searches to compare nps"),
        },
        threshold: run.method.fail_below.map(|least| threshold(contrasts.as_ref(), least)),
        same_tree: trees.map(|trees| trees.windows(2).all(|pair| pair[0] == pair[1])),
        engines: run.engines.iter().zip(&ratios).zip(&by_engine).map(standing).collect(),
        sittings: samples.iter().map(|sample| sample.sitting).max().unwrap_or(0),
        seconds: run.seconds,
        machine: run.machine.clone(),
        method: run.method.clone(),
    };
    summary.finding.warnings =
        warnings::warnings(run, samples, &by_engine, &summary, busy_share, repays_stalls);
    summary
}

/// Whether an engine's threads never queue behind each other, so that its waiting is others' doing.
fn runs_alone(samples: &[&Sample]) -> bool {
    let behind_itself = |sample: &&Sample| {
        let waited_ms = sample.run_queue_wait_ms.unwrap_or(0.0);
        (waited_ms - (sample.elapsed_ms - sample.cpu_ms).max(0.0)) / sample.elapsed_ms
    };
    samples.is_empty()
        || Data::new(samples.iter().map(behind_itself).collect::<Vec<_>>()).median() < 0.1
}

/// The time off the core that the kernel shows other programs or the hypervisor to have taken.
/// An engine that sleeps is off the core too, but with no such evidence, so its sleep counts.
pub(super) fn stall_ms(sample: &Sample) -> f64 {
    let shown_ms = sample.run_queue_wait_ms.unwrap_or(0.0) + sample.steal_ms.unwrap_or(0.0);
    // The steal time is in whole ticks, so it cannot speak for an engine that hardly runs.
    let is_busy = sample.cpu_ms + shown_ms >= 0.8 * sample.elapsed_ms
        && sample.cpu_ms > 0.1 * sample.elapsed_ms;
    if is_busy { shown_ms.min(sample.elapsed_ms - sample.cpu_ms).max(0.0) } else { 0.0 }
}

fn stalled_share(samples: &[&Sample]) -> f64 {
    let total_ms: f64 = samples.iter().map(|sample| sample.elapsed_ms).sum();
    samples.iter().map(|sample| stall_ms(sample)).sum::<f64>() / total_ms.max(f64::MIN_POSITIVE)
}

fn finding(ratios: &Contrasts<&str>, first: &str) -> Finding {
    let claim = |real: &Contrast<&str>| {
        let range = real.mean.estimate(f64::exp).interval.unwrap_or_default();
        let (name, relative) = (real.subject, relative(real.mean.value));
        format!("{name} has {relative} {first} (95%: {:.3} to {:.3} times)", range.low, range.high)
    };
    let bound = ratios.bound_of_the_rest().map(percent).unwrap_or_default();
    let headline = match (ratios.greatest_gain().or(ratios.greatest_loss()), &ratios.0[..]) {
        (Some(real), [_]) => claim(real),
        (None, [only]) => {
            format!("{} does not differ from {first} by more than {bound} in nps", only.subject)
        }
        (None, _) => format!("No engine differs from {first} by more than {bound} in nps"),
        (Some(real), _) => match ratios.real().count() - 1 {
            0 => format!("{}, and no other differs by more than {bound}", claim(real)),
            1 => format!("{}, and one more clearly differs", claim(real)),
            others => format!("{}, and {others} more clearly differ", claim(real)),
        },
    };
    ratios.finding(headline, |&name| name.to_owned(), f64::exp)
}

fn threshold(ratios: Option<&Contrasts<&str>>, least: f64) -> Threshold {
    match ratios.map(|ratios| &ratios.0) {
        Some(all) if all.iter().any(|ratio| ratio.range.high < least.ln()) => Threshold::Missed,
        Some(all) if all.iter().all(|ratio| ratio.range.low >= least.ln()) => Threshold::Met,
        _ => Threshold::Undecided,
    }
}
