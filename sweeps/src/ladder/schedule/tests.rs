use std::fs;
use std::path::Path;

use proptest::prelude::*;
use tempfile::tempdir;

use super::fake::{FakeExecutor, run_of};
use super::*;
use crate::VetoCause;
use crate::rig::{Record, normal, seeded};

const AMPLE_MIB: u64 = 1 << 20;

fn sweep(path: &Path, wanted: &Run, fake: &mut FakeExecutor, cap_mib: u64) -> SweepSummary {
    run(Folder::open(path, wanted).unwrap(), fake, cap_mib, &mut |_| {}).unwrap()
}

fn interrupted_sweep(path: &Path, wanted: &Run, searches: usize) -> SweepSummary {
    let mut fake = FakeExecutor { interrupt_after_searches: Some(searches), ..Default::default() };
    sweep(path, wanted, &mut fake, AMPLE_MIB)
}

fn measured(summary: &SweepSummary) -> Vec<u32> {
    summary.points.iter().map(|point| point.threads).collect()
}

fn shaped(shape: impl FnMut(usize, &mut Sample) -> Result<(), Fault> + 'static) -> FakeExecutor {
    FakeExecutor { shape: Some(Box::new(shape)), ..Default::default() }
}

fn speed_up(sample: &mut Sample, factor: f64) {
    sample.nodes = (sample.nodes as f64 * factor) as u64;
}

#[test]
fn every_search_is_near_the_baselines_so_that_drift_cancels() {
    let (folder, ladder) = (tempdir().unwrap(), Vec::from_iter(1..=15));
    let mut fake = shaped(|index, sample| {
        speed_up(sample, 2.0 + (index as f64 / 60.0).sin());
        Ok(())
    });
    let summary = sweep(folder.path(), &run_of(&ladder), &mut fake, AMPLE_MIB);
    assert_eq!(fake.launches[..11], [1, 2, 3, 4, 5, 1, 6, 7, 8, 9, 10]);
    let samples = Sample::load(folder.path()).unwrap();
    for (index, sample) in samples.iter().enumerate() {
        let mut near = samples.iter().take(index + 4).skip(index.saturating_sub(3));
        assert!(near.any(|it| it.key() == (1, sample.repeat, sample.position)), "{sample:?}");
    }
    for point in &summary.points[1..] {
        assert!(point.searches == 20 && (point.speedup.unwrap().mean - 1.0).abs() < 0.01);
    }
    assert_eq!(SweepSummary::rebuild(folder.path()).unwrap(), summary);
}

#[test]
fn spare_time_goes_to_the_widest_intervals_and_then_ends() {
    for (max_seconds, is_met) in [(30.0, false), (600.0, true)] {
        let mut wanted = run_of(&[1, 2, 3, 4]);
        wanted.method.goal = Some(Goal { precision: 0.02, max_seconds });
        let mut random = fastrand::Rng::with_seed(4);
        let mut fake = shaped(move |_, sample| {
            let noise = if sample.threads == 3 { 0.15 } else { 0.01 };
            speed_up(sample, (noise * normal(&mut random)).exp());
            Ok(())
        });
        let summary = sweep(tempdir().unwrap().path(), &wanted, &mut fake, AMPLE_MIB);
        let [_, steady, noisy, _] = &summary.points[..] else { panic!("{summary:?}") };
        assert!(steady.searches == 20 && noisy.searches > 100, "{summary:?}");
        assert_eq!(noisy.speedup.unwrap().relative_margin().unwrap() <= 0.02, is_met);
        assert!(fake.elapsed().as_secs_f64() <= max_seconds.min(100.0));
    }
}

#[test]
fn choosing_where_to_measure_keeps_the_intervals_coverage() {
    let mut wanted = run_of(&[1, 2, 3, 4, 6, 8]);
    wanted.method.goal = Some(Goal { precision: 0.025, max_seconds: 30.0 });
    let (mut covered, mut false_claims) = (0, 0);
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut fake = shaped(move |_, sample| {
            speed_up(sample, (0.05 * normal(&mut random)).exp());
            Ok(())
        });
        let summary = sweep(tempdir().unwrap().path(), &wanted, &mut fake, AMPLE_MIB);
        let intervals = summary.points[1..].iter().map(|it| it.speedup.unwrap().interval.unwrap());
        covered += intervals.filter(|to| (to.low..to.high).contains(&1.0)).count();
        false_claims += usize::from(!summary.finding().differences.is_empty());
    }
    assert!(
        (276..=298).contains(&covered) && false_claims <= 5,
        "{covered} of 300; {false_claims}"
    );
}

#[test]
fn a_lone_late_search_is_repeated_and_frequent_ones_are_a_veto() {
    for (late, is_vetoed) in [(&[3][..], false), (&[3, 4], true), (&[3, 12], true)] {
        let mut fake = shaped(move |index, sample| {
            sample.elapsed_ms += if late.contains(&index) { 300.0 } else { 0.0 };
            Ok(())
        });
        let summary = sweep(tempdir().unwrap().path(), &run_of(&[1]), &mut fake, AMPLE_MIB);
        let causes: Vec<_> = summary.points[0].vetoes.iter().map(|veto| veto.cause).collect();
        assert_eq!(causes, Vec::from_iter(is_vetoed.then_some(VetoCause::Overran)), "{late:?}");
        assert_eq!((fake.searches, summary.points[0].searches), (21, 20));
        assert_eq!(summary.warnings[0].fact.contains("repeated, and was then on time"), !is_vetoed);
    }
}

#[test]
fn a_suspended_search_is_repeated_and_leaves_only_a_note() {
    let mut fake = shaped(|index, _| if index % 9 == 8 { Err(Fault::Suspended) } else { Ok(()) });
    let summary = sweep(tempdir().unwrap().path(), &run_of(&[1, 2]), &mut fake, AMPLE_MIB);
    assert!(summary.points.iter().all(|point| point.searches == 20 && point.vetoes.is_empty()));
    assert!(summary.warnings[0].fact.contains("suspended 4 times"), "{:?}", summary.warnings);
}

#[test]
fn counts_that_do_not_fit_together_take_turns_in_memory() {
    let mut fake = FakeExecutor::default();
    let summary = sweep(tempdir().unwrap().path(), &run_of(&[1, 2, 4, 8]), &mut fake, 300);
    assert!(fake.most_memory_mib <= 300.0, "{}", fake.most_memory_mib);
    assert!(summary.points.len() == 4 && summary.points.iter().all(|it| it.searches == 20));
}

#[test]
fn the_smallest_count_that_runs_is_the_baseline() {
    let mut fake = FakeExecutor { broken: Some(1), ..Default::default() };
    let summary = sweep(tempdir().unwrap().path(), &run_of(&[1, 2, 4]), &mut fake, AMPLE_MIB);
    assert_eq!(summary.gaps[0].cause, GapCause::Failed);
    let summary =
        sweep(tempdir().unwrap().path(), &run_of(&[2, 4]), &mut shaped(|_, _| Ok(())), AMPLE_MIB);
    assert_eq!(summary.baseline().unwrap().threads, 2);
    assert!(summary.point(4).unwrap().speedup.unwrap().interval.is_some());
}

#[test]
fn an_unpaired_sweep_is_resumed_as_it_began() {
    let (folder, wanted) = (tempdir().unwrap(), run_of(&[1, 2, 3]));
    let mut unpaired = wanted.clone();
    unpaired.method.paired = false;
    interrupted_sweep(folder.path(), &unpaired, 12);
    let mut fake = FakeExecutor::default();
    let summary = sweep(folder.path(), &wanted, &mut fake, AMPLE_MIB);
    assert!(!summary.method.paired && summary.points.iter().all(|point| point.searches == 20));
    assert_eq!((fake.searches, fake.most_memory_mib), (48, 160.0));
}

#[test]
fn a_count_that_would_not_fit_is_never_started() {
    for ladder in [&[1, 2, 22, 64, 1024][..], &[1, 1024], &[1024]] {
        let (folder, mut fake) = (tempdir().unwrap(), FakeExecutor::default());
        let summary = sweep(folder.path(), &run_of(ladder), &mut fake, 2000);
        assert!(fake.launches.iter().all(|&threads| 100 + 20 * threads <= 2000), "{ladder:?}");
        assert_eq!(measured(&summary), ladder[..ladder.len() - 1]);
        assert_eq!((summary.gaps[0].threads, summary.gaps[0].cause), (1024, GapCause::Skipped));
        assert!(summary.gaps[0].reason.contains("the cap is 2000 MiB"), "{:?}", summary.gaps);
    }
}

#[test]
fn a_count_that_proves_too_large_is_not_started_again() {
    let (folder, mut fake) = (tempdir().unwrap(), FakeExecutor::default());
    let summary = sweep(folder.path(), &run_of(&[1, 2]), &mut fake, 110);
    assert_eq!(fake.launches, [1]);
    assert!(
        summary.warnings[0].fact.contains("later repeats of 1 thread"),
        "{:?}",
        summary.warnings
    );
}

#[test]
fn a_large_count_that_fits_is_reached_by_probes() {
    let (folder, mut fake) = (tempdir().unwrap(), FakeExecutor::default());
    let summary = sweep(folder.path(), &run_of(&[1024]), &mut fake, 23_000);
    assert_eq!(fake.launches[..5], [1, 2, 16, 128, 1024]);
    assert_eq!(measured(&summary), [1024]);
}

#[test]
fn a_count_outside_the_advertised_range_is_refused() {
    let (folder, mut fake) = (tempdir().unwrap(), FakeExecutor::default());
    let summary = sweep(folder.path(), &run_of(&[1, 2048]), &mut fake, AMPLE_MIB);
    assert_eq!(fake.launches, [1; 4]);
    assert_eq!(summary.gaps[0].reason, "the engine offers Threads 1 to 1024");
}

#[test]
fn a_crash_is_recorded_and_the_sweep_goes_on() {
    let folder = tempdir().unwrap();
    let mut fake = FakeExecutor { broken: Some(2), flaky: Some(3), ..Default::default() };
    let summary = sweep(folder.path(), &run_of(&[1, 2, 3, 4]), &mut fake, AMPLE_MIB);
    assert_eq!((summary.gaps[0].threads, summary.gaps[0].cause), (2, GapCause::Failed));
    assert_eq!(summary.point(3).unwrap().vetoes[0].reason, "failed: it crashed");
    assert_eq!(summary.point(4).unwrap().searches, 20);
}

#[test]
fn a_resumed_sweep_loses_and_repeats_nothing_even_after_a_torn_row() {
    let (whole, broken, wanted) = (tempdir().unwrap(), tempdir().unwrap(), run_of(&[1, 2, 22]));
    let expected = sweep(whole.path(), &wanted, &mut FakeExecutor::default(), AMPLE_MIB);

    assert!(!interrupted_sweep(broken.path(), &wanted, 17).finished);
    let csv = |folder: &Path| fs::read_to_string(folder.join("samples.csv")).unwrap();
    fs::write(broken.path().join("samples.csv"), csv(broken.path()) + "1,1,2,3,99").unwrap();
    let mut fake = FakeExecutor::default();
    assert_eq!(sweep(broken.path(), &wanted, &mut fake, AMPLE_MIB), expected);
    assert_eq!(fake.searches, 60 - 17);
    assert_eq!(csv(broken.path()), csv(whole.path()));
}

#[test]
fn a_folder_is_resumed_only_by_the_same_unfinished_sweep() {
    let (folder, wanted) = (tempdir().unwrap(), run_of(&[1, 2]));
    let refusal = |wanted: &Run| Folder::open(folder.path(), wanted).err().unwrap().to_string();
    fs::write(folder.path().join("summary.json"), "{}").unwrap();
    assert!(refusal(&wanted).contains("summary.json is not from a sweep"));
    fs::remove_file(folder.path().join("summary.json")).unwrap();

    interrupted_sweep(folder.path(), &wanted, 3);
    assert!(refusal(&run_of(&[1, 3])).contains("differs in its --threads"));
    let mut rebuilt = wanted.clone();
    rebuilt.engine.sha256 = Some("0".repeat(64));
    assert!(refusal(&rebuilt).contains("another build"));

    sweep(folder.path(), &wanted, &mut FakeExecutor::default(), AMPLE_MIB);
    assert!(refusal(&wanted).contains("already holds a sweep"));
}

#[test]
fn numbered_folders_resume_the_last_run_or_follow_it() {
    let (runs, wanted) = (tempdir().unwrap(), run_of(&[1]));
    let next = |wanted: &Run| Folder::numbered(runs.path(), "tune", wanted).unwrap();
    let first = next(&wanted);
    assert_eq!(first, runs.path().join("tune-1"));
    interrupted_sweep(&first, &wanted, 1);
    assert_eq!(next(&wanted), first);
    sweep(&first, &wanted, &mut FakeExecutor::default(), AMPLE_MIB);
    let second = next(&wanted);
    assert_eq!(second, runs.path().join("tune-2"));
    interrupted_sweep(&second, &wanted, 1);
    assert_eq!(next(&run_of(&[2])), runs.path().join("tune-3"));
}

#[test]
fn only_a_significant_loss_replaces_the_pick() {
    let mut wanted = run_of(&[1, 2, 4, 22]);
    (wanted.method.confirm_games, wanted.method.rivals) = (20, vec![2, 4]);
    for (strongest, expected) in [(None, 1), (Some(22), 22)] {
        let mut fake = FakeExecutor { strongest, broken: Some(4), ..Default::default() };
        let summary = sweep(tempdir().unwrap().path(), &wanted, &mut fake, AMPLE_MIB);
        assert_eq!(fake.duels, [2, 22]);
        assert_eq!((summary.safe_threads, summary.recommended_threads), (Some(1), Some(expected)));
        assert!(
            summary.warnings[0].fact.contains("did not play 4 threads"),
            "{:?}",
            summary.warnings
        );
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_sweep_cut_at_any_byte_resumes_to_the_same_result(cut: prop::sample::Index) {
        let (folder, wanted) = (tempdir().unwrap(), run_of(&[1, 2, 22]));
        let (path, csv) = (folder.path(), folder.path().join("samples.csv"));
        let expected = sweep(path, &wanted, &mut FakeExecutor::default(), AMPLE_MIB);
        let whole = fs::read(&csv).unwrap();

        fs::write(&csv, &whole[..cut.index(whole.len())]).unwrap();
        store::write_json(&path.join("run.json"), &wanted).unwrap();
        prop_assert_eq!(sweep(path, &wanted, &mut FakeExecutor::default(), AMPLE_MIB), expected);
        prop_assert_eq!(fs::read(&csv).unwrap(), whole);
    }

    #[test]
    fn the_records_of_any_sweep_survive_a_round_trip(name: String, seed: u64, broken in 1..4_u32) {
        let (folder, mut wanted) = (tempdir().unwrap(), run_of(&[1, 2, 22]));
        (wanted.engine.name, wanted.method.confirm_games) = (name, 2);
        let mut random = fastrand::Rng::with_seed(seed);
        let noisy = shaped(move |_, sample| {
            speed_up(sample, (0.3 * normal(&mut random)).exp());
            Ok(())
        });
        let mut fake = FakeExecutor { broken: Some(broken), ..noisy };
        let summary = sweep(folder.path(), &wanted, &mut fake, AMPLE_MIB);
        prop_assert_eq!(&SweepSummary::load(folder.path()).unwrap(), &summary);
        prop_assert_eq!(Run::rebuild(folder.path()).unwrap(), summary);
    }
}
