//! Other people's text, made safe for a terminal or a tag.

const EXCERPT_CHARS: usize = 200;

/// The start of `text` on one line, with no control characters.
pub fn excerpt(text: &str) -> String {
    stats::text::clean(&String::from_iter(text.trim().chars().take(EXCERPT_CHARS)))
}

/// The first word of `line` and what follows it.
pub fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim()))
}
