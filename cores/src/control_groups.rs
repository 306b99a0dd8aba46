//! The control groups whose limits apply to this process.

use std::path::{Path, PathBuf};

/// The folders of this process's group for `controller`, such as "memory", and of the groups above
/// it. Slurm and systemd put their limits on one of those, and not on the root.
pub fn control_groups(controller: &str) -> Vec<PathBuf> {
    folders(&std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default(), controller)
}

/// Each line is `ID:CONTROLLERS:PATH`. Version 2 names no controllers, and has one tree for all.
fn folders(memberships: &str, controller: &str) -> Vec<PathBuf> {
    let root = Path::new("/sys/fs/cgroup");
    let groups = memberships.lines().filter_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        let tree = match controllers {
            "" => root.to_owned(),
            _ => root.join(controllers.split(',').find(|&name| name == controller)?),
        };
        Some(Path::new(path.trim_start_matches('/')).ancestors().map(move |group| tree.join(group)))
    });
    groups.flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_group_up_to_the_root_is_listed_in_both_versions() {
        let under_root = |paths: &[&str]| -> Vec<PathBuf> {
            paths.iter().map(|path| Path::new("/sys/fs/cgroup").join(path)).collect()
        };
        assert_eq!(
            folders("0::/slurm/job:7\n", "memory"),
            under_root(&["slurm/job:7", "slurm", ""])
        );
        let legacy = "4:cpuset:/other\n3:cpu,cpuacct:/job\n1:name=systemd:/user\n";
        assert_eq!(folders(legacy, "cpu"), under_root(&["cpu/job", "cpu"]));
    }
}
