//! Core lists in the kernel's notation: `0-3,8`.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Core numbers stay below this: it is the size of the C library's `cpu_set_t`.
pub const CORE_LIMIT: usize = 1024;

/// A set of core numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct CoreSet(BTreeSet<usize>);

/// Why a text is not a list of cores.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseCoresError {
    /// A part is neither a number nor an ascending range.
    #[error("{0:?} is not a core or a range of cores; write a list such as 0, 0-7 or 0,2-3")]
    Malformed(String),
    /// A number is [`CORE_LIMIT`] or more.
    #[error("core {0} is past the highest supported core, {max}", max = CORE_LIMIT - 1)]
    TooHigh(usize),
}

impl CoreSet {
    /// The set of one core.
    pub fn single(core: usize) -> Self {
        Self(BTreeSet::from([core]))
    }

    /// The cores in ascending order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = usize> + '_ {
        self.0.iter().copied()
    }

    /// The number of cores.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no core.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `core` is in the set.
    pub fn contains(&self, core: usize) -> bool {
        self.0.contains(&core)
    }

    /// Whether every core of this set is in `other`.
    pub fn is_subset(&self, other: &Self) -> bool {
        self.0.is_subset(&other.0)
    }

    /// The cores of this set that are not in `other`.
    pub fn without(&self, other: &Self) -> Self {
        Self(&self.0 - &other.0)
    }

    /// "core 0" or "cores 0-7", for a sentence.
    pub fn in_words(&self) -> String {
        format!("core{} {self}", if self.len() == 1 { "" } else { "s" })
    }
}

impl Extend<usize> for CoreSet {
    fn extend<I: IntoIterator<Item = usize>>(&mut self, cores: I) {
        self.0.extend(cores);
    }
}

impl FromIterator<usize> for CoreSet {
    fn from_iter<I: IntoIterator<Item = usize>>(cores: I) -> Self {
        Self(cores.into_iter().collect())
    }
}

impl FromStr for CoreSet {
    type Err = ParseCoresError;

    fn from_str(list: &str) -> Result<Self, Self::Err> {
        let mut cores = BTreeSet::new();
        for part in list.split(',') {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            match (first.trim().parse::<usize>(), last.trim().parse::<usize>()) {
                (Ok(_), Ok(last)) if last >= CORE_LIMIT => {
                    return Err(ParseCoresError::TooHigh(last));
                }
                (Ok(first), Ok(last)) if first <= last => cores.extend(first..=last),
                _ => return Err(ParseCoresError::Malformed(part.trim().to_owned())),
            }
        }
        Ok(Self(cores))
    }
}

impl fmt::Display for CoreSet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cores: Vec<usize> = self.iter().collect();
        let runs: Vec<String> = cores
            .chunk_by(|core, next| core + 1 == *next)
            .map(|run| match run {
                [first, .., last] => format!("{first}-{last}"),
                _ => run[0].to_string(),
            })
            .collect();
        out.pad(&runs.join(","))
    }
}

impl TryFrom<String> for CoreSet {
    type Error = ParseCoresError;

    fn try_from(list: String) -> Result<Self, Self::Error> {
        if list.is_empty() { Ok(Self::default()) } else { list.parse() }
    }
}

impl From<CoreSet> for String {
    fn from(cores: CoreSet) -> Self {
        cores.to_string()
    }
}

/// The value of a `--core LIST|none` flag.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CoreChoice {
    /// `none`: keep the inherited mask.
    Unpinned,
    /// Exactly these cores.
    Pinned(CoreSet),
}

impl FromStr for CoreChoice {
    type Err = ParseCoresError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.trim().eq_ignore_ascii_case("none") {
            Ok(Self::Unpinned)
        } else {
            text.parse().map(Self::Pinned)
        }
    }
}

impl fmt::Display for CoreChoice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unpinned => out.pad("none"),
            Self::Pinned(cores) => cores.fmt(out),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_print_in_the_kernels_notation() {
        for (typed, printed) in [("0", "0"), ("3, 0 - 2,8", "0-3,8"), ("1,1,3", "1,3")] {
            assert_eq!(typed.parse::<CoreSet>().unwrap().to_string(), printed);
        }
    }

    #[test]
    fn bad_lists_are_refused() {
        for typed in ["", "a", "3-1", "-1", "0,,1"] {
            assert!(matches!(typed.parse::<CoreSet>(), Err(ParseCoresError::Malformed(_))));
        }
        assert_eq!("0-1024".parse::<CoreSet>(), Err(ParseCoresError::TooHigh(1024)));
    }
}
