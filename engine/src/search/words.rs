//! The memory of a hash table: atomic words, straight from the kernel.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use memmap2::MmapMut;

/// The system has no room for what was asked.
#[derive(Debug, thiserror::Error)]
#[error("not enough memory for {0}")]
pub struct OutOfMemory(pub(crate) String);

pub struct Words(MmapMut);

impl Words {
    /// Zeroed words. All their pages are touched, so that no search pays for them.
    pub fn new(bytes: usize) -> Result<Self, OutOfMemory> {
        let refused = || OutOfMemory(format!("a table of {} MiB", bytes.div_ceil(1 << 20)));
        // The kernel may grant more than it has, and kill the process when the pages are touched.
        if available_mebibytes().is_some_and(|available| bytes >> 20 > available) {
            return Err(refused());
        }
        let memory = MmapMut::map_anon(bytes).map_err(|_| refused())?;
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        let words = Self(memory);
        words.clear();
        Ok(words)
    }

    #[inline(always)]
    pub fn all(&self) -> &[AtomicU64] {
        let count = self.0.len() / size_of::<AtomicU64>();
        // SAFETY: the mapping is writable, page-aligned and lives as long as `self`; any bits are a
        // valid `AtomicU64`; and it is never accessed except through these atomics.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), count) }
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
