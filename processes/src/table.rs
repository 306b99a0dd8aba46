//! The machine's processes at one moment, and who descends from whom.

use std::collections::{BTreeSet, HashMap};
use std::io;

use procfs::ProcError;
use procfs::process::{Process, all_processes};

use crate::Identity;
use crate::identity::{is_dead, is_gone};

/// A live process.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// Which process it is.
    pub process: Identity,
    /// Its parent's id.
    pub parent: u32,
    /// The first 15 bytes of its name.
    pub name: String,
}

impl Entry {
    /// An entry that was not read from `/proc`.
    pub fn new(process: Identity, parent: u32, name: &str) -> Self {
        Self { process, parent, name: name.to_owned() }
    }
}

/// Live processes, parents first.
///
/// Descent is read from each process's parent. The kernel's lists of children are kept by thread,
/// and may skip a child while another ends.
#[derive(Clone, Debug, Default)]
pub struct Table(Vec<Entry>);

impl Table {
    /// Every live process that this user can see.
    pub fn scan() -> io::Result<Self> {
        let mut entries = Vec::new();
        for process in all_processes().map_err(io::Error::other)? {
            match process.and_then(|process| process.stat()) {
                // A process whose main thread has ended looks like a zombie while the others run.
                Ok(stat) if is_dead(&stat) && stat.num_threads <= 1 => {}
                Ok(stat) => entries.push(Entry {
                    process: Identity::of(&stat),
                    parent: stat.ppid as u32,
                    name: stat.comm,
                }),
                Err(ProcError::PermissionDenied(_)) => {}
                Err(error) if is_gone(&error) => {}
                Err(error) => return Err(io::Error::other(error)),
            }
        }
        Ok(Self::of(entries))
    }

    /// A table of `entries`, which may come in any order.
    pub fn of(mut entries: Vec<Entry>) -> Self {
        let parents: HashMap<u32, u32> = entries.iter().map(|e| (e.process.id, e.parent)).collect();
        // Pids wrap around and start times tie, so only the depth puts parents first.
        entries.sort_by_cached_key(|entry| {
            let line = std::iter::successors(Some(&entry.process.id), |pid| parents.get(pid));
            line.take(parents.len() + 1).count()
        });
        Self(entries)
    }

    /// Calls `visit` on every process, parents first, with what it gave for the parent.
    /// Returns the processes for which it gave something.
    pub fn walk<T: Copy>(
        &self,
        mut visit: impl FnMut(&Entry, Option<T>) -> Option<T>,
    ) -> Vec<(&Entry, T)> {
        let mut given = HashMap::new();
        let visited = self.0.iter().filter_map(|entry| {
            let value = visit(entry, given.get(&entry.parent).copied())?;
            given.insert(entry.process.id, value);
            Some((entry, value))
        });
        visited.collect()
    }

    /// The processes that `is_root` accepts and their descendants, parents first.
    pub fn trees(&self, is_root: impl Fn(&Entry) -> bool) -> Vec<&Entry> {
        let members = self.walk(|entry, parent| parent.or(is_root(entry).then_some(())));
        members.into_iter().map(|(entry, ())| entry).collect()
    }
}

/// The ids of a process and of its descendants, parents first; none if it has ended.
pub(crate) fn tree_of(pid: u32) -> Vec<u32> {
    let table = Table::scan().unwrap_or_default();
    table.trees(|entry| entry.process.id == pid).iter().map(|entry| entry.process.id).collect()
}

/// procfs's task iterator opens a descriptor for each thread, and silently skips where it cannot.
pub(crate) fn thread_ids(pid: u32) -> io::Result<BTreeSet<u32>> {
    let id = |task: io::Result<std::fs::DirEntry>| {
        task?.file_name().to_string_lossy().parse().map_err(io::Error::other)
    };
    std::fs::read_dir(format!("/proc/{pid}/task"))?.map(id).collect()
}

/// A process's arguments; `None` while it is in the middle of `exec`, or once it is gone.
pub fn arguments(pid: u32) -> Option<Vec<String>> {
    let bytes = std::fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    // Only the main thread's end empties the list for good.
    let headless = || Process::new(pid as i32).and_then(|p| p.stat()).is_ok_and(|s| is_dead(&s));
    (!bytes.is_empty() || headless())
        .then(|| String::from_utf8_lossy(&bytes).split_terminator('\0').map(Into::into).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn descent_is_followed_whatever_the_order_of_the_ids() {
        let entry = |id, parent| Entry::new(Identity { id, start_ticks: 0 }, parent, "");
        let table = Table::of(vec![entry(2, 30), entry(7, 1), entry(30, 20), entry(20, 1)]);
        let tree = table.trees(|entry| entry.process.id == 20);
        assert_eq!(tree.iter().map(|entry| entry.process.id).collect::<Vec<_>>(), [20, 30, 2]);
    }
}
