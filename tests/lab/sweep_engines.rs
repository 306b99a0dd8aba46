//! `slopfish sweep` with the engine words of `match`, and its count of the threads that work.

use sweeps::{Sample, SweepSummary};

use crate::support::{self, Lab, assert_has};

/// It ignores `?`, takes 0.4 s of the second that it is given, and reports 1000 nodes a core.
const XBOARD: &str = r#"cores=1; while read -r word value; do case $word in
    protover) echo "feature myname=\"Old\" setboard=1 ping=1 smp=$1 done=1" ;;
    cores) cores=$value ;;
    ping) echo "pong $value" ;;
    go) sleep 0.4; [ -n "$2" ] && echo "5 0 40 ${cores}000 e2e4"; echo 'move e2e4' ;;
    quit) exit ;;
esac; done"#;
const BRIEFLY: &str = "--positions one.epd --repeats 1 --out out";

fn lab() -> Lab {
    let lab = Lab::new();
    lab.write("old.sh", XBOARD);
    lab.write("one.epd", support::START);
    lab
}

fn sweep(lab: &Lab, flags: &str) -> (SweepSummary, Vec<Sample>) {
    let output = lab.command(&format!("sweep {flags} {BRIEFLY}")).output().unwrap();
    let summary = SweepSummary::load(&lab.path("out"));
    (summary.unwrap_or_else(|_| panic!("{output:?}")), Sample::load(&lab.path("out")).unwrap())
}

#[test]
fn an_xboard_engine_gets_its_count_as_cores_and_whole_seconds_if_it_cannot_be_hurried() {
    let engine = "--engine 'cmd=sh old.sh 1 nodes' proto=xboard name=Mine";
    let (summary, samples) = sweep(&lab(), &format!("{engine} --threads 1,3"));
    assert_eq!((&*summary.engine.name, summary.method.movetime_ms), ("Mine", 1000));
    assert!(
        samples.len() == 2 && samples.iter().all(|it| it.nodes == 1000 * u64::from(it.threads))
    );
}

#[test]
fn an_xboard_engine_that_cannot_be_swept_is_told_what_to_run() {
    for (arguments, advice) in [
        ("0 nodes", "does not declare smp=1, so it has no thread count to set; `slopfish compare`"),
        ("1", "slopfish compare --vary cores=1,2 --depth N"),
    ] {
        let command = format!("sweep --engine 'cmd=sh old.sh {arguments}' proto=xboard {BRIEFLY}");
        assert_has(&lab().run(&command, 2).stderr, advice);
    }
}

#[test]
fn this_engine_is_swept_over_xboard_in_parts_of_a_second() {
    let engine = format!("--engine 'cmd={}' proto=xboard", env!("CARGO_BIN_EXE_slopfish"));
    let (summary, _) = sweep(&lab(), &format!("{engine} --threads 1,4 --movetime 100"));
    assert!(summary.point(4).is_some_and(|it| it.os_threads >= 4 && it.nps > 0.0), "{summary:?}");
}

#[test]
fn no_more_threads_are_said_to_work_than_the_nodes_have_turns_for() {
    const NODES_IN_A_TURN: u64 = 1024;
    let (_, samples) = sweep(&lab(), "--threads 1024 --movetime 100");
    for sample in samples {
        let working = u64::from(sample.working_threads.unwrap_or(0));
        assert!(working <= 2 * sample.nodes / NODES_IN_A_TURN + 8, "{sample:?}");
    }
}
