//! The kernel's performance counters, over every thread and child of one engine.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};

use perf_event::events::{Event, Hardware, Software};
use perf_event::{Builder, CountAndTime, Counter};
use rustix::io::{Errno, FdFlags, fcntl_setfd};

use crate::Sample;

type Column = fn(&mut Sample) -> &mut Option<u64>;

const EVENTS: [(&str, Event, Column); 7] = [
    ("context_switches", Event::Software(Software::CONTEXT_SWITCHES), |s| &mut s.context_switches),
    ("migrations", Event::Software(Software::CPU_MIGRATIONS), |s| &mut s.migrations),
    ("page_faults", Event::Software(Software::PAGE_FAULTS), |s| &mut s.page_faults),
    ("cycles", Event::Hardware(Hardware::CPU_CYCLES), |s| &mut s.cycles),
    ("instructions", Event::Hardware(Hardware::INSTRUCTIONS), |s| &mut s.instructions),
    ("cache_misses", Event::Hardware(Hardware::CACHE_MISSES), |s| &mut s.cache_misses),
    ("branch_misses", Event::Hardware(Hardware::BRANCH_MISSES), |s| &mut s.branch_misses),
];

const NEVER_RAN: &str = "the kernel never ran this counter; on a hybrid processor it counts only on \
    the performance cores, so choose one of those";

#[derive(Default)]
pub(crate) struct Counters {
    open: Vec<(Counter, &'static str, Column)>,
    /// Twins that are never enabled or inherited. If a child inherited all of a thread's counters,
    /// the kernel could swap the two sets at a switch, and that child's exec would then use up
    /// `enable_on_exec` for every later one.
    anchors: Vec<Counter>,
    /// Why a column stays empty.
    pub unavailable: BTreeMap<String, String>,
}

pub(crate) struct Reading(Vec<Option<CountAndTime>>);

impl Counters {
    /// Counters for the programs that the calling thread starts from now on.
    ///
    /// Inheritance reaches only tasks created later, so attaching to a running engine would miss
    /// its first threads. These stay off in the caller, and come on in the child as it execs.
    pub fn for_next_child() -> Self {
        let mut counters = Self::default();
        for (name, event, column) in EVENTS {
            counters.anchors.extend(open(event.clone(), false));
            match open(event, true) {
                Ok(counter) => counters.open.push((counter, name, column)),
                Err(cause) => _ = counters.unavailable.insert(name.to_owned(), explain(&cause)),
            }
        }
        counters
    }

    pub fn read(&mut self) -> Reading {
        Reading(
            self.open.iter_mut().map(|(counter, ..)| counter.read_count_and_time().ok()).collect(),
        )
    }

    /// Writes what was counted since `before` into `sample`.
    pub fn record_since(&mut self, before: Reading, sample: &mut Sample) {
        let readings = before.0.into_iter().zip(self.read().0);
        for ((_, name, column), (before, after)) in self.open.iter().zip(readings) {
            let counted = before.zip(after).map(|(before, after)| scaled(before, after));
            *column(sample) = counted.flatten();
            if counted == Some(None) {
                self.unavailable.insert((*name).to_owned(), NEVER_RAN.to_owned());
            }
        }
    }
}

/// Runs `work` on the calling thread under every counter, and under `task_clock` (processor time in
/// nanoseconds). Each is returned by name, with its count or with the reason that it is unavailable.
pub fn count_events(work: impl FnOnce()) -> Vec<(&'static str, Result<u64, String>)> {
    let start = |event| -> io::Result<_> {
        let mut counter = open(event, false)?;
        counter.enable()?;
        Ok((counter.read_count_and_time()?, counter))
    };
    let finish = |(before, mut counter): (CountAndTime, Counter)| {
        let after = counter.read_count_and_time().map_err(|cause| explain(&cause))?;
        scaled(before, after).ok_or_else(|| NEVER_RAN.to_owned())
    };
    let clock = ("task_clock", Event::Software(Software::TASK_CLOCK));
    let events = [clock].into_iter().chain(EVENTS.map(|(name, event, _)| (name, event)));
    let started: Vec<_> =
        events.map(|(name, event)| (name, start(event).map_err(|cause| explain(&cause)))).collect();
    work();
    started.into_iter().map(|(name, counter)| (name, counter.and_then(finish))).collect()
}

fn open(event: Event, for_children: bool) -> io::Result<Counter> {
    // Switches and migrations happen in the kernel, and read 0 if it is left out.
    let in_kernel =
        matches!(event, Event::Software(Software::CONTEXT_SWITCHES | Software::CPU_MIGRATIONS));
    let mut builder = Builder::new().kind(event);
    builder.inherit(for_children).enable_on_exec(for_children).exclude_kernel(!in_kernel);
    let counter = builder.build()?;
    // SAFETY: the counter owns the descriptor, and outlives the borrow. It offers no `AsFd`.
    fcntl_setfd(unsafe { BorrowedFd::borrow_raw(counter.as_raw_fd()) }, FdFlags::CLOEXEC)?;
    Ok(counter)
}

fn explain(cause: &io::Error) -> String {
    match Errno::from_io_error(cause) {
        Some(Errno::NOENT | Errno::NODEV | Errno::OPNOTSUPP) => {
            "this machine offers no such counter, as is usual in a virtual one".to_owned()
        }
        Some(Errno::ACCESS | Errno::PERM) => {
            "not permitted; lower kernel.perf_event_paranoid to 1, or grant CAP_PERFMON".to_owned()
        }
        _ => format!("perf_event_open failed: {cause}"),
    }
}

/// The count between two readings, scaled up for the time that other counters had the hardware.
fn scaled(before: CountAndTime, after: CountAndTime) -> Option<u64> {
    let count = u128::from(after.count.checked_sub(before.count)?);
    let enabled = u128::from(after.time_enabled.checked_sub(before.time_enabled)?);
    let running = u128::from(after.time_running.checked_sub(before.time_running)?);
    (count * enabled).checked_div(running)?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn differences_are_scaled_and_a_counter_that_never_ran_is_not_zero() {
        let at =
            |count, time_enabled, time_running| CountAndTime { count, time_enabled, time_running };
        assert_eq!(scaled(at(1000, 10, 10), at(1300, 50, 20)), Some(1200));
        assert_eq!(scaled(at(1000, 10, 10), at(1000, 50, 10)), None);
    }

    #[test]
    fn each_counter_counts_the_child_or_says_why_not_and_stays_out_of_it() {
        let mut counters = Counters::for_next_child();
        let before = counters.read();
        let child = Command::new("sh").args(["-c", "sleep 0.01; ls -l /proc/self/fd"]).output();
        let descriptors = String::from_utf8(child.unwrap().stdout).unwrap();
        assert!(
            descriptors.contains("pipe") && !descriptors.contains("perf_event"),
            "{descriptors}"
        );

        let mut sample = Sample::default();
        counters.record_since(before, &mut sample);
        for (name, _, column) in &EVENTS[..3] {
            assert_eq!(column(&mut sample).is_none(), counters.unavailable.contains_key(*name));
        }
        assert_ne!(sample.context_switches, Some(0));
        assert_ne!(sample.page_faults, Some(0));
    }

    #[test]
    fn a_counter_that_opens_and_never_runs_has_a_reason() {
        // With no child, they never come on.
        let (mut counters, mut sample) = (Counters::for_next_child(), Sample::default());
        let before = counters.read();
        counters.record_since(before, &mut sample);
        for (name, _, column) in &EVENTS {
            assert!(column(&mut sample).is_none() && counters.unavailable.contains_key(*name));
        }
    }

    #[test]
    fn an_earlier_child_on_the_same_core_does_not_use_the_counters_up() {
        cores::pin_current_thread(&cores::allowed().unwrap().iter().take(1).collect()).unwrap();
        for _ in 0..20 {
            let (mut counters, mut sample) = (Counters::for_next_child(), Sample::default());
            Command::new("true").status().unwrap();
            let before = counters.read();
            Command::new("true").status().unwrap();
            counters.record_since(before, &mut sample);
            let permitted = !counters.unavailable.contains_key("page_faults");
            assert_eq!(sample.page_faults.is_some_and(|faults| faults > 0), permitted);
        }
    }
}
