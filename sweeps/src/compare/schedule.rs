//! The order of a comparison's searches, when it stops, and its folder.

use std::path::Path;
use std::time::Duration;

use store::RunFolder;

use super::analysis::summarise;
use super::record::{KIND, Run, Sample};
use super::{ComparisonSummary, Contender};
use crate::Error;
use crate::record::rows::Rows;
use crate::record::{FORMAT, RUN_FILE, SUMMARY_FILE, layout};
use crate::schedule::round_order;

/// About how long each engine searches in a sitting. A process has its own luck, so there must be
/// many; but starting one takes time too.
const SEARCHING_PER_SITTING_MS: u32 = 250;
const MOST_POSITIONS_PER_SITTING: usize = 25;
/// An interval from fewer can be narrow by chance, and stopping on it would make it wrong.
const SITTINGS_BEFORE_STOPPING: u32 = 8;
/// For the same reason, the interval must be a little narrower than was asked for.
const STOPPING_SHARE: f64 = 0.9;

/// What the schedule needs of the engines, so that it can be tested without any.
pub(super) trait Engines {
    /// Gives each engine a new process, in this order.
    fn start_afresh(&mut self, order: &[usize]) -> Result<(), Error>;
    /// Times one search. The caller labels the sample.
    fn search(&mut self, engine: usize, position: usize) -> Result<Sample, Error>;
    /// False if the lab was suspended since the last call.
    fn step_was_undisturbed(&mut self) -> bool;
    /// How long the comparison has been running.
    fn elapsed(&self) -> Duration;
}

/// Where the samples go.
pub(super) trait Samples {
    fn all(&self) -> &[Sample];
    fn add(&mut self, sample: &Sample) -> Result<(), store::Error>;
}

impl Samples for Rows<Sample> {
    fn all(&self) -> &[Sample] {
        &self.all
    }

    fn add(&mut self, sample: &Sample) -> Result<(), store::Error> {
        Rows::add(self, sample)
    }
}

/// Adds sittings until the goal is met. The rule looks at the intervals' widths and never at the
/// ratios, so stopping early favours no answer.
pub(super) fn run(
    run: &mut Run,
    samples: &mut impl Samples,
    engines: &mut impl Engines,
    report: &mut dyn FnMut(&ComparisonSummary, f64),
) -> Result<(), Error> {
    let (goal, earlier_seconds) = (run.method.goal, run.seconds);
    let mut sitting = samples.all().iter().map(|sample| sample.sitting).max().unwrap_or(0);
    loop {
        run.seconds = earlier_seconds + engines.elapsed().as_secs_f64();
        let summary = summarise(run, samples.all());
        report(&summary, run.seconds);
        let is_precise = summary.margin().is_some_and(|it| it <= goal.precision * STOPPING_SHARE);
        let has_time = sitting == 0 || run.seconds < goal.max_seconds;
        // Engines that never give a usable search would only use up the time.
        let is_hopeless = summary.engines.iter().any(|engine| engine.ratio.is_none());
        if !has_time || sitting >= SITTINGS_BEFORE_STOPPING && (is_precise || is_hopeless) {
            run.finished = true;
            return Ok(());
        }
        sitting += 1;
        let deadline = if sitting > 1 { goal.max_seconds - earlier_seconds } else { f64::INFINITY };
        match (sit(run, sitting, deadline, samples, engines), engines.step_was_undisturbed()) {
            // An engine may seem to have hung while the lab was stopped.
            (Err(Error::Unmeasurable { .. }), false) => run.suspensions += 1,
            (ending, _) => ending?,
        }
    }
}

fn sit(
    run: &mut Run,
    sitting: u32,
    deadline_seconds: f64,
    samples: &mut impl Samples,
    engines: &mut impl Engines,
) -> Result<(), Error> {
    let rivals: Vec<usize> = (1..run.engines.len()).collect();
    let count = run.method.positions.len();
    let taken = count.min(MOST_POSITIONS_PER_SITTING);
    let positions = (0..taken).map(|index| ((sitting as usize - 1) * taken + index) % count);
    let rounds = (SEARCHING_PER_SITTING_MS / (taken as u32 * run.method.movetime_ms)).max(1);
    let steps = (1..=rounds).flat_map(|round| positions.clone().map(move |it| (round, it)));
    engines.start_afresh(&round_order(Some(0), &rivals, sitting as usize))?;
    for (step, (round, position)) in steps.enumerate() {
        if engines.elapsed().as_secs_f64() >= deadline_seconds {
            break;
        }
        let order = round_order(Some(0), &rivals, sitting as usize + step);
        let searched = loop {
            let search = |&engine: &usize| {
                let sample = engines.search(engine, position)?;
                let (engine, position) = (engine as u32 + 1, position as u32 + 1);
                Ok(Sample { format: FORMAT, engine, sitting, round, position, ..sample })
            };
            let searched = order.iter().map(search).collect::<Result<Vec<_>, Error>>()?;
            if engines.step_was_undisturbed() {
                break searched;
            }
            run.suspensions += 1;
        };
        searched.iter().try_for_each(|sample| samples.add(sample))?;
    }
    Ok(())
}

pub(super) struct Folder {
    claim: RunFolder,
    pub run: Run,
    pub samples: Rows<Sample>,
}

impl Folder {
    /// Starts the comparison `wanted` in `path`, or resumes it there.
    pub fn open(path: &Path, wanted: &Run) -> Result<Self, Error> {
        let claim = RunFolder::claim(path, layout(KIND))?;
        let mut run = wanted.clone();
        if claim.holds_run() {
            run = Run::load(path)?;
            if run.finished {
                claim.require_fresh()?;
            }
            claim.require_same(difference(&run, wanted))?;
            run.method = wanted.method.clone();
        }
        store::write_json(&path.join(RUN_FILE), &run)?;
        let folder = Self { claim, run, samples: Rows::open(path)? };
        folder.save()?;
        Ok(folder)
    }

    /// The summary goes first: a run is marked finished only once all its files are.
    pub fn save(&self) -> Result<ComparisonSummary, Error> {
        let summary = summarise(&self.run, &self.samples.all);
        store::write_json(&self.claim.path().join(SUMMARY_FILE), &summary)?;
        store::write_json(&self.claim.path().join(RUN_FILE), &self.run)?;
        Ok(summary)
    }
}

/// The first thing for which the samples of the two would not be comparable.
fn difference(saved: &Run, wanted: &Run) -> Option<&'static str> {
    let (old, new) = (&saved.method, &wanted.method);
    let is_same = |(old, new): (&Contender, &Contender)| {
        (&old.engine, old.watched) == (&new.engine, new.watched)
            && old.build.clone().merge(&new.build).is_ok()
    };
    let same_engines = saved.engines.len() == wanted.engines.len()
        && saved.engines.iter().zip(&wanted.engines).all(is_same);
    let differences = [
        ("processor", saved.machine.processor != wanted.machine.processor),
        ("engines, their builds or their options", !same_engines),
        ("--core", (&old.cores, old.pinned) != (&new.cores, new.pinned)),
        ("--movetime", old.movetime_ms != new.movetime_ms),
        ("--positions", old.positions != new.positions),
    ];
    differences.into_iter().find(|&(_, differs)| differs).map(|(difference, _)| difference)
}
