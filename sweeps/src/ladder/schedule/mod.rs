//! The order of a sweep's work, and what happens when a piece of it fails.

#[cfg(test)]
pub(crate) mod fake;
mod memory;
mod seating;
mod sittings;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::Path;

use processes::Build;

use super::analysis::is_late;
use crate::rig::{Executor, FORMAT, Fault, Folder, round_order};
use crate::{Duel, Error, Gap, GapCause, Goal, Method, Run, Sample, SweepSummary};
use memory::MemoryModel;
use sittings::Sitting;

/// A count may have one late search repeated, and one more for every so many of its searches.
const SEARCHES_PER_SECOND_CHANCE: usize = 25;
/// What starting engines and reading `/proc` add to the time of a search, for planning.
const USUAL_OVERHEAD: f64 = 1.15;

/// News from a running sweep.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// The searches begin. An earlier run has settled `done` of them.
    Started {
        /// Searches that need not be run again.
        done: u64,
        /// All searches, or about as many as the time allows.
        total: u64,
    },
    /// A search was saved.
    Searched {
        /// Searches saved so far.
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

/// An executor whose engines are numbered by their thread counts.
pub(super) trait Ladder: Executor<Sample = Sample> {
    /// The lowest and the highest count that the engine advertises.
    fn offered_threads(&self) -> (u32, u32);

    /// Every file of the engine that has been seen to run.
    fn build(&self) -> Build;

    /// Why a column of the samples stays empty.
    fn unavailable(&self) -> BTreeMap<String, String>;

    /// Plays or resumes a match in `folder`, and reports the number of games finished.
    fn duel(
        &mut self,
        rival: u32,
        pick: u32,
        folder: &Path,
        on_game: &mut dyn FnMut(u32),
    ) -> Result<Duel, Fault>;
}

struct Schedule<'a> {
    folder: Folder<Run>,
    method: Method,
    executor: &'a mut dyn Ladder,
    memory: MemoryModel,
    /// The counts that have an engine, the oldest first.
    running: Vec<u32>,
    /// The time of the searches that an earlier run saved.
    earlier_seconds: f64,
    planned_searches: u64,
    report: &'a mut dyn FnMut(Event),
}

/// Does whatever is left to do in `folder`. After an interrupt the summary is not `finished`.
pub(super) fn run(
    folder: Folder<Run>,
    executor: &mut dyn Ladder,
    memory_cap_mib: u64,
    report: &mut dyn FnMut(Event),
) -> Result<SweepSummary, Error> {
    let mut memory = MemoryModel::new(memory_cap_mib);
    for sample in &folder.samples.all {
        sample.memory_mib.inspect(|&mib| memory.observe(sample.threads, mib));
    }
    let earlier_ms: f64 = folder.samples.all.iter().map(|sample| sample.elapsed_ms).sum();
    let mut schedule = Schedule {
        method: folder.run.method.clone(),
        folder,
        executor,
        memory,
        running: Vec::new(),
        earlier_seconds: earlier_ms / 1000.0 * USUAL_OVERHEAD,
        planned_searches: 0,
        report,
    };
    match schedule.measure().and_then(|()| schedule.confirm()) {
        Ok(()) => schedule.folder.run.finished = true,
        Err(Fault::Interrupted | Fault::Suspended) => {}
        Err(Fault::Failed(cause) | Fault::Skipped(cause)) => return Err(Error::Confirm(cause)),
        Err(Fault::Fatal(error)) => return Err(error),
    }
    schedule.folder.save()
}

impl Schedule<'_> {
    fn measure(&mut self) -> Result<(), Fault> {
        let planned = sittings::planned(&self.method);
        let seats: usize = planned.iter().map(|sitting| self.members(sitting).len()).sum();
        let goal = self.method.goal.filter(|_| self.method.threads.len() > 1);
        let affordable = goal.map_or(0.0, |goal| goal.max_seconds / self.seconds_per_search());
        self.planned_searches =
            ((seats * self.method.positions.len()) as u64).max(affordable as u64);
        let (done, total) = (self.done(), self.planned_searches);
        (self.report)(Event::Started { done, total });
        planned.iter().try_for_each(|sitting| self.sit(sitting))?;
        goal.map_or(Ok(()), |goal| self.refine(goal, planned.len() as u32))
    }

    /// Adds sittings for the counts whose intervals are widest, until `goal` is met.
    fn refine(&mut self, goal: Goal, planned_sittings: u32) -> Result<(), Fault> {
        let saved = self.folder.samples.all.iter().map(|sample| sample.repeat);
        let (mut pace, positions) = (self.seconds_per_search(), self.method.positions.len() as f64);
        for number in saved.fold(planned_sittings, u32::max).saturating_add(1)..u32::MAX {
            let summary = self.folder.save()?;
            let began = self.executor.elapsed().as_secs_f64();
            let seconds_left = goal.max_seconds - self.earlier_seconds - began;
            let most = (seconds_left / (pace * positions) - 1.0) as usize;
            let can_run = |threads| !self.gave_up(threads);
            let rivals = sittings::least_precise(&summary, goal.precision, most, can_run);
            // Games that have been played were played for the pick as it stands.
            if rivals.is_empty() || !summary.duels.is_empty() {
                break;
            }
            let searches = (rivals.len() + 1) as f64 * positions;
            self.sit(&Sitting { number, rivals })?;
            pace = pace.max((self.executor.elapsed().as_secs_f64() - began) / searches);
        }
        Ok(())
    }

    /// Runs whatever searches of `sitting` are still due.
    fn sit(&mut self, sitting: &Sitting) -> Result<(), Fault> {
        let before = (self.folder.samples.all.len(), self.folder.run.gaps.len());
        let searched = self.search_all(sitting);
        self.running.drain(..).for_each(|threads| self.executor.shut_down(threads));
        if before != (self.folder.samples.all.len(), self.folder.run.gaps.len()) {
            self.folder.run.build = self.executor.build();
            self.note_unavailable();
            self.folder.save()?;
        }
        searched
    }

    fn search_all(&mut self, sitting: &Sitting) -> Result<(), Fault> {
        let positions = 1..=self.method.positions.len() as u32;
        // All start first, so that no start comes between the searches of a round.
        for threads in self.members(sitting) {
            if positions.clone().any(|position| self.is_due((threads, sitting.number, position))) {
                self.attempt(threads, |schedule| schedule.seat(threads))?;
            }
        }
        for position in positions.clone() {
            let members = self.members(sitting);
            let (baseline, rivals) = members.split_at(members.len().min(1));
            let round = (sitting.number * positions.end() + position) as usize;
            for threads in round_order(baseline.first().copied(), rivals, round) {
                let key = (threads, sitting.number, position);
                while self.is_due(key) {
                    self.attempt(threads, |schedule| schedule.search(key))?;
                }
            }
        }
        Ok(())
    }

    /// The baseline, which is the smallest count that still runs, and then the rivals.
    fn members(&self, sitting: &Sitting) -> Vec<u32> {
        let can_run = |threads: &&u32| !self.gave_up(**threads);
        let baseline = self.method.threads.iter().find(can_run).filter(|_| self.method.paired);
        let mut members: Vec<u32> =
            baseline.into_iter().chain(sitting.rivals.iter().filter(can_run)).copied().collect();
        members.dedup();
        members
    }

    /// Whether the search has not been run, or was late and deserves a second chance. One stall of
    /// the machine must not decide the pick, while an engine that is often late runs out of chances.
    fn is_due(&self, key: (u32, u32, u32)) -> bool {
        let own = || self.folder.samples.all.iter().filter(|sample| sample.threads == key.0);
        let tries: Vec<&Sample> = own().filter(|sample| sample.key() == key).collect();
        let has_a_chance = || {
            let late = own().filter(|sample| is_late(sample, &self.method)).count();
            late <= 1 + own().count() / SEARCHES_PER_SECOND_CHANCE
        };
        match tries[..] {
            _ if self.gave_up(key.0) => false,
            [] => true,
            [only] => is_late(only, &self.method) && has_a_chance(),
            _ => false,
        }
    }

    /// Runs a `step` of one count. Its failure ends that count, and not the sweep.
    fn attempt(
        &mut self,
        threads: u32,
        step: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let Err(fault) = step(self) else { return Ok(()) };
        self.shut_down(threads);
        match fault {
            Fault::Skipped(why) => self.give_up(threads, GapCause::Skipped, why),
            Fault::Failed(why) => self.give_up(threads, GapCause::Failed, why),
            Fault::Suspended => self.folder.run.suspensions += 1,
            Fault::Interrupted | Fault::Fatal(_) => return Err(fault),
        }
        Ok(())
    }

    fn search(&mut self, (threads, repeat, position): (u32, u32, u32)) -> Result<(), Fault> {
        self.seat(threads)?;
        let measured = self.executor.search(threads, position as usize - 1)?;
        let sample = Sample { format: FORMAT, threads, repeat, position, ..measured };
        sample.memory_mib.inspect(|&mib| self.memory.observe(threads, mib));
        self.folder.samples.add(&sample).map_err(Error::from)?;
        let done = self.done();
        (self.report)(Event::Searched { done, sample: &sample });
        Ok(())
    }

    /// Plays the pick against each rival that has not met it yet.
    fn confirm(&mut self) -> Result<(), Fault> {
        let summary = self.folder.save()?;
        let played = summary.duels.first().map(|duel| duel.against_threads);
        let pick = played.or(summary.recommended_threads);
        let Some(pick) = pick.filter(|_| self.method.confirm_games > 0) else { return Ok(()) };
        for rival in summary.rivals(pick) {
            let playable = summary.point(rival).is_some_and(sittings::ran_as_asked);
            let met = summary.duels.iter().any(|duel| duel.threads == rival);
            if met || !playable || !self.memory.has_room(&[rival, pick], 0.0) {
                continue;
            }
            let name = format!("confirm-{rival}-vs-{pick}");
            let on_game = &mut |games| (self.report)(Event::Played { rival, pick, games });
            let folder = self.folder.claim.path().join(&name);
            let duel = self.executor.duel(rival, pick, &folder, on_game)?;
            self.folder.run.duels.push(Duel { folder: name, ..duel });
            self.folder.save()?;
        }
        Ok(())
    }

    /// A column that has values is available, if from another source than the one that failed.
    fn note_unavailable(&mut self) {
        let unavailable = &mut self.folder.run.unavailable;
        unavailable.extend(self.executor.unavailable());
        if self.folder.samples.all.iter().any(|sample| sample.context_switches.is_some()) {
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

    fn seconds_per_search(&self) -> f64 {
        f64::from(self.method.movetime_ms) / 1000.0 * USUAL_OVERHEAD
    }

    fn done(&self) -> u64 {
        (self.folder.samples.all.len() as u64).min(self.planned_searches)
    }
}
