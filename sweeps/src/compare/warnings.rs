//! What may have spoiled a comparison, each with what to do about it.

use stats::{Warning, WarningKind, Warnings};

use super::ComparisonSummary;
use super::analysis::Searches;
use super::record::Run;
use crate::rig::Record;
use crate::rig::warnings::{
    BUSY_ADVICE, BUSY_SHARE, EARLY_ADVICE, quota, suspensions, unfinished, zero_nodes,
};

/// Sending a command and reading its answer take about a hundredth of this.
const SHORTEST_SOUND_SEARCH_MS: f64 = 3.0;

/// Others took `busy_share` of an engine's time.
pub(super) fn warnings(
    run: &Run,
    by_engine: &[Searches],
    summary: &ComparisonSummary,
    busy_share: f64,
    repays_stalls: bool,
) -> Warnings {
    let checks = [
        (!run.finished).then(|| unfinished(Run::KIND)),
        imprecise(summary),
        too_shallow(summary),
        ignored_depth(run),
        long_pauses(run, by_engine),
        busy_cores(run, busy_share, repays_stalls),
        quota(&run.machine, run.method.cores.len()),
        suspensions(run.suspensions),
    ];
    let left_out =
        by_engine.iter().zip(&run.engines).filter_map(|(own, it)| left_out(own, &it.name));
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

fn too_shallow(summary: &ComparisonSummary) -> Option<Warning> {
    let ms = summary.engines.iter().filter_map(|engine| engine.search_ms).reduce(f64::min)?;
    let fact =
        format!("A search took only {ms:.1} ms, so the ratios are partly those of the pipes.");
    (ms < SHORTEST_SOUND_SEARCH_MS)
        .then(|| Warning::new(WarningKind::Settings, fact).advising("Give a greater --depth."))
}

fn ignored_depth(run: &Run) -> Option<Warning> {
    let deaf = run.engines.iter().filter(|engine| engine.ignores_depth);
    let names = Vec::from_iter(deaf.map(|engine| engine.name.as_str()));
    let fact = format!(
        "The depth made no difference to {}, so a fixed amount of the engine’s own work was timed.",
        names.join(" or ")
    );
    (!names.is_empty()).then(|| Warning::new(WarningKind::Engine, fact))
}

fn long_pauses(run: &Run, by_engine: &[Searches]) -> Option<Warning> {
    let mut shares = run.engines.iter().zip(by_engine.iter().map(|own| own.pauses.share()));
    let (engine, share) = shares.find(|&(_, share)| share > BUSY_SHARE)?;
    let fact = format!(
        "{} spent {:.0}% of its time in a few long pauses. They count against it, and widen the \
         interval.",
        engine.name,
        share * 100.0
    );
    Some(Warning::new(WarningKind::Engine, fact))
}

fn busy_cores(run: &Run, share: f64, is_repaid: bool) -> Option<Warning> {
    let effect = match is_repaid {
        true => "That time was not counted against the engines, but they lost their caches to it",
        false => "An engine with more threads, or with new ones, wins another share of it",
    };
    let (percent, cores) = (share * 100.0, run.method.cores.in_words());
    let fact = format!("Other programs or the hypervisor took {percent:.0}% of {cores}. {effect}.");
    (share > BUSY_SHARE).then(|| Warning::new(WarningKind::BusyCores, fact).advising(BUSY_ADVICE))
}

fn left_out(own: &Searches, name: &str) -> Option<Warning> {
    let (early, all) = (own.early, own.all.len());
    match all - early - own.usable.len() {
        0 => (early > 0).then(|| {
            let fact = format!(
                "{early} of {all} searches of {name} were left out, because it answered early."
            );
            Warning::new(WarningKind::Engine, fact).advising(EARLY_ADVICE)
        }),
        empty => Some(zero_nodes(empty, all).about(name)),
    }
}
