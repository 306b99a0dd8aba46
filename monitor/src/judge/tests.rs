use super::*;

fn reading(start_ticks: u64, mask: &str, last_cpu: usize, cpu_ticks: u64) -> Reading {
    let (thread, allowed) = (Identity { id: 7, start_ticks }, mask.parse().unwrap());
    Reading { thread, name: "worker".to_owned(), allowed, last_cpu, cpu_ticks }
}

/// The start and cause of each offence, for one reading every 100 ms.
fn offences(grace_ms: u64, readings: &[Reading]) -> Vec<(u64, Cause)> {
    let (mut judge, mut findings) = (Judge::new(7, grace_ms), Findings::default());
    for (reading, now_ms) in readings.iter().zip((0..).step_by(100)) {
        let listing = Listing { readings: vec![reading.clone().into()], incomplete: false };
        judge.observe(&listing, &CoreSet::single(0), now_ms, &mut findings);
    }
    let stray = |event| match event {
        Event::Stray(stray) => Some((stray.since_ms, stray.cause)),
        _ => None,
    };
    findings.events.into_iter().filter_map(stray).collect()
}

#[test]
fn a_wide_sleeper_offends_and_a_stale_last_cpu_does_not() {
    assert_eq!(offences(0, &[reading(1, "0-1", 0, 0)]), [(0, Cause::Mask)]);
    assert_eq!(offences(0, &[reading(1, "0", 1, 5), reading(1, "0", 1, 5)]), []);
}

#[test]
fn an_escape_between_samples_is_caught() {
    for first in [reading(1, "0", 0, 9), reading(1, "0", 1, 5)] {
        assert_eq!(offences(0, &[first, reading(1, "0", 1, 9)]), [(100, Cause::RanOutside)]);
    }
}

#[test]
fn a_reused_thread_id_has_no_past() {
    assert_eq!(offences(0, &[reading(1, "0", 0, 0), reading(2, "0", 1, 0)]), []);
}

#[test]
fn grace_ends_at_the_first_pin_and_excuses_nothing_if_it_runs_out() {
    let (wide, pinned) = (reading(1, "0-1", 0, 0), reading(1, "0", 0, 0));
    assert_eq!(offences(900, &[wide.clone(), pinned, wide.clone()]), [(200, Cause::Mask)]);
    assert_eq!(offences(150, &[wide.clone(), wide.clone(), wide]), [(0, Cause::Mask)]);
}

#[test]
fn ended_threads_are_forgotten_even_if_listings_stay_incomplete() {
    let mut judge = Judge::new(7, 0);
    for start in 0..1000 {
        let listing =
            Listing { readings: vec![reading(start, "0-1", 0, 0).into()], incomplete: true };
        judge.observe(&listing, &CoreSet::single(0), start, &mut Findings::default());
    }
    assert_eq!(judge.threads.len(), usize::from(ABSENCES_ALLOWED) + 1);
}
