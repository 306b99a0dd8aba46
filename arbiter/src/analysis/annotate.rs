//! A review as PGN.

use super::{Advantage, Review, ReviewedMove};
use crate::pgn::{tag_line, without_commands, wrap};

/// The tags that the standard requires first, with the values that mean "unknown".
const ROSTER: [(&str, &str); 6] = [
    ("Event", "?"),
    ("Site", "?"),
    ("Date", "????.??.??"),
    ("Round", "?"),
    ("White", "?"),
    ("Black", "?"),
];

/// How the notes that are written here begin.
const NOTES: [&str; 4] = ["This allows a mate", "This misses a mate", "This is answered by", STOP];
const STOP: &str = "The analysis stops here";
/// A comment up to this length stays on one line.
const SHORT_COMMENT: usize = 60;

impl Review {
    /// The game with `[%eval]` after each move, its marks, its own comments, and each better line
    /// as a variation. A lone position gets its best line as its moves.
    pub(super) fn to_pgn(&self, annotator: &str) -> String {
        let given = |name: &str| self.tags.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        let roster = ROSTER.map(|(name, unknown)| (name, given(name).map_or(unknown, |it| &it.1)));
        let mut tags =
            [&roster[..], &[("Result", &self.result), ("Annotator", annotator)]].concat();
        for (name, value) in &self.tags {
            let is_outdated = name == "PlyCount" && self.problem.is_some();
            if !is_outdated && !tags.iter().any(|(known, _)| known.eq_ignore_ascii_case(name)) {
                tags.push((name, value));
            }
        }

        let mut words = kept(&self.comments);
        if self.moves.is_empty() {
            words.extend(self.best_lines());
        }
        words.extend(self.moves.iter().flat_map(annotated));
        let stop = self.problem.as_ref().map(|problem| format!("{STOP}: {problem}"));
        words.extend(comment(None, stop));
        words.push(self.result.clone());
        let tags: String = tags.into_iter().map(|(name, value)| tag_line(name, value)).collect();
        tags + "\n" + &wrap(words.into_iter()) + "\n\n"
    }

    /// The best line, with each other ranked line as a variation of its first move.
    fn best_lines(&self) -> Vec<String> {
        let mut words = comment(self.first_advantage, None);
        let best = Vec::from_iter(self.first_line.split_whitespace().map(str::to_owned));
        let (first_move, later) = best.split_at(best.len().min(2));
        words.extend_from_slice(first_move);
        for other in self.lines.iter().skip(1) {
            let score = comment(other.advantage, None).concat();
            words.extend(format!("({}", other.line).split(' ').map(str::to_owned));
            words.push(score + ")");
        }
        words.extend_from_slice(later);
        words
    }
}

fn annotated(played: &ReviewedMove) -> Vec<String> {
    let mut words = vec![played.number.clone(), format!("{}{}", played.san, played.mark)];
    let note = match (played.mates(), &played.refutation) {
        (Some(mates), Some(line)) if played.allowed_mate.is_some() => {
            Some(format!("This {mates}: {line}"))
        }
        (Some(mates), _) => Some(format!("This {mates}.")),
        (None, line) => line.as_ref().map(|line| format!("This is answered by {line}")),
    };
    words.extend(comment(played.advantage, note));
    words.extend(kept(&played.comments));
    if let Some(better) = &played.better {
        words.extend(format!("({better})").split(' ').map(str::to_owned));
    }
    words
}

/// The words of a comment, or none if it would be empty.
fn comment(advantage: Option<Advantage>, note: Option<String>) -> Vec<String> {
    let score = advantage.and_then(|advantage| match advantage {
        Advantage::Centipawns(lead) => Some(format!("{:.2}", f64::from(lead) / 100.0)),
        Advantage::WhiteMates(0) | Advantage::BlackMates(0) => None,
        Advantage::WhiteMates(moves) => Some(format!("#{moves}")),
        Advantage::BlackMates(moves) => Some(format!("#-{moves}")),
    });
    // A name in the note must not end the comment, or start a command or an escaped line.
    let note = note.unwrap_or_default().replace(['{', '}', '[', ']', '%'], " ");
    let score = score.map(|score| format!("[%eval {score}]"));
    braced(score.into_iter().chain(note.split_whitespace().map(str::to_owned)).collect())
}

/// The words of a game's own comments, less the scores and notes of an earlier analysis.
fn kept(comments: &[String]) -> Vec<String> {
    let comments = comments.iter().map(|it| without_commands(it, |name, _| name == "eval"));
    let own = comments.filter(|comment| !NOTES.iter().any(|note| comment.starts_with(note)));
    let words_of = |comment: String| {
        let mut words: Vec<String> = Vec::new();
        for word in comment.replace('}', ")").split_whitespace() {
            // At the start of a line, these would begin an escaped line or another game.
            let must_follow = word.starts_with(['%', '[']) || comment.len() <= SHORT_COMMENT;
            let is_command = word.ends_with(']');
            match words.last_mut().filter(|_| must_follow || is_command) {
                Some(last) => *last += &format!(" {word}"),
                None => words.push(word.to_owned()),
            }
        }
        braced(words)
    };
    own.flat_map(words_of).collect()
}

fn braced(mut words: Vec<String>) -> Vec<String> {
    if let Some(first) = words.first_mut() {
        first.insert(0, '{');
    }
    if let Some(last) = words.last_mut() {
        last.push('}');
    }
    words
}
