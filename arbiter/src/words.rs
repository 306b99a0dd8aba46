//! Settings typed as `key=value` words.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::{Adjudication, EngineSpec, Protocol, Shard};
use stats::{EloModel, Sprt};

/// Why the words are not a setting.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{word:?} is not understood; write {expected}")]
pub struct ParseSettingError {
    word: String,
    expected: String,
}

fn refuse(word: &str, expected: impl Display) -> ParseSettingError {
    ParseSettingError { word: word.to_owned(), expected: expected.to_string() }
}

fn number<T>(word: &str, range: RangeInclusive<T>) -> Result<T, ParseSettingError>
where
    T: FromStr + PartialOrd + Display,
{
    let value = word.rsplit('=').next().and_then(|value| value.parse().ok());
    let expected = format!("a number from {} to {}", range.start(), range.end());
    value.filter(|value| range.contains(value)).ok_or_else(|| refuse(word, expected))
}

/// Each word with its key, which is empty for a bare value.
fn keyed(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let words = text.split([' ', ',']).filter(|word| !word.is_empty());
    words.map(|word| (word.split_once('=').map_or("", |(key, _)| key), word))
}

/// No shell reads these words, so a leading `~` is expanded here.
pub(crate) fn from_home(path: &str) -> PathBuf {
    match (Path::new(path).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

impl EngineSpec {
    /// Reads the words after `--engine`. A later word overrides an earlier one.
    pub fn from_words(words: &[String]) -> Result<Self, ParseSettingError> {
        let mut spec = Self::default();
        words.iter().try_for_each(|word| spec.apply(word))?;
        if spec.command.is_empty() {
            Err(refuse(&words.join(" "), "cmd=PROGRAM"))
        } else {
            Ok(spec)
        }
    }

    pub(crate) fn apply(&mut self, word: &str) -> Result<(), ParseSettingError> {
        const KEYS: &str = "cmd=, name=, proto=uci|xboard, dir=, tc=, st=, nodes=, ponder=true, \
            root-filter=true or option.Name=Value, and quote a value that has spaces";
        let truth =
            |value: &str| value.to_lowercase().parse().map_err(|_| refuse(word, "true or false"));
        let control = |text: &str| {
            text.parse().map_err(|_| refuse(word, "tc=5+0.05, tc=40/60, st=0.1 or nodes=5000"))
        };
        match word.split_once('=') {
            Some(("cmd", command)) => self.command = command.to_owned(),
            Some(("name", name)) if !name.trim().is_empty() => self.name = Some(name.into()),
            Some(("proto", name)) if name.eq_ignore_ascii_case("uci") => {
                self.protocol = Protocol::Uci
            }
            Some(("proto", name)) if name.eq_ignore_ascii_case("xboard") => {
                self.protocol = Protocol::Xboard
            }
            Some(("dir", folder)) => self.folder = Some(from_home(folder)),
            Some(("tc", text)) => self.time_control = Some(control(text)?),
            Some(("st" | "nodes", _)) => self.time_control = Some(control(word)?),
            Some(("ponder", value)) => self.ponder = truth(value)?,
            Some(("root-filter", value)) => self.root_filter = truth(value)?,
            Some((key, value)) if key.starts_with("option.") => {
                self.options.push((key["option.".len()..].to_owned(), value.to_owned()));
            }
            None if self.command.is_empty() => self.command = word.to_owned(),
            // A bare command may have the sign in its path or its arguments.
            Some((start, _)) if self.command.is_empty() && start.contains([' ', '/']) => {
                self.command = word.to_owned();
            }
            _ => return Err(refuse(word, KEYS)),
        }
        Ok(())
    }
}

/// Reads `elo0=0 elo1=5 alpha=0.05 beta=0.05 model=normalized`, or just `0,5`.
pub fn parse_sprt(text: &str) -> Result<Sprt, ParseSettingError> {
    const KEYS: &str = "elo0=0 elo1=5 [alpha=0.05] [beta=0.05] [model=normalized|logistic], \
            with elo0 below elo1";
    let (mut elo0, mut elo1) = (None, None);
    let (mut alpha, mut beta, mut model) = (0.05, 0.05, EloModel::Normalized);
    for (key, word) in keyed(text) {
        let elo = || number(word, -200.0..=200.0).map(Some);
        match (key, word) {
            ("elo0", _) => elo0 = elo()?,
            ("", _) if elo0.is_none() => elo0 = elo()?,
            ("elo1" | "", _) if elo1.is_none() => elo1 = elo()?,
            ("alpha", _) => alpha = number(word, 0.0001..=0.4)?,
            ("beta", _) => beta = number(word, 0.0001..=0.4)?,
            (_, "model=normalized") => model = EloModel::Normalized,
            (_, "model=logistic") => model = EloModel::Logistic,
            _ => return Err(refuse(word, KEYS)),
        }
    }
    match (elo0, elo1) {
        (Some(elo0), Some(elo1)) if elo0 < elo1 => Ok(Sprt { elo0, elo1, alpha, beta, model }),
        _ => Err(refuse(text, KEYS)),
    }
}

impl FromStr for Adjudication {
    type Err = ParseSettingError;

    /// `score=600 moves=3 after=20`. Cute Chess's names for the last two are read as well.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const KEYS: &str = "score=CENTIPAWNS [moves=3] [after=0]";
        let (mut centipawns, mut moves, mut after_moves) = (None, 3, 0);
        for (key, word) in keyed(text) {
            match key {
                "score" => centipawns = Some(number(word, 0..=100_000)?),
                "moves" | "movecount" => moves = number(word, 1..=1000)?,
                "after" | "movenumber" => after_moves = number(word, 0..=10_000)?,
                _ => return Err(refuse(word, KEYS)),
            }
        }
        Ok(Self { centipawns: centipawns.ok_or_else(|| refuse(text, KEYS))?, moves, after_moves })
    }
}

impl FromStr for Shard {
    type Err = ParseSettingError;

    /// `2/8`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (index, count) =
            text.split_once('/').ok_or_else(|| refuse(text, "K/N, such as 2/8"))?;
        let count = number(count, 1..=100_000)?;
        Ok(Self { index: number(index, 1..=count)?, count })
    }
}
