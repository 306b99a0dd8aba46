//! The chart of both clocks, from a match's games.

use slopfish_plots::{Format, Style};

use crate::records::{Scratch, game};
use crate::svg::{BLUE, Svg};

const ORANGE: &str = "#E69F00";
const TOLD: &str = "1. a3 {book} h6 {book} 2. a4 {[%clk 0:00:08]} h5 {[%clk 0:00:06] [%givenback 0.2]} \
    3. a5 {[%clk 0:00:04]}";
/// As the first release wrote it.
const TIMED: &str = "1. a3 {book} h6 {book} 2. a4 {+0.1/3 2.000s} h5 {4.000s} 3. a5 {4.000s}";

/// Of a match with these games, each with its time control, its ending and its moves.
fn charts(games: &[(&str, &str, &str)], wanted: &[&str]) -> Result<Vec<Svg>, String> {
    let scratch = Scratch::with(&[("run", game(["Ann", "Bob"], [1; 5]))]);
    let pgn = games.iter().zip(1..).map(|((control, ending, moves), number)| {
        format!(
            "[Round \"{number}\"]\n[White \"Ann\"]\n[Black \"Bob\"]\n[Result \"1-0\"]\n\
             [TimeControl \"{control}\"]\n[Ending \"{ending}\"]\n\n{moves} 1-0\n\n"
        )
    });
    scratch.write("run/games.pgn", String::from_iter(pgn));
    let (style, mut drawn) = (Style { formats: vec![Format::Svg], ..Style::default() }, Vec::new());
    let wanted = Vec::from_iter(wanted.iter().map(ToString::to_string));
    let read = |files: &[std::path::PathBuf], _: &str| drawn.push(Svg::read(&files[0]));
    scratch.runs().plot(&wanted, &style, None, read).map_err(|it| it.to_string())?;
    Ok(drawn.into_iter().filter(|chart| chart.says("Time left")).collect())
}

#[test]
fn a_loss_on_time_is_drawn_with_both_clocks_whether_they_were_stored_or_only_the_times() {
    for moves in [TOLD, TIMED] {
        let all =
            charts(&[("10", "adjudicated_loss", moves), ("10", "time_loss", moves)], &[]).unwrap();
        let [chart] = &all[..] else { panic!("only the loss on time") };
        assert_eq!(chart.title, "Bob lost game 2 on time at move 3, with 4.0 s left for Ann");
        let (none, ten) = (chart.place_of("0").1, chart.place_of("10").1);
        let seconds = |colour| {
            Vec::from_iter(
                chart.line(colour).iter().map(|at| (10.0 * (at.1 - none) / (ten - none)).round()),
            )
        };
        assert_eq!([seconds(BLUE), seconds(ORANGE)], [[10.0, 8.0, 4.0], [10.0, 6.0, 0.0]]);
        assert_eq!(chart.says("Other programs took 200 ms"), moves == TOLD);
    }
}

#[test]
fn any_game_can_be_asked_for_and_one_without_clocks_has_no_chart() {
    let games = ["10", "10", "nodes=5"].map(|control| (control, "adjudicated_loss", TIMED));
    let titles = |wanted| {
        charts(&games, wanted).map(|all| Vec::from_iter(all.into_iter().map(|it| it.title)))
    };
    let title = |number| {
        format!("Game {number} ended at move 3, with 4.0 s left for Ann and 6.0 s left for Bob")
    };
    assert_eq!([titles(&[]), titles(&["clocks-2"])], [Ok(vec![title(1)]), Ok(vec![title(2)])]);
    assert!(titles(&["clocks-3"]).unwrap_err().contains("no chart named \"clocks-3\""));
}
