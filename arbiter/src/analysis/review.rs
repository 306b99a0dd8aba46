//! A game's moves with their marks, and the finding that follows from them.

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Color, Move, Position};

use super::advantage::Advantage;
use super::judgement::{ReviewedMove, numbered};
use super::scoring::Evaluation;
use super::subject::{self, Subject};
use crate::pgn::read_result;
use crate::{Opening, StartPosition};

/// A side that expects this share of the point is still in the game.
const STILL_IN_THE_GAME: f64 = 0.35;

/// One move of a position, with the best play after it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankedLine {
    /// The score if it is played.
    pub advantage: Option<Advantage>,
    /// The moves, with their numbers.
    pub line: String,
}

/// The analysis of one game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// The number that `audit` gives it. Games of different files may share one.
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
    /// The best moves of a lone position, best first, if they were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<RankedLine>,
    /// Those before the first move.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) comments: Vec<String>,
    pub(super) tags: Vec<(String, String)>,
    pub(super) identity: String,
}

impl Review {
    /// `evaluations` has one for each position.
    pub(super) fn new(subject: &Subject, evaluations: &[Evaluation]) -> Self {
        let (mut position, mut moves) = (subject.played.start.clone(), Vec::new());
        for (&played, pair) in subject.played.moves.iter().zip(evaluations.windows(2)) {
            let comments = subject.comments_at(moves.len() + 1);
            moves.push(ReviewedMove::judge(&position, played, comments, [&pair[0], &pair[1]]));
            position.play_unchecked(played);
        }
        Self { moves, ..Self::of_position(subject, &subject.played.start, &evaluations[0]) }
    }

    /// Of the subject's last position. `ranked` is never empty, and has the best move first.
    pub(super) fn ranking(subject: &Subject, ranked: &[Evaluation]) -> Self {
        let position = subject.played.game().position;
        let lines = ranked.iter().filter(|it| !it.line.is_empty()).map(|it| RankedLine {
            advantage: it.score.map(|score| Advantage::of(score, position.turn())),
            line: numbered(&position, it),
        });
        Self { lines: lines.collect(), ..Self::of_position(subject, &position, &ranked[0]) }
    }

    fn of_position(subject: &Subject, position: &Chess, evaluation: &Evaluation) -> Self {
        let [white, black] = subject.players();
        Self {
            number: subject.number.unwrap_or_default(),
            source: subject.source.clone(),
            white,
            black,
            result: subject.result(),
            first_advantage: evaluation.score.map(|score| Advantage::of(score, position.turn())),
            first_line: numbered(position, evaluation),
            moves: Vec::new(),
            problem: subject.problem.clone(),
            lines: Vec::new(),
            comments: subject.comments_at(0).to_vec(),
            tags: subject.tags.clone(),
            identity: subject.identity(),
        }
    }

    pub(crate) fn tag(&self, name: &str) -> Option<&str> {
        subject::tag(&self.tags, name)
    }

    pub(crate) fn start(&self) -> Chess {
        let given = self.tag("FEN").and_then(|fen| fen.parse().ok());
        given.map_or_else(Chess::default, |StartPosition(position)| position)
    }

    /// The game that it was made of, which has these `moves`.
    pub(crate) fn subject_with(&self, moves: Vec<Move>) -> Subject {
        let later = self.moves.iter().map(|played| played.comments.clone());
        Subject {
            number: Some(self.number),
            tags: self.tags.clone(),
            played: Opening { start: self.start(), moves },
            comments: [self.comments.clone()].into_iter().chain(later).collect(),
            outcome: read_result(&self.result),
            ..Subject::default()
        }
    }

    /// The score before move `index`.
    pub fn advantage_before(&self, index: usize) -> Option<Advantage> {
        index.checked_sub(1).map_or(self.first_advantage, |earlier| self.moves[earlier].advantage)
    }

    /// The index of the move that decided the game: the loser's costliest mistake since it was last
    /// in the game. Without a loser, it is the costliest of all. A loser that was still in the game
    /// at its end has none.
    pub fn turning_point(&self) -> Option<usize> {
        let loser = self.loser();
        if loser.is_some_and(|loser| self.is_in_the_game(loser, self.moves.len())) {
            return None;
        }
        let is_losers = |index: &usize| {
            loser.is_none_or(|loser| loser.is_white() == self.moves[*index].is_whites())
        };
        let was_in_the_game =
            |&index: &usize| loser.is_some_and(|loser| self.is_in_the_game(loser, index));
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
        subject::loser(&self.result)
    }

    /// Before move `index`.
    fn is_in_the_game(&self, side: Color, index: usize) -> bool {
        self.advantage_before(index).is_some_and(|it| it.share(side) >= STILL_IN_THE_GAME)
    }

    /// How the loser lost off the board, such as "on time".
    pub fn forfeit(&self) -> Option<&'static str> {
        let last = self.moves.last();
        self.loser().filter(|_| !last.is_some_and(|played| played.san.ends_with('#')))?;
        subject::forfeit(&self.tags, last.map_or(&self.comments, |played| &played.comments))
    }

    /// The name of the side that played `played`.
    pub fn player_of(&self, played: &ReviewedMove) -> &str {
        if played.is_whites() { &self.white } else { &self.black }
    }

    /// What decided the game, or the score of a lone position. It has no final stop.
    pub fn finding(&self) -> String {
        let blame = self.turning_point().map(|index| self.blame(index));
        let Some(loser) =
            self.loser().filter(|_| !self.moves.is_empty() || self.forfeit().is_some())
        else {
            return blame.unwrap_or_else(|| self.without_loser());
        };
        let (name, end) = (loser.fold_wb(&self.white, &self.black), self.moves.len());
        let standing = |index| Some(self.advantage_before(index)?.standing_of(loser));
        if let Some(how) = self.forfeit() {
            let sequel = blame.map(|blame| format!(". {blame}"));
            let sequel = sequel.or(standing(end).map(|standing| format!(": {name} {standing}")));
            return format!("Lost {how}{}", sequel.unwrap_or_default());
        }
        let book = self.moves.iter().take_while(|played| played.is_book()).count();
        let was_handed_a_loss = book > 0 && !(book..=end).any(|at| self.is_in_the_game(loser, at));
        match (blame, standing(end), standing(book)) {
            (Some(blame), ..) => blame,
            (_, Some(last), _) if self.is_in_the_game(loser, end) => {
                let place =
                    if self.problem.is_some() { "where the analysis stops" } else { "at the end" };
                format!("No move lost it: {name} {last} {place}")
            }
            (.., Some(first)) if was_handed_a_loss => {
                format!("The book decided it: {name} {first} after {}", self.moves[book - 1])
            }
            _ if self.has_scores() => "No single move of the loser's was found at fault".to_owned(),
            _ => self.without_loser(),
        }
    }

    fn has_scores(&self) -> bool {
        self.moves.iter().any(|played| played.advantage.is_some())
    }

    fn blame(&self, index: usize) -> String {
        let played = &self.moves[index];
        let effect = played.mates().unwrap_or_else(|| {
            let before = shown(self.advantage_before(index));
            format!("takes the score from {before} to {}", shown(played.advantage))
        });
        format!("The turning point is {played} by {}, which {effect}", self.player_of(played))
    }

    fn without_loser(&self) -> String {
        match self.moves.is_empty() {
            true if self.first_line.is_empty() => shown(self.first_advantage),
            true if !self.lines.is_empty() => {
                let best: String = self.first_line.split(' ').take(2).collect();
                format!("The best move is {best} ({})", shown(self.first_advantage))
            }
            true => format!("{}: {}", shown(self.first_advantage), self.first_line),
            false if self.has_scores() => "No mistake was found".to_owned(),
            false => "The engine gave no scores".to_owned(),
        }
    }
}

fn shown(advantage: Option<Advantage>) -> String {
    advantage.map_or("no score".to_owned(), |advantage| advantage.to_string())
}

#[cfg(test)]
mod tests;
