//! Tells from an address which part of the search it belongs to.
//!
//! Nearly all of the search is inlined, so the engine is built with line tables, which name the
//! functions that were inlined at each address.

use std::path::PathBuf;

/// One function of those that were inlined into each other at an address.
struct Frame {
    function: String,
    file: PathBuf,
}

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

/// The stage and then the functions, from the outermost in, between semicolons. The callers are
/// left out, which folds the recursion away.
pub fn stack_at(address: usize) -> String {
    let mut frames = Vec::new();
    // It takes an address to be one of return, and looks up the byte before it.
    backtrace::resolve((address + 1) as *mut _, |symbol| {
        frames.extend(symbol.name().zip(symbol.filename()).map(|(name, file)| Frame {
            function: short_name(&format!("{name:#}")),
            file: file.to_owned(),
        }));
    });
    frames.reverse();
    stack(&frames)
}

fn stack(frames: &[Frame]) -> String {
    let own = frames.iter().filter(|frame| !frame.file.starts_with("/rustc"));
    let owner = STAGES.iter().find(|stage| own.clone().any(|frame| stage.owns(frame)));
    let functions = own.map(|frame| frame.function.as_str());
    let named = functions.filter(|name| !name.starts_with('{') && *name != "enter");
    let stage = owner.map_or(ELSEWHERE, |stage| stage.name);
    [stage].into_iter().chain(named).collect::<Vec<_>>().join(";")
}

impl Stage {
    fn owns(&self, frame: &Frame) -> bool {
        let lies_in = |path: &&str| frame.file.ancestors().take(2).any(|it| it.ends_with(path));
        self.paths.iter().any(lies_in) || self.functions.contains(&frame.function.as_str())
    }
}

/// A function's name without its path and its type parameters.
fn short_name(full: &str) -> String {
    let mut depth = 0;
    let outside_brackets = full.replace("->", "").into_bytes().into_iter().filter(|&letter| {
        depth += i32::from(letter == b'<');
        let is_outside = depth == 0;
        depth -= i32::from(letter == b'>');
        is_outside
    });
    let plain = String::from_utf8_lossy(&outside_brackets.collect::<Vec<_>>()).into_owned();
    plain.rsplit("::").find(|part| !part.is_empty()).unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stack_of(frames: &[(&str, &str)]) -> String {
        let frame =
            |&(name, file): &(&str, &str)| Frame { function: short_name(name), file: file.into() };
        stack(&frames.iter().map(frame).collect::<Vec<_>>())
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
