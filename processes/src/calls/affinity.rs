//! Makes a thread's call of `sched_setaffinity` for it.
//!
//! If the kernel made it, another thread could rewrite the mask after the lab had read it, and the
//! lab would learn neither whether the call failed nor which cores it really gave.

use std::time::Instant;

use cores::CORE_LIMIT;
use rustix::io::Errno;
use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_setaffinity};

use super::caller::{Answer, Caller};
use super::{Change, Changes, Outcome};
use crate::identity::thread_stat_of;
use crate::mask::{cores_in, mask_of};
use crate::memory::{field, read_text};
use crate::table::{arguments, thread_ids};
use crate::{Entry, Identity};

/// An ancestor can end while the line is read.
const ATTEMPTS: usize = 100;

/// What `status` says of a thread.
struct Thread {
    tid: u32,
    pid: u32,
    /// The real one and the effective one.
    users: [u32; 2],
    /// Its id in each namespace, from the lab's inwards.
    ids: Vec<u32>,
}

pub fn make(caller: &Caller, changes: &Changes) -> Answer {
    match attempt(caller) {
        Ok((change, answer)) => {
            changes.add(change);
            answer
        }
        Err(error) => Answer::Done(Err(error)),
    }
}

/// An error is that of a call that names no thread, and so changes nothing.
fn attempt(caller: &Caller) -> Result<(Change, Answer), Errno> {
    let [id, length, address, ..] = caller.arguments;
    let own = Thread::read(caller.tid).ok_or(Errno::SRCH)?;
    let found = own.find(id as u32)?;
    let target = found.as_ref().unwrap_or(&own);
    let mut change = describe(target, caller.tid).ok_or(Errno::SRCH)?;
    let wanted = read_mask(caller, length as u32, address);
    let is_permitted = target.pid == own.pid || own.may_move(target, &change.line);
    if !caller.still_waits() {
        return Err(Errno::INTR);
    }
    let result = match wanted {
        _ if !is_permitted => Err(Errno::PERM),
        Ok(mask) if found.is_some() => sched_setaffinity(Pid::from_raw(target.tid as i32), &mask),
        Err(Errno::FAULT) => Err(Errno::FAULT),
        _ => return Ok((change, Answer::GoOn)),
    };
    change.outcome = match result.map(|()| mask_of(target.tid).or(wanted.ok())) {
        Ok(mask) => Outcome::Set(mask.as_ref().map(cores_in).unwrap_or_default()),
        Err(_) => Outcome::Failed,
    };
    Ok((change, Answer::Done(result)))
}

/// The target as it is before the call.
fn describe(target: &Thread, by: u32) -> Option<Change> {
    let stat = thread_stat_of(target.pid, target.tid).ok()?;
    let line = line_of(target.pid)?;
    Some(Change {
        at: Instant::now(),
        by,
        pid: target.pid,
        thread: Identity::of(&stat),
        last_cpu: stat.processor? as usize,
        name: stat.comm,
        before: cores_in(&mask_of(target.tid)?),
        outcome: Outcome::Unread,
        arguments: line.iter().map(|it| arguments(it.process.id).unwrap_or_default()).collect(),
        line,
    })
}

fn read_mask(caller: &Caller, length: u32, address: u64) -> Result<CpuSet, Errno> {
    let mut bytes = vec![0; (length as usize).min(CORE_LIMIT / 8)];
    if caller.read(address, &mut bytes)? < bytes.len() {
        return Err(Errno::FAULT);
    }
    let mut mask = CpuSet::new();
    let cores = (0..8 * bytes.len()).filter(|core| bytes[core / 8] >> (core % 8) & 1 == 1);
    cores.for_each(|core| mask.set(core));
    Ok(mask)
}

/// The process and its ancestors, as far as a child of the lab or else the first process.
fn line_of(pid: u32) -> Option<Vec<Entry>> {
    let climb = |_| {
        let (mut line, mut next) = (Vec::new(), pid);
        while next != 0 && next != std::process::id() {
            let entry = Entry::of(thread_stat_of(next, next).ok()?, 0);
            next = entry.parent;
            line.push(entry);
        }
        Some(line)
    };
    (0..ATTEMPTS).find_map(climb)
}

impl Thread {
    fn read(tid: u32) -> Option<Self> {
        let status = read_text(&format!("/proc/{tid}"), "status")?;
        let numbers = |label| -> Vec<u32> {
            field(&status, label).unwrap_or_default().split('\t').flat_map(str::parse).collect()
        };
        let (pid, users) = (*numbers("Tgid:").first()?, *numbers("Uid:").first_chunk()?);
        Some(Self { tid, pid, users, ids: numbers("NSpid:") })
    }

    /// The thread that this one means by `id`. From a namespace of its own, only its own process's
    /// threads can be told; any other is `None`.
    fn find(&self, id: u32) -> Result<Option<Self>, Errno> {
        if id == 0 || self.ids.last() == Some(&id) {
            Self::read(self.tid).map(Some).ok_or(Errno::SRCH)
        } else if self.ids.len() <= 1 {
            Self::read(id).map(Some).ok_or(Errno::SRCH)
        } else {
            let siblings = thread_ids(self.pid).unwrap_or_default().into_iter().rev();
            Ok(siblings.filter_map(Self::read).find(|thread| thread.ids.last() == Some(&id)))
        }
    }

    /// The kernel's rule for users holds, since the lab may have more rights than the caller. And
    /// no tree may move a stranger, such as its opponent, who would get the blame.
    fn may_move(&self, target: &Self, target_line: &[Entry]) -> bool {
        let keeper = |line: &[Entry]| line.last().map(|entry| entry.process);
        let user = self.users[1];
        (user == 0 || target.users.contains(&user))
            && line_of(self.pid).is_some_and(|own| keeper(&own) == keeper(target_line))
    }
}
