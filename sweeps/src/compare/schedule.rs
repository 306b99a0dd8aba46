//! The order of a comparison's searches, and when it stops.

use super::record::{Run, Sample};
use super::{ComparisonSummary, Method};
use crate::Error;
use crate::rig::{Executor, FORMAT, Fault, Record, Rows, round_order};

/// About how long each engine searches in a sitting. A process has its own luck, so there must be
/// many; but starting one takes time too.
const SEARCHING_PER_SITTING_MS: u32 = 250;
const MOST_POSITIONS_PER_SITTING: usize = 25;
/// A sitting ends early rather than leave no time for this many.
pub(super) const SITTINGS_TO_MAKE_TIME_FOR: f64 = 12.0;
/// With fewer, a process's luck cannot be judged. Each has a round, even when the time is up.
const FEWEST_SITTINGS: u32 = 3;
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
        let is_precise = summary.margin().is_some_and(|it| it <= goal.precision * STOPPING_SHARE)
            && rounds_done(run, samples) >= run.method.positions.len();
        let has_time = sitting < FEWEST_SITTINGS || run.seconds < goal.max_seconds;
        // Engines that never give a usable search would only use up the time.
        let is_hopeless = summary.engines.iter().any(|engine| engine.ratio.is_none());
        if !has_time || sitting >= SITTINGS_BEFORE_STOPPING && (is_precise || is_hopeless) {
            run.finished = true;
            return Ok(());
        }
        sitting += 1;
        sit(run, sitting, goal.max_seconds - earlier_seconds, samples, engines)?;
    }
}

fn rounds_done(run: &Run, samples: &impl Samples) -> usize {
    samples.all().len() / run.engines.len()
}

/// The positions of a sitting, each with the round in which it comes. Multiples of the golden ratio,
/// modulo 1, put neighbours far apart, so any few of them span the list.
fn steps(method: &Method, rounds_done: usize) -> impl Iterator<Item = (u32, usize)> + use<> {
    let mut order = Vec::from_iter(0..method.positions.len());
    order.sort_by_key(|&index| (index as u32).wrapping_mul(0x9e37_79b9));
    let taken = order.len().min(MOST_POSITIONS_PER_SITTING);
    // At the same work, a second search of a position might find its answer in the table.
    let rounds = method.movetime_ms.map_or(1, |ms| SEARCHING_PER_SITTING_MS / (taken as u32 * ms));
    let numbers = (1..=rounds.max(1)).flat_map(move |round| std::iter::repeat_n(round, taken));
    let start = rounds_done % order.len();
    numbers.zip(order.into_iter().cycle().skip(start))
}

fn sit(
    run: &mut Run,
    sitting: u32,
    deadline_seconds: f64,
    samples: &mut impl Samples,
    engines: &mut impl Executor<Sample = Sample>,
) -> Result<(), Error> {
    let rivals: Vec<u32> = (1..run.engines.len() as u32).collect();
    let (mut are_running, began) = (false, engines.elapsed().as_secs_f64());
    let mut length = run.method.goal.max_seconds / SITTINGS_TO_MAKE_TIME_FOR;
    for (step, (round, position)) in steps(&run.method, rounds_done(run, samples)).enumerate() {
        let now = engines.elapsed().as_secs_f64();
        if step == 1 {
            // Engines that are slow to start must not spend most of the run on that.
            length = length.max(2.0 * (now - began));
        }
        if step > 0 && now >= deadline_seconds.min(began + length) {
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
