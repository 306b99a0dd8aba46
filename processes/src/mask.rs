//! Other threads' affinity, by system call. That costs a twentieth of reading their `status`.

use cores::{CORE_LIMIT, CoreSet};
use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

pub(crate) fn mask_of(tid: u32) -> Option<CpuSet> {
    sched_getaffinity(Some(Pid::from_raw(tid as i32)?)).ok()
}

/// Whether thread `tid`'s mask is exactly `cores`.
pub(crate) fn has_mask(tid: u32, cores: &CoreSet) -> bool {
    mask_of(tid).is_some_and(|mask| {
        mask.count() as usize == cores.len() && cores.iter().all(|core| mask.is_set(core))
    })
}

pub(crate) fn cores_in(mask: &CpuSet) -> CoreSet {
    (0..CORE_LIMIT).filter(|&core| mask.is_set(core)).collect()
}

/// Gives thread `tid` the calling thread's mask.
pub(crate) fn copy_own_mask_to(tid: u32) {
    _ = sched_getaffinity(None)
        .and_then(|mask| sched_setaffinity(Pid::from_raw(tid as i32), &mask));
}
