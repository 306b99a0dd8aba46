//! What the kernel says about an engine: some ignore `Threads`, and some reset their affinity.

use std::fs;

use cores::{CORE_LIMIT, CoreSet};

/// The threads of a process and of its descendants.
#[derive(Default)]
pub struct Census {
    pub threads: usize,
    /// Every core that any of them may run on.
    pub cores: CoreSet,
}

impl Census {
    /// `None` where `/proc` does not show the process.
    pub fn take(pid: u32) -> Option<Self> {
        let mut threads = thread_ids(pid)?;
        let mut parents = vec![pid];
        while let Some(parent) = parents.pop() {
            let children = fs::read_to_string(format!("/proc/{parent}/task/{parent}/children"));
            for child in children.unwrap_or_default().split_whitespace().flat_map(str::parse) {
                threads.extend(thread_ids(child).unwrap_or_default());
                parents.push(child);
            }
        }
        let mut union = Mask::default();
        for mask in threads.iter().filter_map(|&thread| affinity(thread)) {
            union.iter_mut().zip(mask).for_each(|(all, word)| *all |= word);
        }
        let cores = (0..CORE_LIMIT).filter(|core| union[core / 64] >> (core % 64) & 1 == 1);
        Some(Self { threads: threads.len(), cores: cores.collect() })
    }
}

type Mask = [u64; CORE_LIMIT / 64];

fn thread_ids(pid: u32) -> Option<Vec<libc::pid_t>> {
    let tasks = fs::read_dir(format!("/proc/{pid}/task")).ok()?.flatten();
    Some(tasks.filter_map(|task| task.file_name().to_str()?.parse().ok()).collect())
}

/// One system call a thread: parsing a thousand `status` files would show on the game's clock.
fn affinity(thread: libc::pid_t) -> Option<Mask> {
    let mut mask = Mask::default();
    // SAFETY: the kernel writes at most the given size, which is the size of `mask`.
    let status =
        unsafe { libc::sched_getaffinity(thread, size_of::<Mask>(), mask.as_mut_ptr().cast()) };
    (status == 0).then_some(mask)
}
