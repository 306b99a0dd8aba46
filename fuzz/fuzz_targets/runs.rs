//! A saved run that was damaged or edited is refused, or is drawn and reported.

#![no_main]

use std::fs;

use plots::{Format, Runs, Style};

const ANALYSIS: &str = include_str!("../../tests/fixtures/analysis/summary.json");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for file in ["summary.json", "reviews.jsonl", "affinity.jsonl"] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(file), bytes).unwrap();
        if file == "reviews.jsonl" {
            fs::write(folder.path().join("summary.json"), ANALYSIS).unwrap();
        }
        let Ok(runs) = Runs::find(&[folder.path().to_owned()]) else { continue };
        let tables = Style { formats: vec![Format::Csv, Format::Latex], ..Style::default() };
        _ = runs.plot(&[], &tables, None, |_, _| ());
        _ = runs.write_paper(&[], &tables, None, |_, _| ());
        _ = runs.write_report(None, "Report", 100);
    }
});
