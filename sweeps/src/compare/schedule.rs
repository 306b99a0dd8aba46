//! The order of a comparison's searches, and when it stops.

use super::ComparisonSummary;
use super::record::{Run, Sample};
use crate::Error;
use crate::rig::{Executor, FORMAT, Fault, Record, Rows, round_order};

/// About how long each engine searches in a sitting. A process has its own luck, so there must be
/// many; but starting one takes time too.
const SEARCHING_PER_SITTING_MS: u32 = 250;
const MOST_POSITIONS_PER_SITTING: usize = 25;
/// An interval from fewer can be narrow by chance, and stopping on it would make it wrong.
const SITTINGS_BEFORE_STOPPING: u32 = 8;
/// For the same reason, the interval must be a little narrower than was asked for.
const STOPPING_SHARE: f64 = 0.9;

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
    engines: &mut impl Executor<Sample = Sample>,
    report: &mut dyn FnMut(&ComparisonSummary, f64),
) -> Result<(), Error> {
    let (goal, earlier_seconds) = (run.method.goal, run.seconds);
    let mut sitting = samples.all().iter().map(|sample| sample.sitting).max().unwrap_or(0);
    loop {
        run.seconds = earlier_seconds + engines.elapsed().as_secs_f64();
        let summary = run.summarise(samples.all());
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
        sit(run, sitting, deadline, samples, engines)?;
    }
}

fn sit(
    run: &mut Run,
    sitting: u32,
    deadline_seconds: f64,
    samples: &mut impl Samples,
    engines: &mut impl Executor<Sample = Sample>,
) -> Result<(), Error> {
    let rivals: Vec<u32> = (1..run.engines.len() as u32).collect();
    let count = run.method.positions.len();
    let taken = count.min(MOST_POSITIONS_PER_SITTING);
    let positions = (0..taken).map(|index| ((sitting as usize - 1) * taken + index) % count);
    let rounds = (SEARCHING_PER_SITTING_MS / (taken as u32 * run.method.movetime_ms)).max(1);
    let steps = (1..=rounds).flat_map(|round| positions.clone().map(move |it| (round, it)));
    let mut are_running = false;
    for (step, (round, position)) in steps.enumerate() {
        if engines.elapsed().as_secs_f64() >= deadline_seconds {
            break;
        }
        let order = round_order(Some(0), &rivals, sitting as usize + step);
        let searched = loop {
            match search_round(engines, &order, position, are_running) {
                Ok(searched) => break searched,
                Err((_, Fault::Suspended)) => run.suspensions += 1,
                Err((_, Fault::Interrupted)) => return Err(Error::Interrupted),
                Err((_, Fault::Fatal(error))) => return Err(error),
                Err((engine, Fault::Failed(cause) | Fault::Skipped(cause))) => {
                    let name = run.engines[engine as usize].name.clone();
                    return Err(Error::Unmeasurable { name, cause });
                }
            }
            // One of them may have seemed to hang while the lab was stopped.
            are_running = false;
        };
        are_running = true;
        for (engine, sample) in order.iter().zip(searched) {
            let (engine, position) = (engine + 1, position as u32 + 1);
            samples.add(&Sample { format: FORMAT, engine, sitting, round, position, ..sample })?;
        }
    }
    Ok(())
}

/// One search of each engine, in `order`. A fault comes with the engine that met it.
fn search_round(
    engines: &mut impl Executor<Sample = Sample>,
    order: &[u32],
    position: usize,
    are_running: bool,
) -> Result<Vec<Sample>, (u32, Fault)> {
    if !are_running {
        order.iter().for_each(|&engine| engines.shut_down(engine));
        for &engine in order {
            engines.launch(engine).map_err(|fault| (engine, fault))?;
        }
    }
    let search = |&engine| engines.search(engine, position).map_err(|fault| (engine, fault));
    order.iter().map(search).collect()
}
