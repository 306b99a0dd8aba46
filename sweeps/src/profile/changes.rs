//! Which functions cost more or less than in the first engine.
//!
//! A process has its own luck, such as where its memory lies. So each fresh start of the engines
//! gives one difference for each function, and the intervals come from how those vary.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use stats::{Contrast, Contrasts, Estimate, Finding, Mean, Verdict, text};

use super::naming::brief;
use super::record::Sitting;
use super::tally::{Cost, Detail, Tally, Unit};

/// Stands among the functions for the time in which no thread was ready to run.
const WAITING: &str = "[waiting]";
/// Stands among the functions for all of them together, with the waiting.
pub const WHOLE_SEARCH: &str = "[whole search]";
/// A function below this share of every engine is not tested, and a smaller change is not named.
/// Each test that is left out makes the others sharper.
const LEAST_SHARE: f64 = 0.005;
const FEWEST_STARTS: usize = 3;
/// To say that nothing changed by more than this would say nothing.
const LOOSEST_BOUND: f64 = 0.25;

/// How a function's cost differs from its cost in the first engine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The function.
    pub name: String,
    /// The engine in which it differs.
    pub engine: String,
    /// Its own cost in the first engine.
    pub before: f64,
    /// How much more it costs in this one.
    pub difference: Estimate,
    /// The same, as a percentage of the first engine's whole cost.
    pub percent_of_run: Estimate,
    /// Whether it survives the number of functions and engines that were compared.
    pub is_clear: bool,
}

/// What is compared with the first engine: a function of another, or else all of that engine.
type Subject<'a> = (usize, Option<&'a str>);

/// What the engines' comparison found. Each list has the largest first.
#[derive(Default)]
pub(super) struct Judged {
    pub finding: Finding,
    /// All that were tested.
    pub differences: Vec<Change>,
    /// The functions whose difference is clear.
    pub changes: Vec<Change>,
}

impl From<Finding> for Judged {
    fn from(finding: Finding) -> Self {
        Self { finding, ..Self::default() }
    }
}

/// One start of every engine, as far as all of them got.
struct Start<'a>(Vec<(Tally<'a>, Cost)>);

pub(super) fn judge(sittings: &[Sitting], names: &[String], unit: Unit, detail: Detail) -> Judged {
    let starts = starts(sittings, names.len(), unit, detail);
    let too_few = |result: &str| {
        let starts = text::count(starts.len(), "start");
        Finding::inconclusive(format!(
            "With {starts} of each engine, {result}; give a longer --max-time"
        ))
    };
    let usual = |function: Option<&str>| mean_of(&starts, |start| start.cost((0, function)));
    let whole = usual(None);
    let tested = subjects(&starts, names.len()).into_iter().map(|it| (it, difference(&starts, it)));
    let is_telling = starts.len() >= FEWEST_STARTS && whole > 0.0;
    let Some(mut contrasts) = is_telling.then(|| Contrasts::judge(tested)).flatten() else {
        return too_few("the data cannot say what changed").into();
    };
    contrasts.0.sort_by(|a, b| b.mean.value.abs().total_cmp(&a.mean.value.abs()));

    let real: BTreeSet<Subject> = contrasts.real().map(|it| it.subject).collect();
    let change = |&Contrast { subject: (engine, function), mean, .. }: &Contrast<Subject>| Change {
        name: function.unwrap_or(WHOLE_SEARCH).to_owned(),
        engine: names[engine].clone(),
        before: usual(function),
        difference: mean.estimate(|cost| cost),
        percent_of_run: mean.estimate(|cost| 100.0 * cost / whole),
        is_clear: real.contains(&(engine, function)) && mean.value.abs() >= LEAST_SHARE * whole,
    };
    let differences: Vec<Change> = contrasts.0.iter().map(change).collect();
    let clear = differences.iter().filter(|it| it.is_clear).cloned();
    let (wholes, changes): (Vec<_>, Vec<_>) = clear.partition(|it| it.name == WHOLE_SEARCH);

    let functions = contrasts.0.iter().filter(|it| it.subject.1.is_some());
    let bound = functions.map(|it| it.range.high.max(-it.range.low) / whole).fold(0.0, f64::max);
    let finding = match headline(changes.first(), &wholes, &names[0], unit) {
        Some(headline) => Finding::new(Verdict::Differs, headline),
        None if bound > LOOSEST_BOUND => too_few("even a large change could hide"),
        None => {
            let bound = stats::percent(bound.max(LEAST_SHARE).ln_1p());
            let headline = format!(
                "Nothing clearly changed: no function differs by more than {bound} of the run"
            );
            Finding::new(Verdict::NoClearDifference, headline)
        }
    };
    Judged { finding, differences, changes }
}

/// From the largest clear change of a function, and the clear changes of whole searches.
fn headline(top: Option<&Change>, wholes: &[Change], first: &str, unit: Unit) -> Option<String> {
    let between =
        |it: &Change| format!("in {} than in {}", text::name(&it.engine), text::name(first));
    let as_share = |it: &Change| {
        let percent = it.percent_of_run.mean;
        more_or_less(percent, text::significant(percent.abs(), 2) + "%")
    };
    let Some(top) = top else {
        let whole = wholes.first()?;
        return Some(format!(
            "No single function clearly changed, but the whole search takes {} {}",
            as_share(whole),
            between(whole)
        ));
    };
    let cost = top.difference.mean;
    let size = format!("{} {}", text::significant(cost.abs(), 3), unit.words());
    let whole = wholes.iter().find(|it| it.engine == top.engine);
    Some(format!(
        "{} changed most: it takes {} {}{}",
        brief(&top.name),
        more_or_less(cost, size),
        between(top),
        whole.map(|it| format!(", and the whole search {}", as_share(it))).unwrap_or_default()
    ))
}

fn more_or_less(difference: f64, size: String) -> String {
    size + if difference > 0.0 { " more" } else { " less" }
}

fn starts(sittings: &[Sitting], engines: usize, unit: Unit, detail: Detail) -> Vec<Start<'_>> {
    let mut by_number = BTreeMap::<u32, BTreeMap<usize, &Sitting>>::new();
    for sitting in sittings {
        by_number.entry(sitting.number).or_default().insert(sitting.engine, sitting);
    }
    let whole = by_number.into_values().filter(|together| together.len() == engines);
    let starts = whole.filter_map(|together| {
        let ended = |it: &&Sitting| it.searches.iter().take_while(|it| it.times.is_some()).count();
        let rounds = together.values().map(ended).min()?;
        let tallies =
            together.into_values().map(|it| Tally::of([(it, &it.searches[..rounds])], detail));
        let costed = tallies.map(|tally| tally.cost(unit).map(|cost| (tally, cost)));
        Some(Start(costed.collect::<Option<_>>()?))
    });
    starts.filter(|start| start.0.iter().all(|(tally, _)| tally.samples > 0)).collect()
}

fn subjects<'a>(starts: &[Start<'a>], engines: usize) -> Vec<Subject<'a>> {
    let seen = starts.iter().flat_map(|start| &start.0).flat_map(|(tally, _)| tally.own.keys());
    let seen: BTreeSet<&str> = seen.copied().chain([WAITING]).collect();
    let matters = |(engine, function): Subject| {
        let cost = |function| mean_of(starts, |start| start.cost((engine, function)));
        cost(function) >= LEAST_SHARE * cost(None)
    };
    let functions = || seen.iter().copied().map(Some).chain([None]);
    let all = (1..engines).flat_map(|engine| functions().map(move |function| (engine, function)));
    all.filter(|&(engine, function)| matters((engine, function)) || matters((0, function)))
        .collect()
}

fn difference(starts: &[Start], subject: Subject) -> Mean {
    let first = (0, subject.1);
    let differences: Vec<f64> = starts.iter().map(|it| it.cost(subject) - it.cost(first)).collect();
    let mean = Mean::of(&differences).unwrap_or(Mean::EXACTLY_ZERO);
    // A few starts can agree by chance, but never better than their samples allow.
    let variance =
        mean_of(starts, |it| it.sampling_variance(subject) + it.sampling_variance(first));
    Mean { error: mean.error.max((variance / starts.len() as f64).sqrt()), ..mean }
}

fn mean_of(starts: &[Start], value: impl Fn(&Start) -> f64) -> f64 {
    starts.iter().map(value).sum::<f64>() / starts.len() as f64
}

impl Start<'_> {
    fn cost(&self, (engine, function): Subject) -> f64 {
        let (tally, cost) = &self.0[engine];
        match function {
            None => cost.whole(),
            Some(WAITING) => cost.waiting,
            Some(name) => cost.running * tally.own_share(name),
        }
    }

    fn sampling_variance(&self, (engine, function): Subject) -> f64 {
        let (tally, cost) = &self.0[engine];
        let share = function.map_or(0.0, |name| tally.own_share(name));
        cost.running.powi(2) * share * (1.0 - share) / tally.independent_samples()
    }
}

#[cfg(test)]
mod tests;
