//! A quick count of a tree's threads and of the cores that they may run on.

use std::collections::HashSet;

use cores::{CORE_LIMIT, CoreSet};
use rustix::thread::CpuSet;

use crate::mask::mask_of;
use crate::table::{thread_ids, tree_of};

/// The threads of a process and of its descendants.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Census {
    /// How many there are.
    pub threads: usize,
    /// Every core that any of them may run on.
    pub cores: CoreSet,
}

impl Census {
    /// `None` where `/proc` does not show the process.
    pub fn take(pid: u32) -> Option<Self> {
        let threads: Vec<u32> = tree_of(pid).into_iter().flat_map(thread_ids).flatten().collect();
        let masks: HashSet<CpuSet> = threads.iter().filter_map(|&tid| mask_of(tid)).collect();
        let cores = (0..CORE_LIMIT).filter(|&core| masks.iter().any(|mask| mask.is_set(core)));
        (!threads.is_empty()).then(|| Self { threads: threads.len(), cores: cores.collect() })
    }
}
