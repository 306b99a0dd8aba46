//! Any text as LaTeX that pdflatex sets with no further font, and the width that it then takes.
//!
//! Words in letters that TeX's standard fonts lack become small pictures. Packages for them would
//! differ by script, and each would have to be installed.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};
use stats::text;

use crate::draw::phrase;

/// Within its group, pictures are also sought beside the file that is being input.
pub const FIND_PICTURES: &str =
    "\\ifdefined\\CurrentFilePath\\graphicspath{{\\CurrentFilePath/}}\\fi";

const EM: f64 = 10.0;
/// Of Computer Modern, from the space to the tilde, in hundredths of an em and rounded up. Times
/// is narrower.
const ASCII_WIDTHS: [u8; 95] = [
    34, 28, 53, 84, 50, 84, 78, 28, 39, 39, 50, 78, 28, 34, 28, 50, 50, 50, 50, 50, 50, 50, 50, 50,
    50, 50, 28, 28, 78, 78, 78, 48, 78, 75, 71, 73, 77, 69, 66, 79, 75, 37, 52, 78, 63, 92, 75, 78,
    69, 78, 74, 56, 73, 75, 75, 103, 75, 75, 62, 28, 50, 28, 50, 36, 28, 50, 56, 45, 56, 45, 31,
    50, 56, 28, 31, 53, 28, 84, 56, 50, 56, 53, 40, 40, 39, 56, 53, 73, 53, 53, 45, 50, 28, 50, 50,
];
/// What LaTeX builds from those fonts by itself.
const LATIN: &str = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ\
    ĂăĆćČčĎďĒēĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŹźŻżŽž‘’“”–—…";
/// What they have only for mathematics.
const SYMBOLS: [(char, &str); 12] = [
    ('<', "<"),
    ('>', ">"),
    ('|', "|"),
    ('$', "\\$"),
    ('−', "-"),
    ('±', "\\pm"),
    ('×', "\\times"),
    ('·', "\\cdot"),
    ('≤', "\\le"),
    ('≥', "\\ge"),
    ('µ', "\\mu"),
    ('½', "\\frac12"),
];

/// The words that must be drawn, by the names of their files.
#[derive(Default)]
pub struct Pictures(BTreeMap<String, String>);

impl Pictures {
    pub fn files(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter()
    }

    /// `words` as LaTeX. A line may break inside any word that is wider than `longest`.
    pub fn set(&mut self, words: &str, longest: f64) -> String {
        let mut set = String::new();
        for (run, is_drawn) in runs(&text::clean(words)) {
            let units = if is_drawn { vec![run] } else { run.split_inclusive(' ').collect() };
            for pieces in units.into_iter().map(|unit| wrap(unit, longest)) {
                for (index, piece) in pieces.iter().enumerate() {
                    let shown = piece.trim_end();
                    set += &if is_drawn { self.picture(shown) } else { escape(shown) };
                    if shown.len() < piece.len() {
                        set += " ";
                    } else if index + 1 < pieces.len() {
                        set += "\\allowbreak{}";
                    }
                }
            }
        }
        set
    }

    /// `words` with an ellipsis for each picture, or `None` if they need none.
    pub fn without(words: &str) -> Option<String> {
        let words = text::clean(words);
        let runs = runs(&words);
        let each = runs.iter().map(|&(run, is_drawn)| escape(if is_drawn { "…" } else { run }));
        runs.iter().any(|run| run.1).then(|| each.collect())
    }

    fn picture(&mut self, words: &str) -> String {
        let file = format!("words-{:.12x}.pdf", Sha256::digest(words));
        let (width, height, depth) = (phrase::width(words), phrase::HEIGHT, phrase::DEPTH);
        let size = format!("width={:.2}em,height={height}em,keepaspectratio", width.max(0.1));
        self.0.insert(file.clone(), words.to_owned());
        format!("\\raisebox{{-{depth}em}}[0.7em][0.2em]{{\\includegraphics[{size}]{{{file}}}}}")
    }
}

fn is_native(letter: char) -> bool {
    letter.is_ascii() || LATIN.contains(letter) || SYMBOLS.iter().any(|it| it.0 == letter)
}

/// Stretches of `words`, and whether each must be drawn. Neighbours that must stay together, as a
/// script that runs from right to left needs.
fn runs(words: &str) -> Vec<(&str, bool)> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || !is_native(letter);
    let (mut runs, mut done, mut at) = (Vec::new(), 0, 0);
    for piece in words.split_inclusive(|letter| !is_in_word(letter)) {
        let word = piece.trim_end_matches(|letter| !is_in_word(letter));
        if !word.chars().all(is_native) {
            let start = match runs.last() {
                Some(&(start, _, true)) if &words[done..at] == " " => {
                    runs.pop().map_or(at, |_| start)
                }
                _ => {
                    runs.push((done, at, false));
                    at
                }
            };
            done = at + word.len();
            runs.push((start, done, true));
        }
        at += piece.len();
    }
    runs.push((done, words.len(), false));
    let runs = runs.into_iter().filter(|(start, end, _)| start < end);
    runs.map(|(start, end, is_drawn)| (&words[start..end], is_drawn)).collect()
}

fn escape(words: &str) -> String {
    let mut escaped = String::new();
    for letter in words.chars() {
        escaped += &match (letter, SYMBOLS.iter().find(|it| it.0 == letter)) {
            (_, Some((_, symbol))) => format!("${symbol}$"),
            ('&' | '%' | '#' | '_' | '{' | '}', _) => format!("\\{letter}"),
            ('\\', _) => "\\textbackslash{}".to_owned(),
            ('~', _) => "\\textasciitilde{}".to_owned(),
            ('^', _) => "\\textasciicircum{}".to_owned(),
            ('"', _) => "\\texttt{\\char34}".to_owned(),
            // Pairs of these would join into another letter.
            ('-' | '`' | '\'', _) if escaped.ends_with([letter, '!', '?']) => {
                format!("{{}}{letter}")
            }
            _ => letter.to_string(),
        };
    }
    escaped
}

/// Never less than `line` takes.
pub fn width(line: &str) -> f64 {
    let hundredths = |letter: char| match (letter as usize).checked_sub(32) {
        Some(index @ ..95) => f64::from(ASCII_WIDTHS[index]),
        _ if "ÆŒ—".contains(letter) => 102.0,
        _ if letter == '…' => 133.0,
        _ if letter.is_lowercase() && !"æœ".contains(letter) => 58.0,
        _ => 79.0,
    };
    let of_run = |&(run, is_drawn): &(&str, bool)| match is_drawn {
        true => phrase::width(run),
        false => run.chars().map(hundredths).sum::<f64>() / 100.0,
    };
    // TeX widens the space after a stop, and some pairs of letters are kerned apart.
    let stops =
        line.split(' ').rev().skip(1).filter(|word| word.ends_with(['.', ':', '?', '!', ')']));
    (runs(line).iter().map(of_run).sum::<f64>() * 1.01 + 0.12 * stops.count() as f64) * EM
}

/// Lines of at most `widest`, each with the space that follows it. They break after a space, or
/// else a hyphen or a slash, or else anywhere.
pub fn wrap(words: &str, widest: f64) -> Vec<&str> {
    let (mut lines, mut rest) = (Vec::new(), words);
    while width(rest.trim_end()) > widest {
        let ends = rest.char_indices().map(|(at, letter)| at + letter.len_utf8());
        let fitting =
            ends.clone().take_while(|&end| width(rest[..end].trim_end()) <= widest).last();
        let fitting = &rest[..fitting.or(ends.min()).unwrap_or(rest.len())];
        let end =
            fitting.rfind(' ').or(fitting.rfind(['-', '/'])).map_or(fitting.len(), |at| at + 1);
        lines.push(&rest[..end]);
        rest = &rest[end..];
    }
    lines.extend((!rest.is_empty()).then_some(rest));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_words_in_other_letters_are_drawn_and_neighbours_stay_together() {
        let parts =
            [("Müller’s (", false), ("Жар птица", true), ("), by ", false), ("Nguyễn", true)];
        assert_eq!(runs(&parts.map(|it| it.0).concat()), parts);
    }

    #[test]
    fn wrapping_loses_nothing_and_no_line_is_too_wide() {
        let words = "Fairy-Stockfish WWWWWWWWWWWW Жар птица a b";
        for widest in [11.0, 50.0, 90.0] {
            let lines = wrap(words, widest);
            assert_eq!(lines.concat(), words);
            assert!(lines.iter().all(|line| width(line.trim_end()) <= widest), "{lines:?}");
        }
        assert_eq!(wrap(words, 50.0)[0], "Fairy-");
    }
}
