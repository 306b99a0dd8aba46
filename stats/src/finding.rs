//! The conclusion of a run.

use serde::{Deserialize, Serialize};

use crate::{Estimate, Warnings};

/// The conclusion of a run. The terminal, the summary, the charts and the report all render it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// One sentence, with no full stop.
    pub headline: String,
    /// What kind of conclusion it is.
    pub verdict: Verdict,
    /// The differences from the baseline that survive the number of comparisons.
    pub differences: Vec<Difference>,
    /// What may have spoiled the measurement, and what to do about it.
    #[serde(flatten)]
    pub warnings: Warnings,
}

impl Finding {
    /// With no differences and no warnings.
    pub fn new(verdict: Verdict, headline: impl Into<String>) -> Self {
        Self { headline: headline.into(), verdict, ..Self::default() }
    }

    /// `headline` says why nothing can be concluded.
    pub fn inconclusive(headline: impl Into<String>) -> Self {
        Self::new(Verdict::Inconclusive, headline)
    }
}

/// The kinds of conclusion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// At least one difference is real.
    Differs,
    /// Any difference is below the bound that the headline gives.
    NoClearDifference,
    /// The run is complete, and compares nothing.
    Measured,
    /// A check found nothing wrong, and had the evidence to.
    Pass,
    /// A check found a broken rule or limit.
    Violation,
    /// The samples are too few, or were taken on a disturbed machine.
    #[default]
    Inconclusive,
}

/// A real difference from the baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// The count or the engine that differs.
    pub name: String,
    /// Its ratio of nps to the baseline's or, in a finding on depth, the plies that it gains.
    pub estimate: Estimate,
}
