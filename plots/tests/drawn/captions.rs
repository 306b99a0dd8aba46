//! What a caption says is true and of use, or is left out.

use serde_json::{Value, json};
use slopfish_plots::Kind;

use crate::records::{Scratch, game};
use crate::svg::Svg;

const TOURNAMENT: &str = include_str!("../../../tests/fixtures/tournament/summary.json");

fn chart(summary: Value, name: &str) -> Svg {
    Scratch::with(&[("run", summary)]).charts().remove(name).unwrap()
}

#[test]
fn openings_are_said_to_be_paired_only_where_they_were() {
    for (games, positions, said) in [
        (1, 1, None),
        (10, 1, Some("one opening, with the colours alternating")),
        (10, 100, Some("each opening played with both colours")),
    ] {
        let mut summary = game(["New", "Old"], [1; 5]);
        (summary["settings"]["games"], summary["book"]["positions"]) =
            (json!(games), json!(positions));
        let chart = chart(summary, "elo");
        assert!(
            said.map_or(!chart.says("opening"), |words| chart.says(words)),
            "{:?}",
            chart.texts
        );
    }
}

#[test]
fn a_time_control_has_its_units_and_odds_say_whose_they_are() {
    let mut summary: Value = serde_json::from_str(TOURNAMENT).unwrap();
    for standing in summary["standings"].as_array_mut().unwrap() {
        standing["spec"]["time_control"] = json!("60");
    }
    summary["standings"][0]["name"] = json!("Hasty");
    summary["standings"][0]["spec"]["time_control"] = json!("6");
    assert!(chart(summary, "ratings").says("60 s a game, but 6 s a game for Hasty"));
    assert!(chart(game(["New", "Old"], [1; 5]), "elo").says("2 s a game and 0.02 s a move"));
}

#[test]
fn an_unbeaten_winner_is_given_no_bound_below_zero() {
    let mut summary: Value = serde_json::from_str(TOURNAMENT).unwrap();
    summary["standings"][0]["rating"] = json!({"estimate": null, "low": -247.0, "high": null});
    let chart = chart(summary, "ratings");
    assert!(chart.says("too few to tell") && !chart.says("247"));
}

#[test]
fn an_interrupted_training_run_is_marked() {
    let (scratch, loss) =
        (Scratch::with(&[]), trainer::EpochLoss { training: 0.2, validation: 0.3 });
    let history = trainer::History { recipe: String::new(), epochs: 8, losses: vec![loss] };
    history.charts()[0].save(&scratch.path("net")).unwrap();
    assert!(Svg::read(&scratch.path("net/loss.svg")).says("Unfinished after 1 of 8 epochs"));
}
