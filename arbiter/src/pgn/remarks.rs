//! What the comments after a move say, as this arbiter, Cute Chess and chess servers write them.

use std::time::Duration;

use crate::Score;

/// What the record of a game says of one move.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Remarks {
    /// Whether it came from the opening book.
    pub is_book: bool,
    /// The mover's own score.
    pub score: Option<Score>,
    /// The depth of that score.
    pub depth: Option<u32>,
    /// How long the move took.
    pub spent: Option<Duration>,
    /// The mover's clock after it.
    pub clock: Option<Duration>,
    /// The part of its time that was not charged.
    pub given_back: Option<Duration>,
    /// All else that the comments say.
    pub words: String,
}

impl Remarks {
    pub(crate) fn read(comments: &[String]) -> Self {
        let mut remarks = Self::default();
        for comment in comments {
            let prose = without_commands(comment, |name, value| {
                match name {
                    "clk" => remarks.clock = read_clock(value),
                    "emt" => remarks.spent = read_clock(value),
                    "givenback" => remarks.given_back = read_clock(value),
                    _ => {}
                }
                true
            });
            let words = match prose.split_once(',').unwrap_or((&prose, "")) {
                (head, rest) if remarks.read_search(head.trim()).is_some() => rest,
                _ => &prose,
            };
            remarks.words = format!("{} {}", remarks.words, words.trim()).trim().to_owned();
        }
        remarks
    }

    /// `book`, `+0.35/15 0.412s`, `0.412s`, or XBoard's `+0.35/15 4`.
    fn read_search(&mut self, text: &str) -> Option<()> {
        if text.eq_ignore_ascii_case("book") {
            self.is_book = true;
            return Some(());
        }
        let (search, time) = match text.split_once(' ') {
            Some(both) => both,
            None if text.contains('/') => (text, ""),
            None => ("", text),
        };
        let (score, depth) = match search.split_once('/') {
            Some((score, depth)) => (Some(read_score(score)?), Some(depth.parse().ok()?)),
            None if search.is_empty() => (None, None),
            None => (Some(read_score(search)?), None),
        };
        let spent = match time.strip_suffix('s').or(depth.and(Some(time)))? {
            "" if depth.is_some() => self.spent,
            seconds => Some(read_clock(seconds)?),
        };
        (self.score, self.depth, self.spent) = (score, depth, spent);
        Some(())
    }
}

/// `comment` less each `[%name value]` that `takes` accepts.
pub fn without_commands(comment: &str, mut takes: impl FnMut(&str, &str) -> bool) -> String {
    let mut pieces = comment.split("[%");
    let mut left = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let taken = piece.split_once(']').filter(|(command, _)| {
            let (name, value) = crate::text::first_word(command);
            takes(name, value)
        });
        left.extend(taken.map_or(["[%", piece], |(_, after)| ["", after]));
    }
    left.trim().to_owned()
}

fn read_score(text: &str) -> Option<Score> {
    if let Some((sign, moves)) = text.split_once('M') {
        return format!("{sign}{moves}").parse().ok().map(Score::Mate);
    }
    let pawns = text.parse::<f64>().ok().filter(|_| text.contains('.'))?;
    Some(Score::Centipawns((pawns * 100.0).round() as i32))
}

/// `1:02:03.5`, `2:03` or `3.5`, to the millisecond.
fn read_clock(text: &str) -> Option<Duration> {
    let add = |sum: f64, part: &str| Some(sum * 60.0 + part.parse::<f64>().ok()?);
    let seconds = text.split(':').try_fold(0.0, add).filter(|it| (0.0..1e9).contains(it))?;
    Some(Duration::from_millis((seconds * 1000.0).round() as u64))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(comments: &[&str]) -> Remarks {
        Remarks::read(&Vec::from_iter(comments.iter().map(ToString::to_string)))
    }

    #[test]
    fn each_programs_figures_are_read() {
        let ms = |ms| Some(Duration::from_millis(ms));
        let own = read(&["-M3/30 0.412s", "[%clk 0:01:59.588] [%givenback 0.204]", "checkmate"]);
        assert_eq!((own.score, own.depth), (Some(Score::Mate(-3)), Some(30)));
        assert_eq!([own.spent, own.clock, own.given_back], [ms(412), ms(119_588), ms(204)]);
        assert_eq!(own.words, "checkmate");

        let cute = read(&["+0.35/15 2s, White loses on time"]);
        assert_eq!((cute.score, cute.spent), (Some(Score::Centipawns(35)), ms(2000)));
        assert_eq!(cute.words, "White loses on time");
        assert_eq!(read(&["+0.35/15 1:04"]).spent, ms(64_000));
        assert_eq!(read(&["Hard. [%emt 0:00:01]"]).spent, ms(1000));
        assert!(read(&["book"]).is_book);
    }

    #[test]
    fn prose_is_never_taken_for_figures() {
        for words in ["out of book", "2 pawns", "1/2", "12", "s", "good, bad", "[%clk 1", "NaNs"] {
            assert_eq!(read(&[words]), Remarks { words: words.to_owned(), ..Remarks::default() });
        }
    }
}
