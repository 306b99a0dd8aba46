use serde_json::{Value, json};

use crate::records::{HOSTILE, HOSTILE_AS_SHOWN, PROCESSOR, Scratch, game, sweep};
use crate::svg::BLUE;

/// A score of 75%, which is 191 Elo.
const AHEAD: [u32; 5] = [0, 0, 50, 0, 50];
const BEHIND: [u32; 5] = [50, 0, 50, 0, 0];
const LEVEL: [u32; 5] = [5, 0, 10, 0, 5];
const ALL_WON: [u32; 5] = [0, 0, 0, 0, 10];
const ALL_LOST: [u32; 5] = [10, 0, 0, 0, 0];

#[test]
fn one_match_states_its_result() {
    for (pairs, title) in [
        (AHEAD, "New beats Old by 191 Elo"),
        (BEHIND, "New loses to Old by 191 Elo"),
        (LEVEL, "No clear difference between New and Old"),
        (ALL_WON, "New beats Old by at least 183 Elo"),
        ([0, 0, 0, 0, 1], "No clear difference between New and Old"),
        ([0; 5], "New and Old have not finished a pair of games"),
    ] {
        let chart = &Scratch::with(&[("run", game(["New", "Old"], pairs))]).charts()["elo"];
        assert_eq!(chart.title, title);
        assert!(chart.says(PROCESSOR));
    }
}

#[test]
fn matches_in_one_folder_share_a_chart_and_a_clean_sweep_is_a_bound() {
    let charts = Scratch::with(&[
        ("ablation/a", game(["No rule", "Full"], ALL_LOST)),
        ("ablation/b", game([HOSTILE, "Full"], LEVEL)),
        ("ablation/c", game(["No net", "Full"], BEHIND)),
        ("peers/a", game(["Full", "Peer"], AHEAD)),
        ("peers/b", game(["Full", "Other"], LEVEL)),
    ])
    .charts();
    assert_eq!(Vec::from_iter(charts.keys()), ["ablation-elo", "peers-elo"]);

    let ablation = &charts["ablation-elo"];
    assert_eq!(ablation.title, "2 of 3 are clearly weaker than Full, one by at least 183 Elo");
    let rows = [HOSTILE_AS_SHOWN, "No net", "No rule"].map(|label| ablation.place_of(label).1);
    assert!(rows.is_sorted(), "the strongest is on top");
    assert_eq!(ablation.place_of("at most −183, 20 games").1, rows[2]);

    let peers = &charts["peers-elo"];
    assert_eq!(peers.title, "Full clearly wins 1 of 2 matches, by 191 Elo");
    let [(x, y)] = peers.circles(BLUE)[..] else { panic!("one clear win") };
    let (zero, two_hundred) = (peers.place_of("0").0, peers.place_of("200").0);
    assert!((200.0 * (x - zero) / (two_hundred - zero) - 190.8).abs() < 1.0);
    assert_eq!(y, peers.place_of("vs Peer").1);
}

#[test]
fn a_title_states_only_a_gain_that_survives_the_number_of_matches() {
    // 2.1 standard errors.
    let barely = threads_game([2, 1], [30, 0, 100, 0, 49]);
    let alone = Scratch::with(&[("a", barely.clone())]).charts();
    assert_eq!(alone["elo"].title, "A beats B by 37 Elo");
    let charts = Scratch::with(&[("a", barely), ("b", threads_game([4, 1], LEVEL))]).charts();
    assert_eq!(charts["elo"].title, "None of 2 matches shows a clear difference");
    assert!(charts["elo-by-threads"].title.starts_with("No count tried differs clearly"));
}

fn threads_game(counts: [u32; 2], pairs: [u32; 5]) -> Value {
    let mut summary = game(["A", "B"], pairs);
    for (side, count) in counts.into_iter().enumerate() {
        summary["engines"][side]["spec"]["options"] = json!([["Threads", count.to_string()]]);
    }
    summary
}

#[test]
fn matches_that_differ_only_in_threads_are_drawn_by_count_from_either_side() {
    let mut runs = [("a", threads_game([2, 1], LEVEL)), ("b", threads_game([1, 22], AHEAD))];
    let chart = &Scratch::with(&runs).charts()["elo-by-threads"];
    assert_eq!(
        chart.title,
        "No count tried clearly beats 1 thread; playing with 22 threads costs 191 Elo"
    );

    runs[1].1["engines"][1]["spec"]["command"] = json!("another engine");
    assert!(!Scratch::with(&runs).charts().contains_key("elo-by-threads"));
}

#[test]
fn the_sequential_test_shows_its_bounds_and_verdict() {
    for (verdict, trace, title) in [
        (
            "accepted_h1",
            json!([[1, 0.5], [100, 3.0]]),
            "New passes the test against Old after 200 games",
        ),
        ("accepted_h0", json!([[100, -900.0]]), "New fails the test against Old after 200 games"),
        ("undecided", json!([]), "The test of New against Old is undecided after 0 games"),
    ] {
        let mut summary = game(["New", "Old"], AHEAD);
        summary["settings"]["sprt"] =
            json!({"elo0": 0, "elo1": 5, "alpha": 0.05, "beta": 0.05, "model": "normalized"});
        summary["sprt"] = json!({
            "lower_bound": -2.944, "upper_bound": 2.944, "llr": 0, "verdict": verdict, "trace": trace,
        });
        let chart = &Scratch::with(&[("run", summary)]).charts()["sprt"];
        assert_eq!(chart.title, title);
        assert!(chart.says("Accept H1: 2.94") && chart.says("Accept H0: −2.94"));
    }
}

#[test]
fn a_sweeps_own_matches_show_which_way_a_bound_points() {
    let mut summary = sweep("Fish", &[(1, 1e6, false)]);
    let duels = [(2, ALL_WON), (4, ALL_LOST), (8, [0, 0, 0, 0, 1]), (16, [1, 0, 0, 0, 0])];
    summary["duels"] = Value::from_iter(duels.map(|(threads, pairs)| {
        let elo = stats::Elo::from_pairs(pairs).unwrap();
        json!({
            "threads": threads, "against_threads": 1, "games": 2 * pairs.iter().sum::<u32>(),
            "elo": elo.low.or(elo.high), "rival_wins": threads == 2, "folder": "",
        })
    }));
    let chart = &Scratch::with(&[("run", summary)]).charts()["elo-by-threads"];
    assert_eq!(chart.title, "Playing with 2 threads gains at least 183 Elo over 1 thread");
    assert!(
        ["4 threads: at most −183", "8 threads: ahead, too few", "behind"]
            .iter()
            .all(|bound| chart.says(bound))
    );
}
