//! A launched watch sees every call that sets a mask, however soon it is undone.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use monitor::{Cause, Event, LOG_FILE, LogReader, WatchSummary};

use crate::support::{
    Lab, assert_has, await_end_of, debian, several_cores, signal, skip, wait_until,
};

const NOBODY: u32 = 65534;
/// With `--interval 10s`, no sample can be what catches an escape.
const WATCH: &str = "monitor --pin --interval 10s --out out";

/// A lab with `escape.py`, and a core that a pinned launch must not have.
fn lab_and_other_core() -> Option<(Lab, usize)> {
    let other = debian("python3").and(several_cores())?.iter().next_back()?;
    let lab = Lab::new();
    lab.write("escape.py", include_str!("../support/escape.py"));
    Some((lab, other))
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Starts a watch, and returns once its command has printed a line.
fn start(mut command: Command) -> (Child, String) {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (mut monitor, mut line) = (command.spawn().unwrap(), String::new());
    BufReader::new(monitor.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    (monitor, line)
}

fn await_log(lab: &Lab, seen: impl Fn(&WatchSummary) -> bool) {
    let log = lab.path("out").join(LOG_FILE);
    wait_until(|| WatchSummary::rebuild(&log).is_ok_and(|summary| seen(&summary)));
}

/// Closes the input, and returns the summary and what was said.
#[track_caller]
fn finish(lab: &Lab, monitor: Child, code: i32) -> (WatchSummary, String) {
    let output = monitor.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(code), "{output:?}");
    let summary = WatchSummary::replay(&lab.path("out").join(LOG_FILE)).unwrap();
    (summary, String::from_utf8(output.stderr).unwrap())
}

fn events(lab: &Lab) -> Vec<Event> {
    let records = LogReader::open(&lab.path("out").join(LOG_FILE)).unwrap();
    records.map(|record| record.unwrap().event).collect()
}

#[test]
fn an_escape_of_a_millisecond_is_a_violation_whoever_makes_it() {
    let ways = ["main", "thread", "child", "daemon", "sibling"].into_iter();
    for way in ways.chain(cfg!(target_arch = "x86_64").then_some("narrow")) {
        let Some((lab, other)) = lab_and_other_core() else { return };
        // The daemon holds the pipe, so the script ends only after it has escaped.
        lab.write("run.sh", format!("python3 escape.py {way} {other} < /dev/null | sort; read _"));
        let (monitor, _) = start(lab.command(&format!("{WATCH} -- sh run.sh")));
        signal(&monitor, libc::SIGINT);
        let (summary, said) = finish(&lab, monitor, 1);
        assert_eq!(summary.offending_threads, 1, "{way}");
        assert_eq!(summary.offences[0].stray.cause, Cause::Change, "{way}");
        assert_eq!(summary.offences[0].stray.allowed.to_string(), other.to_string());
        assert_has(&said, "every call that sets a mask");

        let log = lab.read("out/affinity.jsonl");
        let lines = log.split_inclusive('\n').filter(|line| !line.contains("\"stray"));
        lab.write("out/affinity.jsonl", lines.collect::<String>());
        assert_has(&lab.run("monitor --replay out", 2).stderr, "no stray line");
    }
}

#[test]
fn a_call_that_fails_or_stays_on_the_core_is_no_offence_and_the_log_has_the_evidence() {
    let Some((lab, other)) = lab_and_other_core() else { return };
    let stranger = std::process::id();
    let watch = format!("monitor --pin --out out -- python3 escape.py refused {other} {stranger}");
    let (monitor, line) = start(lab.command(&watch));
    assert_eq!(line, "done\n");
    await_log(&lab, |summary| summary.changes > 0 && summary.confirmed_threads > 0);
    let (summary, _) = finish(&lab, monitor, 0);
    assert!(summary.setup.host.is_some_and(|host| host.name.is_some() && host.kernel.is_some()));

    let (events, cores) = (events(&lab), summary.setup.cores);
    let results = events.iter().filter_map(|event| match event {
        Event::Change(change) => Some(change.allowed.clone()),
        _ => None,
    });
    assert_eq!(results.collect::<Vec<_>>(), [None, None, Some(cores.clone())]);
    assert!(
        events.iter().any(|it| matches!(it, Event::Threads { allowed, .. } if *allowed == cores))
    );
    assert!(events.iter().any(|it| matches!(it, Event::Sample(sample) if sample.cpu_ms > Some(0))));
}

#[test]
fn a_call_that_an_ordinary_user_cannot_read_is_no_pass() {
    let Some((lab, other)) = lab_and_other_core() else { return };
    let mut command = Command::new(lab.path("slopfish"));
    std::fs::copy(env!("CARGO_BIN_EXE_slopfish"), lab.path("slopfish")).unwrap();
    if is_root() {
        std::os::unix::fs::chown(lab.path(""), Some(NOBODY), None).unwrap();
        command.uid(NOBODY);
    }
    let arguments = format!("{WATCH} -- python3 escape.py hidden {other}");
    command.args(arguments.split(' ')).current_dir(lab.path(""));
    // A child that another test has just forked may still hold the copy open.
    wait_until(|| Command::new(lab.path("slopfish")).arg("--version").output().is_ok());
    let (monitor, _) = start(command);
    signal(&monitor, libc::SIGINT);
    assert_has(&finish(&lab, monitor, 3).1, "kept the monitor from reading");
}

#[test]
fn a_watch_inside_a_watch_says_that_it_only_samples_and_the_outer_one_sees_all() {
    let Some((lab, other)) = lab_and_other_core() else { return };
    let inner = format!("'{}' monitor --interval 10s --out inner", env!("CARGO_BIN_EXE_slopfish"));
    let both = format!("{WATCH} --only escape.py -- {inner} -- python3 escape.py main {other}");
    let (monitor, _) = start(lab.command(&both));
    wait_until(|| lab.path("inner").join(LOG_FILE).exists());
    signal(&monitor, libc::SIGINT);
    let (_, said) = finish(&lab, monitor, 1);
    assert_eq!(lab.summary("inner")["evidence"]["kind"], "sampling");
    assert_has(&said, "samples of /proc alone, because an outer monitor");
}

#[test]
fn a_stand_in_that_its_client_kills_still_writes_its_verdict() {
    for signals in [&[libc::SIGKILL][..], &[libc::SIGTERM, libc::SIGKILL]] {
        let lab = Lab::new();
        lab.write("thinker.sh", "trap '' TERM; echo $$; exec sleep 600");
        let (monitor, engine) = start(lab.command("monitor --pin --out out -- sh thinker.sh"));
        await_log(&lab, |summary| summary.confirmed_threads > 0);
        signals.iter().for_each(|&number| signal(&monitor, number));
        // The pipes close once the watch and the engine have ended.
        monitor.wait_with_output().unwrap();
        await_end_of(&engine);
        assert_has(&lab.run("monitor --replay out", 0).stdout, "until stopped");
    }
}

#[test]
fn a_name_finds_another_users_process_only_when_asked_to() {
    if !is_root() {
        return skip("it needs root, to start another user's process");
    }
    let (lab, name) = (Lab::new(), format!("other{}", std::process::id()));
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("printf {name} > /proc/self/comm; echo; read _")]).uid(NOBODY);
    let (stranger, _) = start(command);
    let watch = format!("monitor --name {name} --duration 1ms --grace 0s");
    assert_has(&lab.run(&watch, 3).stdout, "--all-users");
    let all = cores::allowed().unwrap();
    lab.run(&format!("{watch} --all-users --core {all}"), 0);
    stranger.wait_with_output().unwrap();
}
