//! The machine's cores and clocks, and the monitor's own place on them.

use std::fs;
use std::time::Duration;

use cores::CoreSet;
use procfs::process::{LimitValue, Process};

/// The cores that exist now, where `/sys` is mounted.
pub fn online_cores() -> Option<CoreSet> {
    fs::read_to_string("/sys/devices/system/cpu/online").ok()?.parse().ok()
}

/// Moves the calling thread off `watched`, and off their hyper-threads, as far as its own mask
/// allows. Returns the cores that it is left with.
pub fn step_aside(watched: &CoreSet) -> CoreSet {
    let spare = cores::apart_from(watched, &cores::allowed().unwrap_or_default());
    if !spare.is_empty() {
        // A refusal shows in the mask returned, and so in the verdict.
        _ = cores::pin_current_thread(&spare);
    }
    cores::allowed().unwrap_or_default()
}

/// Whether thread `tid`'s mask is exactly `cores`. Asking costs a twentieth of reading its `status`.
pub fn has_mask(tid: u32, cores: &CoreSet) -> bool {
    // SAFETY: an all-zero `cpu_set_t` is the empty set, the call writes no more than its size, and
    // every core of a mask is below that size.
    unsafe {
        let mut mask: libc::cpu_set_t = std::mem::zeroed();
        libc::sched_getaffinity(tid as libc::pid_t, size_of_val(&mask), &mut mask) == 0
            && libc::CPU_COUNT(&mask) as usize == cores.len()
            && cores.iter().all(|core| libc::CPU_ISSET(core, &mask))
    }
}

/// How many descriptors this process may have open.
pub fn descriptor_limit() -> Option<u64> {
    match Process::myself().ok()?.limits().ok()?.max_open_files.soft_limit {
        LimitValue::Value(limit) => Some(limit),
        LimitValue::Unlimited => Some(u64::MAX),
    }
}

/// The processor time that the calling thread has used.
pub fn thread_cpu_time() -> Duration {
    read_clock(libc::CLOCK_THREAD_CPUTIME_ID)
}

/// The age of a process that began `start_ticks` after boot.
pub fn age(start_ticks: u64) -> Duration {
    let start = Duration::from_millis(start_ticks * 1000 / procfs::ticks_per_second());
    read_clock(libc::CLOCK_BOOTTIME).saturating_sub(start)
}

fn read_clock(clock: libc::clockid_t) -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only writes to `time`, which outlives it.
    unsafe { libc::clock_gettime(clock, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// The peak resident memory of this process.
pub fn peak_memory_kib() -> Option<u64> {
    Process::myself().ok()?.status().ok()?.vmhwm
}
