//! The samples in the folded form that flame graph tools read: a line for each stack.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use super::engine::EngineProfile;
use super::naming::as_frame;
use super::record::Sitting;

/// The file of folded stacks.
pub const STACKS_FILE: &str = "stacks.txt";

/// For each engine, the samples of each stack. A stack runs from the outermost call in, with
/// semicolons between the calls.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stacks(pub Vec<BTreeMap<String, u64>>);

impl Stacks {
    pub(super) fn of(sittings: &[Sitting], engines: usize) -> Self {
        let mut all = vec![BTreeMap::new(); engines];
        for sitting in sittings {
            for (stack, samples) in sitting.stacks(&sitting.searches) {
                *all[sitting.engine].entry(stack.join(";")).or_default() += samples;
            }
        }
        Self(all)
    }

    /// None if the file was not kept with the summary.
    pub(super) fn load(folder: &Path, engines: &[EngineProfile]) -> Result<Self, store::Error> {
        let path = folder.join(STACKS_FILE);
        let text = match fs::read_to_string(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            read => read.map_err(store::Error::io("read", &path))?,
        };
        let roots = roots(engines);
        let mut all = vec![BTreeMap::<String, u64>::new(); roots.len()];
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim_end).zip(1..);
        for (line, number) in lines.filter(|(line, _)| !line.is_empty()) {
            let parsed = line.rsplit_once(' ').and_then(|(stack, samples)| {
                let own =
                    |(engine, root)| Some((engine, stack.strip_prefix(String::as_str(root))?));
                Some((roots.iter().enumerate().find_map(own)?, samples.parse::<u32>().ok()?))
            });
            let damaged =
                || store::Error::damaged(&path, format!("line {number} is no stack with a count"));
            let ((engine, stack), samples) = parsed.ok_or_else(damaged)?;
            *all[engine].entry(stack.to_owned()).or_default() += u64::from(samples);
        }
        Ok(Self(all))
    }

    pub(super) fn text(&self, engines: &[EngineProfile]) -> String {
        let mut text = String::new();
        for (stacks, root) in self.0.iter().zip(roots(engines)) {
            text.extend(stacks.iter().map(|(stack, samples)| format!("{root}{stack} {samples}\n")));
        }
        text
    }
}

/// What each engine's lines begin with: its name, if there are several.
fn roots(engines: &[EngineProfile]) -> Vec<String> {
    match engines {
        [] | [_] => vec![String::new()],
        _ => engines.iter().map(|engine| as_frame(&engine.name) + ";").collect(),
    }
}
