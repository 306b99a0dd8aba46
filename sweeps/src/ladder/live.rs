//! The counts of a ladder, as real processes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use arbiter::{
    Book, EngineError, EngineSpec, Entrant, Event, Format, Launch, Limit, MatchSummary, Protocol,
    Searcher, Settings, Venue,
};
use monitor::Watch;
use processes::{Build, Change, Counters, Evidence};

use super::schedule::Ladder;
use crate::rig::{self, Executor, Fault, Place, Rig, Timekeeping, milliseconds};
use crate::{Duel, EngineInfo, Method, Plan, Sample};

/// A warm-up takes a millisecond for each thread, so that each faults its memory in, and no less.
const SHORTEST_WARM_UP_MS: u32 = 20;

pub(super) struct LiveLadder {
    pub launch: Launch,
    pub info: EngineInfo,
    plan: Plan,
    pub method: Method,
    offered_threads: (u32, u32),
    timekeeping: Timekeeping,
    rig: Rig,
    /// One set serves every running engine, as only one of them searches at a time.
    counters: Option<Counters>,
    unavailable: BTreeMap<String, String>,
}

impl LiveLadder {
    /// Starts the engine once: one that cannot run at all is an error, not a column of failures.
    pub fn examine(
        mut plan: Plan,
        method: Method,
        place: Place,
        interrupt: &Arc<AtomicBool>,
    ) -> Result<Self, EngineError> {
        let mut launch = place.launch(&plan.engine, plan.timeout, interrupt);
        // The sweep sets the count, and `tune` rewrites the saved one, which is no new build.
        launch.environment.push(("SLOPFISH_CONFIG".to_owned(), "/nonexistent".to_owned()));
        let (rig, spec) = (Rig::new(place), &plan.engine);
        let engine = Searcher::start(spec, &launch)?;
        let (option, (fewest, most)) =
            rig::threads_option(&engine, spec.protocol, plan.threads_option.as_deref())?;
        if rig::option(&spec.options, &option).is_some() {
            let clash = format!("has its count in {option:?}, which the sweep sets; use --threads");
            return Err(EngineError::Unsupported(clash));
        }
        let own = EngineInfo::of(&engine, spec, &launch, rig::DEFAULT_HASH_MIB)?;
        let info = EngineInfo {
            name: spec.name.clone().unwrap_or(own.name),
            threads_option: Some(option).filter(|name| name != "Threads"),
            ..own
        };
        plan.positions = rig::reachable(plan.positions, engine.takes_fens());
        drop(engine);

        let timekeeping = timekeeping(&info, spec, &launch)?;
        let movetime_ms = timekeeping.movetime_ms(plan.movetime_ms, method.movetime_ms)?;
        let count = |bound: i64| bound.clamp(1, u32::MAX.into()) as u32;
        Ok(Self {
            launch,
            info,
            method: Method { movetime_ms, positions: rig::fens(&plan.positions), ..method },
            plan,
            offered_threads: (count(fewest), count(most)),
            timekeeping,
            rig,
            counters: None,
            unavailable: BTreeMap::new(),
        })
    }

    fn spec_at(&self, threads: u32) -> EngineSpec {
        let mut spec = self.info.complete(&self.plan.engine);
        spec.options.push((self.info.count_option().to_owned(), threads.to_string()));
        spec
    }

    /// A program that is half written, or gone for the moment, must not pass for a failing count.
    fn unless_replaced(&self, error: EngineError) -> Fault {
        let checksum = || Build::checksum(&self.launch.program().ok()?);
        match error.into() {
            Fault::Failed(_) if checksum() != self.info.sha256 => {
                EngineError::Rebuilt(self.info.command[0].clone()).into()
            }
            fault => fault,
        }
    }

    /// How many calls have set a mask since the last search, and how many threads they let stray.
    fn take_changes(&mut self, threads: u32) -> (Option<u64>, u32) {
        let changes = self.rig.seats[&threads].changes();
        let taken = changes.take();
        let escapes = taken.iter().filter_map(|change| change.escape_from(&self.method.cores));
        let escaped = BTreeSet::from_iter(escapes.map(|thread| thread.tid)).len() as u32;
        let reason = match changes.evidence() {
            Evidence::Sampling { reason } => reason,
            _ if taken.iter().any(Change::is_unread) => "the engine kept a call from being read",
            Evidence::Calls => return (Some(taken.len() as u64), escaped),
        };
        self.unavailable.insert("affinity_changes".to_owned(), reason.to_owned());
        (None, escaped)
    }

    fn measure(&mut self, threads: u32, position: usize) -> Result<Sample, Fault> {
        let counters = self.counters.as_mut().expect("a launch is first");
        let begin = |pid| (counters.read(), Watch::start(pid, &self.method.cores));
        let position = &self.plan.positions[position];
        let limit = Limit::MoveTime(Duration::from_millis(self.method.movetime_ms.into()));
        let (timed, (counted, watch)) = self.rig.search(threads, position, limit, begin)?;
        let seen =
            watch.and_then(Watch::finish).map_err(|cause| Fault::Failed(cause.to_string()))?;
        let (counts, spent) = (counters.since(counted), &timed.spent);
        self.unavailable.append(&mut counters.unavailable);
        let (affinity_changes, escaped) = self.take_changes(threads);
        let rounded = |share: f64| (share * 1000.0).round() / 1000.0;
        // The helpers of a script that only sleeps share its little time evenly too.
        let is_telling = spent.was_busy_for(timed.report.elapsed);
        // A thread that reads the input may do as much as one of a crowd.
        let working = spent.working_threads(threads).map(|count| count.min(threads));
        Ok(Sample {
            nodes: timed.nodes()?,
            elapsed_ms: timed.elapsed_ms(),
            nodes_ms: Some(timed.nodes_ms()),
            depth: timed.report.depth,
            os_threads: seen.most_threads as u32,
            affinity_checks: seen.complete_samples,
            stray_threads: escaped.max(seen.offending_threads as u32),
            affinity_changes,
            memory_mib: self.rig.seats.get_mut(&threads).and_then(rig::Seat::memory_mib),
            cpu_ms: Some(milliseconds(spent.cpu_time())),
            run_queue_wait_ms: spent.used.run_queue_wait.map(milliseconds),
            busy_share: spent.shares.map(|shares| rounded(shares.others)),
            steal_share: spent.shares.map(|shares| rounded(shares.stolen)),
            // Every turn on a core ends in a switch, which stands in where perf is not permitted.
            context_switches: counts.context_switches.or(spent.used.turns),
            migrations: counts.migrations,
            page_faults: counts.page_faults,
            cycles: counts.cycles,
            instructions: counts.instructions,
            cache_misses: counts.cache_misses,
            branch_misses: counts.branch_misses,
            working_threads: working.filter(|_| is_telling),
            probe_rate: timed.probe_rate,
            ..Sample::default()
        })
    }
}

/// UCI has exact times, and what else is wrong with an engine shows count by count.
fn timekeeping(
    info: &EngineInfo,
    spec: &EngineSpec,
    launch: &Launch,
) -> Result<Timekeeping, EngineError> {
    if spec.protocol == Protocol::Uci {
        return Ok(Timekeeping::Exact);
    }
    match Timekeeping::of(&info.complete(spec), launch)? {
        Timekeeping::Uncounted => Err(EngineError::Unsupported(format!(
            "reports no nodes, so it has no nps; time its counts with `slopfish compare --vary \
             {}=1,2 --depth N`",
            info.count_option()
        ))),
        counted => Ok(counted),
    }
}

impl Executor for LiveLadder {
    type Sample = Sample;

    fn launch(&mut self, threads: u32) -> Result<Option<f64>, Fault> {
        self.counters.get_or_insert_with(Counters::for_next_child);
        // A thread that gets no turn even in a longer search will get none in the timed ones.
        let warm_up_ms = threads.max(SHORTEST_WARM_UP_MS).min(self.method.movetime_ms * 3 / 2);
        // An engine that keeps only whole seconds may not survive being hurried.
        let warm_up_ms = self.timekeeping.movetime_ms(None, warm_up_ms)?;
        let warm_up = Limit::MoveTime(Duration::from_millis(warm_up_ms.into()));
        let (spec, position) = (self.spec_at(threads), &self.plan.positions[0]);
        let started = self.rig.seat(threads, &spec, &self.launch, position, warm_up);
        let started = started.map_err(|error| self.unless_replaced(error));
        self.rig.unless_suspended(started)
    }

    fn search(&mut self, threads: u32, position: usize) -> Result<Sample, Fault> {
        let measured = self.measure(threads, position);
        self.rig.unless_suspended(measured)
    }

    fn shut_down(&mut self, threads: u32) {
        self.rig.shut_down(threads);
        self.counters.take_if(|_| self.rig.seats.is_empty());
    }

    fn elapsed(&self) -> Duration {
        self.rig.stopwatch.elapsed()
    }
}

impl Ladder for LiveLadder {
    fn offered_threads(&self) -> (u32, u32) {
        self.offered_threads
    }

    fn build(&self) -> Build {
        self.launch.build()
    }

    fn unavailable(&self) -> BTreeMap<String, String> {
        self.unavailable.clone()
    }

    fn duel(
        &mut self,
        rival: u32,
        pick: u32,
        folder: &Path,
        on_game: &mut dyn FnMut(u32),
    ) -> Result<Duel, Fault> {
        // The games must be those of the build that was swept.
        drop(Searcher::start(&self.plan.engine, &self.launch)?);
        let engines = [rival, pick].map(|threads| EngineSpec {
            name: Some(super::threads(threads)),
            ..self.spec_at(threads)
        });
        let settings = Settings::new(self.method.confirm_games, Some(self.plan.confirm_tc));
        let venue = Venue {
            cores: Some(self.rig.place.choice()),
            patience: self.launch.patience,
            interrupt: Arc::clone(&self.launch.interrupt),
            ..Venue::default()
        };
        let (entrants, book) = (Entrant::numbered(engines), Book::embedded());
        let games = arbiter::Plan {
            entrants,
            replaced: Vec::new(),
            format: Format::Match,
            settings,
            book,
            venue,
        };
        let played = MatchSummary::play(&games, folder, |event| {
            if let Event::Played(tally) = event {
                on_game(tally.games().0);
            }
        });
        let played = played.map_err(|cause| Fault::Failed(cause.to_string()))?;
        Duel::of(rival, pick, &played).ok_or(Fault::Interrupted)
    }
}
