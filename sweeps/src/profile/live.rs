//! Runs a plan: starts the engines again and again, and lets them take turns on the positions.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;
use std::{io, mem};

use super::code::{Frame, Images, Namer, UNTRACEABLE};
use super::folder::ProfileFolder;
use super::naming::Names;
use super::plan::Plan;
use super::record::{Naming, Sampling, Search, Sitting};
use super::sampled_seat::{SampledSeat, Searched, Started};
use super::sampler::Hits;
use super::summary::ProfileSummary;
use super::trial::{self, Setup, untraceable};
use crate::Error;
use crate::rig::{Place, Stopwatch, blame, round_order};

/// With as many, no stage's 95% interval is wider than one point either way.
const ENOUGH_FOR_STAGES: f64 = 10_000.0;
/// Engines that are compared get this many fresh starts, if they start quickly enough.
const STARTS: u32 = 24;
/// Samples are named and saved when their engine has ended, so it is ended this often.
const LONGEST_SITTING: Duration = Duration::from_secs(30);

struct Profiler {
    setup: Setup,
    max_time: Duration,
    stopwatch: Stopwatch,
    images: Images,
    namer: Namer,
    rounds: usize,
    independent_samples: f64,
}

/// An engine's searches whose samples have no names yet.
type Unnamed = Vec<(Search, Hits)>;

/// Profiles the engines, and saves all in `folder`. `progress` is told the time so far.
///
/// Once there are samples, an interrupt or an engine's failure gives an unfinished summary.
pub fn take(
    plan: &Plan,
    mut folder: Option<&mut ProfileFolder>,
    interrupt: &Arc<AtomicBool>,
    mut progress: impl FnMut(Duration),
) -> Result<ProfileSummary, Error> {
    plan.check()?;
    let place = Place::new(plan.cores.as_ref())?;
    let (machine, _aside, namer) = (place.machine(), place.step_aside()?, Namer::new());
    let (setup, mut first) = trial::try_out(plan, &place, machine, interrupt)?;
    let mut profiler = Profiler {
        setup,
        max_time: plan.max_time,
        stopwatch: Stopwatch::start(),
        images: Images::default(),
        namer,
        rounds: 0,
        independent_samples: 0.0,
    };
    let mut sittings = Vec::new();
    for number in 0.. {
        let mut searches: Vec<Unnamed> = plan.engines.iter().map(|_| Vec::new()).collect();
        let outcome = profiler.sit(number, mem::take(&mut first), &mut searches, &mut progress);
        for sitting in profiler.named(number, searches) {
            folder.iter_mut().try_for_each(|it| it.append(&profiler.setup.run, &sitting))?;
            sittings.push(sitting);
        }
        match outcome {
            Ok(()) if !profiler.is_over() => continue,
            Ok(()) => profiler.setup.run.finished = true,
            Err(error) if sittings.is_empty() => return Err(error),
            Err(Error::Interrupted) => {}
            Err(error) => profiler.setup.run.failure = Some(error.to_string()),
        }
        break;
    }
    let run = &profiler.setup.run;
    let summary = ProfileSummary::of(run, &sittings);
    folder.iter().try_for_each(|folder| folder.finish(run, &sittings, &summary))?;
    Ok(summary)
}

impl Profiler {
    /// One start of every engine. They have ended when it returns, and `searches` has what they gave.
    fn sit(
        &mut self,
        number: u32,
        started: Vec<Started>,
        searches: &mut [Unnamed],
        progress: &mut impl FnMut(Duration),
    ) -> Result<(), Error> {
        let began = self.stopwatch.elapsed();
        let mut seats = self.seat(number, started)?;
        let ready = self.stopwatch.elapsed();
        let length = match seats.len() {
            1 => LONGEST_SITTING,
            _ => (self.max_time / STARTS).min(LONGEST_SITTING).max(ready - began),
        };
        loop {
            let position = self.rounds % self.setup.positions.len();
            for engine in turn_order(seats.len(), self.rounds) {
                self.search(engine, &mut seats[engine], position, &mut searches[engine])?;
                progress(self.stopwatch.elapsed());
            }
            self.rounds += 1;
            if self.is_over() || self.stopwatch.elapsed() - ready >= length {
                return Ok(());
            }
        }
    }

    fn seat(&mut self, number: u32, started: Vec<Started>) -> Result<Vec<SampledSeat>, Error> {
        let Setup { starts, positions, settings, run, .. } = &self.setup;
        let perf = (run.method.sampler == Sampling::Perf).then_some(*settings);
        let mut started: Vec<(usize, Started)> = started.into_iter().enumerate().collect();
        if started.is_empty() {
            // The one that starts first may get the better memory.
            for engine in turn_order(starts.len(), number as usize) {
                let (spec, launch) = &starts[engine];
                let new = Started::new(spec, launch, &positions[0], perf).map_err(blame(spec))?;
                started.push((engine, new));
            }
            started.sort_by_key(|&(engine, _)| engine);
        }
        let (sampler, shares_core) = (run.method.sampler, run.machine.lab_shares_cores);
        let seat = |(engine, started): (usize, Started)| {
            let seat = started.sampled(sampler, *settings, shares_core, &mut self.images);
            seat.map_err(unsampled(&run.engines[engine].name))
        };
        started.into_iter().map(seat).collect()
    }

    /// Searches again if the lab was suspended meanwhile.
    fn search(
        &mut self,
        engine: usize,
        seat: &mut SampledSeat,
        position: usize,
        searches: &mut Unnamed,
    ) -> Result<(), Error> {
        let Setup { starts, positions, limit, run, .. } = &mut self.setup;
        let name = &run.engines[engine].name;
        self.stopwatch.step_was_undisturbed();
        let Searched { times, counts, hits } = loop {
            let searched = seat.search(&positions[position], *limit, &mut self.images);
            let searched = searched.map_err(unsampled(name))?;
            if self.stopwatch.step_was_undisturbed() || searched.times.is_err() {
                break searched;
            }
        };
        run.unavailable.extend(seat.unavailable().clone());
        let samples: u64 = hits.stacks.values().sum();
        let closed = hits.stacks.iter().filter(|(stack, _)| stack[0] == Frame::named(UNTRACEABLE));
        if closed.map(|(_, samples)| samples).sum::<u64>() > samples.max(20) * 4 / 5 {
            return Err(untraceable(name, &io::ErrorKind::PermissionDenied.into()));
        }
        self.independent_samples += (samples * samples) as f64 / hits.squared_weights.max(1) as f64;
        let search =
            Search { position, times: times.as_ref().ok().copied(), counts, ..Search::default() };
        if times.is_ok() || samples > 0 {
            searches.push((search, hits));
        }
        times.map(drop).map_err(blame(&starts[engine].0))
    }

    fn is_over(&self) -> bool {
        let is_late = self.stopwatch.elapsed() >= self.max_time;
        match self.setup.run.method.names {
            // The stages' shares are those of the whole list.
            Naming::Stages => {
                self.rounds.is_multiple_of(self.setup.positions.len())
                    && (is_late || self.independent_samples >= ENOUGH_FOR_STAGES)
            }
            Naming::Functions => is_late,
        }
    }

    fn named(&mut self, number: u32, searches: Vec<Unnamed>) -> Vec<Sitting> {
        let sitting = |(engine, searches): (usize, Unnamed)| {
            let mut names = Names::new(self.setup.run.method.names, &mut self.namer, &self.images);
            let named = |(search, hits): (Search, Hits)| Search {
                squared_weights: hits.squared_weights,
                stacks: names.stacks(hits.stacks),
                ..search
            };
            let searches = searches.into_iter().map(named).collect();
            Sitting { number, engine, searches, names: names.into_list() }
        };
        searches.into_iter().enumerate().filter(|(_, it)| !it.is_empty()).map(sitting).collect()
    }
}

fn turn_order(engines: usize, round: usize) -> Vec<usize> {
    round_order(Some(0), &Vec::from_iter(1..engines), round)
}

fn unsampled(name: &str) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Unmeasurable {
        name: name.to_owned(),
        cause: format!("it cannot be sampled: {cause}"),
    }
}
