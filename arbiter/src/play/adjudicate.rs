//! Ending a game early on the scores of both engines.

use shakmaty::Color;

use crate::{Adjudication, Ending, SearchReport, Settings};

/// The ending and the winner, if the reports so far settle the game. `mover` made the last one.
pub fn adjudicate(
    settings: &Settings,
    reports: &[SearchReport],
    mover: Color,
) -> Option<(Ending, Option<Color>)> {
    // `holds` is given each recent score from the mover's side, and the threshold.
    let agreed = |rule: Option<Adjudication>, holds: fn(i64, i64) -> bool| {
        rule.is_some_and(|rule| {
            let mut recent =
                reports.iter().rev().take(2 * rule.moves as usize).zip([1, -1].iter().cycle());
            reports.len() >= 2 * rule.moves.max(rule.after_moves) as usize
                && recent.all(|(report, sign)| {
                    let score = report.score.map(|score| sign * score.centipawns());
                    score.is_some_and(|score| holds(score, rule.centipawns.into()))
                })
        })
    };
    if agreed(settings.resign, |score, threshold| score >= threshold.max(1)) {
        Some((Ending::AdjudicatedLoss, Some(mover)))
    } else if agreed(settings.resign, |score, threshold| -score >= threshold.max(1)) {
        Some((Ending::AdjudicatedLoss, Some(!mover)))
    } else if agreed(settings.draw, |score, threshold| score.abs() <= threshold) {
        Some((Ending::AdjudicatedDraw, None))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Score;

    fn verdict(scores: &[i32]) -> Option<(Ending, Option<Color>)> {
        let mut settings = Settings::new(2, None);
        settings.resign = "score=500 moves=2".parse().ok();
        settings.draw = "score=10 moves=1 after=3".parse().ok();
        let report = |&score| SearchReport {
            score: Some(Score::Centipawns(score)),
            ..SearchReport::default()
        };
        adjudicate(&settings, &scores.iter().map(report).collect::<Vec<_>>(), Color::Black)
    }

    #[test]
    fn a_loss_needs_both_engines_to_agree_for_long_enough() {
        let won_by = |color| Some((Ending::AdjudicatedLoss, Some(color)));
        assert_eq!(verdict(&[600, -600, 700, -500]), won_by(Color::White));
        assert_eq!(verdict(&[-600, 600, -700, 500]), won_by(Color::Black));
        assert_eq!(verdict(&[600, -600]), None);
        assert_eq!(verdict(&[600, 600, 600, 600]), None);
    }

    #[test]
    fn a_draw_waits_for_its_move_number() {
        assert_eq!(verdict(&[0, 0, 0, 0]), None);
        assert_eq!(verdict(&[90, 90, 90, 90, 10, -3]), Some((Ending::AdjudicatedDraw, None)));
    }
}
