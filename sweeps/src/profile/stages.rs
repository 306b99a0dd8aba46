//! Tells from an address which part of the search it belongs to.
//!
//! Nearly all of the search is inlined, so the engine is built with line tables, which name the
//! functions that were inlined at each address.

use super::code::Inlined;

/// A stage owns the functions of these files and folders, or those of these names.
struct Stage {
    name: &'static str,
    paths: &'static [&'static str],
    functions: &'static [&'static str],
}

/// The first that owns any frame takes the sample, so each stands before those whose code it uses.
const STAGES: [Stage; 10] = [
    Stage { name: "the mate search", paths: &["search/mate"], functions: &[] },
    Stage { name: "accumulator updates", paths: &[], functions: &["catch_up"] },
    Stage { name: "evaluation", paths: &[], functions: &["evaluate", "evaluate_with"] },
    Stage { name: "exchange evaluation", paths: &["board/exchange.rs"], functions: &[] },
    Stage { name: "the capture test", paths: &[], functions: &["find_prey", "capture_test_with"] },
    Stage { name: "move generation", paths: &["board/movegen.rs"], functions: &["threats"] },
    Stage { name: "the hash table", paths: &["search/table.rs"], functions: &[] },
    Stage { name: "making moves", paths: &["board/play.rs"], functions: &["make", "clone"] },
    Stage {
        name: "move ordering",
        paths: &["search/picker.rs", "search/history.rs"],
        functions: &[],
    },
    Stage {
        name: "the rest of the search",
        paths: &["search", "board", "nnue", "simd"],
        functions: &[],
    },
];
/// The C library, the standard library's own functions, and an engine that has no line tables.
pub const ELSEWHERE: &str = "library code";

/// Every stage, with [`ELSEWHERE`] last.
pub fn names() -> impl Iterator<Item = &'static str> {
    STAGES.iter().map(|stage| stage.name).chain([ELSEWHERE])
}

/// The stage and then the functions, from the outermost in. The callers are left out, which folds
/// the recursion away.
pub fn stack(frames: Vec<Inlined>) -> Vec<String> {
    let owner = STAGES.iter().find(|stage| frames.iter().any(|frame| stage.owns(frame)));
    let stage = owner.map_or(ELSEWHERE, |stage| stage.name).to_owned();
    let functions = frames.into_iter().map(|frame| frame.function);
    let named = functions.filter(|name| !name.starts_with('{') && name != "enter");
    [stage].into_iter().chain(named).collect()
}

impl Stage {
    fn owns(&self, frame: &Inlined) -> bool {
        let lies_in = |path: &&str| frame.file.ancestors().take(2).any(|it| it.ends_with(path));
        self.paths.iter().any(lies_in) || self.functions.contains(&frame.function.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stack_of(frames: &[(&str, &str)]) -> String {
        let frame = |&(name, file): &(&str, &str)| Inlined::new(name, file);
        stack(frames.iter().filter_map(frame).collect()).join(";")
    }

    #[test]
    fn shared_code_counts_for_the_stage_that_uses_it() {
        let listing = ("for_each_quiet<a::B<fn() -> u8>>", "engine/src/board/movegen.rs");
        let picking = ("a::Picker<I>::next", "engine/src/search/picker.rs");
        let proving = ("{closure#0}<I>", "/home/search/engine/src/search/mate/mod.rs");
        assert_eq!(stack_of(&[picking, listing]), "move generation;next;for_each_quiet");
        assert_eq!(stack_of(&[proving, listing]), "the mate search;for_each_quiet");
        assert_eq!(stack_of(&[("evaluate", "/rustc/1/library/core/src/search/a.rs")]), ELSEWHERE);
        assert_eq!(stack_of(&[("main", "/home/search/slopfish/src/main.rs")]), "library code;main");
    }
}
