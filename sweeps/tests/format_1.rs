//! A folder written in format 1 must open, and give the same answer, for ever.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::Path;

use slopfish_sweeps::{Sample, SweepSummary};

fn fixture() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1"))
}

#[test]
fn the_summary_opens_and_follows_from_the_samples() {
    let (saved, rebuilt) =
        (SweepSummary::load(fixture()).unwrap(), SweepSummary::rebuild(fixture()).unwrap());
    assert_eq!((saved.format, saved.recommended_threads), (1, Some(1)));
    assert_eq!((rebuilt.recommended_threads, &rebuilt.gaps), (Some(1), &saved.gaps));
    assert_eq!(rebuilt.finding().verdict, saved.finding().verdict);
    assert_eq!((saved.points.len(), rebuilt.points.len()), (2, 2));
    for (saved, rebuilt) in saved.points.iter().zip(&rebuilt.points) {
        assert!((saved.nps / rebuilt.nps - 1.0).abs() < 1e-12);
        assert_eq!(saved.vetoes, rebuilt.vetoes);
    }
}

#[test]
fn samples_saved_again_on_windows_are_the_same_and_damage_is_named() {
    let copy = tempfile::tempdir().unwrap();
    fs::copy(fixture().join("run.json"), copy.path().join("run.json")).unwrap();
    let load = |csv: String| {
        fs::write(copy.path().join("samples.csv"), csv).unwrap();
        Sample::load(copy.path()).map_err(|error| error.to_string())
    };
    let csv = fs::read_to_string(fixture().join("samples.csv")).unwrap();
    let windows = format!("\u{feff}{}", csv.trim_end().replace('\n', "\r\n"));
    assert_eq!(load(windows).unwrap(), Sample::load(fixture()).unwrap());
    assert!(load(csv.replace(',', ";")).unwrap_err().contains("samples.csv is damaged"));
    assert!(load(csv.replace("\n1,", "\n2,")).unwrap_err().contains("upgrade"));
}
