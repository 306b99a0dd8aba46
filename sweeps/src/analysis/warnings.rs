//! What may have spoiled a sweep, each with what to do about it.

use std::collections::BTreeMap;

use statrs::statistics::{Data, Median, Statistics};

use super::point::overrun_ms;
use super::speed::BUSY_SHARE;
use super::{ended_early, is_late, latest, threads};
use crate::{GapCause, Machine, Point, Run, Sample, SweepSummary, VetoCause};

const STEAL_SHARE: f64 = 0.05;
/// An outlier is this far from the median of its count and position.
const OUTLIER_DISTANCE: f64 = 0.25;
/// Fewer repeats have no median that an outlier cannot move.
const ENOUGH_REPEATS: usize = 3;
/// A stored summary has its warnings only as text, so this one is known by its words.
const BUSY_CORE: &str = "Other programs took";

pub(super) fn tells_of_a_busy_core(warning: &str) -> bool {
    warning.to_lowercase().contains(&BUSY_CORE.to_lowercase())
}

pub(super) fn warnings(
    run: &Run,
    all: &[Sample],
    used: &[&Sample],
    summary: &SweepSummary,
) -> Vec<String> {
    let (points, standing) = (&summary.points, latest(all));
    let checks = [
        (!run.finished).then(|| "The sweep is unfinished. Run the same command to resume.".into()),
        busy_cores(run, used),
        steal(used),
        quota(&run.machine, run.method.cores.len()),
        shared_cores(run),
        short_searches(run, &standing, used),
        no_nodes(run, &standing),
        outliers(used).filter(|_| run.method.goal.is_none()),
        repeated_overruns(run, all, summary),
        suspensions(run.suspensions),
        no_baseline(points),
        few_repeats(run),
        cut_short(run, summary),
        all_vetoed(summary),
        unplayed_rivals(summary),
        illegal_games(run),
    ];
    checks.into_iter().flatten().collect()
}

fn busy_cores(run: &Run, samples: &[&Sample]) -> Option<String> {
    // A rival program takes most from the fewest threads, so a mean over all counts would hide it.
    let smallest = samples.iter().map(|sample| sample.threads).min()?;
    let shares = |most: u32| {
        samples.iter().filter(move |s| s.threads <= most).filter_map(|s| s.busy_share).mean()
    };
    let share = shares(smallest).max(shares(u32::MAX));
    (share > BUSY_SHARE).then(|| {
        format!(
            "{BUSY_CORE} {:.0}% of {}, which flatters the larger counts. \
             Stop them, or pass --core with an idle core, and measure again.",
            share * 100.0,
            run.method.cores.in_words()
        )
    })
}

fn steal(samples: &[&Sample]) -> Option<String> {
    let share = samples.iter().filter_map(|sample| sample.steal_share).mean();
    (share > STEAL_SHARE).then(|| {
        format!(
            "The hypervisor took {:.0}% of the time (steal). Measure on a dedicated machine, \
             or raise --repeats.",
            share * 100.0
        )
    })
}

pub(crate) fn quota(machine: &Machine, cores: usize) -> Option<String> {
    let quota = machine.cpu_quota_cores.filter(|&quota| quota < cores as f64)?;
    Some(format!(
        "A CPU quota of {quota:.2} cores throttles the {cores} that the engine may use. \
         Raise the container's limit, or pass fewer cores to --core."
    ))
}

fn shared_cores(run: &Run) -> Option<String> {
    run.machine.lab_shares_cores.then(|| {
        "The sweep had no core of its own, so its clock and its monitor competed with the engine, \
         and large counts may look slower and later than they are. Leave it one more core if you can."
            .into()
    })
}

fn short_searches(run: &Run, all: &[&Sample], used: &[&Sample]) -> Option<String> {
    let early = all.iter().filter(|sample| ended_early(sample.elapsed_ms, run.method.movetime_ms));
    let mut positions: Vec<u32> = early.map(|sample| sample.position).collect();
    positions.sort_unstable();
    positions.dedup();
    let positions: Vec<String> = positions.iter().map(u32::to_string).collect();
    (!positions.is_empty()).then(|| {
        format!(
            "{} of {} searches were left out, because the engine answered early in position {}. \
             Use undecided positions with several legal moves, and turn off any opening book.",
            all.len() - used.len(),
            all.len(),
            positions.join(", ")
        )
    })
}

fn outliers(samples: &[&Sample]) -> Option<String> {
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
    (outliers > 0).then(|| {
        format!(
            "Outliers: in {outliers} of {} searches nps was more than {:.0}% from its repeats. They \
             are kept, and widen the intervals. Close other programs, or raise --repeats.",
            samples.len(),
            OUTLIER_DISTANCE * 100.0
        )
    })
}

fn no_nodes(run: &Run, all: &[&Sample]) -> Option<String> {
    let used_its_time = |sample: &Sample| !ended_early(sample.elapsed_ms, run.method.movetime_ms);
    let empty = all.iter().filter(|sample| sample.nodes == 0 && used_its_time(sample)).count();
    (empty > 0).then(|| zero_nodes(empty, all.len()))
}

pub(crate) fn zero_nodes(empty: usize, searches: usize) -> String {
    format!(
        "In {empty} of {searches} searches the engine used its time and reported 0 nodes, so they \
         have no nps. Its last `info` line with `nodes` must give the true count."
    )
}

fn repeated_overruns(run: &Run, all: &[Sample], summary: &SweepSummary) -> Option<String> {
    let is_cleared = |point: &Point| point.vetoes.iter().all(|it| it.cause != VetoCause::Overran);
    let repeated: Vec<String> = (all.iter())
        .filter(|s| is_late(s, &run.method) && summary.point(s.threads).is_some_and(is_cleared))
        .map(|s| format!("{:.0} ms at {}", overrun_ms(s, &run.method), threads(s.threads)))
        .collect();
    (!repeated.is_empty()).then(|| {
        format!(
            "A lone late search was repeated, and was then on time ({}). Raise --repeats to see \
             whether it recurs.",
            repeated.join(", ")
        )
    })
}

pub(crate) fn suspensions(count: u32) -> Option<String> {
    let times = if count == 1 { "once".to_owned() } else { format!("{count} times") };
    (count > 0).then(|| {
        format!("The run was suspended {times}. What it was measuring then was measured again.")
    })
}

fn no_baseline(points: &[Point]) -> Option<String> {
    points.iter().any(|point| point.depth_gain.is_none()).then(|| {
        "Depth could not be compared with one thread's, so nps alone may mislead. \
         Include 1 in --threads, and check that the engine reports its depth."
            .into()
    })
}

fn few_repeats(run: &Run) -> Option<String> {
    ((run.method.repeats as usize) < ENOUGH_REPEATS).then(|| {
        format!(
            "With fewer than {ENOUGH_REPEATS} repeats, noise is hard to tell from a real gain. \
             Raise --repeats before you rely on the pick."
        )
    })
}

fn cut_short(run: &Run, summary: &SweepSummary) -> Option<String> {
    let mut skipped = run.gaps.iter().filter(|gap| gap.cause == GapCause::Skipped);
    let gap = skipped.find(|gap| summary.point(gap.threads).is_some())?;
    Some(format!(
        "The later repeats of {} were skipped: it {}. Lower Hash, or raise --max-memory.",
        threads(gap.threads),
        gap.reason
    ))
}

fn all_vetoed(summary: &SweepSummary) -> Option<String> {
    (summary.recommended_threads.is_none() && !summary.points.is_empty()).then(|| {
        "Every count is vetoed. Remove the cause and measure again on an idle machine, \
         or pass --pick nps to take the peak regardless."
            .into()
    })
}

fn unplayed_rivals(summary: &SweepSummary) -> Option<String> {
    let pick = summary.duels.first().map(|duel| duel.against_threads);
    let mut rivals = summary.rivals(pick.or(summary.recommended_threads)?);
    rivals.retain(|&rival| summary.duels.iter().all(|duel| duel.threads != rival));
    let rivals: Vec<String> = rivals.into_iter().map(threads).collect();
    (summary.finished && summary.method.confirm_games > 0 && !rivals.is_empty()).then(|| {
        format!(
            "--confirm did not play {}. A rival must have run as asked, and fit in memory beside \
             the pick: see its row, or raise --max-memory.",
            rivals.join(", ")
        )
    })
}

fn illegal_games(run: &Run) -> Option<String> {
    let games = run.duels.iter().map(|duel| duel.illegal_games).fold(0, usize::saturating_add);
    (games > 0).then(|| {
        format!(
            "{games} games of --confirm ended in an illegal move, so their matches cannot change \
             the pick. Give an ordinary chess engine --root-filter, or set its variant with --option."
        )
    })
}
