//! A review as PGN.

use super::{Advantage, Review, ReviewedMove};
use crate::pgn::{tag_line, wrap};

/// The tags that the standard requires first, with the values that mean "unknown".
const ROSTER: [(&str, &str); 6] = [
    ("Event", "?"),
    ("Site", "?"),
    ("Date", "????.??.??"),
    ("Round", "?"),
    ("White", "?"),
    ("Black", "?"),
];

impl Review {
    /// The game with `[%eval]` after each move, its marks, and each better line as a variation. A
    /// lone position gets its best line as its moves.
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

        let mut words = Vec::new();
        if self.moves.is_empty() {
            words.extend(comment(self.first_advantage, None));
            words.extend(self.first_line.split_whitespace().map(str::to_owned));
        }
        words.extend(self.moves.iter().flat_map(annotated));
        let stop =
            self.problem.as_ref().map(|problem| format!("The analysis stops here: {problem}"));
        words.extend(comment(None, stop));
        words.push(self.result.clone());
        let tags: String = tags.into_iter().map(|(name, value)| tag_line(name, value)).collect();
        tags + "\n" + &wrap(words.into_iter()) + "\n\n"
    }
}

fn annotated(played: &ReviewedMove) -> Vec<String> {
    let mut words = vec![played.number.clone(), format!("{}{}", played.san, played.mark)];
    let note = played.mates().map(|mates| match &played.refutation {
        Some(line) => format!("This {mates}: {line}"),
        None => format!("This {mates}."),
    });
    words.extend(comment(played.advantage, note));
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
    let mut words: Vec<_> =
        score.into_iter().chain(note.split_whitespace().map(str::to_owned)).collect();
    if let Some(first) = words.first_mut() {
        first.insert(0, '{');
    }
    if let Some(last) = words.last_mut() {
        last.push('}');
    }
    words
}
