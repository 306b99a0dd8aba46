//! Which time an entrant is charged for, on a busy core and when the lab is suspended.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use cores::CoreSet;

use crate::support::{FOOL, Lab, WINNER, assert_has, debian, pinned_to, signal};

/// Another program, which wants all of the games' core for as long as this lives.
struct BusyLoop(Child);

impl BusyLoop {
    fn start() -> Self {
        let core: CoreSet = cores::allowed().unwrap().iter().take(1).collect();
        let spin = || Command::new("sh").args(["-c", "while :; do :; done"]).spawn().unwrap();
        Self(pinned_to(&core, spin))
    }
}

impl Drop for BusyLoop {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Two moves a side.
fn against_honest(habits: &str, seconds: f64) -> String {
    format!(
        "--engine 'cmd=python3 entrant.py {habits}' tc={seconds} --engine 'cmd=python3 entrant.py \
         honest' tc=600 --draw score=0 moves=2 --games 1"
    )
}

/// The values of one command in the games' comments.
fn commands(lab: &Lab, name: &str) -> Vec<String> {
    let (games, start) = (lab.read("out/games.pgn"), format!("[%{name} "));
    let values = games.split(&start).skip(1);
    Vec::from_iter(values.map(|rest| rest.split_once(']').unwrap().0.to_owned()))
}

#[test]
fn time_that_other_programs_took_is_given_back_and_recorded() {
    let Some(_) = debian("python3") else { return };
    let (lab, _others) = (Lab::new(), [(); 3].map(|()| BusyLoop::start()));
    // Its 0.5 s of work takes it 2 s or more.
    let ran = lab.play(&against_honest("toil", 1.0), 0);
    assert_eq!(lab.tags("out", "Ending"), ["adjudicated_draw"]);

    let clocks = commands(&lab, "clk");
    assert!(clocks.len() == 4 && clocks[3].starts_with("0:09:5"), "{clocks:?}");
    let left: f64 = clocks[2].strip_prefix("0:00:").unwrap().parse().unwrap();
    assert!(left <= 0.5, "its own work is charged: {clocks:?}");
    let given_back = commands(&lab, "givenback").into_iter().map(|it| it.parse::<f64>().unwrap());
    assert!(given_back.sum::<f64>() > 0.5);

    let refereeing = &lab.summary("out")["engines"][0]["usage"]["refereeing"];
    assert!(refereeing["given_back_ms"].as_u64().unwrap() > 500, "{refereeing}");
    assert!(refereeing["others_ms"].as_u64().unwrap() > 500, "{refereeing}");
    assert_has(&lab.summary("out")["warnings"].to_string(), "Other programs");
    assert_has(&ran.stdout, "Given back");
}

#[test]
fn its_own_sleep_and_its_own_contention_are_charged_on_a_busy_core() {
    let Some(_) = debian("python3") else { return };
    let _other = BusyLoop::start();
    for habits in ["honest pause=1.5", "crowd"] {
        let lab = Lab::new();
        lab.play(&against_honest(habits, 0.6), 0);
        assert_eq!(
            [lab.tags("out", "Ending"), lab.tags("out", "Result")],
            [["time_loss"], ["0-1"]]
        );
    }
}

#[test]
fn games_end_although_the_lab_is_stopped_again_and_again() {
    let Some(_) = debian("python3") else { return };
    let lab = Lab::new();
    let arguments = against_honest("honest pause=0.15", 1.5);
    let mut command = lab.command(&format!("match {arguments} --openings book.epd --out out"));
    let mut running = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut stops = [2000].into_iter().chain(std::iter::repeat(20));
    crate::support::wait_until(|| {
        // The long stop is more than its whole clock, and comes once it has been asked for a move.
        let milliseconds = if lab.path("asked").exists() { stops.next().unwrap() } else { 0 };
        signal(&running, libc::SIGSTOP);
        std::thread::sleep(Duration::from_millis(milliseconds));
        signal(&running, libc::SIGCONT);
        running.try_wait().unwrap().is_some()
    });
    assert_eq!(lab.tags("out", "Ending"), ["adjudicated_draw"]);
    assert!(!lab.read("out/summary.json").contains("played again"));
}

#[test]
fn a_game_at_fixed_nodes_has_no_clock() {
    let lab = Lab::new();
    lab.play(&format!("{WINNER} {FOOL} --games 1 --nodes 1"), 0);
    assert!(!lab.read("out/games.pgn").contains("[%"));
}
