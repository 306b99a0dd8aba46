//! The order of a sweep's work, and what happens when a piece of it fails.

mod executor;
#[cfg(test)]
pub(crate) mod fake;
mod folder;
mod memory;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use crate::record::FORMAT;
use crate::{Error, Gap, GapCause, Method, Sample, Summary, VetoCause};
pub(crate) use executor::{Executor, Fault};
pub(crate) use folder::Folder;
use memory::{MemoryModel, Outlook};

/// News from a running sweep.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// The searches begin. An earlier run has settled `done` of them.
    Started {
        /// Searches that need not be run again.
        done: u64,
        /// All searches.
        total: u64,
    },
    /// A search was saved.
    Searched {
        /// Searches saved or given up so far.
        done: u64,
        /// The search.
        sample: &'a Sample,
    },
    /// A count was skipped or failed.
    GaveUp(&'a Gap),
    /// A match of `--confirm` has `games` finished games.
    Played {
        /// The rival count.
        rival: u32,
        /// The pick.
        pick: u32,
        /// Games finished.
        games: u32,
    },
}

/// Why a visit to a count, or the whole sweep, ends early.
enum Stop {
    Fault(Fault),
    Error(Error),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

struct Schedule<'a> {
    folder: Folder,
    method: Method,
    executor: &'a mut dyn Executor,
    memory: MemoryModel,
    /// The count, repeat and position of each saved search.
    searched: BTreeSet<(u32, u32, u32)>,
    report: &'a mut dyn FnMut(Event),
}

/// Does whatever is left to do in `folder`. After an interrupt the summary is not `finished`.
pub(crate) fn run(
    folder: Folder,
    executor: &mut dyn Executor,
    memory_cap_mib: u64,
    report: &mut dyn FnMut(Event),
) -> Result<Summary, Error> {
    let mut memory = MemoryModel::new(memory_cap_mib);
    for sample in &folder.samples {
        sample.memory_mib.inspect(|&mib| memory.observe(sample.threads, mib));
    }
    let searched = folder.samples.iter().map(|s| (s.threads, s.repeat, s.position)).collect();
    let method = folder.run.method.clone();
    let mut schedule = Schedule { folder, method, executor, memory, searched, report };
    match schedule.measure().and_then(|()| schedule.confirm()) {
        Ok(()) => schedule.folder.run.finished = true,
        Err(Stop::Fault(Fault::Interrupted)) => {}
        Err(Stop::Fault(Fault::Failed(cause) | Fault::Skipped(cause))) => {
            return Err(Error::Confirm(cause));
        }
        Err(Stop::Error(error)) => return Err(error),
    }
    schedule.folder.save()
}

/// Every (repeat, count) in running order. The first pass ascends, so that memory can be
/// projected; each later one starts at another count, so that drift favours none. Later passes also
/// leap about the ladder: a fast spell that lifted neighbouring counts would look like a real hump.
fn visits(method: &Method) -> Vec<(u32, u32)> {
    // Multiples of the golden ratio, modulo 1, put neighbours far apart.
    let mut scattered: Vec<(u32, u32)> = (0..).zip(method.threads.iter().copied()).collect();
    scattered.sort_by_key(|(rung, _)| rung.wrapping_mul(0x9e37_79b9));
    let scattered: Vec<u32> = scattered.into_iter().map(|(_, threads)| threads).collect();
    let pass = |repeat: u32| {
        let mut counts = if repeat == 1 { method.threads.clone() } else { scattered.clone() };
        let shift = (repeat as usize - 1) * counts.len() / method.repeats as usize;
        counts.rotate_left(shift);
        counts.into_iter().map(move |threads| (repeat, threads))
    };
    (1..=method.repeats).flat_map(pass).collect()
}

impl Schedule<'_> {
    fn measure(&mut self) -> Result<(), Stop> {
        let total = self.searches_per_count() * self.method.threads.len() as u64;
        let done = self.done();
        (self.report)(Event::Started { done, total });
        for (repeat, threads) in visits(&self.method) {
            let positions: Vec<u32> = (1..=self.method.positions.len() as u32)
                .filter(|&position| !self.searched.contains(&(threads, repeat, position)))
                .collect();
            if positions.is_empty() || self.gave_up(threads) {
                continue;
            }
            let visit = self.visit(threads, repeat, &positions);
            self.executor.shut_down();
            self.note_unavailable();
            match visit {
                Err(Stop::Fault(Fault::Skipped(why))) => {
                    self.give_up(threads, GapCause::Skipped, why)
                }
                Err(Stop::Fault(Fault::Failed(why))) => {
                    self.give_up(threads, GapCause::Failed, why)
                }
                other => other?,
            }
            self.folder.save()?;
        }
        Ok(())
    }

    /// Searches `positions` with one fresh engine.
    fn visit(&mut self, threads: u32, repeat: u32, positions: &[u32]) -> Result<(), Stop> {
        self.admit(threads)?;
        self.executor.launch(threads)?.inspect(|&mib| self.memory.observe(threads, mib));
        for &position in positions {
            let measured = self.executor.search(position as usize - 1)?;
            let sample = Sample { format: FORMAT, threads, repeat, position, ..measured };
            sample.memory_mib.inspect(|&mib| self.memory.observe(threads, mib));
            self.folder.add(sample.clone())?;
            self.searched.insert((threads, repeat, position));
            let done = self.done();
            (self.report)(Event::Searched { done, sample: &sample });
        }
        Ok(())
    }

    /// Refuses a count that the engine does not offer, or that would not fit in memory.
    fn admit(&mut self, threads: u32) -> Result<(), Fault> {
        let (fewest, most) = self.executor.offered_threads();
        if !(fewest..=most).contains(&threads) {
            return Err(Fault::Skipped(format!("the engine offers Threads {fewest} to {most}")));
        }
        loop {
            let probe = match self.memory.outlook(threads, fewest) {
                Outlook::Fits => return Ok(()),
                Outlook::TooLarge(reason) => return Err(Fault::Skipped(reason)),
                Outlook::Probe(probe) => probe,
            };
            let launched = self.executor.launch(probe);
            self.executor.shut_down();
            let unknown = |why: &str| {
                let probe = crate::threads(probe);
                Fault::Skipped(format!("its memory cannot be projected from {probe}: {why}"))
            };
            match launched {
                Ok(Some(mib)) => self.memory.observe(probe, mib),
                Ok(None) => return Err(unknown("/proc does not show it")),
                Err(Fault::Failed(why) | Fault::Skipped(why)) => return Err(unknown(&why)),
                Err(Fault::Interrupted) => return Err(Fault::Interrupted),
            }
        }
    }

    /// Plays the pick against each rival that has not met it yet.
    fn confirm(&mut self) -> Result<(), Stop> {
        let summary = self.folder.save()?;
        let played = summary.duels.first().map(|duel| duel.against_threads);
        let pick = played.or(summary.recommended_threads);
        let Some(pick) = pick.filter(|_| self.method.confirm_games > 0) else { return Ok(()) };
        for rival in summary.rivals(pick) {
            // A count that did not run as asked would not be the one that played.
            let unfit = [VetoCause::Failed, VetoCause::MissingThreads, VetoCause::LeftCores];
            let playable = summary
                .point(rival)
                .is_some_and(|point| point.vetoes.iter().all(|veto| !unfit.contains(&veto.cause)));
            let met = summary.duels.iter().any(|duel| duel.threads == rival);
            if met || !playable || !self.memory.fit_together([rival, pick]) {
                continue;
            }
            let name = format!("confirm-{rival}-vs-{pick}");
            let on_game = &mut |games| (self.report)(Event::Played { rival, pick, games });
            let duel = self.executor.duel(rival, pick, &self.folder.path.join(&name), on_game)?;
            self.folder.run.duels.push(crate::Duel { folder: name, ..duel });
            self.folder.save()?;
        }
        Ok(())
    }

    /// A column that has values is available, if from another source than the one that failed.
    fn note_unavailable(&mut self) {
        let unavailable = &mut self.folder.run.unavailable;
        unavailable.extend(self.executor.unavailable());
        if self.folder.samples.iter().any(|sample| sample.context_switches.is_some()) {
            unavailable.remove("context_switches");
        }
    }

    fn give_up(&mut self, threads: u32, cause: GapCause, reason: String) {
        let gap = Gap { threads, cause, reason };
        (self.report)(Event::GaveUp(&gap));
        self.folder.run.gaps.push(gap);
    }

    fn gave_up(&self, threads: u32) -> bool {
        self.folder.run.gaps.iter().any(|gap| gap.threads == threads)
    }

    fn searches_per_count(&self) -> u64 {
        u64::from(self.method.repeats) * self.method.positions.len() as u64
    }

    fn done(&self) -> u64 {
        let settled = |&threads: &u32| match self.gave_up(threads) {
            true => self.searches_per_count(),
            false => self.searched.range((threads, 0, 0)..(threads + 1, 0, 0)).count() as u64,
        };
        self.method.threads.iter().map(settled).sum()
    }
}
