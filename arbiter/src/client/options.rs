//! The options that an engine advertises, and the check of a value against them.

use super::EngineError;
use crate::text::excerpt;

/// More than any engine has; it bounds the memory that a runaway one can take.
const OPTION_LIMIT: usize = 4096;

/// An option that an engine advertises.
#[derive(Clone, Debug, PartialEq)]
pub struct EngineOption {
    /// The name, as the engine spells it.
    pub name: String,
    /// The values that it takes.
    pub kind: OptionKind,
    /// Its value until it is set.
    pub default: String,
}

/// The values that an option takes.
#[derive(Clone, Debug, PartialEq)]
pub enum OptionKind {
    /// A whole number.
    Spin {
        /// The lowest allowed.
        min: i64,
        /// The highest allowed.
        max: i64,
    },
    /// Any number. The protocols have no such kind, but engines that are being tuned declare it.
    Fraction {
        /// The lowest allowed.
        min: f64,
        /// The highest allowed.
        max: f64,
    },
    /// `true` or `false`.
    Check,
    /// One of these.
    Combo(Vec<String>),
    /// No value.
    Button,
    /// Any line of text.
    Text,
}

impl OptionKind {
    /// A spin option with these ends, as the engine wrote them.
    pub(super) fn numeric(min: Option<&str>, max: Option<&str>) -> Self {
        let is_fraction = |end: &str| end.parse::<i64>().is_err() && end.contains('.');
        if min.into_iter().chain(max).any(is_fraction) {
            let end = |end: Option<&str>, open| end.and_then(|it| it.parse().ok()).unwrap_or(open);
            return Self::Fraction { min: end(min, f64::MIN), max: end(max, f64::MAX) };
        }
        let end = |end: Option<&str>, open| end.and_then(|it| it.parse().ok()).unwrap_or(open);
        Self::Spin { min: end(min, i64::MIN), max: end(max, i64::MAX) }
    }
}

impl EngineOption {
    /// Reads what follows `option` in UCI: `name Hash type spin default 16 min 1 max 1024`.
    pub(super) fn from_uci(description: &str) -> Option<Self> {
        let words: Vec<&str> = description.split_whitespace().collect();
        let type_at = words.iter().position(|&word| word == "type")?;
        let is_key = |word: &&str| matches!(*word, "default" | "min" | "max" | "var");
        let fields = words.get(type_at + 2..)?.chunk_by(|_, next| !is_key(next));
        let values = |key: &'static str| {
            fields.clone().filter(move |field| field[0] == key).map(|field| field[1..].join(" "))
        };
        let kind = match words[type_at + 1] {
            "spin" => OptionKind::numeric(
                values("min").next().as_deref(),
                values("max").next().as_deref(),
            ),
            "check" => OptionKind::Check,
            "combo" => OptionKind::Combo(values("var").collect()),
            "button" => OptionKind::Button,
            _ => OptionKind::Text,
        };
        let default = values("default").next().unwrap_or_default();
        Some(Self { name: words.get(1..type_at)?.join(" "), kind, default })
    }

    /// `value` as the engine spells it, if the engine accepts it.
    pub(super) fn spell(&self, value: &str) -> Result<String, EngineError> {
        let value = value.trim();
        let (spelled, accepted) = match &self.kind {
            OptionKind::Spin { min, max } => {
                let number = value.parse().ok().filter(|number| (*min..=*max).contains(number));
                (number.map(|number: i64| number.to_string()), format!("{min} to {max}"))
            }
            OptionKind::Fraction { min, max } => {
                let number = value.parse().ok().filter(|number| (*min..=*max).contains(number));
                (number.map(|_: f64| value.to_owned()), format!("{min} to {max}"))
            }
            OptionKind::Check => {
                let truth = match value.to_ascii_lowercase().as_str() {
                    "true" | "1" => Some(true),
                    "false" | "0" => Some(false),
                    _ => None,
                };
                (truth.map(|truth| truth.to_string()), "true or false".to_owned())
            }
            OptionKind::Combo(choices) => {
                let choice = choices.iter().find(|choice| choice.eq_ignore_ascii_case(value));
                (choice.cloned(), listed(choices.iter()))
            }
            OptionKind::Button => (Some(String::new()), String::new()),
            OptionKind::Text => {
                let line = (!value.contains(['\n', '\r'])).then(|| value.to_owned());
                (line, "one line of text".to_owned())
            }
        };
        let (name, value) = (excerpt(&self.name), value.to_owned());
        spelled.ok_or(EngineError::BadValue { name, value, accepted })
    }
}

#[derive(Default)]
pub(super) struct Advertised(pub Vec<EngineOption>);

impl Advertised {
    /// An engine may advertise an option again with new choices.
    pub fn learn(&mut self, option: EngineOption) {
        self.0.retain(|known| known.name != option.name);
        if self.0.len() < OPTION_LIMIT {
            self.0.push(option);
        }
    }

    pub fn find(&self, name: &str) -> Result<&EngineOption, EngineError> {
        let found = self.0.iter().find(|option| option.name.eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| EngineError::UnknownOption {
            name: name.to_owned(),
            known: listed(self.0.iter().map(|option| &option.name)),
        })
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let list = names.map(|name| excerpt(name)).collect::<Vec<_>>().join(", ");
    if list.is_empty() { "none".to_owned() } else { list }
}
