//! The machine's cores and clocks, and the monitor's own place on them.

use std::fs;
use std::time::Duration;

use cores::CoreSet;

fn read_cores(file: &str) -> Option<CoreSet> {
    fs::read_to_string(format!("/sys/devices/system/cpu/{file}")).ok()?.parse().ok()
}

/// The cores that exist now, where `/sys` is mounted.
pub fn online_cores() -> Option<CoreSet> {
    read_cores("online")
}

/// Moves the calling thread off `watched`, and off their hyper-threads, as far as its own mask
/// allows. Returns the cores that it is left with.
pub fn step_aside(watched: &CoreSet) -> CoreSet {
    let spare = cores::allowed().unwrap_or_default().without(watched);
    let distant = watched
        .iter()
        .filter_map(|core| read_cores(&format!("cpu{core}/topology/thread_siblings_list")))
        .fold(spare.clone(), |cores, siblings| cores.without(&siblings));
    if let Some(cores) = [distant, spare].iter().find(|cores| !cores.is_empty()) {
        // A refusal shows in the mask returned, and so in the verdict.
        _ = cores::pin_current_thread(cores);
    }
    cores::allowed().unwrap_or_default()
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
    procfs::process::Process::myself().ok()?.status().ok()?.vmhwm
}
