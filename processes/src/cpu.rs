//! The processor time of a changing set of processes, with that of the children that they reap.

use std::collections::HashMap;
use std::time::Duration;

use crate::Identity;
use crate::identity::{from_ticks, stat_of};

/// The kernel rounds the user and the system time of reaped children down to a tick each.
const ROUNDING_TICKS: u64 = 2;

/// Counts each moment once, though a child's time passes to its parent when it is reaped.
#[derive(Debug, Default)]
pub struct CpuMeter {
    known: HashMap<Identity, Spent>,
    /// Counted for children that are gone, and still hidden in their parents' rounding.
    counted_early: Duration,
    /// It reaps their orphans. Its own time is the lab's.
    keeper: Option<Identity>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Spent {
    own: Duration,
    reaped: Duration,
}

impl CpuMeter {
    /// For the processes of the tree that has this keeper.
    pub fn kept_by(keeper_pid: u32) -> Self {
        Self { keeper: Identity::find(keeper_pid).ok(), ..Self::default() }
    }

    /// What `members` have used since the last reading, or else since they began. They must come
    /// parents first, and include those that have ended but are not yet reaped.
    pub fn read(&mut self, members: &[Identity]) -> Duration {
        let mut members = Vec::from_iter(self.keeper.iter().chain(members).copied());
        loop {
            let read = |&process: &Identity| Some((process, Spent::read(process)?));
            let now: HashMap<Identity, Spent> = members.iter().filter_map(read).collect();
            if now.len() == members.len() {
                return self.advance(now);
            }
            // One may have been reaped just after its parent was read.
            members.retain(|process| now.contains_key(process));
        }
    }

    fn advance(&mut self, now: HashMap<Identity, Spent>) -> Duration {
        let mut grown = Spent::default();
        for (process, spent) in &now {
            let before = self.known.remove(process).unwrap_or_default();
            if Some(*process) != self.keeper {
                grown.own += spent.own.saturating_sub(before.own);
            }
            grown.reaped += spent.reaped.saturating_sub(before.reaped);
        }
        let gone = std::mem::replace(&mut self.known, now).into_values();
        let counted = self.counted_early + gone.map(|it| it.own + it.reaped).sum::<Duration>();
        // Any more than that went to a parent outside the set, and will never show.
        self.counted_early = counted.saturating_sub(grown.reaped).min(from_ticks(ROUNDING_TICKS));
        grown.own + grown.reaped.saturating_sub(counted)
    }
}

impl Spent {
    fn read(process: Identity) -> Option<Self> {
        let exact = process_clock(process.id);
        let stat = stat_of(process.id).ok()?;
        (Identity::of(&stat) == process && stat.state != 'X').then(|| Self {
            own: exact.unwrap_or(from_ticks(stat.utime + stat.stime)),
            reaped: from_ticks((stat.cutime + stat.cstime) as u64),
        })
    }
}

/// The time of all its threads, past ones too. `stat` has only ticks, which are longer than many moves.
fn process_clock(pid: u32) -> Option<Duration> {
    // SAFETY: all zeros is a valid `timespec`, and each call only fills in the value that it is
    // given. rustix cannot name another process's clock.
    unsafe {
        let (mut clock, mut time) = (0, std::mem::zeroed::<libc::timespec>());
        let is_read = libc::clock_getcpuclockid(pid as libc::pid_t, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0;
        is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each process is its id, its own milliseconds and those of its reaped children.
    fn growth(readings: &[&[(u32, u64, u64)]]) -> Vec<u128> {
        let mut meter = CpuMeter::default();
        let entry = |&(id, own, reaped): &(u32, u64, u64)| {
            let [own, reaped] = [own, reaped].map(Duration::from_millis);
            (Identity { id, start_ticks: 0 }, Spent { own, reaped })
        };
        let advance = |now: &&[_]| meter.advance(now.iter().map(entry).collect()).as_millis();
        readings.iter().map(advance).collect()
    }

    #[test]
    fn a_child_counts_once_whether_or_not_it_was_seen() {
        let seen = growth(&[&[(1, 5, 0), (2, 300, 0)], &[(1, 5, 340)], &[(1, 5, 400)]]);
        assert_eq!(seen, [305, 40, 60]);
        let rounded = growth(&[&[(1, 0, 0), (2, 37, 0)], &[(1, 0, 30)], &[(1, 0, 50)]]);
        assert_eq!(rounded, [37, 0, 13]);
    }

    #[test]
    fn a_child_that_nobody_reaped_hides_no_later_work() {
        let lost = growth(&[&[(1, 0, 0), (2, 9000, 0)], &[(1, 70, 0)], &[(1, 70, 500)]]);
        assert_eq!(lost, [9000, 70, 480]);
    }
}
