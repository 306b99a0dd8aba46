//! Judges a game's moves from the scores of its positions. No engine is asked here.

use std::fmt;

use serde::{Deserialize, Serialize};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Color, KnownOutcome, Move, Position};

use super::Subject;
use super::scoring::Evaluation;
use crate::text::excerpt;
use crate::{Score, rules};

/// The lead at which a side expects 73% of the point.
const CENTIPAWNS_PER_LOGIT: f64 = 250.0;
/// The shares of the point that a move must throw away for each mark.
const MISTAKE: f64 = 0.12;
const BLUNDER: f64 = 0.25;
/// A side that expects this share of the point is still in the game.
const STILL_IN_THE_GAME: f64 = 0.35;
/// A line that does not mate is cut to this many plies.
const LONGEST_LINE: usize = 8;

/// A score from White's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Advantage {
    /// White's lead, in hundredths of a pawn.
    Centipawns(i32),
    /// White mates in this many moves; 0 once it has.
    WhiteMates(u32),
    /// The same, for Black.
    BlackMates(u32),
}

impl Advantage {
    fn of(score: Score, turn: Color) -> Self {
        match score {
            Score::Centipawns(lead) => Self::Centipawns(turn.fold_wb(lead, lead.saturating_neg())),
            Score::Mate(moves) if (moves > 0) == turn.is_white() => {
                Self::WhiteMates(moves.unsigned_abs())
            }
            Score::Mate(moves) => Self::BlackMates(moves.unsigned_abs()),
        }
    }

    /// The share of the point that `side` can expect.
    fn share(self, side: Color) -> f64 {
        let white = match self {
            Self::Centipawns(lead) => 1.0 / (1.0 + (-f64::from(lead) / CENTIPAWNS_PER_LOGIT).exp()),
            Self::WhiteMates(_) => 1.0,
            Self::BlackMates(_) => 0.0,
        };
        side.fold_wb(white, 1.0 - white)
    }
}

impl fmt::Display for Advantage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Centipawns(lead) => Score::Centipawns(lead).fmt(out),
            Self::WhiteMates(0) => out.write_str("White has mated"),
            Self::BlackMates(0) => out.write_str("Black has mated"),
            Self::WhiteMates(moves) => write!(out, "White mates in {moves}"),
            Self::BlackMates(moves) => write!(out, "Black mates in {moves}"),
        }
    }
}

/// One move and what it did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReviewedMove {
    /// `12.` for White's, and `12...` for Black's.
    pub number: String,
    /// The move.
    pub san: String,
    /// `?`, `??` or nothing.
    pub mark: String,
    /// The score after it.
    pub advantage: Option<Advantage>,
    /// The share of the point that it threw away; 0 if it was forced, or the engine's choice.
    pub cost: f64,
    /// The mover could have mated in this many moves, and no longer can.
    pub missed_mate: Option<u32>,
    /// The opponent can now mate in this many moves, and could not before.
    pub allowed_mate: Option<u32>,
    /// The better line with its move numbers, if the move has a mark or concerns a mate.
    pub better: Option<String>,
    /// The mate that it allows, with its move numbers.
    pub refutation: Option<String>,
}

impl ReviewedMove {
    /// Whether White played it.
    pub fn is_whites(&self) -> bool {
        !self.number.ends_with("...")
    }

    /// Whether it has a mark or concerns a mate.
    pub fn is_notable(&self) -> bool {
        !self.mark.is_empty() || self.missed_mate.or(self.allowed_mate).is_some()
    }

    /// Such as "misses a mate in 4 and allows a mate in 2".
    pub fn mates(&self) -> Option<String> {
        let missed = self.missed_mate.map(|moves| format!("misses a mate in {moves}"));
        let allowed = self.allowed_mate.map(|moves| format!("allows a mate in {moves}"));
        missed
            .into_iter()
            .chain(allowed)
            .reduce(|missed, allowed| format!("{missed} and {allowed}"))
    }

    fn judge(position: &Chess, played: Move, before: &Evaluation, after: &Evaluation) -> Self {
        let (side, outcome) = (position.turn(), after.before(played));
        let share = |it: &Evaluation| Some(Advantage::of(it.score?, side).share(side));
        // The engine's own move can look worse a ply later, but then it knows of no better one.
        let had_better = before.line.first().is_some_and(|&best| best != played);
        let drop = share(before).zip(share(&outcome)).map(|(before, after)| before - after);
        let cost = drop.filter(|_| had_better).unwrap_or(0.0).max(0.0);
        let missed_mate =
            before.mates_in().filter(|_| drop.is_some() && outcome.mates_in().is_none());
        let mut next = position.clone();
        let san = SanPlus::from_move_and_play_unchecked(&mut next, played).to_string();
        let mut judged = Self {
            number: rules::move_number(position),
            san,
            mark: "?".repeat(usize::from(cost >= MISTAKE) + usize::from(cost >= BLUNDER)),
            advantage: after.score.map(|score| Advantage::of(score, !side)),
            cost,
            missed_mate: missed_mate.filter(|_| had_better),
            allowed_mate: after.mates_in().filter(|_| drop.is_some() && !before.is_mated()),
            better: None,
            refutation: None,
        };
        judged.better = (had_better && judged.is_notable()).then(|| numbered(position, before));
        judged.refutation = judged.allowed_mate.map(|_| numbered(&next, after));
        judged
    }
}

impl fmt::Display for ReviewedMove {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}{}", self.number, self.san, self.mark)
    }
}

/// The best line from `position`, as PGN writes it.
fn numbered(position: &Chess, evaluation: &Evaluation) -> String {
    let is_mate = matches!(evaluation.score, Some(Score::Mate(_)));
    let (mut position, mut words) = (position.clone(), Vec::new());
    for &played in evaluation.line.iter().take(if is_mate { usize::MAX } else { LONGEST_LINE }) {
        if words.is_empty() || position.turn().is_white() {
            words.push(rules::move_number(&position));
        }
        words.push(SanPlus::from_move_and_play_unchecked(&mut position, played).to_string());
    }
    words.join(" ")
}

/// The analysis of one game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// Its place among the games that were given, from 1.
    pub number: usize,
    /// Its file and line.
    pub source: String,
    /// White's name.
    pub white: String,
    /// Black's name.
    pub black: String,
    /// `1-0`, `0-1`, `1/2-1/2` or `*`.
    pub result: String,
    /// The score before the first move.
    pub first_advantage: Option<Advantage>,
    /// The best line from there, with its move numbers.
    pub first_line: String,
    /// Its moves, up to any problem.
    pub moves: Vec<ReviewedMove>,
    /// Why the analysis stops short of the game's end.
    pub problem: Option<String>,
    pub(super) tags: Vec<(String, String)>,
    pub(super) identity: String,
}

impl Review {
    /// `evaluations` has one for each position.
    pub(super) fn new(number: usize, subject: &Subject, evaluations: &[Evaluation]) -> Self {
        let (start, first) = (&subject.played.start, &evaluations[0]);
        let (mut position, mut moves) = (start.clone(), Vec::new());
        for (&played, pair) in subject.played.moves.iter().zip(evaluations.windows(2)) {
            moves.push(ReviewedMove::judge(&position, played, &pair[0], &pair[1]));
            position.play_unchecked(played);
        }
        let result = subject.tag("Result").and_then(|it| it.parse::<KnownOutcome>().ok());
        let result = result.or(position.outcome().known());
        let name = |side| excerpt(subject.tag(side).unwrap_or(side));
        Self {
            number,
            source: subject.source.clone(),
            white: name("White"),
            black: name("Black"),
            result: result.map_or("*".to_owned(), |result| result.to_string()),
            first_advantage: first.score.map(|score| Advantage::of(score, start.turn())),
            first_line: numbered(start, first),
            moves,
            problem: subject.problem.clone(),
            tags: subject.tags.clone(),
            identity: subject.identity(),
        }
    }

    /// The score before move `index`.
    pub fn advantage_before(&self, index: usize) -> Option<Advantage> {
        index.checked_sub(1).map_or(self.first_advantage, |earlier| self.moves[earlier].advantage)
    }

    /// The index of the move that decided the game: the loser's costliest mistake since it was last
    /// in the game. Without a loser, it is the costliest of all.
    pub fn turning_point(&self) -> Option<usize> {
        let loser = self.loser();
        let is_losers = |index: &usize| {
            loser.is_none_or(|loser| loser.is_white() == self.moves[*index].is_whites())
        };
        let was_in_the_game = |&index: &usize| {
            let share = loser.zip(self.advantage_before(index)).map(|(side, it)| it.share(side));
            share.is_some_and(|share| share >= STILL_IN_THE_GAME)
        };
        let last_chance = (0..self.moves.len()).filter(is_losers).rfind(was_in_the_game);
        let costliest_from = |first| {
            let marked = (first..self.moves.len()).filter(|&at| !self.moves[at].mark.is_empty());
            marked
                .filter(is_losers)
                .max_by(|&a, &b| self.moves[a].cost.total_cmp(&self.moves[b].cost))
        };
        costliest_from(last_chance.unwrap_or(0)).or_else(|| costliest_from(0))
    }

    fn loser(&self) -> Option<Color> {
        self.result.parse::<KnownOutcome>().ok()?.winner().map(Color::other)
    }

    /// The name of the side that played `played`.
    pub fn player_of(&self, played: &ReviewedMove) -> &str {
        if played.is_whites() { &self.white } else { &self.black }
    }

    /// One sentence: the turning point, or the score of a lone position.
    pub fn finding(&self) -> String {
        let shown = |advantage: Option<Advantage>| {
            advantage.map_or("no score".to_owned(), |advantage| advantage.to_string())
        };
        match self.turning_point() {
            _ if self.moves.is_empty() && self.first_line.is_empty() => shown(self.first_advantage),
            _ if self.moves.is_empty() => {
                format!("{}: {}", shown(self.first_advantage), self.first_line)
            }
            Some(index) => {
                let played = &self.moves[index];
                let effect = played.mates().unwrap_or_else(|| {
                    let before = shown(self.advantage_before(index));
                    format!("takes the score from {before} to {}", shown(played.advantage))
                });
                format!(
                    "The turning point is {played} by {}, which {effect}",
                    self.player_of(played)
                )
            }
            None if self.moves.iter().all(|played| played.advantage.is_none()) => {
                "The engine gave no scores".to_owned()
            }
            None if self.loser().is_some() => {
                "No single move of the loser's was found at fault".to_owned()
            }
            None => "No mistake was found".to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reviews `movetext` with these scores for the side to move, each with the best move there.
    fn review(movetext: &str, result: &str, scores: &[(Score, &str)]) -> Review {
        let pgn = format!("[Result \"{result}\"]\n\n{movetext} {result}");
        let subject = Subject::read(pgn.as_bytes(), "test").next().unwrap().unwrap();
        let mut position = Chess::default();
        let mut moves = subject.played.moves.iter();
        let evaluations = scores.iter().map(|&(score, best)| {
            let line = rules::read_move(&position, best.as_bytes()).into_iter().collect();
            moves.next().inspect(|&&played| position.play_unchecked(played));
            Evaluation { score: Some(score), line }
        });
        Review::new(1, &subject, &evaluations.collect::<Vec<_>>())
    }

    fn marks(review: &Review) -> Vec<&str> {
        review.moves.iter().map(|played| played.mark.as_str()).collect()
    }

    #[test]
    fn the_turning_point_is_the_mistake_that_the_loser_never_made_good() {
        let scores = [0, 900, -900, 0, 0, 200, -200].map(|lead| (Score::Centipawns(lead), "Na3"));
        let scores =
            (0..).zip(scores).map(|(ply, it)| if ply % 2 == 0 { it } else { (it.0, "Na6") });
        let mut scores: Vec<_> = scores.collect();
        scores[3].0 = Score::Centipawns(900);
        let review = review("1. h3 h6 2. g3 g6 3. f3 f6", "0-1", &scores);
        assert_eq!(marks(&review), ["??", "", "", "??", "?", ""]);
        assert_eq!(
            review.finding(),
            "The turning point is 3.f3? by White, which takes the score from +0.00 to -2.00"
        );
    }

    #[test]
    fn neither_a_forced_move_nor_the_engines_own_is_blamed() {
        let lead = Score::Centipawns;
        let scores = [(lead(0), "e4"), (lead(500), "d5"), (lead(500), "exd5"), (lead(900), "Qxd5")];
        let review = review("1. e4 d5 2. exd5", "0-1", &scores);
        assert_eq!((marks(&review), review.turning_point()), (vec![""; 3], None));
    }

    #[test]
    fn a_mate_is_noted_where_it_appears_and_where_it_goes() {
        let (level, mate) = (Score::Centipawns(0), Score::Mate);
        let scores =
            [(level, "a3"), (mate(4), "a6"), (mate(-3), "a3"), (mate(3), "a5"), (level, "a3")];
        let review = review("1. h3 a6 2. g3 g6", "*", &scores);
        let notes: Vec<_> = review.moves.iter().map(ReviewedMove::mates).collect();
        let expected = [Some("allows a mate in 4"), None, None, Some("misses a mate in 3")];
        assert_eq!(notes, expected.map(|note| note.map(str::to_owned)));
        assert_eq!(review.moves[0].advantage, Some(Advantage::BlackMates(4)));
    }
}
