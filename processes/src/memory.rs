//! The peak resident memory of a set of processes, with each shared page counted once.

use std::{fmt, fs};

use crate::Identity;
use crate::table::thread_ids;

/// A glance passes over growth of less than one part in this many.
const GLANCE_RESOLUTION: u64 = 32;

/// The greater of two figures, neither of which can exceed the true peak: the kernel's record of
/// any one process's peak, and the sum of the processes' proportional shares at a reading.
#[derive(Debug, Default)]
pub struct MemoryMeter {
    peak: Option<MemoryPeak>,
}

/// The most memory that was held at once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemoryPeak {
    /// How much.
    pub kib: u64,
    /// Among how many processes.
    pub processes: usize,
    /// The id of the one that held the most.
    pub largest_pid: u32,
    /// Its name.
    pub largest_name: String,
}

impl fmt::Display for MemoryPeak {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kib, processes, largest_pid, largest_name } = self;
        write!(out, "{:.1} MiB in ", *kib as f64 / 1024.0)?;
        if *processes > 1 {
            write!(out, "{processes} processes, the largest ")?;
        }
        write!(out, "{largest_name:?} (pid {largest_pid})")
    }
}

/// What `status` says of a process's memory.
struct Holder {
    pid: u32,
    /// The folder of a live thread. Once the main thread has ended, its own shows no memory.
    folder: String,
    name: String,
    parent: u32,
    peak_kib: u64,
    resident_kib: u64,
    mapped_kib: u64,
}

impl MemoryMeter {
    /// `None` until a live process has been read.
    pub fn peak(&self) -> Option<&MemoryPeak> {
        self.peak.as_ref()
    }

    /// Reads `members` once more.
    pub fn read(&mut self, members: &[Identity]) {
        self.read_above(members, |peak_kib| peak_kib);
    }

    /// As [`Self::read`], for a time when the processes must not be disturbed. Shares take
    /// milliseconds a gibibyte to read, so they are left alone while they can add little.
    pub fn glance(&mut self, members: &[Identity]) {
        self.read_above(members, |peak_kib| peak_kib + peak_kib / GLANCE_RESOLUTION);
    }

    /// Reads only each process's own peak, which costs next to nothing.
    pub fn read_each_alone(&mut self, members: &[Identity]) {
        self.read_above(members, |_| u64::MAX);
    }

    fn read_above(&mut self, members: &[Identity], worth_reading: fn(u64) -> u64) {
        let all: Vec<Holder> = members.iter().filter_map(|it| Holder::find(it.id)).collect();
        all.iter().for_each(|holder| self.raise(holder.peak_kib, 1, holder));
        let is_distinct = |holder: &&Holder| !all.iter().any(|other| holder.borrows_from(other));
        let holders: Vec<&Holder> = all.iter().filter(is_distinct).collect();
        let at_most: u64 = holders.iter().map(|holder| holder.resident_kib).sum();
        if self.peak.as_ref().is_none_or(|peak| at_most <= worth_reading(peak.kib)) {
            return;
        }
        let shares: Vec<u64> = holders.iter().map(|holder| holder.share_kib()).collect();
        // Pages that one gave up meanwhile are also in the shares of those read after it.
        let kept = |(holder, share): (&&Holder, u64)| share.saturating_sub(holder.released_kib());
        let shares: Vec<u64> = holders.iter().zip(shares).map(kept).collect();
        if let Some((largest, _)) = holders.iter().zip(&shares).max_by_key(|(_, share)| **share) {
            self.raise(shares.iter().sum(), holders.len(), largest);
        }
    }

    fn raise(&mut self, kib: u64, processes: usize, largest: &Holder) {
        if self.peak.as_ref().is_none_or(|peak| kib > peak.kib) {
            let (largest_pid, largest_name) = (largest.pid, largest.name.clone());
            self.peak = Some(MemoryPeak { kib, processes, largest_pid, largest_name });
        }
    }
}

impl Holder {
    fn find(pid: u32) -> Option<Self> {
        Self::read(pid, format!("/proc/{pid}")).or_else(|| {
            let mut others = thread_ids(pid).ok()?.into_iter().filter(|&tid| tid != pid);
            others.find_map(|tid| Self::read(pid, format!("/proc/{pid}/task/{tid}")))
        })
    }

    /// procfs's own `Status` fails on a name that is not UTF-8, which would hide the process.
    fn read(pid: u32, folder: String) -> Option<Self> {
        let status = read_text(&folder, "status")?;
        Some(Self {
            pid,
            folder,
            name: field(&status, "Name:")?.to_owned(),
            parent: field(&status, "PPid:")?.parse().ok()?,
            peak_kib: kibibytes(&status, "VmHWM:")?,
            resident_kib: kibibytes(&status, "VmRSS:")?,
            mapped_kib: kibibytes(&status, "VmSize:")?,
        })
    }

    /// Between `vfork` and `exec`, a child shows all of its parent's memory as its own.
    fn borrows_from(&self, other: &Self) -> bool {
        self.parent == other.pid
            && (self.mapped_kib, self.resident_kib) == (other.mapped_kib, other.resident_kib)
    }

    /// A process that forbids the reading answers for all of its pages.
    fn share_kib(&self) -> u64 {
        let rollup = read_text(&self.folder, "smaps_rollup");
        rollup.and_then(|text| kibibytes(&text, "Pss:")).unwrap_or(self.resident_kib)
    }

    fn released_kib(&self) -> u64 {
        let now = Self::read(self.pid, self.folder.clone());
        now.map_or(u64::MAX, |now| self.resident_kib.saturating_sub(now.resident_kib))
    }
}

pub(crate) fn read_text(folder: &str, file: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(format!("{folder}/{file}")).ok()?).into_owned())
}

pub(crate) fn field<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.strip_prefix(label)).map(str::trim)
}

fn kibibytes(text: &str, label: &str) -> Option<u64> {
    field(text, label)?.strip_suffix(" kB")?.parse().ok()
}
