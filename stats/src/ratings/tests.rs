use super::*;

const PLANTED: [f64; 6] = [300.0, 150.0, 50.0, -50.0, -150.0, -300.0];

/// A round-robin of `games` for each pairing, with `draws` as the share of draws among equals.
fn simulate(elos: &[f64], games: u32, draws: f64, seed: u64) -> Vec<Encounter> {
    let mut random = fastrand::Rng::with_seed(seed);
    let pairings = (0..elos.len()).flat_map(|one| (0..one).map(move |other| [one, other]));
    let play = |players: [usize; 2]| {
        let score = 1.0 / (1.0 + 10_f64.powf((elos[players[1]] - elos[players[0]]) / 400.0));
        let half_draw = 2.0 * draws * score * (1.0 - score);
        let game = |luck| f64::from(luck < score - half_draw) + f64::from(luck < score + half_draw);
        let points = (0..games).map(|_| game(random.f64()) / 2.0).sum();
        Encounter { players, games: games.into(), points }
    };
    pairings.map(play).collect()
}

#[test]
fn planted_strengths_are_recovered() {
    let encounters = simulate(&PLANTED, 2000, 0.3, 1);
    for (found, planted) in rated(6, &encounters).iter().zip(PLANTED) {
        assert!((found.unwrap().estimate.unwrap() - planted).abs() < 10.0, "{found:?}");
    }
}

#[test]
fn intervals_hold_the_planted_strength_nineteen_times_in_twenty() {
    for (draws, expected) in [(0.0, 0.935..0.965), (0.3, 0.95..0.995)] {
        let held = (0..500).map(|seed| {
            let found = rated(6, &simulate(&PLANTED, 20, draws, seed));
            let holds = |(found, planted): &(Elo, f64)| {
                found.low.unwrap() < *planted && *planted < found.high.unwrap()
            };
            found.into_iter().flatten().zip(PLANTED).filter(holds).count()
        });
        let share = held.sum::<usize>() as f64 / 3000.0;
        assert!(expected.contains(&share), "{share} with draws at {draws}");
    }
}

#[test]
fn among_equals_a_clear_winner_is_rare_and_a_real_one_is_found() {
    let has_winner = |elos: &[f64], games, seed| {
        let encounters = simulate(elos, games, 0.0, seed);
        let fit = Ratings::fit(6, &encounters);
        (0..6)
            .any(|one| (0..6).all(|other| one == other || fit.is_clearly_stronger([one, other], 5)))
    };
    let two_equal_leaders = [200.0, 200.0, 0.0, 0.0, 0.0, 0.0];
    assert!((0..200).filter(|&seed| has_winner(&two_equal_leaders, 40, seed)).count() < 10);
    assert!(has_winner(&PLANTED, 100, 1));
}

#[test]
fn a_perfect_score_is_a_bound_and_leaves_the_others_alone() {
    let mut encounters = simulate(&[50.0, -50.0], 400, 0.3, 1);
    let alone = rated(2, &encounters)[0].unwrap();
    for opponent in 0..2 {
        encounters.push(Encounter { players: [2, opponent], games: 400.0, points: 400.0 });
        encounters.push(Encounter { players: [3, opponent], games: 400.0, points: 0.0 });
    }
    let [Some(first), _, Some(won), Some(lost), None] = rated(5, &encounters)[..] else {
        panic!("the fifth has not played")
    };
    assert!((first.low.unwrap() - alone.low.unwrap()).abs() < 1.0);
    assert!(won.estimate.or(won.high).is_none() && (500.0..1500.0).contains(&won.low.unwrap()));
    assert!(lost.estimate.or(lost.low).is_none() && lost.high.unwrap() < -500.0);
}

fn rated(players: usize, encounters: &[Encounter]) -> Vec<Option<Elo>> {
    let fit = Ratings::fit(players, encounters);
    (0..players).map(|player| fit.over(&fit.average(), player)).collect()
}

#[test]
fn two_groups_that_never_shared_a_point_have_bounds_and_no_estimates() {
    let meet = |players, points| Encounter { players, games: 10.0, points };
    let across = [[0, 2], [0, 3], [1, 2], [1, 3]].map(|players| meet(players, 10.0));
    let encounters = [&across[..], &[meet([0, 1], 5.0), meet([2, 3], 5.0)]].concat();
    let found = rated(4, &encounters).into_iter().flatten().collect::<Vec<_>>();
    assert!(found.iter().all(|elo| elo.estimate.is_none()), "{found:?}");
    // 40 wins in 40 put the groups at least 522 Elo apart, and each is half of that from the middle.
    assert!(
        found[0].high.is_none() && (200.0..261.0).contains(&found[0].low.unwrap()),
        "{found:?}"
    );
    assert!(found[3].low.is_none() && (found[3].high.unwrap() + found[0].low.unwrap()).abs() < 1.0);
}

#[test]
fn a_few_runaway_leaders_leave_the_others_their_estimates() {
    let encounters = simulate(&[5000.0, 5000.0, 50.0, 0.0, -50.0], 20, 0.3, 1);
    let found = rated(5, &encounters).into_iter().flatten();
    assert!(found.map(|elo| elo.estimate.is_some()).eq([false, false, true, true, true]));
}

#[test]
fn intervals_and_bounds_hold_among_ten_entrants_far_apart() {
    let planted = Vec::from_iter((0..10).map(|rank| 300.0 * f64::from(rank)));
    for games in [2, 4, 10, 40] {
        let (mut claims, mut held) = (0, 0);
        for seed in 0..200 {
            let encounters = simulate(&planted, games, 0.0, seed);
            let fit = Ratings::fit(10, &encounters);
            let average = fit.average();
            let middle = average.iter().map(|&it| planted[it]).sum::<f64>() / average.len() as f64;
            for (player, strength) in planted.iter().enumerate() {
                let Elo { low, high, .. } = fit.over(&average, player).unwrap();
                let truth = strength - middle;
                if low.or(high).is_some() {
                    claims += 1;
                    held += u32::from(
                        low.is_none_or(|it| it < truth) && high.is_none_or(|it| truth < it),
                    );
                }
            }
        }
        println!("{games} games a pairing: {held} of {claims}");
        assert!(claims > 400 && held * 100 >= claims * 92, "{games} games: {held} of {claims}");
    }
}

#[test]
fn four_wins_between_two_leaders_do_not_show_the_stronger() {
    let encounters =
        [[0, 1], [0, 2], [1, 2]].map(|players| Encounter { players, games: 4.0, points: 4.0 });
    assert!(!Ratings::fit(3, &encounters).is_clearly_stronger([0, 1], 2));
}
