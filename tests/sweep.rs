//! `slopfish sweep` on this engine, on scripted ones that misbehave, and on Debian's.
#![cfg(feature = "lab")]

mod support;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use support::{Lab, await_end_of, debian, several_cores, signal, wait_until};
use sweeps::{GapCause, Sample, Summary, VetoCause};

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

    fn summary(&self, flags: &str) -> Summary {
        let output = self.run(flags);
        Summary::load(&self.path("out")).unwrap_or_else(|error| panic!("{error}: {output:?}"))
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

fn vetoed(summary: &Summary, threads: u32, cause: VetoCause) -> bool {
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
    assert_eq!(Summary::rebuild(&bench.path("out")).unwrap().reason, summary.reason);
    assert!(bench.path("out/nps.svg").exists() && bench.path("out/nps.png").exists());

    assert_eq!(bench.run("--threads 1,22 --repeats 2 --movetime 150").status.code(), Some(2));
    assert_eq!(Summary::load(&bench.path("out")).unwrap(), summary);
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
    assert!(vetoed(&Summary::load(&bench.path("out")).unwrap(), 1, VetoCause::Overran));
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
    assert!(vetoed(&Summary::load(&bench.path("out")).unwrap(), 1, VetoCause::LeftCores));
}

#[test]
fn an_interrupted_or_killed_sweep_leaves_no_engine_and_resumes() {
    for (stop, code) in [(libc::SIGINT, Some(3)), (libc::SIGKILL, None)] {
        let (bench, flags) = (Bench::new(), "--engine 'sh engine.sh' --threads 1,2 --repeats 2");
        bench.script("[ $threads = 2 ] && [ ! -e pid ] && echo $$ >new && mv new pid && sleep 600");
        let mut sweep = bench.command(flags).stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| bench.path("pid").exists());
        signal(&sweep, stop);
        assert_eq!(sweep.wait().unwrap().code(), code);
        await_end_of(&bench.0.read("pid"));

        let before = Sample::load(&bench.path("out")).unwrap();
        assert!(bench.summary(flags).finished);
        let after = Sample::load(&bench.path("out")).unwrap();
        assert_eq!((before.len(), after.len(), &after[0]), (1, 4, &before[0]));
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
    let summary = Summary::load(&bench.path("out")).unwrap();
    assert_eq!(summary.method.positions[0], format!("{MIDDLEGAME} 0 11"));
    assert_eq!(summary.points[0].searches, 1);
}

#[test]
fn confirm_plays_the_pick_against_a_rival() {
    let bench = Bench::new();
    let summary = bench.summary("--threads 1 --pick nps --confirm 2 --rivals 2 --tc 0.2+0.005");
    let [duel] = &summary.duels[..] else { panic!("{summary:?}") };
    assert_eq!((duel.threads + duel.against_threads, duel.games), (3, 2));
    let played = arbiter::Summary::load(&bench.path("out").join(&duel.folder)).unwrap();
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
