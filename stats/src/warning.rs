//! What may have spoiled a run. Code decides by a warning's kind, and never by its words.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

/// A run keeps no more than this.
const MOST_WARNINGS: usize = 100;

/// What a warning is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WarningKind {
    /// Other programs used the cores.
    BusyCores,
    /// The hypervisor, a quota or the choice of cores held an engine back.
    Machine,
    /// The run can still be resumed.
    Unfinished,
    /// The lab was suspended, and did a step again.
    Suspended,
    /// An engine misbehaved, or may misread what it is sent.
    Engine,
    /// Games were forfeited.
    Forfeits,
    /// Openings were played more than once.
    RepeatedOpenings,
    /// The settings limit what the run can show.
    Settings,
    /// It was stored without a kind, or with one that this release does not know.
    #[default]
    #[serde(other)]
    Unknown,
}

/// One thing that may have spoiled a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warning {
    /// What it is about.
    pub kind: WarningKind,
    /// What happened, in whole sentences.
    pub fact: String,
    /// What the user can do about it.
    pub advice: Option<String>,
}

impl Warning {
    /// With no advice.
    pub fn new(kind: WarningKind, fact: impl Into<String>) -> Self {
        Self { kind, fact: fact.into(), advice: None }
    }

    /// The same, with what the user can do about it.
    pub fn advising(self, advice: impl Into<String>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    /// The same, among the warnings of several runs or engines.
    pub fn about(&self, name: &str) -> Self {
        Self { fact: format!("{name}: {}", self.fact), ..self.clone() }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.fact)?;
        self.advice.iter().try_for_each(|advice| write!(out, " {advice}"))
    }
}

/// The warnings of a run, each once. Flatten it into a stored record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Warnings(Vec<Warning>);

impl Warnings {
    /// Says whether the warning was new, and is kept.
    pub fn add(&mut self, warning: Warning) -> bool {
        let is_kept = self.len() < MOST_WARNINGS && !self.contains(&warning);
        self.0.extend(is_kept.then_some(warning));
        is_kept
    }

    /// Whether any is of this kind.
    pub fn has(&self, kind: WarningKind) -> bool {
        self.iter().any(|warning| warning.kind == kind)
    }

    /// Each as it is printed.
    pub fn sentences(&self) -> Vec<String> {
        self.iter().map(Warning::to_string).collect()
    }
}

impl Deref for Warnings {
    type Target = [Warning];

    fn deref(&self) -> &[Warning] {
        &self.0
    }
}

impl Extend<Warning> for Warnings {
    fn extend<I: IntoIterator<Item = Warning>>(&mut self, warnings: I) {
        warnings.into_iter().for_each(|warning| _ = self.add(warning));
    }
}

impl FromIterator<Warning> for Warnings {
    fn from_iter<I: IntoIterator<Item = Warning>>(warnings: I) -> Self {
        let mut all = Self::default();
        all.extend(warnings);
        all
    }
}

/// Users' scripts read the sentences, and an earlier release stored nothing else.
#[derive(Serialize, Deserialize)]
struct Stored {
    warnings: Vec<String>,
    #[serde(default)]
    typed_warnings: Option<Vec<Warning>>,
}

impl From<Stored> for Warnings {
    fn from(stored: Stored) -> Self {
        let untyped = stored.warnings.into_iter().map(|it| Warning::new(WarningKind::Unknown, it));
        Self(stored.typed_warnings.unwrap_or_else(|| untyped.collect()))
    }
}

impl From<Warnings> for Stored {
    fn from(warnings: Warnings) -> Self {
        Self { warnings: warnings.sentences(), typed_warnings: Some(warnings.0) }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json, to_value};

    use super::*;

    #[test]
    fn warnings_are_stored_as_sentences_and_keep_their_kinds() {
        let busy = Warning::new(WarningKind::BusyCores, "It was busy.").advising("Wait.");
        let warnings = Warnings::from_iter([busy.clone(), busy]);
        let stored = to_value(&warnings).unwrap();
        assert_eq!(stored["warnings"], json!(["It was busy. Wait."]));
        assert_eq!(from_value::<Warnings>(stored).unwrap(), warnings);

        let untyped: Warnings = from_value(json!({"warnings": ["Take care."]})).unwrap();
        assert_eq!(untyped[..], [Warning::new(WarningKind::Unknown, "Take care.")]);
    }
}
