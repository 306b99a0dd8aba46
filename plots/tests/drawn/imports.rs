//! The crate's files depend on each other in one direction only.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use walkdir::WalkDir;

type Module = Vec<String>;

/// Each file's source, less its tests, by its path of modules.
fn sources() -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let files = files.filter(|path| path.extension().is_some_and(|it| it == "rs"));
    files
        .map(|path| {
            let name = path.strip_prefix(&root).unwrap().with_extension("");
            let parts = name.iter().map(|part| part.to_str().unwrap().to_owned());
            let source = std::fs::read_to_string(&path).unwrap();
            let code = source.split("#[cfg(test)]").next().unwrap().to_owned();
            (parts.filter(|part| part != "mod" && part != "lib").collect(), code)
        })
        .collect()
}

/// The files that `module` declares, or names in a path from `crate` or `super`.
fn imports(module: &Module, all: &BTreeMap<Module, String>) -> BTreeSet<Module> {
    let is_child = |other: &&Module| other.split_last().is_some_and(|(_, parent)| parent == module);
    let mut found = BTreeSet::from_iter(all.keys().filter(is_child).cloned());
    let code = &all[module];
    for (start, depth) in [("crate::", 0), ("super::", module.len().saturating_sub(1))] {
        for (at, _) in code.match_indices(start) {
            let rest = &code[at + start.len()..];
            let is_in_path = |letter: char| letter.is_alphanumeric() || "_:".contains(letter);
            let (stem, after) = rest.split_at(rest.find(|it| !is_in_path(it)).unwrap());
            let listed = after.strip_prefix('{').map_or("", |it| it.split_once('}').unwrap().0);
            for end in listed.trim_end().trim_end_matches(',').split(',') {
                let whole = format!("{stem}{}", end.trim());
                let mut path = module[..depth].to_vec();
                path.extend(whole.split("::").map(str::to_owned));
                while !all.contains_key(&path) {
                    path.pop();
                }
                found.insert(path);
            }
        }
    }
    found
}

/// The files that are in a circle, or import one that is.
fn tangled(all: &BTreeMap<Module, String>) -> Vec<Module> {
    let mut left = BTreeMap::from_iter(all.keys().map(|it| (it.clone(), imports(it, all))));
    while let Some(leaf) = left.keys().find(|it| left[*it].iter().all(|to| !left.contains_key(to)))
    {
        left.remove(&leaf.clone());
    }
    left.into_keys().collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut all = sources();
    assert_eq!(tangled(&all), Vec::<Module>::new());

    let axis = vec!["draw".to_owned(), "axis".to_owned()];
    *all.get_mut(&axis).unwrap() += "use super::{page::Page};";
    assert!(tangled(&all).contains(&axis), "a circle is noticed");
}
