//! The memory of a hash table: atomic words, straight from the kernel.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::pages::Pages;

/// The system has no room for what was asked.
#[derive(Debug, thiserror::Error)]
#[error("not enough memory for {0}")]
pub struct OutOfMemory(pub(crate) String);

pub struct Words(Pages<AtomicU64>);

impl Words {
    /// Zeroed words. All their pages are touched, so that no search pays for them.
    pub fn new(bytes: usize) -> Result<Self, OutOfMemory> {
        let refused = || OutOfMemory(format!("a table of {} MiB", bytes.div_ceil(1 << 20)));
        // The kernel may grant more than it has, and kill the process when the pages are touched.
        if available_mebibytes().is_some_and(|available| bytes >> 20 > available) {
            return Err(refused());
        }
        let words = Self(Pages::new(bytes / size_of::<AtomicU64>()).map_err(|_| refused())?);
        words.clear();
        Ok(words)
    }

    #[inline(always)]
    pub fn all(&self) -> &[AtomicU64] {
        &self.0
    }

    /// The run of `N` words that the high bits of `key` choose.
    #[inline(always)]
    pub fn bucket<const N: usize>(&self, key: u64) -> &[AtomicU64; N] {
        let buckets = self.all().as_chunks().0;
        &buckets[((u128::from(key) * buckets.len() as u128) >> 64) as usize]
    }

    pub fn clear(&self) {
        self.all().iter().for_each(|word| word.store(0, Relaxed));
    }
}

/// What the machine has free, or the container's limit if that is less.
fn available_mebibytes() -> Option<usize> {
    let meminfo = std::fs::read_to_string("/proc/meminfo").ok()?;
    let kibibytes =
        meminfo.split_whitespace().skip_while(|&word| word != "MemAvailable:").nth(1)?;
    let limit = std::fs::read_to_string("/sys/fs/cgroup/memory.max").unwrap_or_default();
    let limit_bytes = limit.trim().parse().unwrap_or(usize::MAX);
    Some((kibibytes.parse::<usize>().ok()? >> 10).min(limit_bytes >> 20))
}
