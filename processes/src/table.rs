//! The machine's processes at one moment, and who descends from whom.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::os::unix::fs::DirEntryExt;
use std::{fs, io};

use procfs::ProcError;
use procfs::process::Stat;

use crate::Identity;
use crate::identity::{has_ended, is_dead, is_gone, stat_of};
use crate::keeper_of;
use crate::memory::{field, read_text};

/// A process.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Which process it is.
    pub process: Identity,
    /// Its parent's id.
    pub parent: u32,
    /// The first 15 bytes of its name.
    pub name: String,
    /// Its process group.
    pub group: u32,
    /// Its session.
    pub session: u32,
    /// It only waits to be reaped, and until then holds its processor time.
    pub has_ended: bool,
    /// That of its folder in `/proc`. A later process with the same id has another.
    inode: u64,
}

impl Entry {
    /// A live process that was not read from `/proc`.
    pub fn new(process: Identity, parent: u32, name: &str) -> Self {
        let name = name.to_owned();
        Self { process, parent, name, group: 0, session: 0, has_ended: false, inode: 0 }
    }

    pub(crate) fn of(stat: Stat, inode: u64) -> Self {
        Self {
            process: Identity::of(&stat),
            parent: stat.ppid as u32,
            group: stat.pgrp as u32,
            session: stat.session as u32,
            has_ended: has_ended(&stat),
            name: stat.comm,
            inode,
        }
    }
}

/// Processes, parents first.
///
/// Descent is read from each process's parent. The kernel's lists of children are kept by thread,
/// and may skip a child while another ends.
#[derive(Clone, Debug, Default)]
pub struct Table(Vec<Entry>);

impl Table {
    /// Every process that this user can see.
    pub fn scan() -> io::Result<Self> {
        let mut table = Self::default();
        table.refresh()?;
        Ok(table)
    }

    /// Brings descent up to date, and says whether it may have changed. Only new processes and
    /// those that have lost their parent are read, so the others' names and states grow stale.
    pub(crate) fn refresh(&mut self) -> io::Result<bool> {
        let mut unread = HashMap::new();
        for folder in fs::read_dir("/proc")? {
            let folder = folder?;
            let pid = folder.file_name().to_str().and_then(|name| name.parse::<u32>().ok());
            unread.extend(pid.map(|pid| (pid, folder.ino())));
        }
        let is_listed = |entry: &Entry| unread.get(&entry.process.id) == Some(&entry.inode);
        let lasting: HashSet<u32> =
            self.0.iter().filter(|entry| is_listed(entry)).map(|it| it.process.id).collect();
        let is_current = |entry: &Entry| {
            lasting.contains(&entry.process.id)
                && (entry.parent == 0 || lasting.contains(&entry.parent))
        };
        if unread.len() == self.0.len() && self.0.iter().all(is_current) {
            return Ok(false);
        }
        let mut entries: Vec<Entry> = self.0.iter().filter(|it| is_current(it)).cloned().collect();
        entries.iter().for_each(|entry| _ = unread.remove(&entry.process.id));
        // Parents mostly have lower ids, and one that is read first is never found to be missing.
        for (pid, inode) in BTreeSet::from_iter(unread) {
            match stat_of(pid) {
                Ok(stat) => entries.push(Entry::of(stat, inode)),
                Err(ProcError::PermissionDenied(_)) => {}
                Err(error) if is_gone(&error) => {}
                Err(error) => return Err(io::Error::other(error)),
            }
        }
        *self = Self::of(entries);
        Ok(true)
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

    /// Every process, parents first.
    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// The process with this id.
    pub fn get(&self, pid: u32) -> Option<&Entry> {
        self.0.iter().find(|entry| entry.process.id == pid)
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

/// A live process and its live descendants, parents first, with the daemons that its keeper has.
pub(crate) fn tree_of(pid: u32) -> Vec<Identity> {
    let (table, keeper) = (Table::scan().unwrap_or_default(), keeper_of(pid));
    let members = table.trees(|entry| entry.process.id == pid || Some(entry.parent) == keeper);
    members.into_iter().filter(|entry| !entry.has_ended).map(|entry| entry.process).collect()
}

/// Every thread of process `pid` and its descendants, as the ids of its process and of itself.
pub fn threads_of(pid: u32) -> Vec<(u32, u32)> {
    let threads =
        |Identity { id, .. }| thread_ids(id).into_iter().flatten().map(move |tid| (id, tid));
    tree_of(pid).into_iter().flat_map(threads).collect()
}

/// procfs's task iterator opens a descriptor for each thread, and silently skips where it cannot.
pub(crate) fn thread_ids(pid: u32) -> io::Result<BTreeSet<u32>> {
    let id = |task: io::Result<fs::DirEntry>| {
        task?.file_name().to_string_lossy().parse().map_err(io::Error::other)
    };
    fs::read_dir(format!("/proc/{pid}/task"))?.map(id).collect()
}

/// A process's arguments; `None` while it is in the middle of `exec`, or once it is gone.
pub fn arguments(pid: u32) -> Option<Vec<String>> {
    let bytes = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    // Only the main thread's end empties the list for good.
    let headless = || stat_of(pid).is_ok_and(|s| is_dead(&s));
    (!bytes.is_empty() || headless())
        .then(|| String::from_utf8_lossy(&bytes).split_terminator('\0').map(Into::into).collect())
}

/// Whether the user who runs the lab also runs this process.
pub fn is_own_users(pid: u32) -> bool {
    let status = read_text(&format!("/proc/{pid}"), "status").unwrap_or_default();
    let user = field(&status, "Uid:").and_then(|ids| ids.split('\t').next()?.parse().ok());
    user == Some(rustix::process::getuid().as_raw())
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
