//! Follows the processes of a [`Tree`](crate::Tree) cheaply enough to ask after every move.

use std::collections::HashSet;
use std::fs;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::identity::{has_ended, thread_stat_of};
use crate::keeper::keeper_of;
use crate::{CpuMeter, Identity, Table};

/// A tree's members over time: all that descend from its keeper.
#[derive(Debug)]
pub struct Lineage {
    keeper_pid: u32,
    table: Table,
    members: Vec<Identity>,
    /// The last id that the kernel had given out before `table` was refreshed.
    newest_id: Option<Vec<u8>>,
    cpu: CpuMeter,
}

impl Lineage {
    /// That of the tree whose program is `pid`; `None` once that program has ended.
    pub fn of(pid: u32) -> Option<Self> {
        keeper_of(pid).map(Self::kept_by)
    }

    pub(crate) fn kept_by(keeper_pid: u32) -> Self {
        let (table, members, cpu) = (Table::default(), Vec::new(), CpuMeter::kept_by(keeper_pid));
        Self { keeper_pid, table, members, newest_id: None, cpu }
    }

    /// The members, parents first, with those that have ended and are not yet reaped.
    pub fn members(&mut self) -> &[Identity] {
        self.newest_id = newest_id();
        if self.table.refresh().is_ok_and(|has_changed| has_changed) {
            let found = self.table.trees(|entry| entry.parent == self.keeper_pid);
            self.members = found.iter().map(|entry| entry.process).collect();
        }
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

    /// The processor time that the members, past ones too, have used since the last call.
    pub fn cpu_time(&mut self) -> Duration {
        self.members_quickly();
        self.cpu.read(&self.members)
    }

    /// How many members have ended, and wait for a parent that does not reap them.
    pub fn unreaped(&self) -> usize {
        let stats = self.members.iter().flat_map(|it| thread_stat_of(it.id, it.id));
        stats.filter(has_ended).count()
    }

    /// Keeps every member, daemons too, off the processor until [`Self::resume`]. Both wake every
    /// thread.
    pub fn pause(&mut self) {
        let mut stopped = HashSet::new();
        // One may have forked before its signal came, but none can after.
        loop {
            let known = stopped.len();
            let fresh = self.members_quickly().iter().filter(|&&process| stopped.insert(process));
            fresh.for_each(|process| send(process.id, Signal::STOP));
            if stopped.len() == known {
                return;
            }
        }
    }

    /// Lets paused members run on.
    pub fn resume(&mut self) {
        // Children first, so that no parent wakes to find its child stopped.
        self.members_quickly().iter().rev().for_each(|process| send(process.id, Signal::CONT));
    }
}

pub(crate) fn send(pid: u32, signal: Signal) {
    _ = Pid::from_raw(pid as i32).map(|pid| kill_process(pid, signal));
}

fn newest_id() -> Option<Vec<u8>> {
    fs::read("/proc/sys/kernel/ns_last_pid").ok()
}
