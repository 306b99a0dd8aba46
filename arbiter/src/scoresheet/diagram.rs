//! The one position that tells most about an analysed game.

use shakmaty::{Chess, Position};

use super::line::{Line, Step, read_moves};
use crate::position::fen;
use crate::rules::move_number;
use crate::{Advantage, Review, ReviewedMove};

/// Why a line is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// It would have been better than the move that was played.
    Better,
    /// It is the best answer to the move that was played.
    Refutation,
    /// It has this rank, from 1, among the moves of a position, and this score.
    Ranked(usize, Option<Advantage>),
}

/// The position before the turning point, or that of a forfeit, or one that was analysed by itself.
#[derive(Clone, Debug)]
pub struct Diagram {
    /// The position, with no moves.
    pub position: Line,
    /// The same as a FEN.
    pub fen: String,
    /// The turning point, or the move that was refused. Its text has its number and its mark.
    pub played: Option<Step>,
    /// What the analysis gives there. No line is empty.
    pub variations: Vec<(Purpose, Line)>,
}

impl Diagram {
    /// `None` if no position of the game stands out.
    pub fn of(review: &Review) -> Option<Self> {
        let turning_point = review.turning_point();
        let is_last_shown = review.moves.is_empty() || review.forfeit().is_some();
        let earlier = turning_point.or(is_last_shown.then_some(review.moves.len()))?;
        let mut position = review.start();
        let words = review.moves[..earlier].iter().map(|judged| judged.san.as_str());
        read_moves(&position, words).into_iter().for_each(|it| position.play_unchecked(it));

        let judged = review.moves.get(earlier);
        let text = judged.map_or(review.tag("FaultMove"), |judged| Some(&judged.san));
        let played = text.and_then(|text| Step::read(&position, text)).map(|step| {
            let mark = judged.map_or("", |judged| &judged.mark);
            Step { san: format!("{}{}{mark}", move_number(&position), step.san), ..step }
        });
        let variations = match judged {
            Some(judged) => variations(judged, &mut position.clone()),
            None if review.moves.is_empty() => best_lines(review, &position),
            None => Vec::new(),
        };
        Some(Self { position: Line::play(&position, &[]), fen: fen(&position), played, variations })
    }
}

/// The lines that explain the move `judged`, which is then played in `position`.
pub(super) fn variations(judged: &ReviewedMove, position: &mut Chess) -> Vec<(Purpose, Line)> {
    let better = judged.better.as_ref().map(|text| (Purpose::Better, Line::read(position, text)));
    for played in read_moves(position, [judged.san.as_str()].into_iter()) {
        position.play_unchecked(played);
    }
    let refutation = judged.refutation.as_ref().map(|text| Line::read(position, text));
    let lines = better.into_iter().chain(refutation.map(|line| (Purpose::Refutation, line)));
    lines.filter(|(_, line)| !line.plies.is_empty()).collect()
}

/// Of a position that was analysed by itself.
pub(super) fn best_lines(review: &Review, position: &Chess) -> Vec<(Purpose, Line)> {
    let ranked = review.lines.iter().map(|it| (it.advantage, &it.line));
    let best = review.lines.is_empty().then_some((review.first_advantage, &review.first_line));
    let lines = (1..).zip(ranked.chain(best)).map(|(rank, (advantage, text))| {
        (Purpose::Ranked(rank, advantage), Line::read(position, text))
    });
    lines.filter(|(_, line)| !line.plies.is_empty()).collect()
}
