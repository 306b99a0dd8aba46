//! Other threads' affinity, by system call. That costs a twentieth of reading their `status`.

use cores::CoreSet;
use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity};

pub(crate) fn mask_of(tid: u32) -> Option<CpuSet> {
    sched_getaffinity(Some(Pid::from_raw(tid as i32)?)).ok()
}

/// Whether thread `tid`'s mask is exactly `cores`.
pub(crate) fn has_mask(tid: u32, cores: &CoreSet) -> bool {
    mask_of(tid).is_some_and(|mask| {
        mask.count() as usize == cores.len() && cores.iter().all(|core| mask.is_set(core))
    })
}
