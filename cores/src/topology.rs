//! Which cores share hardware.

use std::fs;

use crate::CoreSet;

/// The `allowed` cores that are not `taken`, nor if possible their hyper-threads.
pub fn apart_from(taken: &CoreSet, allowed: &CoreSet) -> CoreSet {
    let others = allowed.without(taken);
    let distant =
        taken.iter().filter_map(siblings).fold(others.clone(), |rest, near| rest.without(&near));
    if distant.is_empty() { others } else { distant }
}

/// The hyper-threads of the physical core that `core` is part of, where the system says.
pub fn siblings(core: usize) -> Option<CoreSet> {
    let path = format!("/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list");
    fs::read_to_string(path).ok()?.parse().ok()
}
