//! The calling thread's share of its core.

/// Lowers the calling thread's priority so far that `threads` like it still weigh at least as much
/// as one ordinary thread. Only Linux has a priority per thread; elsewhere this does nothing.
pub fn share_one_threads_weight(threads: usize) {
    // Each step of niceness divides a thread's weight by 1.25.
    let steps = (threads as f64).log(1.25) as i32;
    #[cfg(target_os = "linux")]
    // SAFETY: `nice` takes no pointer. It stops at the lowest priority, and a failure changes nothing.
    unsafe {
        libc::nice(steps);
    }
    #[cfg(not(target_os = "linux"))]
    let _ = steps;
}
