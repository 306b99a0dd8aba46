//! The memory of a hash table: atomic words, straight from the kernel.

use std::fs;
use std::path::Path;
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
        if available_bytes().is_some_and(|available| bytes as u64 > available) {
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

/// What the machine has free, or what the tightest control group has left if that is less.
fn available_bytes() -> Option<u64> {
    let machine = figure(Path::new("/proc/meminfo"), "MemAvailable:")? << 10;
    let groups = cores::control_groups("memory");
    Some(groups.iter().filter_map(|group| bytes_left_in(group)).fold(machine, u64::min))
}

/// `None` if the group has no limit. Its page cache gives way, so only anonymous memory counts.
fn bytes_left_in(group: &Path) -> Option<u64> {
    let versions = [("memory.max", "anon"), ("memory.limit_in_bytes", "total_rss")];
    versions.into_iter().find_map(|(limit, used)| {
        let limit: u64 = fs::read_to_string(group.join(limit)).ok()?.trim().parse().ok()?;
        Some(limit.saturating_sub(figure(&group.join("memory.stat"), used).unwrap_or(0)))
    })
}

/// The number after `name` in a file of the kernel's.
fn figure(file: &Path, name: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    text.split_whitespace().skip_while(|&word| word != name).nth(1)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_has_its_limit_left_less_what_cannot_give_way() {
        let left = |file, limit, usage| {
            let group = tempfile::tempdir().unwrap();
            fs::write(group.path().join(file), limit).unwrap();
            fs::write(group.path().join("memory.stat"), usage).unwrap();
            bytes_left_in(group.path())
        };
        assert_eq!(left("memory.max", "1000\n", "anon 300\nfile 600\n"), Some(700));
        assert_eq!(left("memory.max", "max\n", "anon 300\n"), None);
        assert_eq!(left("memory.limit_in_bytes", "1000\n", "rss 5\ntotal_rss 300\n"), Some(700));
    }
}
