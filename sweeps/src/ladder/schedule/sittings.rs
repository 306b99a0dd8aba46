//! Which counts search side by side, and in what order.
//!
//! In a sitting, a few counts and the baseline each get a fresh process. They then search one
//! position after another, so that no search is far in time from the baseline's.

use crate::{Method, Point, SweepSummary, VetoCause};

/// With more, the farthest search would be too far from the baseline's; with fewer, the baseline
/// would take too much of the time.
const RIVALS_PER_SITTING: usize = 5;
/// A crowd's nps varies twice as much from search to search, and a crowd is seldom the pick.
const CROWD_ALLOWANCE: f64 = 2.0;

#[derive(Clone, Debug)]
pub(super) struct Sitting {
    /// The `repeat` of its samples.
    pub number: u32,
    /// Ascending, and without the baseline.
    pub rivals: Vec<u32>,
}

/// The sittings that give each count its repeats.
pub(super) fn planned(method: &Method) -> Vec<Sitting> {
    let rivals = &method.threads[usize::from(method.paired)..];
    let mut sittings = Vec::new();
    for repeat in 1..=method.repeats {
        let order = pass(rivals, repeat, method.repeats);
        let groups = if method.paired {
            order.len().div_ceil(RIVALS_PER_SITTING).max(1)
        } else {
            order.len()
        };
        for group in 0..groups {
            let mut rivals =
                order[group * order.len() / groups..(group + 1) * order.len() / groups].to_vec();
            rivals.sort_unstable();
            let number = if method.paired { sittings.len() as u32 + 1 } else { repeat };
            sittings.push(Sitting { number, rivals });
        }
    }
    sittings
}

/// The first pass ascends, so that memory can be projected. Later ones leap about the ladder: the
/// baseline's luck in one sitting would otherwise lift neighbouring counts, like a real hump.
fn pass(counts: &[u32], repeat: u32, repeats: u32) -> Vec<u32> {
    let mut rungs: Vec<(u32, u32)> = (0..).zip(counts.iter().copied()).collect();
    if repeat > 1 {
        // Multiples of the golden ratio, modulo 1, put neighbours far apart.
        rungs.sort_by_key(|(rung, _)| rung.wrapping_mul(0x9e37_79b9));
    }
    rungs.rotate_left((repeat as usize - 1) * counts.len() / repeats as usize);
    rungs.into_iter().map(|(_, threads)| threads).collect()
}

/// At `most` as many counts, whose intervals are the widest of those that have not reached `precision`.
pub(super) fn least_precise(
    summary: &SweepSummary,
    precision: f64,
    most: usize,
    can_run: impl Fn(u32) -> bool,
) -> Vec<u32> {
    let shortfall = |point: &Point| {
        let allowance = if point.threads > summary.method.crowd() { CROWD_ALLOWANCE } else { 1.0 };
        let margin = point.speedup?.relative_margin().unwrap_or(f64::INFINITY);
        Some((point.threads, margin / (precision * allowance)))
    };
    let worth_measuring =
        summary.points.iter().filter(|it| ran_as_asked(it) && can_run(it.threads));
    let mut wide: Vec<_> = worth_measuring.filter_map(shortfall).filter(|it| it.1 > 1.0).collect();
    wide.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut counts: Vec<u32> =
        wide.iter().take(most.min(RIVALS_PER_SITTING)).map(|it| it.0).collect();
    counts.sort_unstable();
    counts
}

/// Otherwise more searches or games would not be those of this count.
pub(super) fn ran_as_asked(point: &Point) -> bool {
    let unfit = [VetoCause::Failed, VetoCause::MissingThreads, VetoCause::LeftCores];
    point.vetoes.iter().all(|veto| !unfit.contains(&veto.cause))
}
