//! Findings and warnings for a reader of a figure, who ran no command and so has no use for advice.

use stats::{Warning, WarningKind, Warnings};

/// The first release stored a warning and its advice as one text. Its advice opens in these ways.
const OPENINGS: [&str; 17] = [
    ". A rival must",
    ". Close other",
    ". Give ",
    ". Include 1",
    ". Its last `info`",
    ". Leave it",
    ". Lower ",
    ". Measure on",
    ". Pass ",
    ". Raise ",
    ". Remove the",
    ". Run the same",
    ". Stop them",
    ". Use undecided",
    ": pass ",
    "; give it",
    "; lower --",
];
/// Where it names a flag among its facts.
const FLAGS_IN_FACTS: [(&str, &str); 2] =
    [("--confirm did", "The confirming matches did"), ("games of --confirm", "confirming games")];

/// A finding that concludes nothing may end in a clause on which flag would help.
pub fn headline_without(headline: &str) -> &str {
    let split = headline.rsplit_once("; ").filter(|(_, clause)| clause.contains(" --"));
    split.map_or(headline, |(statement, _)| statement)
}

/// Each as "Warning: " and what happened.
pub fn warnings_without(warnings: &Warnings) -> Vec<String> {
    warnings.iter().map(|warning| format!("Warning: {}.", fact(warning))).collect()
}

fn fact(Warning { kind, fact, advice }: &Warning) -> String {
    let may_hold_advice =
        advice.is_none() && matches!(kind, WarningKind::Unknown | WarningKind::BusyCores);
    let openings = OPENINGS.iter().filter(|_| may_hold_advice).filter_map(|it| fact.find(it));
    let fact = fact[..openings.min().unwrap_or(fact.len())].trim_end_matches('.').to_owned();
    FLAGS_IN_FACTS.iter().fold(fact, |fact, (flag, words)| fact.replace(flag, words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_is_left_out_however_it_was_stored() {
        let stored = |words| Warning::new(WarningKind::Unknown, words);
        let warnings = Warnings::from_iter([
            Warning::new(WarningKind::Engine, "It is called Dr. Pass It.").advising("Pass --it."),
            stored("4 were late. They are kept. Close other programs, or raise --repeats."),
            stored("the interval is too narrow: pass a larger --openings"),
            stored("--confirm did not play 22. A rival must have run: raise --max-memory."),
        ]);
        let facts = [
            "It is called Dr. Pass It",
            "4 were late. They are kept",
            "the interval is too narrow",
            "The confirming matches did not play 22",
        ];
        assert_eq!(
            ["Too few; raise --time", "a --b; c"].map(headline_without),
            ["Too few", "a --b; c"]
        );
        assert_eq!(warnings_without(&warnings), facts.map(|it| format!("Warning: {it}.")));
    }
}
