//! Numbers as readers expect them, and users' text made harmless.

use std::collections::BTreeSet;

const LONGEST_NAME: usize = 60;

/// One line of visible text: XML forbids most control characters, and direction overrides would
/// reorder the words around a name.
pub fn clean(text: &str) -> String {
    let is_gap = |character: char| {
        character.is_control()
            || character.is_whitespace()
            || matches!(character, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}')
            || matches!(character, '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    text.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A name short enough to leave room for the sentence around it. Builds of one engine often
/// differ only at the end, so the cut is in the middle.
pub fn name(text: &str) -> String {
    let letters: Vec<char> = clean(text).chars().collect();
    if letters.len() <= LONGEST_NAME {
        return letters.into_iter().collect();
    }
    let (head, tail) = (&letters[..LONGEST_NAME - 13], &letters[letters.len() - 12..]);
    head.iter().chain(&['…']).chain(tail).collect()
}

/// Each of `items` once, in order of first appearance.
pub fn distinct(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    items.filter(|item| seen.insert(item.clone())).collect()
}

/// Whether no two are the same.
pub fn all_differ(names: &[String]) -> bool {
    names.iter().collect::<BTreeSet<_>>().len() == names.len()
}

/// `text` as the content or a quoted attribute of HTML or XML.
pub fn escape_markup(text: &str) -> String {
    let text = clean(text).replace('&', "&amp;");
    text.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// With a true minus sign, and none on a value that rounds to zero.
pub fn decimal(value: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", value.abs());
    let is_zero = digits.chars().all(|digit| matches!(digit, '0' | '.'));
    if value < 0.0 && !is_zero { format!("−{digits}") } else { digits }
}

/// How many decimals give `value` that many significant digits.
pub fn decimals_for(value: f64, digits: i32) -> usize {
    // The factor counts 9.999 as the 10.0 that it rounds to.
    let magnitude = (value.abs() * 1.0005).log10().floor();
    if value.is_normal() { (digits - 1 - magnitude as i32).clamp(0, 9) as usize } else { 0 }
}

/// To `digits` significant digits, or a whole number if that has more.
pub fn significant(value: f64, digits: i32) -> String {
    decimal(value, decimals_for(value, digits))
}

/// The power of a thousand in which to state `size`, and its suffix.
pub fn si_unit(size: f64) -> (f64, &'static str) {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    units.into_iter().find(|(unit, _)| size >= unit * 0.9995).unwrap_or((1.0, ""))
}

/// Three digits and a suffix: "2.10M".
pub fn si(value: f64) -> String {
    let (unit, suffix) = si_unit(value.abs());
    significant(value / unit, 3) + suffix
}

/// With its sign: "+12", "−7", "0".
pub fn signed(value: f64, decimals: usize) -> String {
    let is_positive = value * 10_f64.powi(decimals as i32) > 0.5;
    format!("{}{}", if is_positive { "+" } else { "" }, decimal(value, decimals))
}

/// "1 thread", "22 threads".
pub fn count(number: impl ToString, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// "512 MiB", "2.5 GiB".
pub fn memory(mib: f64) -> String {
    if mib < 1024.0 { decimal(mib, 0) + " MiB" } else { decimal(mib / 1024.0, 1) + " GiB" }
}

/// The unit in which to state a span of time, and its milliseconds.
pub fn time_unit(duration_ms: u64) -> (&'static str, f64) {
    match duration_ms / 60_000 {
        0..5 => ("seconds", 1e3),
        5..180 => ("minutes", 60e3),
        _ => ("hours", 3600e3),
    }
}

/// "90 ms", "2.5 seconds", "3.0 hours".
pub fn duration(ms: u64) -> String {
    let (unit, unit_ms) = time_unit(ms);
    if ms < 1000 { format!("{ms} ms") } else { format!("{:.1} {unit}", ms as f64 / unit_ms) }
}

/// Each of the `names` once, or that none is known.
pub fn processors<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let names = distinct(names.into_iter().cloned());
    if names.is_empty() { "Processor not recorded".to_owned() } else { names.join(", ") }
}

/// The day of an RFC 3339 time.
pub fn day(time: &str) -> &str {
    time.split_once('T').map_or(time, |(day, _)| day)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleaning_leaves_one_visible_line() {
        assert_eq!(clean(" a\0b\r\n\u{1b}[31m\u{202e}c\u{ffff} Ж魚 "), "a b [31m c Ж魚");
    }

    #[test]
    fn a_long_name_keeps_both_ends() {
        let cut = name(&format!("Start{}build 7", "ж".repeat(900)));
        assert!(cut.starts_with("Start") && cut.ends_with("build 7"));
        assert_eq!(cut.chars().count(), LONGEST_NAME);
    }

    #[test]
    fn numbers_round_to_what_a_reader_needs() {
        assert_eq!([si(2_104_000.0), si(999_900.0), si(946_300.0)], ["2.10M", "1.00M", "946k"]);
        assert_eq!([12.4, -0.2, -199.0].map(|it| signed(it, 0)), ["+12", "0", "−199"]);
    }
}
