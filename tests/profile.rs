//! `profile`, and the commands that describe the program.

#![cfg(feature = "lab")]

mod session;

use session::slopfish;

fn output(arguments: &[&str]) -> String {
    let output = slopfish().args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn profile_accounts_for_every_capture_test_and_every_counter() {
    let text = output(&["profile", "--core", "none"]);
    let (_, capture_tests) = text.split_once("capture tests settled\n").unwrap();
    let share = |line: &str| line.split_whitespace().nth_back(1).unwrap().parse::<f64>().unwrap();
    assert!((capture_tests.lines().map(share).sum::<f64>() - 100.0).abs() < 0.05, "{text}");
    for counter in ["task clock", "cycles", "instructions"] {
        let cost = text.lines().find_map(|line| line.trim().strip_prefix(counter)).unwrap().trim();
        let number = cost.trim_end_matches(" ns").parse::<f64>();
        assert!(cost.starts_with("unavailable: ") || number.unwrap() > 1.0, "{text}");
    }
}

#[test]
fn completions_and_man_pages_cover_the_commands() {
    assert!(output(&["completions", "bash"]).contains("--max-memory"));
    let folder = tempfile::tempdir().unwrap();
    output(&["man", "--out", folder.path().to_str().unwrap()]);
    assert!(
        std::fs::read_to_string(folder.path().join("slopfish-tune.1")).unwrap().contains("quick")
    );
}
