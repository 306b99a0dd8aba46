//! What an XBoard engine says on its turn: its thinking, and its move, resignation or claim.

use shakmaty::Color;

use super::player::Answer;
use super::report::line_of;
use super::{Score, SearchReport};
use crate::text::{excerpt, first_word};

/// Thinking output gives mate in N as this plus N.
const MATE_SCORE: i32 = 100_000;
/// XBoard takes any line that begins with a colour for a claim. Here `White to move` is none.
const OLDER_CLAIMS: [&str; 8] = [
    "White resigns",
    "Black resigns",
    "White mates",
    "Black mates",
    "computer mates",
    "checkmate",
    "game is a draw",
    "Draw by",
];

pub(super) fn read_line(
    line: &str,
    side: Color,
    sent_move: Option<&str>,
    report: &mut SearchReport,
) -> Option<Answer> {
    if let Some(text) = read_move(line) {
        report.best_move = excerpt(text);
        return Some(Answer::Move(std::mem::take(report)));
    }
    match first_word(line) {
        _ if is_resignation(line, side) => Some(Answer::Resignation),
        _ if is_claim(line) => Some(Answer::Claim(excerpt(line))),
        // Old engines also say this of any command that they do not know.
        ("Illegal" | "illegal", rest) if sent_move.is_some_and(|text| rest.contains(text)) => {
            Some(Answer::Claim(excerpt(line)))
        }
        _ => {
            let thinking = read_thinking(line)?;
            // A closing `!` or `?` marks the score as a bound.
            match line.ends_with(['!', '?']) {
                true => {
                    report.nodes = thinking.nodes;
                    report.bound = thinking.score.and_then(|it| it.as_bound(line.ends_with('!')));
                }
                false => *report = thinking,
            }
            None
        }
    }
}

/// `move f3e5`, or the older `3. ... f3e5`, which has its dots for White too.
fn read_move(line: &str) -> Option<&str> {
    let is_number = |word: &str| word.strip_suffix('.').unwrap_or(word).parse::<u32>().is_ok();
    let (first, rest) = first_word(line);
    match first_word(rest) {
        (text, _) if first == "move" => Some(text),
        ("...", rest) if is_number(first) && !rest.is_empty() => Some(first_word(rest).0),
        _ => None,
    }
}

fn is_resignation(line: &str, side: Color) -> bool {
    let by_colour =
        side.fold_wb(["White resigns", "Black mates"], ["Black resigns", "White mates"]);
    let mut older = by_colour.into_iter().chain(["computer resigns", "opponent mates"]);
    ["resign", side.fold_wb("0-1", "1-0")].contains(&first_word(line).0)
        || older.any(|form| line.starts_with(form))
}

fn is_claim(line: &str) -> bool {
    matches!(first_word(line).0, "1-0" | "0-1" | "1/2-1/2")
        || line == "Draw"
        || OLDER_CLAIMS.iter().any(|form| line.starts_with(form))
}

/// `depth score centiseconds nodes line`.
fn read_thinking(line: &str) -> Option<SearchReport> {
    let mut words = line.split_whitespace();
    let depth = words.next()?.trim_end_matches(['.', '&', '+', '-']).parse().ok()?;
    let score = match words.next()?.parse::<i32>().ok()? {
        score if score >= MATE_SCORE => Score::Mate((score - MATE_SCORE).max(1)),
        score if score <= -MATE_SCORE => Score::Mate(score + MATE_SCORE),
        score => Score::Centipawns(score),
    };
    let nodes = words.nth(1)?.parse().ok();
    let line = line_of(words);
    Some(SearchReport {
        depth: Some(depth),
        score: Some(score),
        nodes,
        line,
        ..SearchReport::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_older_forms_are_understood_and_chatter_is_not() {
        let read = |line| match read_line(line, Color::White, None, &mut SearchReport::default()) {
            Some(Answer::Move(report)) => report.best_move,
            Some(Answer::Resignation) => "resignation".to_owned(),
            Some(Answer::Claim(_)) => "claim".to_owned(),
            None => String::new(),
        };
        for (lines, meaning) in [
            (&["move f3e5", "3. ... f3e5", "3 ...  f3e5"][..], "f3e5"),
            (
                &["White resigns", "computer resigns", "opponent mates", "Black mates"],
                "resignation",
            ),
            (&["Black resigns", "White mates", "Draw", "game is a draw by repetition"], "claim"),
            (&["3. f3e5", "3. ...", "so ... f3e5", "White to move", "Drawing the board"], ""),
        ] {
            lines.iter().for_each(|line| assert_eq!(read(line), meaning, "{line}"));
        }
    }

    #[test]
    fn a_bound_is_no_score() {
        let mut report = SearchReport::default();
        for line in ["7 35 10 900 e4 e6", "8 100010 12 1500 e4!"] {
            read_line(line, Color::White, None, &mut report);
        }
        assert_eq!((report.score, report.nodes), (Some(Score::Centipawns(35)), Some(1500)));
    }
}
