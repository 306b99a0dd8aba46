//! `slopfish compare` and `slopfish latency`, on this engine and on scripted ones.

use std::path::Path;
use std::process::Stdio;

use sweeps::compare::ComparisonSummary;

use crate::support::{self, Lab, assert_has, signal, wait_until};

/// It answers after 20 ms with as many nodes as its option says. Tests set them a hundredfold apart,
/// so that no load on the machine can change the order.
const SCRIPT: &str = r#"nodes=1000; while read -r line; do case "$line" in
    uci) printf 'id name Script\noption name Nodes type spin default 1000 min 0 max 1000000\nuciok\n' ;;
    "setoption name Nodes value "*) nodes=${line##* } ;;
    isready) echo readyok ;;
    go*) [ -s out/samples.csv ] && [ -e hook ] && . ./hook
        sleep 0.02; echo "info depth 5 score cp 0 nodes $nodes"; echo "bestmove a1a2" ;;
    quit) exit ;;
esac; done"#;
const SCRIPTED: &str =
    "compare --engine 'cmd=sh engine.sh' --movetime 50 --max-time 0.1s --out out";

fn lab() -> Lab {
    let lab = Lab::new();
    lab.write("engine.sh", SCRIPT);
    lab
}

#[test]
fn this_engine_searches_its_own_tree_and_the_run_is_kept_drawn_and_reported() {
    let lab = Lab::new();
    let engine = format!("--engine 'cmd={}'", env!("CARGO_BIN_EXE_slopfish"));
    let command =
        format!("compare {engine} {engine} 'name=<b>&' --movetime 50 --max-time 0.1s --out out");
    let ran = lab.measure(&command);
    let summary = ComparisonSummary::load(&lab.path("out")).unwrap();
    assert!(ran.stdout.starts_with(&summary.finding.headline), "{}", ran.stdout);
    assert_eq!(summary.same_tree, Some(true));
    assert_eq!(
        ComparisonSummary::rebuild(&lab.path("out")).unwrap().finding.headline,
        summary.finding.headline
    );
    let engines = &lab.summary("out")["engines"];
    assert_eq!((&engines[0]["ratio"]["mean"], &engines[1]["name"]), (&1.0.into(), &"<b>&".into()));
    assert!(engines[1]["ratio"]["interval"]["low"].is_f64() && lab.path("out/ratio.png").exists());

    assert_has(&lab.run(&command, 2).stderr, "already holds a comparison");
    assert_has(&lab.run("plot out", 0).stdout, "ratio.svg");
    lab.run("report out", 0);
    let page = lab.read("out/report.html");
    assert!(page.contains("&lt;b&gt;&amp;") && !page.contains("<b>&"));
}

#[test]
fn fail_below_fails_passes_or_cannot_say() {
    for (values, code, said) in
        [("100000,1000", 1, "FAIL"), ("1000,100000", 0, "PASS"), ("1000,0", 3, "reported 0 nodes")]
    {
        let ran = lab().run(&format!("{SCRIPTED} --vary Nodes={values} --fail-below 0.98"), code);
        assert_has(&ran.stdout, said);
        assert_has(&ran.stdout, "searched different trees");
    }
}

#[test]
fn an_engine_that_rests_gets_long_searches_and_the_monitor_gets_an_engine_of_its_own() {
    let lab = lab();
    lab.write("one.epd", support::START);
    let flags = "--engine 'cmd=sh engine.sh' --positions one.epd --max-time 0.1s";
    lab.measure(&format!("compare {flags} --vary Nodes=1,2 --out rests"));
    assert_eq!(lab.summary("rests")["method"]["movetime_ms"], 250);
    lab.measure(&format!("compare {flags} --monitor-cost --movetime 50 --out cost"));
    assert_eq!(lab.summary("cost")["engines"][1]["name"], "Script under the monitor");
}

#[test]
fn two_sizes_of_table_get_long_searches() {
    let lab = Lab::new();
    lab.measure("compare --vary Hash=1,16 --max-time 0.1s --out out");
    assert_eq!(lab.summary("out")["method"]["movetime_ms"], 250);
}

#[test]
fn a_table_that_the_engine_cannot_have_stops_the_run() {
    let lab = Lab::new();
    let compare =
        format!("{} compare --vary Hash=16,8192 --out out", env!("CARGO_BIN_EXE_slopfish"));
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &format!("ulimit -v 4000000; exec {compare}")]).current_dir(lab.path(""));
    let output = shell.output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), "refused Hash=8192");
    assert!(output.status.code() == Some(2) && !lab.path("out").exists());
}

#[test]
fn an_interrupted_comparison_resumes_but_not_with_another_build() {
    let (lab, command) = (lab(), format!("{SCRIPTED} --vary Nodes=1000,100000"));
    lab.write("hook", "touch held; sleep 600");
    let mut comparison = lab.command(&command).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| lab.path("held").exists());
    signal(&comparison, libc::SIGINT);
    assert_eq!(comparison.wait().unwrap().code(), Some(3));
    let before = lab.read("out/samples.csv");
    lab.write("hook", "true");

    lab.write("engine.sh", format!("{SCRIPT}\n# another build"));
    assert_has(&lab.run(&command, 2).stderr, "their builds");
    lab.write("engine.sh", SCRIPT);
    lab.run(&command.replace("0.1s", "10s --precision 50%"), 0);
    assert!(lab.read("out/samples.csv").starts_with(&before));
}

#[test]
fn bad_input_names_its_cause_and_writes_nothing() {
    let lab = lab();
    for (flags, cause) in [
        ("", "nothing to compare"),
        ("--vary Hash=16", "two or more values"),
        ("--vary Hsah=1,2", "no option \"Hsah\""),
        ("--vary Hash=1,2 --precision 1", "such as 0.5%"),
        ("--vary Hash=1,2 --precision 0%", "--precision"),
        ("--vary Hash=1,2 --fail-below nan", "--fail-below must be"),
        ("--vary Hash=1,2 --max-time 2days", "--max-time"),
        ("--engine a --engine b --vary Hash=1,2", "takes one --engine"),
        ("--engine no-such-engine --engine b", "cannot find the program"),
        ("--vary Hash=1,2 --depth 0", "--depth must be"),
        ("--vary Hash=1,2 --depth 3 --movetime 50", "cannot be used with"),
        ("--engine a nodes=5 --engine b", "--movetime"),
    ] {
        assert_has(&lab.run(&format!("compare {flags} --out out"), 2).stderr, cause);
        assert!(!lab.path("out").exists(), "{flags}");
    }
}

#[test]
fn a_stored_comparison_opens_and_follows_from_its_samples() {
    let folder = Path::new("sweeps/tests/fixtures/comparison-v1");
    let (saved, rebuilt) =
        (ComparisonSummary::load(folder).unwrap(), ComparisonSummary::rebuild(folder).unwrap());
    assert_eq!((saved.format, &saved.finding.headline), (1, &rebuilt.finding.headline));
    let ratio = |summary: &ComparisonSummary| summary.engines[1].ratio.unwrap().mean;
    assert!((ratio(&saved) - ratio(&rebuilt)).abs() < 1e-9);
}

#[test]
fn latency_gives_each_figure_or_says_that_it_is_unavailable() {
    let lab = lab();
    let own = lab.run("latency --threads 3 --rounds 1", 0).stdout;
    assert!(own.starts_with("With 3 threads") && own.matches(" ms").count() == 3, "{own}");
    assert_has(&lab.run("latency --engine 'sh engine.sh'", 2).stderr, "no numeric Threads option");
    assert_has(&lab.run("latency --threads 5000", 2).stderr, "the engine accepts");
}
