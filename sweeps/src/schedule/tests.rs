use std::fs;
use std::path::Path;

use tempfile::tempdir;

use super::fake::{FakeExecutor, run_of};
use super::*;
use crate::Run;

const AMPLE_MIB: u64 = 1 << 20;

fn sweep(path: &Path, wanted: &Run, fake: &mut FakeExecutor, cap_mib: u64) -> Summary {
    run(Folder::open(path, wanted).unwrap(), fake, cap_mib, &mut |_| {}).unwrap()
}

fn interrupted_sweep(path: &Path, wanted: &Run, searches: usize) -> Summary {
    let mut fake = FakeExecutor { interrupt_after_searches: Some(searches), ..Default::default() };
    sweep(path, wanted, &mut fake, AMPLE_MIB)
}

fn measured(summary: &Summary) -> Vec<u32> {
    summary.points.iter().map(|point| point.threads).collect()
}

#[test]
fn the_first_pass_ascends_and_later_ones_are_scattered_and_rotated() {
    let (folder, mut fake) = (tempdir().unwrap(), FakeExecutor::default());
    let summary = sweep(folder.path(), &run_of(&[1, 2, 3, 4]), &mut fake, AMPLE_MIB);
    assert_eq!(fake.launches, [1, 2, 3, 4, 3, 2, 4, 1, 2, 4, 1, 3, 4, 1, 3, 2]);
    assert!(summary.finished);
    assert_eq!(Summary::rebuild(folder.path()).unwrap(), summary);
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
    assert!(summary.warnings[0].contains("later repeats of 1 thread"), "{:?}", summary.warnings);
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
    assert!(refusal(&run_of(&[1, 3])).contains("another --threads"));
    let mut rebuilt = wanted.clone();
    rebuilt.engine.sha256 = Some("0".repeat(64));
    assert!(refusal(&rebuilt).contains("another build"));

    sweep(folder.path(), &wanted, &mut FakeExecutor::default(), AMPLE_MIB);
    assert!(refusal(&wanted).contains("holds a finished sweep"));
}

#[test]
fn numbered_folders_resume_the_last_run_or_follow_it() {
    let (runs, wanted) = (tempdir().unwrap(), run_of(&[1]));
    let next = |wanted: &Run| Folder::numbered(runs.path(), "tune", wanted);
    assert_eq!(next(&wanted), runs.path().join("tune-1"));
    interrupted_sweep(&next(&wanted), &wanted, 1);
    assert_eq!(next(&wanted), runs.path().join("tune-1"));
    assert_eq!(next(&run_of(&[2])), runs.path().join("tune-2"));
    sweep(&next(&wanted), &wanted, &mut FakeExecutor::default(), AMPLE_MIB);
    assert_eq!(next(&wanted), runs.path().join("tune-2"));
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
        assert!(summary.warnings[0].contains("did not play 4 threads"), "{:?}", summary.warnings);
    }
}
