//! What may have spoiled a comparison, each with what to do about it.

use statrs::statistics::{Data, Median};
use stats::{Warning, WarningKind, Warnings};

use super::ComparisonSummary;
use super::analysis::stall_ms;
use super::record::{Run, Sample};
use crate::rig::warnings::{
    BUSY_ADVICE, BUSY_SHARE, EARLY_ADVICE, quota, suspensions, unfinished, zero_nodes,
};
use crate::rig::{Record, ended_early};

/// A search that takes this many times as long as usual has met a long pause.
const LONG_PAUSE: f64 = 4.0;

/// `by_engine` holds the usable ones of `samples`. Others took `busy_share` of an engine's time.
pub(super) fn warnings(
    run: &Run,
    samples: &[Sample],
    by_engine: &[Vec<&Sample>],
    summary: &ComparisonSummary,
    busy_share: f64,
    repays_stalls: bool,
) -> Warnings {
    let checks = [
        (!run.finished).then(|| unfinished(Run::KIND)),
        imprecise(summary),
        long_pauses(run, by_engine),
        busy_cores(run, busy_share, repays_stalls),
        quota(&run.machine, run.method.cores.len()),
        suspensions(run.suspensions),
    ];
    let left_out =
        (1..).zip(&run.engines).filter_map(|(engine, it)| left_out(run, samples, engine, &it.name));
    checks.into_iter().flatten().chain(left_out).collect()
}

fn imprecise(summary: &ComparisonSummary) -> Option<Warning> {
    let wanted = summary.method.goal.precision;
    let margin = summary.margin().filter(|&margin| summary.finished && margin > wanted)?;
    let fact = format!(
        "The time ended at ±{:.2}%, short of the ±{:.2}% that was asked for.",
        margin * 100.0,
        wanted * 100.0
    );
    Some(Warning::new(WarningKind::Settings, fact).advising("Raise --max-time."))
}

/// A ratio is that of a typical search, which a rare long pause hardly moves.
fn long_pauses(run: &Run, by_engine: &[Vec<&Sample>]) -> Option<Warning> {
    let lost_share = |own: &Vec<&Sample>| {
        let own_ms: Vec<f64> = own.iter().map(|it| it.elapsed_ms - stall_ms(it)).collect();
        let long_ms = LONG_PAUSE * Data::new(own_ms.clone()).median();
        own_ms.iter().filter(|&&ms| ms > long_ms).sum::<f64>() / own_ms.iter().sum::<f64>()
    };
    let mut shares = run.engines.iter().zip(by_engine.iter().map(lost_share));
    let (engine, share) = shares.find(|&(_, share)| share > BUSY_SHARE)?;
    let fact = format!(
        "{} spent {:.0}% of its time in a few long pauses, which its ratio does not reflect.",
        engine.name,
        share * 100.0
    );
    let advice = "Pass a --movetime that is longer than they are.";
    Some(Warning::new(WarningKind::Engine, fact).advising(advice))
}

fn busy_cores(run: &Run, share: f64, is_repaid: bool) -> Option<Warning> {
    let effect = match is_repaid {
        true => "That time was not counted against the engines, but they lost their caches to it",
        false => "An engine with more threads wins more of a contested core",
    };
    let (percent, cores) = (share * 100.0, run.method.cores.in_words());
    let fact = format!("Other programs or the hypervisor took {percent:.0}% of {cores}. {effect}.");
    (share > BUSY_SHARE).then(|| Warning::new(WarningKind::BusyCores, fact).advising(BUSY_ADVICE))
}

fn left_out(run: &Run, samples: &[Sample], engine: u32, name: &str) -> Option<Warning> {
    let own = || samples.iter().filter(|sample| sample.engine == engine);
    let is_early = |sample: &&Sample| ended_early(sample.elapsed_ms, run.method.movetime_ms);
    let (early, all) = (own().filter(is_early).count(), own().count());
    match own().filter(|sample| sample.nodes == 0 && !is_early(sample)).count() {
        0 => (early > 0).then(|| {
            let fact = format!(
                "{early} of {all} searches of {name} were left out, because it answered early."
            );
            Warning::new(WarningKind::Engine, fact).advising(EARLY_ADVICE)
        }),
        empty => Some(zero_nodes(empty, all).about(name)),
    }
}
