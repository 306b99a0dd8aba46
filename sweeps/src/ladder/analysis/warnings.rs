//! What may have spoiled a sweep, each with what to do about it.

use std::collections::{BTreeMap, BTreeSet};

use statrs::statistics::{Data, Median, Statistics};
use stats::WarningKind::{BusyCores, Engine, Forfeits, Machine, Settings};
use stats::{Warning, Warnings};

use super::point::overrun_ms;
use super::{is_late, latest, threads};
use crate::rig::warnings::{self, BUSY_ADVICE, BUSY_SHARE, EARLY_ADVICE};
use crate::rig::{Record, ended_early};
use crate::{GapCause, Point, Run, Sample, SweepSummary, VetoCause};

const STEAL_SHARE: f64 = 0.05;
/// An outlier is this far from the median of its count and position.
const OUTLIER_DISTANCE: f64 = 0.25;
/// Fewer repeats have no median that an outlier cannot move.
const ENOUGH_REPEATS: usize = 3;

pub(super) fn warnings(
    run: &Run,
    all: &[Sample],
    used: &[&Sample],
    summary: &SweepSummary,
) -> Warnings {
    let standing = latest(all);
    let checks = [
        (!run.finished).then(|| warnings::unfinished(Run::KIND)),
        busy_cores(run, used),
        steal(used),
        warnings::quota(&run.machine, run.method.cores.len()),
        shared_cores(run),
        short_searches(run, &standing, used),
        no_nodes(run, &standing),
        outliers(used).filter(|_| run.method.goal.is_none()),
        repeated_overruns(run, all, summary),
        warnings::suspensions(run.suspensions),
        no_baseline(&summary.points),
        few_repeats(run),
        cut_short(run, summary),
        all_vetoed(summary),
        unplayed_rivals(summary),
        illegal_games(run),
    ];
    checks.into_iter().flatten().collect()
}

fn busy_cores(run: &Run, samples: &[&Sample]) -> Option<Warning> {
    // A rival program takes most from the fewest threads, so a mean over all counts would hide it.
    let smallest = samples.iter().map(|sample| sample.threads).min()?;
    let shares = |most: u32| {
        samples.iter().filter(move |s| s.threads <= most).filter_map(|s| s.busy_share).mean()
    };
    let share = shares(smallest).max(shares(u32::MAX));
    let (percent, cores) = (share * 100.0, run.method.cores.in_words());
    let fact =
        format!("Other programs took {percent:.0}% of {cores}, which flatters the larger counts.");
    (share > BUSY_SHARE).then(|| Warning::new(BusyCores, fact).advising(BUSY_ADVICE))
}

fn steal(samples: &[&Sample]) -> Option<Warning> {
    let share = samples.iter().filter_map(|sample| sample.steal_share).mean();
    let fact = format!("The hypervisor took {:.0}% of the time (steal).", share * 100.0);
    let advice = "Measure on a dedicated machine, or raise --repeats.";
    (share > STEAL_SHARE).then(|| Warning::new(Machine, fact).advising(advice))
}

fn shared_cores(run: &Run) -> Option<Warning> {
    let fact = "The sweep had no core of its own, so its clock and its monitor competed with the \
        engine, and large counts may look slower and later than they are.";
    let advice = "Leave it one more core if you can.";
    run.machine.lab_shares_cores.then(|| Warning::new(Machine, fact).advising(advice))
}

fn short_searches(run: &Run, all: &[&Sample], used: &[&Sample]) -> Option<Warning> {
    let early = all.iter().filter(|sample| ended_early(sample.elapsed_ms, run.method.movetime_ms));
    let positions: BTreeSet<u32> = early.map(|sample| sample.position).collect();
    let positions: Vec<String> = positions.iter().map(u32::to_string).collect();
    let fact = format!(
        "{} of {} searches were left out, because the engine answered early in position {}.",
        all.len() - used.len(),
        all.len(),
        positions.join(", ")
    );
    (!positions.is_empty()).then(|| Warning::new(Engine, fact).advising(EARLY_ADVICE))
}

fn outliers(samples: &[&Sample]) -> Option<Warning> {
    let mut cells = BTreeMap::<_, Vec<f64>>::new();
    for sample in samples {
        cells.entry((sample.threads, sample.position)).or_default().push(sample.nps());
    }
    let count_outliers = |speeds: Vec<f64>| {
        let median = Data::new(speeds.clone()).median();
        speeds.iter().filter(|&nps| (nps / median - 1.0).abs() > OUTLIER_DISTANCE).count()
    };
    let repeated = cells.into_values().filter(|speeds| speeds.len() >= ENOUGH_REPEATS);
    let outliers: usize = repeated.map(count_outliers).sum();
    let fact = format!(
        "Outliers: in {outliers} of {} searches nps was more than {:.0}% from its repeats. They \
         are kept, and widen the intervals.",
        samples.len(),
        OUTLIER_DISTANCE * 100.0
    );
    let advice = "Close other programs, or raise --repeats.";
    (outliers > 0).then(|| Warning::new(Machine, fact).advising(advice))
}

fn no_nodes(run: &Run, all: &[&Sample]) -> Option<Warning> {
    let used_its_time = |sample: &Sample| !ended_early(sample.elapsed_ms, run.method.movetime_ms);
    let empty = all.iter().filter(|sample| sample.nodes == 0 && used_its_time(sample)).count();
    (empty > 0).then(|| warnings::zero_nodes(empty, all.len()))
}

fn repeated_overruns(run: &Run, all: &[Sample], summary: &SweepSummary) -> Option<Warning> {
    let is_cleared = |point: &Point| point.vetoes.iter().all(|it| it.cause != VetoCause::Overran);
    let repeated: Vec<String> = (all.iter())
        .filter(|s| is_late(s, &run.method) && summary.point(s.threads).is_some_and(is_cleared))
        .map(|s| format!("{:.0} ms at {}", overrun_ms(s, &run.method), threads(s.threads)))
        .collect();
    let fact =
        format!("A lone late search was repeated, and was then on time ({}).", repeated.join(", "));
    let advice = "Raise --repeats to see whether it recurs.";
    (!repeated.is_empty()).then(|| Warning::new(Machine, fact).advising(advice))
}

fn no_baseline(points: &[Point]) -> Option<Warning> {
    let fact = "Depth could not be compared with one thread's, so nps alone may mislead.";
    let advice = "Include 1 in --threads, and check that the engine reports its depth.";
    let is_missing = points.iter().any(|point| point.depth_gain.is_none());
    is_missing.then(|| Warning::new(Settings, fact).advising(advice))
}

fn few_repeats(run: &Run) -> Option<Warning> {
    let fact = format!(
        "With fewer than {ENOUGH_REPEATS} repeats, noise is hard to tell from a real gain."
    );
    let advice = "Raise --repeats before you rely on the pick.";
    let are_few = (run.method.repeats as usize) < ENOUGH_REPEATS;
    are_few.then(|| Warning::new(Settings, fact).advising(advice))
}

fn cut_short(run: &Run, summary: &SweepSummary) -> Option<Warning> {
    let mut skipped = run.gaps.iter().filter(|gap| gap.cause == GapCause::Skipped);
    let gap = skipped.find(|gap| summary.point(gap.threads).is_some())?;
    let fact =
        format!("The later repeats of {} were skipped: it {}.", threads(gap.threads), gap.reason);
    Some(Warning::new(Settings, fact).advising("Lower Hash, or raise --max-memory."))
}

fn all_vetoed(summary: &SweepSummary) -> Option<Warning> {
    let advice = "Remove the cause and measure again on an idle machine, or pass --pick nps to \
        take the peak regardless.";
    (summary.recommended_threads.is_none() && !summary.points.is_empty())
        .then(|| Warning::new(Engine, "Every count is vetoed.").advising(advice))
}

fn unplayed_rivals(summary: &SweepSummary) -> Option<Warning> {
    let pick = summary.duels.first().map(|duel| duel.against_threads);
    let mut rivals = summary.rivals(pick.or(summary.recommended_threads)?);
    rivals.retain(|&rival| summary.duels.iter().all(|duel| duel.threads != rival));
    let rivals: Vec<String> = rivals.into_iter().map(threads).collect();
    let fact = format!("--confirm did not play {}.", rivals.join(", "));
    let advice = "A rival must have run as asked, and fit in memory beside the pick: see its row, \
        or raise --max-memory.";
    (summary.finished && summary.method.confirm_games > 0 && !rivals.is_empty())
        .then(|| Warning::new(Settings, fact).advising(advice))
}

fn illegal_games(run: &Run) -> Option<Warning> {
    let games = run.duels.iter().map(|duel| duel.illegal_games).fold(0, usize::saturating_add);
    let fact = format!(
        "{games} games of --confirm ended in an illegal move, so their matches cannot change the pick."
    );
    let advice = "Give an ordinary chess engine --root-filter, or set its variant with --option.";
    (games > 0).then(|| Warning::new(Forfeits, fact).advising(advice))
}
