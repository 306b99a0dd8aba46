//! `slopfish monitor` on real processes. Each test waits on the log, never on a clock.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use cores::CoreSet;
use monitor::{LOG_FILE, Verdict, Watch, WatchSummary};

use crate::support::{assert_has, await_end_of, pinned_to, several_cores, signal, wait_until};

const SLOPFISH: &str = env!("CARGO_BIN_EXE_slopfish");

fn core() -> CoreSet {
    CoreSet::single(cores::allowed().unwrap().iter().next().unwrap())
}

fn piped(command: &mut Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn pinned(command: &mut Command) -> Child {
    pinned_to(&core(), || piped(command))
}

/// Gives another process's thread this thread's mask.
fn widen(tid: i32) {
    // SAFETY: an all-zero `cpu_set_t` is the empty set, and both calls are given its size.
    unsafe {
        let mut mask: libc::cpu_set_t = std::mem::zeroed();
        assert_eq!(libc::sched_getaffinity(0, size_of_val(&mask), &mut mask), 0);
        assert_eq!(libc::sched_setaffinity(tid, size_of_val(&mask), &mask), 0);
    }
}

fn start(out: &Path, args: &[&str]) -> Child {
    let limited = ["-c", r#"ulimit -n 256; exec "$@""#, "sh", SLOPFISH, "monitor", "--core"];
    piped(Command::new("sh").args(limited).arg(core().to_string()).arg("--out").arg(out).args(args))
}

fn until(out: &Path, seen: impl Fn(&WatchSummary) -> bool) {
    wait_until(|| WatchSummary::rebuild(&out.join(LOG_FILE)).is_ok_and(|summary| seen(&summary)));
}

/// Closes the input, which ends a launched `cat`, and checks the log against the summary.
fn finish(monitor: Child, out: &Path, code: i32) -> (WatchSummary, Output) {
    let output = monitor.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(code), "{output:?}");
    let summary = store::read_json(&out.join("summary.json"), 1).unwrap();
    assert_eq!(WatchSummary::rebuild(&out.join(LOG_FILE)).unwrap(), summary);
    (summary, output)
}

/// Not a test: the many-threaded process that other tests watch.
#[test]
#[ignore]
fn subject() {
    let Ok(threads) = std::env::var("SUBJECT_THREADS") else { return };
    for _ in 0..threads.parse().unwrap() {
        // The kernel cuts this name in the middle of a character.
        let builder = std::thread::Builder::new().name("a) (éééééééé".into()).stack_size(1 << 16);
        builder.spawn(|| std::thread::sleep(Duration::MAX)).unwrap();
    }
    println!("ready");
    _ = std::io::stdin().read_line(&mut String::new());
}

fn pinned_subject(threads: usize) -> Child {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "monitor::subject", "--ignored", "--nocapture"]);
    let mut child = pinned(command.env("SUBJECT_THREADS", threads.to_string()));
    let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with("ready")));
    child
}

#[test]
fn a_thousand_threads_are_read_with_few_descriptors_and_one_stray_is_named() {
    let (out, mut engine) = (tempfile::tempdir().unwrap(), pinned_subject(1024));
    let brief = Watch::start(engine.id(), &core()).unwrap().finish().unwrap();
    assert_eq!((brief.verdict, brief.incomplete_samples), (Verdict::Pass, 0));
    assert!(brief.confirmed_threads > 1024);

    let monitor = start(out.path(), &["--pid", &engine.id().to_string()]);
    until(out.path(), |summary| summary.most_threads > 1024 && summary.complete_samples > 0);
    let tasks = std::fs::read_dir(format!("/proc/{}/task", engine.id())).unwrap();
    let tid = tasks.last().unwrap().unwrap().file_name().into_string().unwrap();
    let strays = several_cores().is_some();
    if strays {
        widen(tid.parse().unwrap());
        until(out.path(), |summary| summary.offending_threads == 1);
    }
    // Unreaped, it stays a zombie, which must end the watch.
    engine.kill().unwrap();
    let (_, output) = finish(monitor, out.path(), i32::from(strays));
    assert_eq!(String::from_utf8_lossy(&output.stdout).contains(&format!("thread {tid}")), strays);
    engine.wait().unwrap();
}

#[test]
fn a_wrapper_keeps_a_watch_from_passing_unless_left_out_and_the_command_keeps_its_streams() {
    let Some(_) = several_cores() else { return };
    let script = format!("SLOPFISH_CONFIG=/nonexistent \"$0\" --core {}; true", core());
    for (only, code, word) in [(&[][..], 3, "--only NAME"), (&["--only=slopfish"], 0, "Not judged")]
    {
        let out = tempfile::tempdir().unwrap();
        // Without grace, a sample could catch the engine before its pin.
        let launch = ["--grace=1h", "--", "sh", "-c", &script, SLOPFISH];
        let monitor = start(out.path(), &[only, &launch].concat());
        writeln!(monitor.stdin.as_ref().unwrap(), "uci").unwrap();
        until(out.path(), |summary| summary.confirmed_threads > 0);
        let (_, output) = finish(monitor, out.path(), code);
        assert!(output.stdout.starts_with(b"id name") && output.stdout.ends_with(b"uciok\n"));
        assert_has(&String::from_utf8_lossy(&output.stderr), word);
    }
}

#[test]
fn an_unpinned_launch_keeps_the_callers_mask_and_grace_never_makes_it_pass() {
    let Some(_) = several_cores() else { return };
    for (grace, code) in [("--grace=0s", 1), ("--grace=1h", 3)] {
        let out = tempfile::tempdir().unwrap();
        let monitor = start(out.path(), &[grace, "--", "cat"]);
        until(out.path(), |summary| summary.most_threads > 0);
        let (summary, _) = finish(monitor, out.path(), code);
        assert!(summary.offences.iter().all(|o| o.stray.allowed == cores::allowed().unwrap()));
        assert!(!summary.setup.monitor_cores.is_subset(&core()));
    }
}

#[test]
fn a_name_is_awaited_and_followed_across_restarts() {
    let out = tempfile::tempdir().unwrap();
    let name = format!("fish{}", std::process::id());
    std::os::unix::fs::symlink("/bin/sh", out.path().join(&name)).unwrap();
    let monitor = start(out.path(), &["--name", &name]);
    until(out.path(), |summary| summary.samples > 0);
    for game in 1..=2 {
        let mut command = Command::new(out.path().join(&name));
        let engines = [pinned(&mut command), pinned(&mut command)];
        until(out.path(), |summary| summary.confirmed_threads == 2 * game);
        engines.into_iter().for_each(|engine| drop(engine.wait_with_output()));
    }
    signal(&monitor, libc::SIGINT);
    assert_eq!(finish(monitor, out.path(), 0).0.programs[0].processes, 4);
}

#[test]
fn seeing_nothing_is_no_pass_and_a_run_is_not_overwritten() {
    let out = tempfile::tempdir().unwrap();
    let args = ["--name", "no-such-engine", "--duration", "1ms"];
    let (first, _) = finish(start(out.path(), &args), out.path(), 3);
    assert_eq!(finish(start(out.path(), &args), out.path(), 2).0, first);
    let numbered = start(out.path(), &[&args[..], &["--numbered"]].concat());
    finish(numbered, &out.path().join("1"), 3);
}

#[test]
fn replaying_numbered_watches_gives_the_worst_verdict() {
    let out = tempfile::tempdir().unwrap();
    let replay = |code| {
        let mut command = Command::new(SLOPFISH);
        let output = command.args(["monitor", "--replay"]).arg(out.path()).output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let mut engine = pinned_subject(1);
    let watch = ["--pid", &engine.id().to_string(), "--duration", "1ms", "--numbered"];
    finish(start(out.path(), &watch), &out.path().join("1"), 0);
    assert_has(&replay(0), "1 of 1");

    let nothing = ["--name", "no-such-engine", "--duration", "1ms", "--numbered"];
    finish(start(out.path(), &nothing), &out.path().join("2"), 3);
    assert_has(&replay(3), "1 of 2");

    std::fs::create_dir(out.path().join("3")).unwrap();
    assert_has(&replay(2), "1 of 3");

    let violation = include_str!("../../monitor/tests/fixtures/affinity.jsonl");
    std::fs::write(out.path().join("3").join(LOG_FILE), violation).unwrap();
    assert_has(&replay(1), "VIOLATION");
    engine.kill().unwrap();
    engine.wait().unwrap();
}

#[test]
fn no_grandchild_outlives_a_killed_monitor() {
    let out = tempfile::tempdir().unwrap();
    let mut monitor = start(out.path(), &["--", "sh", "-c", "sleep 100 & echo $!; wait"]);
    let mut pid = String::new();
    BufReader::new(monitor.stdout.take().unwrap()).read_line(&mut pid).unwrap();
    until(out.path(), |summary| summary.programs.iter().any(|program| program.name == "sleep"));
    monitor.kill().unwrap();
    monitor.wait().unwrap();
    await_end_of(pid.trim());
}

#[test]
fn no_flag_overwrites_another_kind_of_run() {
    let out = tempfile::tempdir().unwrap();
    let summary = out.path().join("summary.json");
    std::fs::write(&summary, "a match").unwrap();
    let args = ["--name", "no-such-engine", "--duration", "1ms", "--overwrite"];
    let output = start(out.path(), &args).wait_with_output().unwrap();
    assert_has(&String::from_utf8(output.stderr).unwrap(), "not from a watch");
    assert_eq!(std::fs::read_to_string(summary).unwrap(), "a match");
}

#[test]
fn a_watch_under_nohup_outlives_a_hang_up() {
    let out = tempfile::tempdir().unwrap();
    let watch = [SLOPFISH, "monitor", "--name", "no-such-engine", "--interval", "1ms", "--out"];
    let monitor = piped(Command::new("nohup").args(watch).arg(out.path()));
    until(out.path(), |summary| summary.samples > 0);
    signal(&monitor, libc::SIGHUP);
    let samples = WatchSummary::rebuild(&out.path().join(LOG_FILE)).unwrap().samples;
    until(out.path(), |summary| summary.samples > samples + 20);
    signal(&monitor, libc::SIGINT);
    finish(monitor, out.path(), 3);
}
