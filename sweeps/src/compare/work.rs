//! Whether an engine's searches end when their work is done, or only when their time is up.
//!
//! Two engines that use up their clocks take the same time however fast they are, so a comparison
//! of times must first rule that out.

use std::thread;
use std::time::Duration;

use arbiter::{EngineError, EngineSpec, Launch, Limit, Opening, SearchReport, Searcher};
use processes::Usage;

use crate::rig::{Seat, Timed, played_middlegames};

const SHORT_CLOCK: Duration = Duration::from_secs(1);
/// An engine that looks at its clock only between iterations needs so much more for another one.
const CLOCK_GROWTH: u32 = 16;
/// A search is longer than another only by more than this, and can be paused only if it lasts so long.
const NOISE: Duration = Duration::from_millis(10);
/// A pause begins after this part of the work, and so before a last iteration does.
const PAUSE_DIVISOR: u32 = 20;
const MOST_PAUSES: usize = 4;
const LOOK_INTERVAL: Duration = Duration::from_millis(1);
/// A search to this depth is clearly longer than one to depth 1.
const TELLING_DEPTH: u32 = 3;

/// A search that is quick even for an engine that ignores the depth: its one move is forced.
/// It has a depth only in a run at a `depth`, since some engines keep one from game to game.
pub(super) fn warm_up(depth: Option<u32>) -> (Opening, Limit) {
    let forced = "startpos moves e2e4 d7d5".parse().expect("the moves are legal");
    (forced, Limit::Work { depth: depth.and(Some(1)), clock: SHORT_CLOCK })
}

pub(super) fn ran_out(timed: &Timed, clock: Duration) -> bool {
    timed.report.elapsed > clock.mul_f64(0.9)
}

/// What ends an engine's search.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Work {
    /// The depth, if one is given.
    AsAsked,
    /// An amount of its own, although a depth is given.
    ItsOwn,
}

/// A few searches of one position, each by a fresh process, since an engine may remember it.
#[derive(Clone, Copy)]
pub(super) struct Trial<'a> {
    pub spec: &'a EngineSpec,
    pub launch: &'a Launch,
    pub depth: Option<u32>,
    /// A search that more time makes longer than this is not waited for.
    pub longest: Duration,
}

impl Trial<'_> {
    /// Refuses an engine whose time does not show its speed.
    pub fn run(self) -> Result<Work, EngineError> {
        let Some(whole) = self.whole_search()? else { return Err(self.refusal()) };
        if self.has_reached_the_depth(&whole) {
            return Ok(Work::AsAsked);
        }
        if self.keeps_its_own_time(&whole)? {
            return Err(self.refusal());
        }
        if self.depth < Some(TELLING_DEPTH) || own_time(&whole) < 4 * NOISE {
            return Ok(Work::AsAsked);
        }
        let shallow = Self { depth: Some(1), ..self }.search(self.launch.patience)?;
        Ok(if grew(&shallow, &whole) { Work::AsAsked } else { Work::ItsOwn })
    }

    /// A search on the run's own clock, if more time would not make it longer.
    fn whole_search(&self) -> Result<Option<Timed>, EngineError> {
        let (short, clock) = (self.search(SHORT_CLOCK)?, self.launch.patience);
        let Some(usual) = self.search_again(&short, clock, self.longest)? else { return Ok(None) };
        if !grew(&short, &usual) || self.has_reached_the_depth(&usual) {
            return Ok(Some(usual));
        }
        // The short clock may have cut off work that does have an end.
        let longer = self.search_again(&usual, clock * CLOCK_GROWTH, Duration::ZERO)?;
        Ok(longer.is_some_and(|longer| !grew(&usual, &longer)).then_some(usual))
    }

    fn has_reached_the_depth(&self, timed: &Timed) -> bool {
        self.depth.is_some() && timed.report.depth == self.depth
    }

    /// An engine may keep a time of its own, whatever clock it is given. It then answers soon after
    /// a pause, where one that has work to do still does all of it.
    fn keeps_its_own_time(&self, whole: &Timed) -> Result<bool, EngineError> {
        let worked = whole.spent.cpu_time();
        if worked < 2 * NOISE || worked < own_time(whole) / 2 {
            return Ok(false);
        }
        let mut has_skipped = false;
        for _ in 0..MOST_PAUSES {
            let (before, all) = self.work_around_a_pause(whole)?;
            match all < worked.mul_f64(0.55) {
                true if has_skipped => return Ok(true),
                // One search of an engine that chooses at random may be short by chance.
                true => has_skipped = true,
                false if before < worked / 5 => return Ok(false),
                // On a busy machine the pause can come too late to show anything.
                false => {}
            }
        }
        Ok(has_skipped)
    }

    /// Pauses a search early on, for as long as the `whole` one took. Gives the processor time
    /// before the pause, and in all.
    fn work_around_a_pause(&self, whole: &Timed) -> Result<(Duration, Duration), EngineError> {
        let (paused, before) = self.search_by(self.launch.patience, |engine| {
            let (start, mut waited) = (Usage::read(engine.pid()), Duration::ZERO);
            let worked = || start.again().since(&start).cpu_time;
            engine.go()?;
            while worked() < whole.spent.cpu_time() / PAUSE_DIVISOR
                && waited < whole.report.elapsed / 3
            {
                waited += LOOK_INTERVAL;
                if let Some(report) = engine.await_move(waited)? {
                    return Ok((report, worked()));
                }
            }
            engine.pause();
            thread::sleep(whole.report.elapsed);
            let before = worked();
            engine.resume();
            Ok((engine.finish()?, before))
        })?;
        Ok((before, paused.spent.cpu_time()))
    }

    fn search(&self, clock: Duration) -> Result<Timed, EngineError> {
        let search = |engine: &mut Searcher| Ok((engine.go().and_then(|()| engine.finish())?, ()));
        Ok(self.search_by(clock, search)?.0)
    }

    /// `None` if it lasts far longer than the `earlier` search, and longer than `at_least`.
    fn search_again(
        &self,
        earlier: &Timed,
        clock: Duration,
        at_least: Duration,
    ) -> Result<Option<Timed>, EngineError> {
        let patience = at_least.max(3 * earlier.report.elapsed + SHORT_CLOCK);
        let (timed, has_ended) = self.search_by(clock, |engine| {
            engine.go()?;
            Ok(engine.await_move(patience)?.map(|report| (report, true)).unwrap_or_default())
        })?;
        Ok((has_ended && !ran_out(&timed, clock)).then_some(timed))
    }

    fn search_by<T>(
        &self,
        clock: Duration,
        search: impl FnOnce(&mut Searcher) -> Result<(SearchReport, T), EngineError>,
    ) -> Result<(Timed, T), EngineError> {
        let (forced, quickly) = warm_up(self.depth);
        let mut seat = Seat::start(self.spec, self.launch, &forced, quickly)?;
        let limit = Limit::Work { depth: self.depth, clock };
        seat.search_by(&played_middlegames()[0], limit, None, search)
    }

    fn refusal(&self) -> EngineError {
        let instead = "`slopfish profile` shows where its time goes, and `slopfish match` whether \
            a change makes it stronger";
        EngineError::Unsupported(match self.depth {
            Some(plies) => format!(
                "does not stop at depth {plies} but only uses up its clock, so its time says \
                 nothing about its speed; try a lower --depth or a longer --max-time, or leave \
                 --depth out if it reports nodes. Otherwise {instead}"
            ),
            None => format!(
                "only uses up its clock, and not every engine reports nodes, so there is nothing \
                 to measure; pass --depth N if it obeys a depth. Otherwise {instead}"
            ),
        })
    }
}

fn grew(shorter: &Timed, longer: &Timed) -> bool {
    own_time(longer) > 2 * own_time(shorter) + NOISE
}

/// The time that it worked or slept, without its waits for a core.
fn own_time(timed: &Timed) -> Duration {
    let (worked, elapsed) = (timed.spent.cpu_time(), timed.report.elapsed);
    let may_have_waited = timed.spent.workers_wait().is_none() && worked > elapsed / 6;
    if may_have_waited { worked } else { worked + timed.spent.rest_within(elapsed) }
}
