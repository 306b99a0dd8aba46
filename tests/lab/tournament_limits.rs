//! Who is named in a tournament of the scripted entrants of `support/entrant.py`, and what a large
//! one costs.

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;

use crate::support::{Lab, assert_has, debian, several_cores};

#[test]
fn each_offender_is_named_for_its_own_offence_and_no_honest_entrant_is() {
    let Some(_) = debian("python3").and(several_cores()) else { return };
    let lab = Lab::new();
    let offences = [
        ("hog", "went over the memory limit"),
        ("roam", "left its cores"),
        ("think", "worked on its opponent's time"),
        ("crash", "forfeited game"),
    ];
    // Everyone meets the thinker, and a patient one waits for its work however loaded the machine is.
    let habits = ["think wriggle", "honest patient", "share", "hog", "roam", "crash"];
    let entrants = habits.map(|habit| format!("[[entrant]]\ncmd = 'python3 entrant.py {habit}'\n"));
    let slopfish = format!(
        "[[entrant]]\nname = 'slopfish'\ncmd = '{}'\noption.Hash = 1\n",
        env!("CARGO_BIN_EXE_slopfish")
    );
    lab.write("entrants.toml", entrants.concat() + &slopfish);
    let rules =
        "--games 1 --nodes 100 --draw score=100000 moves=5 --max-memory 128M --openings startpos";
    let ran =
        lab.run(&format!("tournament --entrants entrants.toml --gauntlet {rules} --out out"), 1);
    assert!(!ran.stderr.contains("FAILED"), "{}", ran.stderr);

    let summary = lab.summary("out");
    let standings = summary["standings"].as_array().unwrap().iter();
    let mut standings: BTreeMap<_, _> =
        standings.map(|it| (it["name"].as_str().unwrap(), it)).collect();
    assert!(standings["hog"]["peak_memory_mib"].as_f64() > Some(256.0));
    for (name, offence) in offences {
        let violations = standings.remove(name).unwrap()["violations"].as_array().unwrap();
        assert_eq!(violations.len(), 1, "{violations:?}");
        assert_has(&ran.stdout, &format!("VIOLATION {name} {offence}"));
    }
    assert_eq!(standings.len(), 3);
    for (name, honest) in standings {
        assert_eq!(honest["violations"], serde_json::json!([]), "{name}");
        assert!((1.0..128.0).contains(&honest["peak_memory_mib"].as_f64().unwrap()), "{name}");
    }
}

#[test]
fn the_bookkeeping_of_thirty_entrants_takes_under_50_mib() {
    let lab = Lab::new();
    // Most games are walkovers, which cost no time and are booked like any other.
    let players = "--engine 'cmd=sh xboard.sh resign resign - - resign' proto=xboard ".repeat(4);
    let entrants = players + &"--engine cmd=false ".repeat(26);
    let command = format!("tournament {entrants} --games 4 --tc 600 --openings startpos --out out");
    let mut running =
        lab.command(&command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let status = format!("/proc/{}/status", running.id());
    let high_water_mark = || {
        let status = fs::read_to_string(&status).ok()?;
        status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<u64>().ok()
    };
    let mut peak_kib = 0;
    while running.try_wait().unwrap().is_none() {
        peak_kib = high_water_mark().unwrap_or(peak_kib);
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert_eq!(lab.summary("out")["games"], 4 * 435);
    assert!((1..50 << 10).contains(&peak_kib), "{peak_kib} KiB");
}
