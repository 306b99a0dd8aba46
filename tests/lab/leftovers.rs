//! Nothing that an engine starts outlives it, whatever the command and however that ends.

use std::path::Path;
use std::process::Stdio;

use crate::support::{FOOL, Lab, START, WINNER, debian, signal, wait_until};

/// Leaves a daemon and a stopped daemon, and then is `uci.sh`.
const LITTERER: &str = r#"
(setsid sleep 600 > /dev/null 2>&1 & echo $! >> pids)
(setsid sh -c 'echo $$ >> pids; kill -STOP $$' > /dev/null 2>&1 &)
exec timeout 600 sh uci.sh "$@"
"#;

fn littered_lab() -> Option<Lab> {
    debian("setsid").and(debian("timeout"))?;
    let lab = Lab::new();
    lab.write("litter.sh", LITTERER);
    Some(lab)
}

/// Those that still exist, if only as zombies.
fn left(lab: &Lab) -> Vec<String> {
    let pids = lab.read("pids");
    pids.lines().filter(|pid| Path::new("/proc").join(pid).exists()).map(Into::into).collect()
}

#[test]
fn no_command_leaves_anything_when_it_ends() {
    let engine = "--engine 'cmd=sh litter.sh e2e4'";
    for command in [
        format!("match {engine} {FOOL} --games 2 --nodes 1 --openings book.epd --out out"),
        format!("compare {engine} {engine} --positions book.epd --max-time 1s --out out"),
        format!("analyse --fen '{START}' {engine} --nodes 1 --out out"),
        "latency --engine 'sh litter.sh e2e4' --threads 1".to_owned(),
        "monitor --duration 1s -- sh litter.sh".to_owned(),
    ] {
        let Some(lab) = littered_lab() else { return };
        let output = lab.command(&command).output().unwrap();
        assert!(lab.path("pids").exists(), "{command}: {output:?}");
        assert_eq!(left(&lab), [""; 0], "{command}");
    }
}

#[test]
fn a_hung_engine_and_its_daemons_end_with_a_lab_that_is_interrupted_or_killed() {
    for number in [libc::SIGINT, libc::SIGKILL] {
        let Some(lab) = littered_lab() else { return };
        let arguments =
            format!("match --engine 'cmd=sh litter.sh hang' {FOOL} --openings book.epd");
        let mut command = lab.command(&format!("{arguments} --games 2 --nodes 1 --out out"));
        let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| lab.path("stalled").exists());
        signal(&run, number);
        run.wait().unwrap();
        wait_until(|| left(&lab).is_empty());
    }
}

#[test]
fn the_orphans_of_an_engine_that_never_waits_are_reaped_while_it_plays() {
    let lab = Lab::new();
    // The engine's first process is `timeout`, which reaps no orphan. A move waits for the orphan
    // of the one before to be gone.
    let orphan = "while [ -e /proc/${last:-none} ]; do sleep 0.01; done; last=$(true & echo $!)";
    lab.write("own.sh", lab.read("uci.sh").replace("act() {", &format!("act() {{ {orphan}")));
    lab.write("run.sh", "exec timeout 600 sh own.sh \"$@\"");
    lab.play(&format!("{} {FOOL} --games 2 --nodes 1", WINNER.replace("uci.sh", "run.sh")), 0);
    assert_eq!(lab.tags("out", "Ending"), ["checkmate"; 2]);
}
