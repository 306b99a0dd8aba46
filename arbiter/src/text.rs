//! Other people's text, made safe for a terminal or a tag.

const EXCERPT_CHARS: usize = 200;

/// The start of `text` on one line, with no control characters.
pub fn excerpt(text: &str) -> String {
    let printable = |letter: char| if letter.is_control() { ' ' } else { letter };
    let start: String = text.trim().chars().take(EXCERPT_CHARS).map(printable).collect();
    start.trim().to_owned()
}

/// The first word of `line` and what follows it.
pub fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim()))
}
