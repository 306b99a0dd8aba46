//! Reads every thread of one process from `/proc`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use cores::{CORE_LIMIT, CoreSet};
use procfs::process::{Process, Stat};
use procfs::{FromRead, ProcResult};
use rustix::process::{Resource, getrlimit};

use crate::Identity;
use crate::identity::{is_dead, is_gone, read_stat};
use crate::mask::has_mask;
use crate::table::thread_ids;

/// Threads that come and go can spoil one listing; a lasting failure spoils them all.
const LISTING_ATTEMPTS: usize = 3;

/// One live thread at one moment.
#[derive(Clone, Debug)]
pub struct Reading {
    /// Which thread it is.
    pub thread: Identity,
    /// The first 15 bytes of its name.
    pub name: String,
    /// Its mask.
    pub allowed: CoreSet,
    /// The core that it last ran on.
    pub last_cpu: usize,
    /// Its processor time so far.
    pub cpu_ticks: u64,
}

impl Reading {
    /// `None` for a thread that is dead.
    fn new(stat: Stat, allowed: CoreSet) -> ProcResult<Option<Self>> {
        let last_cpu = stat.processor.ok_or("the kernel does not report a thread's last CPU")?;
        Ok((!is_dead(&stat)).then(|| Self {
            thread: Identity::of(&stat),
            allowed,
            last_cpu: last_cpu as usize,
            cpu_ticks: stat.utime + stat.stime,
            name: stat.comm,
        }))
    }
}

/// The live threads of a process; none if it has ended.
#[derive(Debug, Default)]
pub struct Listing {
    /// One for each thread.
    pub readings: Vec<Arc<Reading>>,
    /// Fewer were read than the kernel counts.
    pub incomplete: bool,
}

/// Reads one process's threads again and again. A thousand are read a dozen times a second beside
/// the engine, so it repeats only the work whose answer can have changed.
pub struct ThreadReader {
    process: Identity,
    /// Masks are cut down to these: a virtual machine's often name cores that it does not have.
    online: Option<CoreSet>,
    /// A descriptor from this number on is closed after use, which leaves the rest some.
    descriptors_kept: u64,
    /// Whether that allows two for each thread. If not, `schedstat` has them: it is read more often.
    keeps_stat: bool,
    known: BTreeMap<u32, Known>,
}

/// The line of `schedstat`: three numbers.
type Activity = [u8; 64];

/// What is kept of a thread from one sample to the next.
#[derive(Default)]
struct Known {
    // Opening these costs more than reading them.
    schedstat: Option<File>,
    stat: Option<File>,
    /// The content of `schedstat` before `reading` was taken. It changes whenever the thread runs.
    activity: Option<Activity>,
    reading: Option<Arc<Reading>>,
}

impl ThreadReader {
    /// `online` are the cores that exist.
    pub fn new(process: Identity, online: Option<CoreSet>) -> Self {
        let descriptors_kept = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX) / 4 * 3;
        Self { process, online, descriptors_kept, keeps_stat: false, known: BTreeMap::new() }
    }

    /// Reads the threads once more.
    pub fn list(&mut self) -> Listing {
        let mut listing = Listing::default();
        for number in 0..LISTING_ATTEMPTS {
            let attempt = self.list_once(number == 0, &mut listing.readings);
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
    fn list_once(&mut self, is_first: bool, readings: &mut Vec<Arc<Reading>>) -> ProcResult<bool> {
        let opened = Process::new(self.process.id as i32)?;
        // The process's own `stat` would make the kernel add up every thread.
        let main_thread = opened.task_main_thread()?;
        let before = main_thread.stat()?;
        if Identity::of(&before) != self.process {
            return Ok(true);
        }
        self.keeps_stat = 2 * (before.num_threads as u64) < self.descriptors_kept;
        let mut known = std::mem::take(&mut self.known);
        // If as many are known as the kernel counts, and they all still live, there is no other.
        let relists = !is_first || known.len() as i64 != before.num_threads;
        if relists {
            let mut earlier = std::mem::take(&mut known);
            for tid in thread_ids(self.process.id)? {
                known.insert(tid, earlier.remove(&tid).unwrap_or_default());
            }
        }
        let mut accounted = 0;
        for (&tid, thread) in &mut known {
            let refreshed = self.refresh(&opened, tid, thread).or_else(|_| {
                // An ended thread's number may have passed to a new one.
                *thread = Known::default();
                self.refresh(&opened, tid, thread)
            });
            match refreshed {
                Ok(()) => readings.extend(thread.reading.clone()),
                Err(error) if !is_gone(&error) => return Err(error),
                Err(_) if relists => {}
                Err(_) => return Ok(false),
            }
            accounted += 1;
        }
        self.known = known;
        // A listing can skip threads while others end.
        Ok(accounted >= before.num_threads || accounted >= main_thread.stat()?.num_threads)
    }

    /// A thread that has not run, and has the same mask, would only give the same reading again.
    fn refresh(&self, opened: &Process, tid: u32, known: &mut Known) -> ProcResult<()> {
        // The mask comes first, so that the last CPU is never older than it.
        let last = known.reading.take().filter(|last| has_mask(tid, &last.allowed));
        let allowed = match &last {
            Some(last) => Cow::Borrowed(&last.allowed),
            None => Cow::Owned(self.read_mask(opened, tid)?),
        };
        let open = || opened.open_relative(format!("task/{tid}/schedstat")).ok();
        let schedstat = known.schedstat.take().or_else(open);
        let activity = schedstat.as_ref().map(read_activity).transpose()?.flatten();
        known.schedstat = schedstat.filter(|file| self.may_keep(file));
        known.reading = if last.is_some() && activity.is_some() && activity == known.activity {
            last.clone()
        } else {
            let open = || opened.open_relative(format!("task/{tid}/stat"));
            let file = known.stat.take().map_or_else(open, Ok)?;
            let stat = read_stat(&file)?;
            known.stat = Some(file).filter(|file| self.keeps_stat && self.may_keep(file));
            Reading::new(stat, allowed.into_owned())?.map(Arc::new)
        };
        known.activity = activity;
        Ok(())
    }

    fn may_keep(&self, file: &File) -> bool {
        (file.as_raw_fd() as u64) < self.descriptors_kept
    }

    fn read_mask(&self, opened: &Process, tid: u32) -> ProcResult<CoreSet> {
        let Mask(allowed) = opened.read(format!("task/{tid}/status"))?;
        let is_online = |&core: &usize| self.online.as_ref().is_none_or(|all| all.contains(core));
        Ok(allowed.iter().filter(is_online).collect())
    }
}

/// `None` from a kernel that keeps no such statistics, and prints zeros.
fn read_activity(schedstat: &File) -> std::io::Result<Option<Activity>> {
    let mut line = [0; 64];
    schedstat.read_at(&mut line, 0)?;
    Ok((!line.starts_with(b"0 ")).then_some(line))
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

#[cfg(test)]
mod tests {
    use std::fs;
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_thread_that_has_run_is_read_again() {
        let process = Identity::of(&Process::myself().unwrap().stat().unwrap());
        let mut reader = ThreadReader::new(process, crate::online_cores());
        for name in ["first name", "second name", "third name"] {
            fs::write("/proc/thread-self/comm", name).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(1));
            assert!(reader.list().readings.iter().any(|reading| reading.name == name));
        }
    }

    #[test]
    fn a_changed_mask_is_read_at_once_and_an_ended_thread_is_forgotten() {
        let process = Identity::of(&Process::myself().unwrap().stat().unwrap());
        let mut reader = ThreadReader::new(process, crate::online_cores());
        let wide = cores::allowed().unwrap();
        let narrow = CoreSet::single(wide.iter().next().unwrap());
        let ((orders, ordered), (reports, reported)) = (mpsc::channel(), mpsc::channel());
        let worker = std::thread::Builder::new().name("repinned".to_owned()).spawn(move || {
            for mask in ordered {
                reports.send(cores::pin_current_thread(&mask)).unwrap();
            }
        });
        let mut tid = 0;
        for mask in [&narrow, &narrow, &wide, &narrow] {
            orders.send(mask.clone()).unwrap();
            reported.recv().unwrap().unwrap();
            let readings = reader.list().readings;
            let reading = readings.iter().find(|reading| reading.name == "repinned").unwrap();
            assert_eq!(reading.allowed, *mask);
            tid = reading.thread.id;
        }
        drop(orders);
        worker.unwrap().join().unwrap();
        while fs::exists(format!("/proc/self/task/{tid}")).unwrap() {
            std::thread::yield_now();
        }
        reader.list();
        assert!(!reader.known.contains_key(&tid));
    }
}
