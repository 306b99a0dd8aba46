//! A quick count of a tree's threads and of the cores that they may run on.

use std::collections::HashSet;

use cores::CoreSet;
use rustix::thread::CpuSet;

use crate::identity::{is_dead, thread_stat_of};
use crate::mask::{cores_in, mask_of};
use crate::table::thread_ids;

/// The threads of a process and of its descendants.
#[derive(Clone, Debug, Default)]
pub struct Census {
    /// How many there are.
    pub threads: usize,
    /// Every core that any of them may run on.
    pub cores: CoreSet,
    /// One thread for each mask, parents first.
    pub masks: Vec<Masked>,
}

/// A thread and the cores that it may run on.
#[derive(Clone, Debug)]
pub struct Masked {
    /// Its process.
    pub pid: u32,
    /// Its id.
    pub tid: u32,
    /// The name of its process.
    pub program: String,
    /// Its mask.
    pub cores: CoreSet,
}

impl Census {
    /// The threads of these processes; `None` if all have ended. One that has ended is not
    /// counted, but until it is reaped its mask is evidence.
    pub fn of(pids: impl IntoIterator<Item = u32>) -> Option<Self> {
        let (mut census, mut seen) = (Self::default(), HashSet::<CpuSet>::new());
        for pid in pids {
            // The process's own `stat` would make the kernel add up every thread.
            let Ok(main) = thread_stat_of(pid, pid) else { continue };
            for tid in thread_ids(pid).unwrap_or_default() {
                let Some(mask) = mask_of(tid) else { continue };
                census.threads += usize::from(tid != pid || !is_dead(&main));
                if seen.insert(mask) {
                    let cores = cores_in(&mask);
                    census.masks.push(Masked { pid, tid, program: main.comm.clone(), cores });
                }
            }
        }
        census.cores = census.masks.iter().flat_map(|thread| thread.cores.iter()).collect();
        (census.threads > 0).then_some(census)
    }
}
