//! XBoard's `memory`, which limits the whole process and not the table alone.

use crate::ThreadCount;

/// The program, the histories, and the network both as it is embedded and as it is used.
const FIXED_KIBIBYTES: usize = 17 << 10;
/// A thread's stack and first layers, in a deep search.
const THREAD_KIBIBYTES: usize = 384;

/// The threads and the table's mebibytes that fit in `total_mebibytes`. A quarter is kept for the
/// table even if that leaves fewer threads than `wanted`. The least is one thread and 1 MiB.
pub fn share_out(total_mebibytes: usize, wanted: ThreadCount) -> (ThreadCount, usize) {
    let free = total_mebibytes.saturating_mul(1 << 10).saturating_sub(FIXED_KIBIBYTES);
    let threads = ThreadCount::new(wanted.get().min(free / 4 * 3 / THREAD_KIBIBYTES));
    let threads = threads.unwrap_or(ThreadCount::ONE);
    (threads, (free.saturating_sub(threads.get() * THREAD_KIBIBYTES) >> 10).max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_gets_what_the_threads_leave_and_threads_yield_only_when_they_must() {
        let shares = |total, wanted| {
            let (threads, table) = share_out(total, ThreadCount::new(wanted).unwrap());
            (threads.get(), table)
        };
        assert_eq!(shares(68, 1), (1, 50));
        assert_eq!(shares(68, 22), (22, 42));
        assert_eq!(shares(21, 128), (8, 1));
        assert_eq!(shares(0, 8), (1, 1));
    }
}
