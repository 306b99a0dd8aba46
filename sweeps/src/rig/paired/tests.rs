use super::*;
use crate::rig::normal;

/// Eight sittings of five positions. `speed` gives the logarithms of nps and of the probe's rate.
fn timings(mut speed: impl FnMut(u32, u32) -> (f64, f64)) -> Vec<Timing> {
    let cells = (1..=8).flat_map(|sitting| (1..=5).map(move |position| (sitting, position)));
    let timing = |(sitting, position)| {
        let (nps, probe) = speed(sitting, position);
        Timing { sitting, round: 1, position, speed: nps.exp(), probe_rate: Some(probe.exp()) }
    };
    cells.map(timing).collect()
}

fn ratio(baseline: Vec<Timing>, rival: Vec<Timing>) -> Mean {
    log_ratios(&baseline, &[rival])[0].unwrap()
}

#[test]
fn drift_cancels_and_a_gain_that_differs_by_position_is_no_noise() {
    let baseline = timings(|sitting, position| (f64::from(sitting * position), 0.0));
    let rival = timings(|sitting, position| (f64::from(sitting * position + position), 0.0));
    let mean = ratio(baseline, rival);
    assert!((mean.value - 3.0).abs() < 1e-9 && mean.error < 1e-9, "{mean:?}");
}

#[test]
fn the_probe_removes_what_follows_it_and_only_that() {
    for follows in [0.8, 0.0] {
        let mut random = fastrand::Rng::with_seed(3);
        let mut arm = |gain: f64| {
            timings(|_, _| {
                let host = 0.2 * normal(&mut random);
                (gain + follows * host, host)
            })
        };
        let mean = ratio(arm(0.0), arm(0.02));
        assert!((mean.value - 0.02).abs() < 1e-9 && mean.error < 1e-9, "{mean:?}");
    }
}

#[test]
fn a_bent_response_narrows_the_interval_and_it_still_holds() {
    let run = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut arm = || {
            timings(|_, _| {
                let host = 0.15 * normal(&mut random);
                (2.0 * host.max(0.0) + 0.02 * normal(&mut random), host)
            })
        };
        log_ratios(&arm(), &[arm(), arm(), arm(), arm()])[0].unwrap()
    };
    let means: Vec<Mean> = (0..400).map(run).collect();
    let covered = means.iter().filter(|it| it.value.abs() < it.margin(0.025).unwrap()).count();
    assert!((370..=398).contains(&covered), "{covered} of 400");
    // The best straight line leaves an error of 0.02.
    let error = means.iter().map(|it| it.error).mean();
    assert!(error < 0.009, "{error}");
}

#[test]
fn the_interval_holds_when_each_process_has_its_own_luck() {
    for luck in [0.0, 0.02, 0.2] {
        let covers = |&seed: &u64| {
            let (mut random, mut process) = (fastrand::Rng::with_seed(seed), 0.0);
            let mut speed = |_, position| {
                if position == 1 {
                    process = luck * normal(&mut random);
                }
                (process + 0.04 * normal(&mut random), normal(&mut random))
            };
            let mean = ratio(timings(&mut speed), timings(&mut speed));
            mean.value.abs() < mean.margin(0.025).unwrap()
        };
        let covered = (0..400).filter(covers).count();
        assert!((370..=398).contains(&covered), "luck {luck}: {covered} of 400");
    }
}

#[test]
fn an_engine_that_slows_its_core_is_not_excused() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut arm = |own: f64| {
        timings(|_, _| {
            let core = own + 0.05 * normal(&mut random);
            (core, core)
        })
    };
    let mean = ratio(arm(0.0), arm(-0.1));
    assert!((mean.value + 0.1).abs() < 0.03, "{mean:?}");
}

#[test]
fn luck_is_counted_though_no_position_repeats() {
    let covers = |&seed: &u64| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut arm = || {
            let mut luck = 0.0;
            let mut searches = timings(|_, position| {
                luck = if position == 1 { 0.1 * normal(&mut random) } else { luck };
                (luck + 0.01 * normal(&mut random), 0.0)
            });
            searches.iter_mut().for_each(|it| it.position += 5 * it.sitting);
            searches
        };
        let mean = ratio(arm(), arm());
        mean.value.abs() < mean.margin(0.025).unwrap()
    };
    let covered = (0..400).filter(covers).count();
    assert!((370..=392).contains(&covered), "{covered} of 400");
}
