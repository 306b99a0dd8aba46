//! Whether an engine's line says that it refused an option. UCI has no form for that.

const REFUSALS: [&str; 16] = [
    "error",
    "cannot",
    "can't",
    "could not",
    "couldn't",
    "unable",
    "failed",
    "invalid",
    "illegal",
    "unknown",
    "unsupported",
    "no such",
    "not found",
    "not enough",
    "does not exist",
    "out of range",
];
/// An engine that says one of these has taken the option, in a lesser way.
const RESERVATIONS: [&str; 4] = ["warning", "large page", "huge page", "hugepage"];

/// A `value` that names a file is left out, since a file may have any name.
pub fn is_complaint(line: &str, value: &str) -> bool {
    let line = if value.contains(['.', '/']) { line.replace(value, " ") } else { line.to_owned() };
    let line = line.to_lowercase();
    let words: Vec<_> = line.split(|it: char| !it.is_alphanumeric() && it != '\'').collect();
    let spaced = format!(" {} ", words.join(" "));
    REFUSALS.iter().any(|phrase| spaced.contains(&format!(" {phrase} ")))
        && !RESERVATIONS.iter().any(|phrase| line.contains(phrase))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_is_told_from_a_notice() {
        for (line, value, is_refusal) in [
            ("info string cannot use typo.nnue as EvalFile", "typo.nnue", true),
            ("info string not enough memory for a table of 65536 MiB", "65536", true),
            ("info string ERROR: the network was not loaded", "", true),
            ("No such option: Style", "wild", true),
            ("info string NNUE evaluation using failed.nnue", "failed.nnue", false),
            ("info string Found 0 tablebases, 0 errors", "/tables", false),
            ("info string Failed to get large pages", "16", false),
        ] {
            assert_eq!(is_complaint(line, value), is_refusal, "{line}");
        }
    }
}
