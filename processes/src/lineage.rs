//! Follows the processes of a [`Tree`](crate::Tree) cheaply enough to ask after every move.

use std::collections::HashSet;
use std::fs;

use rustix::process::{Pid, getpgid};

use crate::guard::Guard;
use crate::{Identity, Table};

/// A tree's members over time. One stays a member when the root ends, and those that have left the
/// tree's process group are killed when this is dropped, or the lab dies.
#[derive(Debug)]
pub struct Lineage {
    table: Table,
    members: Vec<Identity>,
    unreaped: usize,
    group: Option<Pid>,
    /// The last id that the kernel had given out before `table` was refreshed.
    newest_id: Option<Vec<u8>>,
    guard: Option<Guard>,
}

impl Lineage {
    /// `None` where `/proc` does not show the process.
    pub fn of(pid: u32) -> Option<Self> {
        let (members, group) = (vec![Identity::find(pid).ok()?], group_of(pid));
        let table = Table::default();
        Some(Self { table, members, unreaped: 0, group, newest_id: None, guard: None })
    }

    /// The members, parents first, with those that have ended and are not yet reaped.
    pub fn members(&mut self) -> &[Identity] {
        self.newest_id = newest_id();
        if self.table.refresh().is_ok_and(|has_changed| has_changed) {
            let known: HashSet<Identity> = self.members.iter().copied().collect();
            let found = self.table.trees(|entry| known.contains(&entry.process));
            self.unreaped = found.iter().filter(|entry| entry.has_ended).count();
            self.members = found.iter().map(|entry| entry.process).collect();
        }
        self.guard_runaways();
        &self.members
    }

    /// As [`Self::members`], but while the machine starts no process it gives the last answer
    /// again, with any that have gone since.
    pub fn members_quickly(&mut self) -> &[Identity] {
        if self.newest_id.is_some() && self.newest_id == newest_id() {
            &self.members
        } else {
            self.members()
        }
    }

    /// How many members were found already ended, and are still not reaped.
    pub fn unreaped(&self) -> usize {
        self.unreaped
    }

    fn guard_runaways(&mut self) {
        let has_left = |&pid: &u32| group_of(pid).is_some_and(|group| Some(group) != self.group);
        let runaways: Vec<u32> = self.members.iter().map(|it| it.id).filter(has_left).collect();
        if self.guard.is_none() && !runaways.is_empty() {
            self.guard = Guard::start().ok();
        }
        if let Some(guard) = &mut self.guard {
            guard.tell(runaways);
        }
    }
}

impl Drop for Lineage {
    fn drop(&mut self) {
        // A runaway may have started others since the last look, or ended and given up its id.
        if self.guard.is_some() {
            self.members();
        }
    }
}

fn group_of(pid: u32) -> Option<Pid> {
    getpgid(Some(Pid::from_raw(pid as i32)?)).ok()
}

fn newest_id() -> Option<Vec<u8>> {
    fs::read("/proc/sys/kernel/ns_last_pid").ok()
}
