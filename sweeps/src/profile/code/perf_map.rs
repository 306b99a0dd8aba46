//! The names that a runtime such as Java's or Node's lists for the code that it generates.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::SystemTime;

/// Each function's size and name, by its first address.
#[derive(Default)]
pub struct PerfMap(BTreeMap<u64, (u64, String)>);

impl PerfMap {
    /// Empty unless this user's process `pid` has written it `since` then. Anyone may write in that
    /// folder, and an earlier process may have had the number.
    pub fn read(pid: u32, since: SystemTime) -> Self {
        let path = format!("/tmp/perf-{pid}.map");
        let is_its_own = fs::symlink_metadata(&path).is_ok_and(|file| {
            file.is_file()
                && file.uid() == rustix::process::geteuid().as_raw()
                && file.modified().is_ok_and(|written| written >= since)
        });
        let bytes = is_its_own.then(|| fs::read(path).ok()).flatten();
        Self::parse(&String::from_utf8_lossy(&bytes.unwrap_or_default()))
    }

    fn parse(text: &str) -> Self {
        let number = |word: &str| u64::from_str_radix(word.trim_start_matches("0x"), 16).ok();
        let entry = |line: &str| {
            let (start, rest) = line.trim().split_once(' ')?;
            let (size, name) = rest.trim_start().split_once(' ')?;
            Some((number(start)?, (number(size)?, name.trim().to_owned())))
        };
        Self(text.lines().filter_map(entry).collect())
    }

    pub fn name_at(&self, address: u64) -> Option<&str> {
        let (start, (size, name)) = self.0.range(..=address).next_back()?;
        (address - start < *size).then_some(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_the_latest_name_that_covers_it() {
        let map = PerfMap::parse(
            "0x1000 0x20 int Bot.search(int, int)\r\nnoise\n2000 10 old\n2000 8 new\n3000",
        );
        let names = [0xfff, 0x101f, 0x1020, 0x2000, 0x2008].map(|address| map.name_at(address));
        assert_eq!(names, [None, Some("int Bot.search(int, int)"), None, Some("new"), None]);
    }
}
