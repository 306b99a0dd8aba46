//! The names of frames.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::SystemTime;

use addr2line::Loader;
use cpp_demangle::{DemangleOptions, Symbol};

use super::perf_map::PerfMap;
use super::{Frame, Images};

pub const UNNAMED_GENERATED: &str = "[generated code]";
/// Compilers and linkers add these to a function's name, and differently in each build.
const SUFFIXES: [&str; 8] =
    [".cold", ".constprop.", ".isra.", ".llvm.", ".localalias", ".lto_priv.", ".part.", "@"];
/// What is inlined from the languages' own libraries counts for the function that uses it.
const LIBRARY_SOURCES: [&str; 5] =
    ["/rustc", "/usr/include", "/usr/lib/gcc", "/usr/lib/llvm", "/usr/lib/clang"];

/// One function of those that were inlined into each other at an address.
pub struct Inlined {
    pub function: String,
    pub file: PathBuf,
}

impl Inlined {
    /// `None` for a function of the language's own library.
    pub fn new(symbol: &str, file: &str) -> Option<Self> {
        let is_own = !LIBRARY_SOURCES.iter().any(|folder| file.starts_with(folder));
        is_own.then(|| Self { function: short_name(&demangled(symbol)), file: file.into() })
    }
}

pub struct Namer {
    loaders: HashMap<usize, Option<Loader>>,
    perf_maps: HashMap<u32, PerfMap>,
    /// By their symbols. A function is sampled at many addresses.
    demangled: HashMap<String, String>,
    began: SystemTime,
}

impl Namer {
    /// For the processes that start from now on.
    pub fn new() -> Self {
        let (loaders, perf_maps, demangled) = Default::default();
        Self { loaders, perf_maps, demangled, began: SystemTime::now() }
    }

    /// The function, or else what is known in its place, in square brackets.
    pub fn name(&mut self, frame: &Frame, images: &Images) -> String {
        match *frame {
            Frame::Named(ref name) => name.clone(),
            Frame::Generated { pid, address } => {
                let map =
                    self.perf_maps.entry(pid).or_insert_with(|| PerfMap::read(pid, self.began));
                map.name_at(address).unwrap_or(UNNAMED_GENERATED).to_owned()
            }
            Frame::Native { image, address } => {
                let symbol = self.loader(image, images).and_then(|it| it.find_symbol(address));
                let Some(symbol) = symbol.map(str::to_owned) else {
                    return format!("[{}]", images.get(image).name);
                };
                self.demangled.entry(symbol).or_insert_with_key(|it| demangled(it)).clone()
            }
        }
    }

    /// From the outermost in, which is the function that was compiled. `None` stands for one of the
    /// language's own library. Only a program with line tables of its own has any.
    pub fn inlined(&mut self, frame: &Frame, images: &Images) -> Vec<Option<Inlined>> {
        let &Frame::Native { image, address } = frame else { return Vec::new() };
        let loader = self.loader(image, images).filter(|_| images.get(image).debug_file.is_none());
        let Some(mut found) = loader.and_then(|it| it.find_frames(address).ok()) else {
            return Vec::new();
        };
        let inlined = std::iter::from_fn(|| found.next().ok()?)
            .map(|frame| Inlined::new(&frame.function?.raw_name().ok()?, frame.location?.file?));
        let mut inlined = Vec::from_iter(inlined);
        inlined.reverse();
        inlined
    }

    fn loader(&mut self, image: usize, images: &Images) -> Option<&Loader> {
        let load = || Loader::new(images.get(image).symbols_path()?).ok();
        self.loaders.entry(image).or_insert_with(load).as_ref()
    }
}

/// Without parameters or a hash, so that a function has one name in every build.
fn demangled(symbol: &str) -> String {
    let end = SUFFIXES.iter().filter_map(|suffix| symbol.find(suffix)).min();
    let plain = &symbol[..end.unwrap_or(symbol.len())];
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        return format!("{rust:#}");
    }
    let options = DemangleOptions::new().no_params().no_return_type();
    // A C function called `f` or `i` would be read as the name of a type.
    let cpp = plain.starts_with("_Z").then(|| Symbol::new(plain).ok()).flatten();
    cpp.and_then(|it| it.demangle_with_options(&options).ok()).unwrap_or_else(|| plain.to_owned())
}

/// A function's name without its path and its type parameters.
fn short_name(full: &str) -> String {
    // The brackets of an operator do not pair.
    if let Some(start) = full.find("::operator").filter(|&start| !full[..start].contains('<')) {
        return full[start + "::".len()..].to_owned();
    }
    let mut depth = 0;
    let is_outside_brackets = |letter: &char| {
        depth += i32::from(*letter == '<');
        let is_outside = depth == 0;
        depth -= i32::from(*letter == '>');
        is_outside
    };
    let plain: String = full.replace("->", "").chars().filter(is_outside_brackets).collect();
    plain.rsplit("::").find(|part| !part.is_empty()).unwrap_or(full).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_has_one_name_in_every_build() {
        for (symbol, name) in [
            ("_ZN4Eval8evaluateERK8Positionb.constprop.0", "Eval::evaluate"),
            ("_Z6searchILi1EEiii.cold", "search<1>"),
            ("_ZN3bot6search17h0123456789abcdefE.llvm.42", "bot::search"),
            ("quiesce.part.0", "quiesce"),
            ("main.search", "main.search"),
            ("f", "f"),
        ] {
            assert_eq!(demangled(symbol), name);
        }
    }

    #[test]
    fn a_short_name_has_no_path_and_no_types() {
        for (full, short) in [
            ("for_each_quiet<a::B<fn() -> u8>>", "for_each_quiet"),
            ("a::Picker<I>::next", "next"),
            ("{closure#0}<I>", "{closure#0}"),
            ("Move::operator<", "operator<"),
        ] {
            assert_eq!(short_name(full), short);
        }
    }
}
