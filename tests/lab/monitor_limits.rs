//! `slopfish monitor` on entrants that leave orphans or hold memory. Each test waits on the log.

use std::io::Write;
use std::process::{Child, Command, Stdio};

use cores::CoreSet;
use monitor::{LOG_FILE, WatchSummary};
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Lab, assert_has, debian, pinned_to, several_cores, signal, wait_until};

fn start(mut command: Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn on_cores(cores: &CoreSet, command: Command) -> Child {
    pinned_to(cores, || start(command))
}

fn lowest_and_highest() -> [CoreSet; 2] {
    let allowed = cores::allowed().unwrap();
    [allowed.iter().next(), allowed.iter().next_back()].map(|core| CoreSet::single(core.unwrap()))
}

fn until(lab: &Lab, folder: &str, seen: impl Fn(&WatchSummary) -> bool) {
    let log = lab.path(folder).join(LOG_FILE);
    wait_until(|| WatchSummary::rebuild(&log).is_ok_and(|summary| seen(&summary)));
}

/// Closes the input and returns all that was printed. A replay must give the same exit code.
#[track_caller]
fn finish(lab: &Lab, monitor: Child, code: i32) -> String {
    let output = monitor.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(code), "{output:?}");
    lab.run("monitor --replay out", code);
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn type_line(child: &Child, line: &str) {
    writeln!(child.stdin.as_ref().unwrap(), "{line}").unwrap();
}

/// A shell under a name that no other test's process has. It runs the lines that it is sent.
fn named_shell(lab: &Lab, stem: &str) -> String {
    let name = format!("{stem}{}", std::process::id());
    std::os::unix::fs::symlink("/bin/sh", lab.path(&name)).unwrap();
    name
}

/// Stops the monitor meanwhile, so that no sample sees the orphan with its parent.
fn leave_orphan(lab: &Lab, monitor: &Child, engine: &Child, core: &CoreSet) {
    // A launch is watched by the monitor's child.
    let child = std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", monitor.id()));
    let watcher = child.unwrap().trim().parse().unwrap_or(monitor.id() as i32);
    let send = |signal| kill_process(Pid::from_raw(watcher).unwrap(), signal).unwrap();
    send(Signal::STOP);
    let stat = format!("/proc/{watcher}/stat");
    wait_until(|| std::fs::read_to_string(&stat).unwrap().contains(") T "));
    type_line(engine, &format!("sh -c 'taskset -c {core} sleep 600 & echo $! > pids'; : > left"));
    wait_until(|| lab.path("left").exists());
    send(Signal::CONT);
    until(lab, "out", |summary| summary.offences.iter().any(|it| it.stray.allowed == *core));
}

#[test]
fn an_orphan_of_the_only_judged_program_is_judged() {
    let Some(_) = several_cores().and(debian("taskset")) else { return };
    let (lab, [core, other]) = (Lab::new(), lowest_and_highest());
    let engine = named_shell(&lab, "only");
    lab.write("run.sh", format!("taskset -c {core} ./{engine}; true"));
    let monitor = start(lab.command(&format!("monitor --only {engine} --out out -- sh run.sh")));
    until(&lab, "out", |summary| summary.confirmed_threads > 0);
    leave_orphan(&lab, &monitor, &monitor, &other);
    signal(&monitor, libc::SIGINT);
    assert_has(&finish(&lab, monitor, 1), &format!("allowed on {other}"));
    lab.await_end_of_every_engine();
}

#[test]
fn a_clients_own_orphan_is_not_its_engines() {
    let Some(_) = several_cores().and(debian("taskset")) else { return };
    let (lab, [core, _]) = (Lab::new(), lowest_and_highest());
    let engine = named_shell(&lab, "quiet");
    let start_engine = format!("taskset -c {core} ./{engine} -c 'sleep 600; true' > said 2>&1 &");
    lab.write("client.sh", format!("{start_engine} read _; (tail -f said &); read _"));
    let watch = format!("monitor --only {engine} --grace 0s --out out -- sh client.sh");
    let monitor = start(lab.command(&watch));
    until(&lab, "out", |summary| summary.confirmed_threads > 0);
    type_line(&monitor, "");
    until(&lab, "out", |summary| summary.programs.iter().any(|program| program.name == "tail"));
    signal(&monitor, libc::SIGINT);
    finish(&lab, monitor, 0);
}

#[test]
fn an_orphan_is_traced_to_the_name_that_left_it_and_each_name_has_its_verdict() {
    let Some(_) = several_cores().and(debian("taskset")) else { return };
    let (lab, [low, high]) = (Lab::new(), lowest_and_highest());
    let [roamer, honest] = ["roamer", "honest"].map(|stem| named_shell(&lab, stem));
    let engines = [(&roamer, &low), (&honest, &high)].map(|(name, core)| {
        let mut command = Command::new(lab.path(name));
        command.current_dir(lab.path(""));
        on_cores(core, command)
    });
    let names = format!("--name {roamer} --core {low} --name {honest} --core {high}");
    let monitor = start(lab.command(&format!("monitor {names} --out runs")));
    std::os::unix::fs::symlink("runs/1", lab.path("out")).unwrap();
    until(&lab, "runs/2", |summary| summary.confirmed_threads > 0);
    leave_orphan(&lab, &monitor, &engines[0], &high);
    signal(&monitor, libc::SIGINT);
    assert_has(&finish(&lab, monitor, 1), "Watches passed: 1 of 2");
    type_line(&engines[0], "kill $(cat pids)");
    engines.into_iter().for_each(|engine| drop(engine.wait_with_output()));

    assert_eq!(lab.summary("runs/2")["verdict"], "pass");
    assert_eq!(lab.summary("runs/2")["programs"].as_array().unwrap().len(), 1);
    assert_has(&lab.run("monitor --replay runs", 1).stdout, "Watches passed: 1 of 2");
    assert_has(&lab.run(&format!("monitor {names} --out runs"), 2).stderr, "already holds");
    assert_has(&lab.run("monitor --name a --name a", 2).stderr, "given twice");
    assert_has(&lab.run("monitor --name a --core 0 --core 0", 2).stderr, "once for each");
}

#[test]
fn a_pinned_programs_child_has_no_grace() {
    let Some(allowed) = debian("taskset").and(several_cores()) else { return };
    let lab = Lab::new();
    let monitor = start(lab.command("monitor --pin --grace 1h --out out -- sh"));
    until(&lab, "out", |summary| summary.confirmed_threads > 0);
    type_line(&monitor, &format!("taskset -c {allowed} sh -c ': > wide; exec cat'; true"));
    wait_until(|| lab.path("wide").exists());
    until(&lab, "out", |summary| summary.offending_threads > 0);
    finish(&lab, monitor, 1);
}

#[test]
fn a_launch_that_cannot_have_core_0_is_expected_on_the_lowest_that_it_can() {
    let (lab, [_, core]) = (Lab::new(), lowest_and_highest());
    let mut command = lab.command("monitor --out out --");
    command.arg(env!("CARGO_BIN_EXE_slopfish"));
    let monitor = on_cores(&core, command);
    until(&lab, "out", |summary| summary.confirmed_threads > 0);
    assert_has(&finish(&lab, monitor, 0), &format!("stayed on core {core}"));
}

#[test]
fn a_pinned_script_is_identified_and_held_to_the_memory_limit() {
    let Some(_) = debian("python3").and(debian("sha256sum")) else { return };
    for (habit, least_mib, code) in [("share", 64, 0), ("spread", 128, 1)] {
        let (lab, [_, core]) = (Lab::new(), lowest_and_highest());
        let watch = format!("monitor --pin --core {core} --max-memory 128M --out out");
        let monitor = start(lab.command(&format!("{watch} -- python3 entrant.py {habit}")));
        until(&lab, "out", |summary| {
            let held_kib = summary.usage.as_ref().and_then(|usage| usage.peak_memory_kib);
            summary.most_threads >= 4 && held_kib > Some(least_mib << 10)
        });
        let said = finish(&lab, monitor, code);
        assert_has(&said, ["within 128 MiB", "over the limit of 128 MiB"][code as usize]);
        assert_has(&said, &format!("Used        core {core}, "));
        let checksum = Command::new("sha256sum").arg(lab.path("entrant.py")).output().unwrap();
        let checksum = String::from_utf8_lossy(&checksum.stdout[..64]);
        assert_has(&said, &format!("entrant.py {habit}\"; \"entrant.py\" has SHA-256 {checksum}"));
    }
}

#[test]
fn the_time_of_short_lived_and_orphaned_children_counts() {
    let Some(_) = debian("python3") else { return };
    let lab = Lab::new();
    lab.write("work.py", "import time\nwhile time.process_time() < 0.2: pass");
    lab.write("run.sh", "read _; python3 work.py; (python3 work.py &)");
    let monitor = start(lab.command("monitor --pin --interval 1s --out out -- sh run.sh"));
    until(&lab, "out", |summary| summary.confirmed_threads > 0);
    finish(&lab, monitor, 0);
    let cpu_ms = lab.summary("out")["usage"]["cpu_ms"].as_u64().unwrap();
    assert!(cpu_ms >= 380, "{cpu_ms}");
}
