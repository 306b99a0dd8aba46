//! From a comparison's samples to its `summary.json`.

use std::collections::BTreeMap;

use statrs::statistics::{Data, Median, Statistics};
use stats::{Contrast, Contrasts, Finding, Mean, percent, relative};

use super::pauses::Pauses;
use super::record::{Run, Sample};
use super::{ComparisonSummary, Contender, Method, Standing, Threshold, warnings};
use crate::rig::warnings::BUSY_SHARE;
use crate::rig::{FORMAT, Record, Timing, ended_early, log_ratios};

/// A search is left out of the ratios if the core stood still for more than this share of it.
const STANDSTILL_SHARE: f64 = 0.10;

/// Where an engine ends its searches itself, one that takes less of the usual time had no choice.
const TRIVIAL_SHARE: f64 = 0.05;
/// An engine that had less of its time than this mostly slept, whatever else ran.
const LEAST_CONTESTED_SHARE: f64 = 0.15;

/// One engine's searches.
pub(super) struct Searches<'a> {
    pub all: Vec<&'a Sample>,
    pub early: usize,
    pub usable: Vec<&'a Sample>,
    pub pauses: Pauses,
}

impl<'a> Searches<'a> {
    fn of(all: Vec<&'a Sample>, engine: &Contender, method: &Method) -> Self {
        let usual_ms = median(all.iter().map(|sample| sample.elapsed_ms));
        let is_early = |sample: &Sample| match (method.movetime_ms, engine.pace_ms) {
            (Some(ms), None) => ended_early(sample.elapsed_ms, ms),
            (_, pace_ms) => sample.elapsed_ms < TRIVIAL_SHARE * pace_ms.unwrap_or(usual_ms),
        };
        let has_speed = |sample: &Sample| method.movetime_ms.is_none() || sample.nodes > Some(0);
        let usable: Vec<_> =
            all.iter().copied().filter(|it| has_speed(it) && !is_early(it)).collect();
        let early = all.iter().filter(|sample| is_early(sample)).count();
        Self { all, early, pauses: Pauses::among(&usable, method), usable }
    }
}

pub(super) fn summarise(run: &Run, samples: &[Sample]) -> ComparisonSummary {
    let method = &run.method;
    let searches = |(number, engine)| {
        Searches::of(samples.iter().filter(|it| it.engine == number).collect(), engine, method)
    };
    let by_engine: Vec<Searches> = (1..).zip(&run.engines).map(searches).collect();
    // Whatever the monitor takes from the engine's core is its cost, and must not be excused.
    let is_raw = run.engines.iter().any(|engine| engine.watched);
    // To repay one engine and not another would make a difference of its own.
    let repays_stalls =
        !is_raw && by_engine.iter().all(|own| runs_alone(&own.usable) && shows_waits(&own.usable));
    let timings = timings(&by_engine, method, is_raw, repays_stalls);
    let ratios = ratios(&by_engine, &timings);
    let first = || timings.iter().take(1).flatten();
    let first_nps = first().map(|timing| timing.speed).mean();
    let first_ms = first().map(|timing| 1000.0 / timing.speed).mean();
    let with_pauses = by_engine.first().map_or(1.0, |own| own.pauses.stretch().value.exp());
    let standing = |((contender, ratio), own): ((&Contender, &Option<Mean>), &Searches)| {
        let (pace, is_timed) =
            (ratio.map(|ratio| ratio.value.exp() / with_pauses), method.movetime_ms.is_some());
        Standing {
            contender: contender.clone(),
            ratio: ratio.map(|ratio| ratio.estimate(f64::exp)),
            nps: pace.filter(|_| is_timed).map(|pace| first_nps * pace),
            search_ms: pace.filter(|_| !is_timed).map(|pace| first_ms / pace),
            searches: own.usable.len(),
        }
    };
    let busy_share = by_engine.iter().map(|own| stalled_share(&own.usable)).fold(0.0, f64::max);
    let is_unfair = busy_share > BUSY_SHARE && !repays_stalls;
    let named =
        run.engines.iter().zip(&ratios).skip(1).map(|(it, ratio)| Some((&*it.name, (*ratio)?)));
    let contrasts =
        named.collect::<Option<Vec<_>>>().and_then(Contrasts::judge).filter(|_| !is_unfair);
    let quantity = method.quantity();
    let mut summary = ComparisonSummary {
        format: FORMAT,
        kind: Run::KIND.to_owned(),
        started: run.started.clone(),
        finished: run.finished,
        finding: match contrasts.as_ref().filter(|ratios| !ratios.say_little()) {
            Some(contrasts) => finding(contrasts, &run.engines[0].name, method),
            None if is_unfair => {
                Finding::inconclusive(format!("Other programs took too much to compare {quantity}"))
            }
            None => Finding::inconclusive(format!(
                "The usable searches are too few or too uneven to compare {quantity}"
            )),
        },
        threshold: method.fail_below.map(|least| threshold(contrasts.as_ref(), least)),
        same_tree: same_tree(run, samples),
        same_moves: agree(samples, |it| it.best_move).filter(|_| method.movetime_ms.is_none()),
        engines: run.engines.iter().zip(&ratios).zip(&by_engine).map(standing).collect(),
        sittings: samples.iter().map(|sample| sample.sitting).max().unwrap_or(0),
        seconds: run.seconds,
        machine: run.machine.clone(),
        method: method.clone(),
    };
    summary.finding.warnings =
        warnings::warnings(run, &by_engine, &summary, busy_share, repays_stalls);
    summary
}

/// The speeds of each engine's ordinary searches: nodes a second, or else searches a second.
fn timings(
    by_engine: &[Searches],
    method: &Method,
    is_raw: bool,
    repays_stalls: bool,
) -> Vec<Vec<Timing>> {
    let timing = |sample: &Sample| {
        let lost_share = if repays_stalls { stall_ms(sample) / sample.elapsed_ms } else { 0.0 };
        let (work, ms) = match sample.nodes.filter(|_| method.movetime_ms.is_some()) {
            Some(nodes) => (nodes as f64, sample.nodes_ms),
            None => (1.0, sample.elapsed_ms),
        };
        Timing {
            sitting: sample.sitting,
            round: sample.round,
            position: sample.position,
            speed: work * 1000.0 / (ms * (1.0 - lost_share)),
            probe_rate: sample.probe_rate.filter(|_| !is_raw),
        }
    };
    // Such a search is mostly noise. But where they are common, an engine may be their cause.
    let stood_still = |it: &Sample| it.standstill_ms > Some(STANDSTILL_SHARE * it.elapsed_ms);
    let are_few = |own: &Searches| {
        own.usable.iter().filter(|it| stood_still(it)).count() * 4 <= own.usable.len()
    };
    let skips_standstills = repays_stalls && by_engine.iter().all(are_few);
    let ordinary = |own: &Searches| {
        let is_odd = |it: &Sample| own.pauses.hit(it) || skips_standstills && stood_still(it);
        own.usable.iter().copied().filter(|it| !is_odd(it)).map(timing).collect()
    };
    by_engine.iter().map(ordinary).collect()
}

/// The logarithm of each engine's speed over the first's, with the long pauses of both counted.
fn ratios(by_engine: &[Searches], timings: &[Vec<Timing>]) -> Vec<Option<Mean>> {
    let Some((first, rivals)) = timings.split_first() else { return Vec::new() };
    let with_pauses = |(ordinary, own): (Option<Mean>, &Searches)| {
        let (ordinary, lost) =
            (ordinary?, own.pauses.stretch().minus(by_engine[0].pauses.stretch()));
        let error = ordinary.error.hypot(lost.error);
        Some(Mean { value: ordinary.value - lost.value, error, ..ordinary })
    };
    let rivals = log_ratios(first, rivals).into_iter().zip(&by_engine[1..]).map(with_pauses);
    [(!first.is_empty()).then_some(Mean::EXACTLY_ZERO)].into_iter().chain(rivals).collect()
}

fn same_tree(run: &Run, samples: &[Sample]) -> Option<bool> {
    if run.method.movetime_ms.is_none() {
        return agree(samples, |sample| sample.nodes.filter(|&nodes| nodes > 0));
    }
    let trees: Option<Vec<_>> = run.engines.iter().map(|it| it.tree_nodes.as_ref()).collect();
    Some(trees?.windows(2).all(|pair| pair[0] == pair[1]))
}

/// Whether the engines gave the same `answer` in every round; `None` if no two can be compared.
fn agree<T: PartialEq>(samples: &[Sample], answer: impl Fn(&Sample) -> Option<T>) -> Option<bool> {
    let mut rounds = BTreeMap::<_, Vec<Option<T>>>::new();
    for sample in samples {
        let round = (sample.sitting, sample.round, sample.position);
        rounds.entry(round).or_default().push(answer(sample));
    }
    let whole = rounds.values().filter(|it| it.len() > 1 && it.iter().all(Option::is_some));
    whole.map(|answers| answers.windows(2).all(|pair| pair[0] == pair[1])).reduce(|a, b| a && b)
}

/// Not a number if there are no `values`.
pub(super) fn median(values: impl Iterator<Item = f64>) -> f64 {
    Data::new(values.collect::<Vec<_>>()).median()
}

/// Whether the kernel could say how long the engine waited for a core.
fn shows_waits(samples: &[&Sample]) -> bool {
    samples.iter().filter(|sample| sample.run_queue_wait_ms.is_none()).count() * 4 <= samples.len()
}

/// Whether an engine's threads never queue behind each other, so that its waiting is others' doing.
fn runs_alone(samples: &[&Sample]) -> bool {
    let behind_itself = |sample: &&Sample| {
        let waited_ms = sample.run_queue_wait_ms.unwrap_or(0.0);
        (waited_ms - (sample.elapsed_ms - sample.cpu_ms).max(0.0)) / sample.elapsed_ms
    };
    samples.is_empty() || median(samples.iter().map(behind_itself)) < 0.1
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

/// The share of an engine's time that others took.
fn stalled_share(samples: &[&Sample]) -> f64 {
    let total_ms: f64 = samples.iter().map(|sample| sample.elapsed_ms).sum();
    let share = |ms: fn(&Sample) -> f64| {
        samples.iter().map(|sample| ms(sample)).sum::<f64>() / total_ms.max(f64::MIN_POSITIVE)
    };
    let own = share(|sample| sample.cpu_ms);
    if shows_waits(samples) || own < LEAST_CONTESTED_SHARE {
        return share(stall_ms);
    }
    share(|sample| sample.busy_share.unwrap_or(0.0) * sample.elapsed_ms).min(1.0 - own)
}

/// The logarithm of a ratio of speed at the same work, in words that a name follows.
fn faster_or_slower(log_ratio: f64) -> String {
    match log_ratio.exp() {
        ratio @ (..0.6 | 1.5..) => format!("is {ratio:.2} times as fast as"),
        ratio @ ..1.0 => format!("is {:.1}% slower than", (1.0 - ratio) * 100.0),
        ratio => format!("is {:.1}% faster than", (ratio - 1.0) * 100.0),
    }
}

fn finding(ratios: &Contrasts<&str>, first: &str, method: &Method) -> Finding {
    let claim = |real: &Contrast<&str>| {
        let range = real.mean.estimate(f64::exp).interval.unwrap_or_default();
        let relative = match method.movetime_ms {
            Some(_) => format!("has {}", relative(real.mean.value)),
            None => faster_or_slower(real.mean.value),
        };
        let name = real.subject;
        format!("{name} {relative} {first} (95%: {:.3} to {:.3} times)", range.low, range.high)
    };
    let quantity = method.quantity();
    let bound = ratios.bound_of_the_rest().map(percent).unwrap_or_default();
    let headline = match (ratios.greatest_gain().or(ratios.greatest_loss()), &ratios.0[..]) {
        (Some(real), [_]) => claim(real),
        (None, [only]) => {
            format!(
                "{} does not differ from {first} by more than {bound} in {quantity}",
                only.subject
            )
        }
        (None, _) => format!("No engine differs from {first} by more than {bound} in {quantity}"),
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
