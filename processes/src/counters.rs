//! The kernel's performance counters, over every thread and child of one engine.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};

use perf_event::events::{Event, Hardware, Software};
use perf_event::{Builder, CountAndTime, Counter};
use rustix::io::{Errno, FdFlags, fcntl_setfd};

/// What was counted between two moments. `None` is unavailable.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    /// Context switches.
    pub context_switches: Option<u64>,
    /// Moves of a thread to another core.
    pub migrations: Option<u64>,
    /// Page faults.
    pub page_faults: Option<u64>,
    /// Processor cycles in user space.
    pub cycles: Option<u64>,
    /// Instructions retired in user space.
    pub instructions: Option<u64>,
    /// Cache misses, at the level that the kernel chooses for this processor.
    pub cache_misses: Option<u64>,
    /// Mispredicted branches.
    pub branch_misses: Option<u64>,
}

impl Counts {
    /// Those that are available.
    pub fn by_name(mut self) -> impl Iterator<Item = (&'static str, u64)> {
        EVENTS.into_iter().filter_map(move |(name, _, field)| Some((name, (*field(&mut self))?)))
    }
}

type Field = fn(&mut Counts) -> &mut Option<u64>;

const EVENTS: [(&str, Event, Field); 7] = [
    ("context_switches", Event::Software(Software::CONTEXT_SWITCHES), |c| &mut c.context_switches),
    ("migrations", Event::Software(Software::CPU_MIGRATIONS), |c| &mut c.migrations),
    ("page_faults", Event::Software(Software::PAGE_FAULTS), |c| &mut c.page_faults),
    ("cycles", Event::Hardware(Hardware::CPU_CYCLES), |c| &mut c.cycles),
    ("instructions", Event::Hardware(Hardware::INSTRUCTIONS), |c| &mut c.instructions),
    ("cache_misses", Event::Hardware(Hardware::CACHE_MISSES), |c| &mut c.cache_misses),
    ("branch_misses", Event::Hardware(Hardware::BRANCH_MISSES), |c| &mut c.branch_misses),
];

const NEVER_RAN: &str = "the kernel never ran this counter; on a hybrid processor it counts only on \
    the performance cores, so choose one of those";

/// Every counter that could be opened.
#[derive(Default)]
pub struct Counters {
    open: Vec<(Counter, &'static str, Field)>,
    /// Twins that are never enabled or inherited. If a child inherited all of a thread's counters,
    /// the kernel could swap the two sets at a switch, and that child's exec would then use up
    /// `enable_on_exec` for every later one.
    anchors: Vec<Counter>,
    /// Why a field of [`Counts`] stays empty, by its name.
    pub unavailable: BTreeMap<String, String>,
}

/// The counters at one moment.
pub struct CounterReading(Vec<Option<CountAndTime>>);

impl Counters {
    /// Counters for the programs that the calling thread starts from now on.
    ///
    /// Inheritance reaches only tasks created later, so attaching to a running engine would miss
    /// its first threads. These stay off in the caller, and come on in the child as it execs.
    pub fn for_next_child() -> Self {
        let mut counters = Self::default();
        for (name, event, field) in EVENTS {
            counters.anchors.extend(open(event.clone(), false));
            match open(event, true) {
                Ok(counter) => counters.open.push((counter, name, field)),
                Err(cause) => _ = counters.unavailable.insert(name.to_owned(), explain(&cause)),
            }
        }
        counters
    }

    /// Where they stand now.
    pub fn read(&mut self) -> CounterReading {
        CounterReading(
            self.open.iter_mut().map(|(counter, ..)| counter.read_count_and_time().ok()).collect(),
        )
    }

    /// What was counted since `before`.
    pub fn since(&mut self, before: CounterReading) -> Counts {
        let mut counts = Counts::default();
        let readings = before.0.into_iter().zip(self.read().0);
        for ((_, name, field), (before, after)) in self.open.iter().zip(readings) {
            let counted = before.zip(after).map(|(before, after)| scaled(before, after));
            *field(&mut counts) = counted.flatten();
            if counted == Some(None) {
                self.unavailable.insert((*name).to_owned(), NEVER_RAN.to_owned());
            }
        }
        counts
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

        let mut counts = counters.since(before);
        for (name, _, field) in &EVENTS[..3] {
            assert_eq!(field(&mut counts).is_none(), counters.unavailable.contains_key(*name));
        }
        assert_ne!(counts.context_switches, Some(0));
        assert_ne!(counts.page_faults, Some(0));
    }

    #[test]
    fn a_counter_that_opens_and_never_runs_has_a_reason() {
        // With no child, they never come on.
        let mut counters = Counters::for_next_child();
        let before = counters.read();
        let mut counts = counters.since(before);
        for (name, _, field) in &EVENTS {
            assert!(field(&mut counts).is_none() && counters.unavailable.contains_key(*name));
        }
    }

    #[test]
    fn an_earlier_child_on_the_same_core_does_not_use_the_counters_up() {
        cores::pin_current_thread(&cores::allowed().unwrap().iter().take(1).collect()).unwrap();
        for _ in 0..20 {
            let mut counters = Counters::for_next_child();
            Command::new("true").status().unwrap();
            let before = counters.read();
            Command::new("true").status().unwrap();
            let counts = counters.since(before);
            let permitted = !counters.unavailable.contains_key("page_faults");
            assert_eq!(counts.page_faults.is_some_and(|faults| faults > 0), permitted);
        }
    }
}
