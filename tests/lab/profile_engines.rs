//! `profile --engine`, on engines whose division of time is known.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use serde_json::Value;
use stats::Verdict;
use sweeps::profile::{Detail, EngineProfile, ProfileSummary, Sampling};

use crate::support::{Lab, assert_has, debian, signal, wait_until};

/// Has `./spinner`, built with these flags.
fn lab_with_spinner(flags: &[&str]) -> Lab {
    let lab = Lab::new();
    lab.write("spinner.c", include_str!("../support/spinner.c"));
    let mut compiler = Command::new("cc");
    compiler.args(["-O2", "-pthread", "-o", "spinner", "spinner.c"]).args(flags);
    assert!(compiler.current_dir(lab.path("")).status().unwrap().success());
    lab
}

fn load(lab: &Lab, folder: &str) -> ProfileSummary {
    ProfileSummary::load(&lab.path(folder)).unwrap()
}

/// The kernel answers these calls of the command with "Permission denied", as Debian's does.
fn refusing(mut command: Command, calls: &[libc::c_long]) -> Command {
    let step = |code, skipped, k| libc::sock_filter { code: code as u16, jt: 0, jf: skipped, k };
    let refuse = |&call: &libc::c_long| {
        let refusal = step(libc::BPF_RET, 0, libc::SECCOMP_RET_ERRNO | libc::EACCES as u32);
        [step(libc::BPF_JMP | libc::BPF_JEQ, 1, call as u32), refusal]
    };
    let mut steps = vec![step(libc::BPF_LD | libc::BPF_ABS, 0, 0)];
    steps.extend(calls.iter().flat_map(refuse).chain([step(
        libc::BPF_RET,
        0,
        libc::SECCOMP_RET_ALLOW,
    )]));
    // SAFETY: it makes two system calls, and the kernel copies the filter.
    unsafe {
        command.pre_exec(move || {
            let filter = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64);
            libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &raw const filter);
            Ok(())
        })
    };
    command
}

/// Profiles into `folder` with the `refused` calls, and gives what it printed. A busy machine gives
/// few samples, so it goes on for longer until there are enough.
fn profile(lab: &Lab, words: &str, folder: &str, refused: &[libc::c_long]) -> String {
    for seconds in [2, 6, 20, 60] {
        _ = fs::remove_dir_all(lab.path(folder));
        let command = lab.command(&format!("profile {words} --max-time {seconds}s --out {folder}"));
        let output = refusing(command, refused).output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 3)), "{output:?}");
        let summary = load(lab, folder);
        let margin = || summary.engines[0].functions[0].self_interval.map(|it| it.high - it.low);
        if output.status.success()
            && summary.finding().verdict != Verdict::NoClearDifference
            && margin() < Some(20.0)
        {
            return String::from_utf8(output.stdout).unwrap();
        }
    }
    panic!("a minute gave too few samples of {words}");
}

/// `evaluate` has `percent` of the time, `generate` the rest, and `search` calls both.
#[track_caller]
fn assert_division(engine: &EngineProfile, suffix: &str, percent: f64) {
    let function = |name: &str| {
        let found = engine.function(&format!("{name}{suffix}"), Detail::Compiled);
        found.unwrap_or_else(|| panic!("no {name} in {:?}", engine.functions))
    };
    let [evaluate, generate] = ["evaluate", "generate"].map(|name| function(name).self_percent);
    let found = 100.0 * evaluate / (evaluate + generate);
    assert!((found - percent).abs() < 17.0 && evaluate + generate > 70.0, "{:?}", engine.functions);
    assert!(function("search").total_percent > Some(evaluate + generate - 2.0));
}

#[test]
fn native_functions_and_their_callers_are_found_through_a_wrapper_with_perf_and_without() {
    let lab = lab_with_spinner(&[]);
    lab.write("run.sh", "./spinner\nexit");
    let words = "--engine 'cmd=sh run.sh' option.Threads=4";
    let text = profile(&lab, words, "usual", &[]);
    assert!(text.starts_with("Spinner ") && text.contains("of its processor time in "), "{text}");
    profile(&lab, words, "refused", &[libc::SYS_perf_event_open]);
    let traced = load(&lab, "refused");
    assert_eq!(traced.method.unwrap().sampler, Sampling::Trace);
    assert!(traced.engines[0].counters.is_empty() && traced.unavailable.contains_key("cycles"));

    for folder in ["usual", "refused"] {
        let summary = load(&lab, folder);
        assert_division(&summary.engines[0], "", 60.0);
        assert!(
            lab.summary(folder)["engines"][0]["functions"][0]["ns_per_node"].as_f64() > Some(0.0)
        );
        let stacks = lab.read(&format!("{folder}/stacks.txt"));
        let count = |line: &str| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap();
        assert_eq!(stacks.lines().map(count).sum::<u64>(), summary.samples);
        assert_has(&stacks, ";main;think;search;evaluate ");
        let cut_short = summary.engines[0].function("[callers unknown]", Detail::Compiled);
        assert!(cut_short.is_none_or(|it| it.total_percent < Some(10.0)), "{stacks}");
        let firefox: Value =
            serde_json::from_str(&lab.read(&format!("{folder}/firefox.json"))).unwrap();
        let weights = firefox["threads"][0]["samples"]["weight"].as_array().unwrap();
        assert_eq!(weights.iter().flat_map(Value::as_u64).sum::<u64>(), summary.samples);
        assert!(
            lab.path(folder).join("flame.png").exists()
                && lab.path(folder).join("time.svg").exists()
        );

        fs::remove_file(lab.path(folder).join("summary.json")).unwrap();
        assert_eq!(load(&lab, folder), summary, "the samples alone give the same summary");
    }
    assert_has(
        &lab.run("plot usual refused --format svg --out both", 0).stdout,
        "time-compared.svg",
    );
}

#[test]
fn a_python_entry_gets_its_own_functions_in_a_forked_child_and_in_a_new_process_too() {
    let Some(_) = debian("python3") else { return };
    let (lab, script) = (Lab::new(), include_str!("../support/plodder.py"));
    for (folder, script, arguments) in [
        ("plain", script.to_owned(), "0"),
        ("forked", script.to_owned(), "0 fork"),
        ("new", script.replace("done=1", "reuse=0 done=1"), "0"),
    ] {
        lab.write("bot.py", script);
        let engine = format!("--engine 'cmd=python3 bot.py {arguments}' proto=xboard");
        profile(&lab, &engine, folder, &[]);
        assert_division(&load(&lab, folder).engines[0], " (bot.py)", 75.0);
        assert!(lab.summary(folder)["engines"][0]["functions"][0]["ns_per_node"].is_null());
    }
}

#[test]
fn the_function_that_was_slowed_is_named_first_everywhere() {
    let lab = lab_with_spinner(&[]);
    let text = profile(&lab, "--engine ./spinner --vary Extra=0,300 --movetime 40", "out", &[]);
    assert!(text.starts_with("generate changed most: it takes "), "{text}");
    let change = &load(&lab, "out").changes[0];
    assert_eq!((&*change.name, &*change.engine), ("generate", "Extra=300"));
    assert!((200.0..400.0).contains(&change.percent_of_run.mean), "{text}");
    assert_has(&lab.read("out/stacks.txt"), "\nExtra=300;");
    assert!(lab.path("out/changes.png").exists() && lab.path("out/flame.svg").exists());
    lab.run("report out", 0);
    assert_has(&lab.read("out/report.md"), "| generate |");
}

#[test]
fn a_stripped_engine_that_sleeps_is_told_both() {
    let lab = lab_with_spinner(&["-s"]);
    let text = profile(&lab, "--engine ./spinner option.Nap=100 --movetime 100", "out", &[]);
    assert!(text.starts_with("Spinner waits for "), "{text}");
    assert_has(&text, "time in [spinner]");
    assert_has(&text, "build it without -s or strip");
}

#[test]
fn an_engine_that_crashes_or_hangs_is_an_error_and_its_samples_are_kept() {
    let lab = lab_with_spinner(&[]);
    for (option, cause) in [("Crash", "SIGABRT"), ("Hang", "raise --timeout")] {
        let words =
            format!("profile --engine ./spinner option.{option}=4 --timeout 1s --out {option}");
        assert_has(&lab.run(&words, 2).stderr, cause);
        let summary = load(&lab, option);
        assert!(!summary.finished && summary.engines[0].searches == 2 && summary.samples > 0);
        assert_has(&lab.read(&format!("{option}/stacks.txt")), "search;evaluate");
    }
}

#[test]
fn an_engine_that_cannot_be_traced_is_an_error_that_leaves_the_folder_free() {
    let lab = lab_with_spinner(&[]);
    let words = "profile --engine ./spinner --vary Extra=0,1 --max-time 100ms --out out";
    let calls = [libc::SYS_perf_event_open, libc::SYS_ptrace];
    let output = refusing(lab.command(words), &calls).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_has(&String::from_utf8_lossy(&output.stderr), "it cannot be traced");
    lab.run(words, 3);
    assert_eq!(load(&lab, "out").finding().verdict, Verdict::Inconclusive);
}

#[test]
fn an_interrupt_keeps_the_samples() {
    let lab = lab_with_spinner(&[]);
    let mut command = lab.command("profile --engine ./spinner --vary Extra=0,1 --out out");
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| lab.path("out/run.json").exists());
    signal(&child, libc::SIGINT);
    assert_eq!(child.wait().unwrap().code(), Some(3));
    let summary = load(&lab, "out");
    assert!(!summary.finished && summary.failure.is_none() && summary.samples > 0);
}
