//! The pick on synthetic curves.

use super::*;
use crate::VetoCause;
use crate::ladder::plan::FULL_LADDER;
use crate::ladder::schedule::fake::{clean_search, run_of};
use crate::rig::normal;
use stats::Verdict;

/// A finished sweep of `ladder`, each of whose searches `shape` has adjusted.
fn sweep(ladder: &[u32], mut shape: impl FnMut(&mut Sample)) -> (Run, Vec<Sample>) {
    let run = Run { finished: true, ..run_of(ladder) };
    let mut samples = Vec::new();
    for repeat in 1..=run.method.repeats {
        for &threads in ladder {
            for position in 1..=run.method.positions.len() as u32 {
                let mut sample = Sample { repeat, position, ..clean_search(threads) };
                shape(&mut sample);
                samples.push(sample);
            }
        }
    }
    (run, samples)
}

fn summary(ladder: &[u32], shape: impl FnMut(&mut Sample)) -> SweepSummary {
    let (run, samples) = sweep(ladder, shape);
    summarise(&run, &samples)
}

fn speed_up(sample: &mut Sample, factor: f64) {
    sample.nodes = (sample.nodes as f64 * factor) as u64;
}

fn vetoes(summary: &SweepSummary, threads: u32) -> Vec<VetoCause> {
    summary.point(threads).unwrap().vetoes.iter().map(|veto| veto.cause).collect()
}

fn warns(summary: &SweepSummary, text: &str) -> bool {
    summary.warnings.iter().any(|warning| warning.to_string().contains(text))
}

/// In how many of 100 seeds `expected` is picked. Positions differ in speed, the machine drifts,
/// each process has its own luck (`luck`), and each search its own.
fn hits(
    expected: u32,
    luck: impl Fn(u32, &mut fastrand::Rng) -> f64,
    curve: fn(u32) -> f64,
) -> usize {
    let pick = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut process, mut drift) = (0.0, 0.0);
        let noisy = |sample: &mut Sample| {
            if sample.position == 1 {
                process = luck(sample.threads, &mut random);
            }
            drift += 0.0002;
            let noise = process + drift + 0.02 * normal(&mut random);
            let position = 1.0 + 0.2 * f64::from(sample.position);
            speed_up(sample, curve(sample.threads) * position * noise.exp());
            sample.depth = Some(12 + sample.position + random.u32(0..2));
        };
        summary(&FULL_LADDER, noisy).recommended_threads
    };
    (0..100).filter(|&seed| pick(seed) == Some(expected)).count()
}

#[test]
fn a_flat_noisy_curve_picks_one() {
    assert!(hits(1, |_, random| 0.08 * normal(random), |_| 1.0) >= 95);
}

#[test]
fn a_flat_curve_picks_one_when_noise_comes_in_bursts() {
    assert!(hits(1, |_, random| if random.f64() < 0.1 { -0.7 } else { 0.0 }, |_| 1.0) >= 95);
}

#[test]
fn a_flat_curve_picks_one_when_large_counts_are_noisier() {
    let luck = |threads, random: &mut _| normal(random) * if threads > 100 { 0.15 } else { 0.03 };
    assert!(hits(1, luck, |_| 1.0) >= 95);
}

#[test]
fn a_plateau_picks_its_knee() {
    let hits = hits(8, |_, random| 0.03 * normal(random), |threads| f64::from(threads.min(8)));
    assert!(hits >= 90, "{hits}");
}

#[test]
fn winning_more_of_a_busy_core_is_no_gain() {
    let summary = summary(&[1, 2, 4], |sample| {
        let share = f64::from(sample.threads) / f64::from(sample.threads + 1);
        speed_up(sample, share * (1.0 + 0.01 * f64::from(sample.repeat * sample.threads % 3)));
        sample.busy_share = Some(1.0 - share);
    });
    assert_eq!((summary.safe_threads, summary.peak_nps_threads), (Some(1), Some(4)));
    assert_eq!(summary.finding().verdict, Verdict::Inconclusive);
}

#[test]
fn three_percent_is_a_tie_however_precise() {
    for (gain, expected) in [(1.02, 1), (1.05, 2)] {
        let summary = summary(&[1, 2], |s| speed_up(s, if s.threads == 2 { gain } else { 1.0 }));
        assert_eq!(summary.recommended_threads, Some(expected));
        assert_eq!(summary.peak_nps_threads, Some(2));
    }
}

#[test]
fn one_spoiled_repeat_does_not_move_the_pick() {
    let spoil =
        |s: &mut Sample| speed_up(s, if (s.threads, s.repeat) == (1, 2) { 0.4 } else { 1.0 });
    let summary = summary(&FULL_LADDER, spoil);
    assert_eq!(summary.recommended_threads, Some(1));
    assert_eq!(summary.finding().differences, []);
    assert!(warns(&summary, "Outliers: in 5 of 300"));
}

#[test]
fn more_nps_at_less_depth_is_vetoed_unless_only_nps_is_asked_for() {
    let (mut run, samples) = sweep(&[1, 256], |sample| {
        if sample.threads == 256 {
            speed_up(sample, 1.2);
            sample.depth = Some(9 + sample.repeat % 2);
        }
    });
    let safe = summarise(&run, &samples);
    assert_eq!(
        safe.reason,
        "Use 1 thread: it is the only count with no veto, while the bare peak at 256 threads has \
         20.0% more nps but searched 5.5 plies less deep than 1 thread."
    );
    run.method.pick = PickRule::Nps;
    let bare = summarise(&run, &samples);
    assert_eq!((bare.recommended_threads, bare.safe_threads), (Some(256), Some(1)));
}

#[test]
fn depth_vetoes_only_threads_that_share_a_core() {
    let (mut run, samples) = sweep(&[1, 2, 4], |sample| {
        if sample.threads > 1 {
            speed_up(sample, 2.04);
            sample.depth = Some(14);
        }
    });
    run.method.cores = "0-1".parse().unwrap();
    let summary = summarise(&run, &samples);
    assert_eq!((vetoes(&summary, 2), vetoes(&summary, 4)), (vec![], vec![VetoCause::Shallower]));
    assert_eq!(summary.recommended_threads, Some(2));
}

#[test]
fn only_real_differences_are_worth_explaining() {
    let speeds = |s: &mut Sample| speed_up(s, [1.0, 1.0, 1.1, 1.2, 1.5][s.threads as usize - 1]);
    assert_eq!(summary(&[1, 2, 3, 4, 5], speeds).counts_that_differ(), Some(vec![1, 3, 5]));
    assert_eq!(summary(&[1, 2], speeds).counts_that_differ(), None);
}

#[test]
fn the_headline_says_only_what_survives_the_number_of_counts() {
    let headline = |gain: f64, loss: f64, noise: f64, plies_lost: u32| {
        let mut random = fastrand::Rng::with_seed(9);
        let summary = summary(&FULL_LADDER, |sample| {
            let shift = [(512, gain), (1024, loss)].into_iter().find(|it| it.0 == sample.threads);
            speed_up(sample, shift.map_or(1.0, |it| it.1) * (noise * normal(&mut random)).exp());
            sample.depth = Some(if sample.threads > 100 { 15 - plies_lost } else { 15 });
        });
        assert_eq!(summary.depth_finding().differences.len(), if plies_lost > 0 { 4 } else { 0 });
        summary.finding().headline
    };
    let lucky = headline(1.09, 1.0, 0.15, 0);
    assert!(lucky.starts_with("Use 1 thread: no count differs by more than"), "{lucky}");
    assert_eq!(
        headline(1.09, 1.0, 0.15, 6),
        "Use 1 thread: more are not clearly faster, and search up to 6.0 plies less deep"
    );
    assert_eq!(
        headline(1.09, 1.0, 0.0, 6),
        "Use 1 thread: 512 threads have 9.0% more nps than 1 thread, but search 6.0 plies less deep"
    );
    assert_eq!(
        headline(1.0, 0.8, 0.0, 0),
        "Use 1 thread: 1024 threads have 20.0% less nps than 1 thread, and no count gains over 0.1%"
    );
}

#[test]
fn sweeps_are_compared_only_if_both_had_their_cores_and_they_differ_in_something() {
    let sweep_at = |speed: f64, busy_share: f64, build: &str| {
        let mut summary = summary(&[1], |sample| {
            speed_up(sample, speed + 0.01 * f64::from(sample.repeat % 2) - 0.005);
            sample.busy_share = Some(busy_share);
        });
        summary.engine.sha256 = Some(build.to_owned());
        summary
    };
    let fast = sweep_at(6.0, 0.0, "new");
    let against = |other| SweepSummary::finding_between(&[("A", &other), ("B", &fast)]);
    assert_eq!(
        against(sweep_at(1.0, 0.0, "old")).headline,
        "At their picks, B had 6.00 times the nps of A"
    );
    assert_eq!(against(sweep_at(5.999, 0.0, "old")).verdict, Verdict::NoClearDifference);
    assert_eq!(against(sweep_at(1.0, 0.0, "new")).verdict, Verdict::Inconclusive);
    let contested = against(sweep_at(1.0, 0.8, "old"));
    assert_eq!(contested.verdict, Verdict::Inconclusive);
    assert!(contested.warnings[0].fact.starts_with("A: Other programs took 80%"), "{contested:?}");
}

#[test]
fn an_overrun_is_a_veto_unless_its_repetition_was_on_time() {
    for (elapsed_ms, is_repeated, is_vetoed) in
        [(150.0, false, false), (151.0, false, true), (400.0, true, false)]
    {
        let (run, mut samples) = sweep(&[1], |_| {});
        samples.extend(is_repeated.then(|| samples[0].clone()));
        samples[0].elapsed_ms = elapsed_ms;
        assert_eq!(
            summarise(&run, &samples).recommended_threads.is_none(),
            is_vetoed,
            "{elapsed_ms}"
        );
    }
}

#[test]
fn nodes_are_divided_by_the_time_at_which_they_were_reported() {
    let summary = summary(&[1], |sample| (sample.nodes, sample.nodes_ms) = (70_000, Some(70.0)));
    assert_eq!(summary.points[0].nps, 1e6);
}

#[test]
fn no_nodes_in_a_full_search_are_not_blamed_on_a_book() {
    let summary = summary(&[1], |sample| sample.nodes = 0);
    assert_eq!(summary.gaps[0].reason, "it reported 0 nodes");
    assert!(warns(&summary, "used its time and reported 0 nodes") && !warns(&summary, "book"));
}

#[test]
fn an_engine_that_starts_all_its_threads_at_once_is_judged_by_those_that_work() {
    let summary = summary(&[1, 2, 4], |sample| {
        (sample.os_threads, sample.working_threads) = (8, Some(sample.threads.min(2)));
    });
    assert_eq!(
        (vetoes(&summary, 2), vetoes(&summary, 4)),
        (vec![], vec![VetoCause::MissingThreads])
    );
}

#[test]
fn a_crowd_is_said_to_take_turns() {
    let turns =
        |most| summary(&[1, most], |s| s.working_threads = Some(s.threads.min(690))).turns();
    assert_eq!(turns(32), None);
    assert_eq!(
        turns(1024).unwrap(),
        "Above 32, threads take turns: of 1024, about 690 got one in a search of 100 ms."
    );
}

#[test]
fn a_position_that_is_left_out_still_counts_towards_vetoes() {
    let summary = summary(&[1, 2, 3], |sample| match (sample.position, sample.threads) {
        (1, 2) => (sample.elapsed_ms, sample.stray_threads) = (1.0, 1),
        (1, 3) => sample.elapsed_ms = 400.0,
        (1, _) => sample.elapsed_ms = 1.0,
        _ => {}
    });
    assert_eq!(vetoes(&summary, 2), [VetoCause::LeftCores]);
    assert_eq!(vetoes(&summary, 3), [VetoCause::Overran]);
    assert_eq!(summary.point(3).unwrap().worst_overrun_ms, 300.0);
}

#[test]
fn proc_must_confirm_the_threads_and_their_cores() {
    let summary = summary(&[1, 2, 3, 4], |sample| match sample.threads {
        // As many as at one thread: the option was ignored.
        2 => sample.os_threads = 2,
        3 => sample.stray_threads = u32::from(sample.repeat == 4),
        4 => (sample.affinity_checks, sample.os_threads) = (0, 0),
        _ => {}
    });
    assert_eq!(vetoes(&summary, 1), []);
    assert_eq!(vetoes(&summary, 2), [VetoCause::MissingThreads]);
    assert_eq!(vetoes(&summary, 3), [VetoCause::LeftCores]);
    assert_eq!(vetoes(&summary, 4), [VetoCause::Unwatched]);
}

#[test]
fn searches_that_end_early_are_left_out() {
    let summary = summary(&[1, 2, 3, 4, 6], |sample| {
        if (sample.position == 2 && sample.threads > 1) || sample.threads == 6 {
            (sample.nodes, sample.elapsed_ms) = (50_000, 1.0);
        }
    });
    assert!(
        summary.points.iter().all(|point| (point.nps - 1e6).abs() < 1e-3 && point.searches == 16)
    );
    assert_eq!(summary.gaps[0].threads, 6);
    assert!(warns(&summary, "36 of 100 searches were left out"));
}

#[test]
fn efficiency_is_speed_up_per_core_in_use() {
    let (mut run, samples) = sweep(&[1, 2, 8], |s| speed_up(s, f64::from(s.threads.min(3))));
    run.method.cores = "0-3".parse().unwrap();
    let summary = summarise(&run, &samples);
    for (threads, speedup, efficiency) in [(2, 2.0, 1.0), (8, 3.0, 0.75)] {
        let point = summary.point(threads).unwrap();
        assert!((point.speedup.unwrap().mean - speedup).abs() < 1e-9);
        assert!((point.efficiency.unwrap().mean - efficiency).abs() < 1e-9);
    }
}

#[test]
fn counters_that_were_not_read_stay_unavailable() {
    let count = |s: &mut Sample| (s.cycles, s.instructions) = (Some(200), Some(500));
    let point = &summary(&[1], count).points[0];
    assert_eq!(point.ipc.unwrap().mean, 2.5);
    assert_eq!((point.cache_misses, point.migrations), (None, None));
}

#[test]
fn a_disturbed_machine_is_named_and_a_quiet_one_is_not() {
    assert_eq!(summary(&[1, 2], |_| {}).warnings[..], []);
    let (mut run, samples) =
        sweep(&[1], |s| (s.busy_share, s.steal_share) = (Some(0.5), Some(0.2)));
    run.machine.cpu_quota_cores = Some(0.5);
    let summary = summarise(&run, &samples);
    for text in ["took 50% of core 0", "20% of the time (steal)", "quota of 0.50"] {
        assert!(warns(&summary, text), "{:?}", summary.warnings);
    }
}
