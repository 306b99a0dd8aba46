//! `slopfish sweep` on this engine, on scripted ones that misbehave, and on Debian's.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use sweeps::{GapCause, Sample, SweepSummary, VetoCause};

use crate::support::{self, Lab, await_end_of, debian, several_cores, signal, wait_until};

const MIDDLEGAME: &str = "rnb1kb2/1p1q4/p1pp3r/3n1p1p/P6P/5N2/1PPNPPP1/R2QKB1R w KQq -";

/// A lab with a one-position list.
struct Bench(Lab);

impl Bench {
    fn new() -> Self {
        let lab = Lab::new();
        lab.write("positions.epd", MIDDLEGAME);
        Self(lab)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path(name)
    }

    fn command(&self, flags: &str) -> Command {
        let mut command =
            self.0.command(&format!("sweep --out out --positions positions.epd {flags}"));
        for (flag, value) in [("--movetime", "60"), ("--repeats", "1")] {
            if !flags.contains(flag) {
                command.args([flag, value]);
            }
        }
        command
    }

    fn run(&self, flags: &str) -> Output {
        self.command(flags).output().unwrap()
    }

    fn summary(&self, flags: &str) -> SweepSummary {
        let output = self.run(flags);
        SweepSummary::load(&self.path("out")).unwrap_or_else(|error| panic!("{error}: {output:?}"))
    }

    /// Writes `engine.sh`, which runs `on_go` before each answer and starts no threads.
    fn script(&self, on_go: &str) {
        let script = format!(
            r#"while read -r line; do case "$line" in
    uci) printf 'id name Caf\351\noption name THREADS type spin default 1 min 1 max 8\nuciok\n' ;;
    "setoption name THREADS value "*) threads=${{line##* }} ;;
    isready) echo readyok ;;
    go*) {on_go}; sleep 0.06; echo "info depth 5 score cp 0 nodes 1000"; echo "bestmove a1a2" ;;
    quit) exit ;;
esac; done"#
        );
        fs::write(self.path("engine.sh"), script).unwrap();
    }
}

fn vetoed(summary: &SweepSummary, threads: u32, cause: VetoCause) -> bool {
    summary.point(threads).unwrap().vetoes.iter().any(|veto| veto.cause == cause)
}

#[test]
fn this_engine_runs_its_threads_on_its_core_and_a_finished_run_is_kept() {
    let bench = Bench::new();
    let summary = bench.summary("--threads 1,22 --repeats 2 --movetime 150");
    for point in &summary.points {
        assert!(point.nps > 0.0 && point.os_threads >= point.threads, "{point:?}");
        assert!(
            point.affinity_checks > 0 && !vetoed(&summary, point.threads, VetoCause::LeftCores)
        );
    }
    assert_eq!(summary.points.len(), 2);
    assert_eq!(summary.engine.options, [("Hash".to_owned(), "64".to_owned())]);
    assert_eq!(summary.engine.sha256.as_ref().unwrap().len(), 64);
    assert_eq!(summary.points[0].cycles.is_none(), summary.unavailable.contains_key("cycles"));
    assert_eq!(SweepSummary::rebuild(&bench.path("out")).unwrap().reason, summary.reason);
    assert!(bench.path("out/nps.svg").exists() && bench.path("out/nps.png").exists());

    assert_eq!(bench.run("--threads 1,22 --repeats 2 --movetime 150").status.code(), Some(2));
    assert_eq!(SweepSummary::load(&bench.path("out")).unwrap(), summary);
}

#[test]
fn an_unpinned_sweep_tells_the_engine_not_to_pin_itself() {
    let bench = Bench::new();
    bench.script("echo $SLOPFISH_CORE >core");
    let summary = bench.summary("--engine 'sh engine.sh' --threads 1 --core none");
    assert_eq!(summary.method.cores, cores::allowed().unwrap());
    assert_eq!(fs::read_to_string(bench.path("core")).unwrap(), "none\n");
}

#[test]
fn crashes_hangs_and_ignored_counts_are_recorded_and_the_sweep_goes_on() {
    let bench = Bench::new();
    bench.script("case $threads in 2) exit 7 ;; 3) sleep 600 ;; esac");
    let summary = bench.summary("--engine 'sh engine.sh' --threads 1,2,3,8,9 --timeout 3s");
    let gaps: Vec<_> = summary.gaps.iter().map(|gap| (gap.threads, gap.cause)).collect();
    assert_eq!(gaps, [(2, GapCause::Failed), (3, GapCause::Failed), (9, GapCause::Skipped)]);
    assert!(summary.gaps[0].reason.contains('7') && summary.gaps[1].reason.contains("bestmove"));
    assert!(vetoed(&summary, 8, VetoCause::MissingThreads));
    assert_eq!(summary.engine.name, "Caf\u{fffd}");
}

#[test]
fn an_engine_that_sleeps_past_its_time_is_vetoed_and_counters_have_intervals() {
    let bench = Bench::new();
    bench.script("sleep 0.1");
    let output = bench.run("--engine 'sh engine.sh' --threads 1 --repeats 2");
    assert!(vetoed(&SweepSummary::load(&bench.path("out")).unwrap(), 1, VetoCause::Overran));
    let text = String::from_utf8_lossy(&output.stdout);
    let mut counters = text.lines().skip_while(|line| !line.starts_with("Counted by the kernel"));
    assert!(counters.nth(2).unwrap().contains('±'), "{text}");
}

#[test]
fn an_engine_that_resets_its_affinity_is_caught() {
    let Some(allowed) = debian("taskset").and(several_cores()) else { return };
    let bench = Bench::new();
    bench.script(&format!("taskset -pc {allowed} $$ >/dev/null"));
    assert_eq!(bench.run("--engine 'sh engine.sh' --threads 1").status.code(), Some(1));
    assert!(vetoed(&SweepSummary::load(&bench.path("out")).unwrap(), 1, VetoCause::LeftCores));
}

#[test]
fn an_escape_that_no_sample_can_see_is_vetoed() {
    let Some(allowed) = debian("taskset").and(several_cores()) else { return };
    let bench = Bench::new();
    bench.script(&format!("[ \"$threads\" = 2 ] && taskset -c {allowed} true"));
    let summary = bench.summary("--engine 'sh engine.sh' --threads 1,2");
    assert!(
        !vetoed(&summary, 1, VetoCause::LeftCores) && vetoed(&summary, 2, VetoCause::LeftCores)
    );
    assert_eq!(summary.point(1).unwrap().affinity_changes, Some(0));
}

#[test]
fn an_interrupted_or_killed_sweep_leaves_no_engine_and_resumes() {
    for (stop, code) in [(libc::SIGINT, Some(3)), (libc::SIGKILL, None)] {
        let (bench, flags) = (Bench::new(), "--engine 'sh engine.sh' --threads 1,2 --repeats 2");
        bench.script(
            "[ -s out/samples.csv ] && [ ! -e pid ] && echo $$ >new && mv new pid && sleep 600",
        );
        let mut sweep = bench.command(flags).stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| bench.path("pid").exists());
        signal(&sweep, stop);
        assert_eq!(sweep.wait().unwrap().code(), code);
        await_end_of(&bench.0.read("pid"));

        let before = Sample::load(&bench.path("out")).unwrap();
        assert!(bench.summary(flags).finished);
        let after = Sample::load(&bench.path("out")).unwrap();
        assert_eq!((before.len(), &after[0]), (1, &before[0]));
        let summary = SweepSummary::load(&bench.path("out")).unwrap();
        assert!(summary.points.iter().all(|point| point.searches == 2), "{summary:?}");
    }
}

#[test]
fn bad_input_names_its_cause_and_writes_nothing() {
    let bench = Bench::new();
    for (flags, cause) in [
        ("--engine no-such-engine", "cannot find the program"),
        ("--engine true", "the engine ended"),
        ("--engine cat --timeout 100ms", "no uciok within 0.1 s; check that it speaks UCI"),
        ("--threads 0", "counts from 1"),
        ("--threads 1-1000", "number of thread counts"),
        ("--movetime 0", "--movetime must be"),
        ("--core 1023", "core 1023 is not available"),
        ("--option Threads=4", "use --threads"),
        ("--option Hsah=4", "no option \"Hsah\""),
        ("--option Hash=900 --max-memory 800M", "over the memory cap"),
    ] {
        let output = bench.run(flags);
        assert_eq!(output.status.code(), Some(2), "{flags}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
        assert!(!bench.path("out").exists(), "{flags}");
    }
}

#[test]
fn a_list_saved_on_windows_is_read_and_a_mate_in_it_does_not_skew_the_curve() {
    let bench = Bench::new();
    let list = format!(
        "\u{feff}# mine\r\n{MIDDLEGAME} hmvc 0; fmvn 11;\r\n\r\nnonsense\r\n7k/8/6K1/8/8/8/8/R7 w - -"
    );
    fs::write(bench.path("positions.epd"), list).unwrap();
    bench.script("true");
    let script = fs::read_to_string(bench.path("engine.sh")).unwrap();
    let mate = "*7k/8*) read -r go; echo 'info depth 1 nodes 0'; echo 'bestmove a1a8' ;; quit)";
    fs::write(bench.path("engine.sh"), script.replace("quit)", mate)).unwrap();
    let output = bench.run("--engine 'sh engine.sh' --threads 1");
    assert!(String::from_utf8_lossy(&output.stderr).contains("line 4"), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stdout).contains("early in position 2"), "{output:?}");
    let summary = SweepSummary::load(&bench.path("out")).unwrap();
    assert_eq!(summary.method.positions[0], format!("{MIDDLEGAME} 0 11"));
    assert_eq!(summary.points[0].searches, 1);
}

#[test]
fn confirm_plays_the_pick_against_a_rival() {
    let bench = Bench::new();
    let summary = bench.summary("--threads 1 --pick nps --confirm 2 --rivals 2 --tc 0.2+0.005");
    let [duel] = &summary.duels[..] else { panic!("{summary:?}") };
    assert_eq!((duel.threads + duel.against_threads, duel.games), (3, 2));
    let played = arbiter::MatchSummary::load(&bench.path("out").join(&duel.folder)).unwrap();
    let rival = ("Threads".to_owned(), duel.threads.to_string());
    assert!(played.engines[0].spec.options.contains(&rival));
}

#[test]
fn stockfish_is_swept_only_as_far_as_memory_allows() {
    let Some(_) = debian("stockfish") else { return };
    let summary = Bench::new().summary("--engine stockfish --threads 1,2,128 --max-memory 600M");
    assert!(summary.engine.name.starts_with("Stockfish"));
    assert!(!vetoed(&summary, 2, VetoCause::MissingThreads));
    assert_eq!((summary.gaps[0].threads, summary.gaps[0].cause), (128, GapCause::Skipped));
}

#[test]
fn a_search_during_which_the_sweep_was_suspended_is_repeated() {
    let bench = Bench::new();
    bench.script("[ -s out/samples.csv ] && [ ! -e held ] && touch held && until [ -e free ]; do sleep 0.01; done");
    let mut command = bench.command("--engine 'sh engine.sh' --threads 1 --repeats 2");
    let mut sweep = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| bench.path("held").exists());
    support::suspend_while(&sweep, || bench.0.write("free", ""));
    sweep.wait().unwrap();
    let summary = SweepSummary::load(&bench.path("out")).unwrap();
    assert!(summary.warnings.iter().any(|it| it.fact.contains("suspended once")), "{summary:?}");
    let longest_ms = Sample::load(&bench.path("out"))
        .unwrap()
        .iter()
        .map(|it| it.elapsed_ms)
        .fold(0.0, f64::max);
    assert!(longest_ms < support::SUSPENSION.as_secs_f64() * 1000.0, "{longest_ms}");
}

#[test]
fn an_engine_that_is_rebuilt_stops_the_sweep_and_is_not_resumed() {
    let (bench, flags) = (Bench::new(), "--engine 'sh engine.sh' --threads 1 --repeats 3");
    bench.script("[ -s out/samples.csv ] && mkdir once && echo ' # another build' >>engine.sh");
    for cause in ["engine.sh has changed since this run began", "another build"] {
        let output = bench.run(flags);
        assert_eq!(output.status.code(), Some(2), "{output:?}");
        support::assert_has(&String::from_utf8_lossy(&output.stderr), cause);
    }
    assert!(Sample::load(&bench.path("out")).unwrap().iter().all(|sample| sample.repeat < 3));
}

#[test]
fn an_interrupt_while_the_engine_starts_is_inconclusive() {
    let bench = Bench::new();
    let mut command = bench.command("--engine \"sh -c 'touch started; sleep 600'\"");
    let mut sweep = command.stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| bench.path("started").exists());
    signal(&sweep, libc::SIGINT);
    assert_eq!(sweep.wait().unwrap().code(), Some(3));
}

#[test]
fn another_name_for_the_threads_option_is_listed_and_can_be_given() {
    let bench = Bench::new();
    bench.script("echo $threads >asked");
    bench.0.write("engine.sh", bench.0.read("engine.sh").replace("THREADS", "Workers"));
    let refused = bench.run("--engine 'sh engine.sh' --threads 3");
    support::assert_has(
        &String::from_utf8_lossy(&refused.stderr),
        "\"Workers\" in --threads-option",
    );
    bench.summary("--engine 'sh engine.sh' --threads 3 --threads-option workers");
    assert_eq!(bench.0.read("asked"), "3\n");
}

#[test]
fn a_sweep_stored_by_the_first_release_resumes_in_its_own_columns() {
    let bench = Bench::new();
    bench.script("true");
    let flags = "--engine 'sh engine.sh' --threads 1,2 --repeats 2";
    let new = bench.summary(flags);
    let stored =
        |name: &str| fs::read_to_string(format!("sweeps/tests/fixtures/v1/{name}")).unwrap();
    let mut run: serde_json::Value = serde_json::from_str(&stored("run.json")).unwrap();
    let now = serde_json::to_value(&new).unwrap();
    for key in ["threads", "cores", "movetime_ms", "repeats", "positions"] {
        run["method"][key] = now["method"][key].clone();
    }
    (run["engine"], run["machine"]) = (now["engine"].clone(), now["machine"].clone());
    (run["finished"], run["gaps"]) = (false.into(), serde_json::json!([]));
    bench.0.write("out/run.json", run.to_string());
    let first_row: String = stored("samples.csv").split_inclusive('\n').take(2).collect();
    bench.0.write("out/samples.csv", &first_row);

    let resumed = bench.summary(flags);
    assert!(resumed.finished && !resumed.method.paired, "{resumed:?}");
    assert!(resumed.points.iter().all(|point| point.searches == 2), "{resumed:?}");
    assert!(bench.0.read("out/samples.csv").starts_with(&first_row));
    assert!(
        Sample::load(&bench.path("out")).unwrap().iter().all(|sample| sample.nodes_ms.is_none())
    );
}

#[test]
fn debians_engines_are_swept_despite_their_habits() {
    let Some(_) = debian("glaurung").and(debian("toga2")).and(debian("ethereal-chess")) else {
        return;
    };
    let glaurung = Bench::new().summary("--engine glaurung --threads 1,2 --movetime 300");
    assert!(!vetoed(&glaurung, 2, VetoCause::MissingThreads), "{glaurung:?}");
    let toga = Bench::new().summary("--engine toga2 --threads 1 --movetime 300");
    assert_eq!(toga.engine.threads_option.as_deref(), Some("Number of Threads"));

    let bench = Bench::new();
    bench.summary("--engine ethereal-chess --threads 1 --movetime 300");
    let sample = &Sample::load(&bench.path("out")).unwrap()[0];
    assert!(
        sample.nps() >= sample.nodes as f64 * 1000.0 / sample.elapsed_ms
            && sample.nodes_ms.is_some()
    );
}

#[test]
fn nodes_that_come_long_before_the_move_are_timed_when_they_come() {
    let bench = Bench::new();
    bench.script(
        "echo 'info depth 5 score cp 0 nodes 1000'; sleep 1; echo 'bestmove a1a2'; continue",
    );
    bench.summary("--engine 'sh engine.sh' --threads 1 --movetime 1000");
    let sample = &Sample::load(&bench.path("out")).unwrap()[0];
    assert!(sample.nodes_ms.unwrap() < sample.elapsed_ms - 500.0, "{sample:?}");
}

#[test]
fn an_engine_that_is_half_rebuilt_is_no_failure_of_a_count() {
    let bench = Bench::new();
    bench.script("[ -s out/samples.csv ] && rm -f wrapper");
    bench.0.write("wrapper", "#!/bin/sh\nexec sh engine.sh");
    fs::set_permissions(bench.path("wrapper"), std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .unwrap();
    let output = bench.run("--engine ./wrapper --threads 1 --repeats 3");
    support::assert_has(&String::from_utf8_lossy(&output.stderr), "wrapper has changed");
    assert_eq!(SweepSummary::load(&bench.path("out")).unwrap().points[0].searches, 2);
}
