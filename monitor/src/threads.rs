//! Reads every thread of one process from `/proc`.

use std::io::Read;

use cores::{CORE_LIMIT, CoreSet};
use procfs::process::{Process, Stat, Task};
use procfs::{FromRead, ProcError, ProcResult};

/// Threads that come and go can spoil one listing; a lasting failure spoils them all.
const LISTING_ATTEMPTS: usize = 3;

/// A process or a thread. The start time tells it from a later one with the same number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity {
    pub id: u32,
    pub start_ticks: u64,
}

impl Identity {
    pub fn of(stat: &Stat) -> Self {
        Self { id: stat.pid as u32, start_ticks: stat.starttime }
    }
}

/// One live thread at one moment.
#[derive(Clone, Debug)]
pub struct Reading {
    pub thread: Identity,
    pub name: String,
    pub allowed: CoreSet,
    pub last_cpu: usize,
    pub cpu_ticks: u64,
}

/// The live threads of a process; none if it has ended.
#[derive(Debug, Default)]
pub struct Listing {
    pub readings: Vec<Reading>,
    /// Fewer were read than the kernel counts.
    pub incomplete: bool,
}

/// Whether the process or thread merely ended while it was read.
pub fn is_gone(error: &ProcError) -> bool {
    match error {
        ProcError::NotFound(_) | ProcError::Incomplete(_) => true,
        ProcError::Io(cause, _) => cause.raw_os_error() == Some(libc::ESRCH),
        _ => false,
    }
}

/// A zombie keeps its mask but can never run again.
pub fn is_dead(stat: &Stat) -> bool {
    matches!(stat.state, 'Z' | 'X')
}

/// Reads the threads of `process`, with their masks cut down to the `online` cores: a virtual
/// machine's masks often name cores that it does not have.
pub fn list(process: Identity, online: Option<&CoreSet>) -> Listing {
    let mut listing = Listing::default();
    for _ in 0..LISTING_ATTEMPTS {
        let attempt = Process::new(process.id as i32)
            .and_then(|opened| list_once(&opened, process, online, &mut listing.readings));
        listing.incomplete = attempt.map_or_else(|error| !is_gone(&error), |whole| !whole);
        if !listing.incomplete {
            break;
        }
    }
    // What an earlier attempt saw is evidence too.
    listing.readings.sort_by_key(|reading| reading.thread);
    listing.readings.dedup_by_key(|reading| reading.thread);
    listing
}

/// Returns whether every thread was accounted for.
fn list_once(
    opened: &Process,
    process: Identity,
    online: Option<&CoreSet>,
    readings: &mut Vec<Reading>,
) -> ProcResult<bool> {
    let before = opened.stat()?;
    if Identity::of(&before) != process {
        return Ok(true);
    }
    let mut accounted = 0;
    // Each task holds a descriptor, so they are never collected.
    for task in opened.tasks()? {
        match read(&task?, online) {
            Ok(reading) => readings.extend(reading),
            Err(error) if is_gone(&error) => {}
            Err(error) => return Err(error),
        }
        accounted += 1;
    }
    // The iterator silently skips a task that it cannot open.
    Ok(accounted >= before.num_threads || accounted >= opened.stat()?.num_threads)
}

fn read(task: &Task, online: Option<&CoreSet>) -> ProcResult<Option<Reading>> {
    // The mask comes first, so that the last CPU is never older than it.
    let Mask(mut allowed) = task.read("status")?;
    let stat = task.stat()?;
    if is_dead(&stat) {
        return Ok(None);
    }
    if let Some(online) = online.filter(|online| !allowed.is_subset(online)) {
        allowed = allowed.iter().filter(|&core| online.contains(core)).collect();
    }
    let last_cpu = stat.processor.ok_or("the kernel does not report a thread's last CPU")?;
    Ok(Some(Reading {
        thread: Identity::of(&stat),
        allowed,
        last_cpu: last_cpu as usize,
        cpu_ticks: stat.utime + stat.stime,
        name: stat.comm,
    }))
}

/// The one line of `status` that matters here. procfs's own `Status` allocates for each of sixty
/// lines, and fails on a thread name that is not UTF-8.
struct Mask(CoreSet);

impl FromRead for Mask {
    fn from_read<R: Read>(mut file: R) -> ProcResult<Self> {
        let mut bytes = Vec::with_capacity(4096);
        file.read_to_end(&mut bytes)?;
        let status = String::from_utf8_lossy(&bytes);
        let list = status.lines().rev().find_map(|line| line.strip_prefix("Cpus_allowed_list:"));
        let mut cores = Vec::new();
        for range in list.ok_or("the kernel does not report a thread's mask")?.trim().split(',') {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            // A kernel built for 8192 cores may list them all.
            cores.extend(first.parse::<usize>()?..=last.parse::<usize>()?.min(CORE_LIMIT - 1));
        }
        Ok(Self(cores.into_iter().collect()))
    }
}
