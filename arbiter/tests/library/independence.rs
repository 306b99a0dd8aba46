//! A referee that shared the engine's code would share its mistakes.

use std::collections::BTreeSet;
use std::path::Path;

/// Everything that `package` needs, directly or not, for any purpose or feature.
fn dependencies<'a>(lock: &'a str, package: &'a str) -> BTreeSet<&'a str> {
    let (mut found, mut unvisited) = (BTreeSet::new(), vec![package]);
    while let Some(name) = unvisited.pop() {
        let heading = format!("name = \"{name}\"");
        let entries = lock.split("[[package]]").filter(|entry| entry.contains(&heading));
        let listed = entries.flat_map(str::lines).filter_map(|line| line.strip_prefix(" \""));
        let names = listed.filter_map(|entry| entry.split([' ', '"']).next());
        unvisited.extend(names.filter(|name| found.insert(*name)));
    }
    found
}

#[test]
fn the_arbiter_never_depends_on_the_engine() {
    let locks = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().map(|it| it.join("Cargo.lock"));
    let lock = locks.flat_map(std::fs::read_to_string).next().unwrap();
    let needed = dependencies(&lock, env!("CARGO_PKG_NAME"));
    assert!(needed.contains("shakmaty") && needed.contains("core_affinity"), "{needed:?}");
    assert!(!needed.contains("slopfish-engine"));
}
