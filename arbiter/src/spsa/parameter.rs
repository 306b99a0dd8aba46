//! The options to tune: as the user asks for them, and with the range and step that they get.

use std::str::FromStr;

use crate::{EngineOption, EngineSpec, OptionKind, UciEngine, Venue};
use serde::{Deserialize, Serialize};

use crate::MatchError;
use crate::driver::within;

const MOST_OPTIONS: usize = 256;
/// The values are worked out in floating point, which holds every whole number up to here.
const LARGEST_VALUE: i64 = 1 << 52;
const STEPS_IN_RANGE: f64 = 10.0;
/// Two values that are this far to either side are different whole numbers.
const SMALLEST_STEP: f64 = 0.5;
/// An engine's range of over 100, and over this many times the value, says little about its scale.
const LOOSE_RANGE_FACTOR: f64 = 20.0;

/// An option to tune, written `NAME` or `NAME=LOW..HIGH`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    name: String,
    range: Option<(i64, i64)>,
}

impl FromStr for Request {
    type Err = MatchError;

    fn from_str(text: &str) -> Result<Self, MatchError> {
        let misread =
            || MatchError::Settings("write NAME or NAME=LOW..HIGH, in whole numbers".into());
        let read_range = |range: &str| {
            let (low, high) = range.split_once("..")?;
            low.trim().parse().ok().zip(high.trim().parse().ok())
        };
        let (name, range) = match text.split_once('=') {
            Some((name, range)) => (name, Some(read_range(range).ok_or_else(misread)?)),
            None => (text, None),
        };
        let name = name.trim().trim_start_matches("option.").to_owned();
        if name.is_empty() { Err(misread()) } else { Ok(Self { name, range }) }
    }
}

/// An option that is being tuned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// As the engine spells it.
    pub name: String,
    /// Its value before tuning. If that is outside the range, tuning begins at the nearer end.
    pub start: i64,
    /// The lowest value that is tried.
    pub low: i64,
    /// The highest value that is tried.
    pub high: i64,
    /// How far above and below its present value the two sides of a game play.
    pub step: f64,
}

impl Parameter {
    /// Where tuning begins.
    pub fn first_value(&self) -> i64 {
        self.start.max(self.low).min(self.high)
    }

    /// `given` is the value that the user set, if any.
    fn new(request: &Request, option: &EngineOption, given: Option<&str>) -> Result<Self, String> {
        if let OptionKind::Fraction { min, max } = option.kind {
            return Err(format!(
                "it takes fractions from {min} to {max}, and only whole numbers can be tuned; scale it in the engine"
            ));
        }
        let OptionKind::Spin { min, max } = option.kind else {
            return Err("it is not a spin option, and only whole numbers can be tuned".to_owned());
        };
        let (name, (low, high)) = (option.name.clone(), request.range.unwrap_or((min, max)));
        if low >= high {
            return Err(format!("its range {low}..{high} is empty; it needs two values or more"));
        }
        if low < min || high > max {
            return Err(format!("the engine accepts only {min}..{max}, not {low}..{high}"));
        }
        if low < -LARGEST_VALUE || high > LARGEST_VALUE {
            return Err(format!("its range is too wide; give one as {name}=LOW..HIGH"));
        }
        let start = given.unwrap_or(&option.default).trim().parse::<i64>().map_err(|_| {
            format!("the engine gives it no whole default; set one with option.{name}=VALUE")
        })?;
        let (width, size) = ((high - low) as f64, (start as f64).abs());
        let is_loose =
            request.range.is_none() && start != 0 && width > (LOOSE_RANGE_FACTOR * size).max(100.0);
        let step = if is_loose { size / 2.0 } else { width / STEPS_IN_RANGE };
        Ok(Self { name, start, low, high, step: step.max(SMALLEST_STEP) })
    }
}

/// Starts the engine once, and gives its name and the options that were asked for.
pub(super) fn examine(
    spec: &EngineSpec,
    requests: &[Request],
    venue: &Venue,
) -> Result<(String, Vec<Parameter>), MatchError> {
    within("the number of options to tune", requests.len(), 1, MOST_OPTIONS)?;
    let engine = UciEngine::start_with(&venue.launch(spec), &spec.options)
        .map_err(|cause| MatchError::Engine { command: spec.command.clone(), cause })?;
    let name = spec.name.as_deref().or(engine.name()).unwrap_or(&spec.command).to_owned();
    Ok((name, choose(requests, engine.options(), &spec.options)?))
}

fn choose(
    requests: &[Request],
    offered: &[EngineOption],
    given: &[(String, String)],
) -> Result<Vec<Parameter>, MatchError> {
    let mut chosen: Vec<Parameter> = Vec::new();
    for request in requests {
        let refuse =
            |cause| MatchError::Settings(format!("cannot tune {:?}: {cause}", request.name));
        let is_it = |name: &str| name.trim().eq_ignore_ascii_case(&request.name);
        if chosen.iter().any(|earlier| is_it(&earlier.name)) {
            return Err(refuse("it is named twice".to_owned()));
        }
        let Some(option) = offered.iter().find(|option| is_it(&option.name)) else {
            let spins = offered.iter().filter(|it| matches!(it.kind, OptionKind::Spin { .. }));
            let names: Vec<_> = spins.map(|it| it.name.escape_debug().to_string()).collect();
            let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            return Err(refuse(format!(
                "the engine has no such option; its spin options: {names}"
            )));
        };
        let value = given.iter().rfind(|(name, _)| is_it(name)).map(|(_, value)| value.as_str());
        chosen.push(Parameter::new(request, option, value).map_err(refuse)?);
    }
    Ok(chosen)
}
