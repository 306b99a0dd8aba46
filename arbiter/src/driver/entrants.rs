//! Who plays, and where each was named.

use std::collections::HashMap;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::text::excerpt;
use crate::{EngineError, EngineSpec, Launch, MatchError, open_text};

const MOST_ENTRANTS: usize = 128;
const FILE_LIMIT_BYTES: u64 = 1 << 20;
const KEYS: [&str; 9] =
    ["name", "cmd", "proto", "dir", "tc", "st", "nodes", "ponder", "root-filter"];

/// An engine, and where the user named it.
#[derive(Clone, Debug)]
pub struct Entrant {
    /// How it is run.
    pub spec: EngineSpec,
    origin: String,
    /// The line of each key, in lower case, where a file gave it.
    key_origins: HashMap<String, String>,
}

impl Entrant {
    /// Engines that were given one after another on a command line.
    pub fn numbered(specs: impl IntoIterator<Item = EngineSpec>) -> Vec<Self> {
        let entrant = |(spec, number)| Self::new(spec, format!("--engine number {number}"));
        specs.into_iter().zip(1..).map(entrant).collect()
    }

    /// `origin` begins any message about it, and tells the user where they named it.
    fn new(spec: EngineSpec, origin: String) -> Self {
        Self { spec, origin, key_origins: HashMap::new() }
    }

    /// Reads the `[[entrant]]` tables of a TOML file, each after the `shared` engine words.
    /// Their folders start from the file's own.
    pub fn load_all(path: &Path, shared: &[String]) -> Result<Vec<Self>, MatchError> {
        let mut bytes = Vec::new();
        open_text(path)
            .and_then(|file| file.take(FILE_LIMIT_BYTES + 1).read_to_end(&mut bytes))
            .map_err(store::Error::io("read", path))?;
        if bytes.len() as u64 > FILE_LIMIT_BYTES {
            return Err(MatchError::Settings(format!("{} is larger than 1 MiB", path.display())));
        }
        let text = String::from_utf8_lossy(&bytes);
        let source = Source { path, text: &text };
        if let Err(cause) = str::from_utf8(&bytes) {
            let at = cause.valid_up_to();
            return Err(source.refuse(at..at, "this line is not UTF-8; save the file as UTF-8"));
        }
        let file = DeTable::parse(&text)
            .map_err(|cause| source.refuse(cause.span().unwrap_or(0..0), cause.message()))?;
        let mut entrants = Vec::new();
        for (key, value) in in_order(file.get_ref()) {
            let tables = value.get_ref().as_array().filter(|_| key == "entrant");
            let misplaced =
                |span| source.refuse(span, "begin each entrant with a line [[entrant]]");
            let tables = tables.ok_or_else(|| misplaced(value.span()))?;
            check_count(tables.len())?;
            for table in tables {
                let keys = table.get_ref().as_table().ok_or_else(|| misplaced(table.span()))?;
                entrants.push(source.entrant(table.span(), keys, shared)?);
            }
        }
        Ok(entrants)
    }

    /// Says where `key` was given, and what is wrong with it.
    pub(super) fn refuse(&self, key: &str, problem: impl std::fmt::Display) -> MatchError {
        MatchError::Settings(format!("{}: {problem}", self.origin_of(key)))
    }

    fn origin_of(&self, key: &str) -> &str {
        self.key_origins.get(&key.to_lowercase()).unwrap_or(&self.origin)
    }
}

/// Refuses what is wrong with the entrants as they are written, without starting any.
pub fn check(entrants: &[Entrant]) -> Result<(), MatchError> {
    check_count(entrants.len())?;
    let mut named = HashMap::new();
    for entrant in entrants {
        let spec = &entrant.spec;
        if let Some(name) = spec.name.as_deref().map(excerpt)
            && let Some(first) = named.insert(name.to_lowercase(), entrant.origin_of("name"))
        {
            let problem = format!("the name {name:?} is already taken by {first}");
            return Err(entrant.refuse("name", problem));
        }
        if let Some(folder) = spec.folder.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(entrant.refuse("dir", format!("there is no folder {}", folder.display())));
        }
        let program = Launch::new(spec).program().map_err(|cause| entrant.refuse("cmd", cause))?;
        if let Err(cause) = rustix::fs::access(&program, rustix::fs::Access::EXEC_OK) {
            let cause =
                EngineError::Spawn { program: program.display().to_string(), cause: cause.into() };
            return Err(
                entrant.refuse("cmd", format!("{cause}; chmod +x it, or name its interpreter"))
            );
        }
    }
    Ok(())
}

fn check_count(count: usize) -> Result<(), MatchError> {
    let problem = || format!("a tournament has 2 to {MOST_ENTRANTS} entrants, not {count}");
    (2..=MOST_ENTRANTS)
        .contains(&count)
        .then_some(())
        .ok_or_else(|| MatchError::Settings(problem()))
}

struct Source<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Source<'_> {
    /// `entrants.toml:7 (cmd = "ada")`.
    fn origin(&self, span: Range<usize>) -> String {
        let earlier_lines = self.text.bytes().take(span.start).filter(|&it| it == b'\n').count();
        let line = excerpt(self.text.lines().nth(earlier_lines).unwrap_or_default());
        format!("{}:{} ({line})", self.path.display(), earlier_lines + 1)
    }

    fn refuse(&self, span: Range<usize>, problem: impl std::fmt::Display) -> MatchError {
        MatchError::Settings(format!("{}: {problem}", self.origin(span)))
    }

    /// Each key is an engine word.
    fn entrant(
        &self,
        span: Range<usize>,
        table: &DeTable,
        shared: &[String],
    ) -> Result<Entrant, MatchError> {
        let mut entrant = Entrant::new(EngineSpec::default(), self.origin(span));
        for word in shared {
            entrant
                .spec
                .apply(word)
                .map_err(|cause| MatchError::Settings(format!("--each: {cause}")))?;
        }
        for (key, value) in self.settings(table)? {
            let text = match value.get_ref() {
                DeValue::String(text) => text.to_string(),
                DeValue::Integer(number) if number.radix() == 10 => number.as_str().to_owned(),
                DeValue::Float(number) => number.as_str().to_owned(),
                DeValue::Boolean(truth) => truth.to_string(),
                _ => return Err(self.refuse(value.span(), "write the value as text in quotes")),
            };
            let applied = entrant.spec.apply(&format!("{key}={text}"));
            applied.map_err(|cause| self.refuse(value.span(), cause))?;
            entrant.key_origins.insert(key.to_lowercase(), self.origin(value.span()));
        }
        if entrant.spec.command.is_empty() {
            return Err(entrant.refuse("cmd", "it needs cmd = \"PROGRAM\""));
        }
        let home = self.path.parent().filter(|home| !home.as_os_str().is_empty());
        entrant.spec.folder = match (home, entrant.spec.folder.take()) {
            (Some(home), Some(folder)) => Some(home.join(folder)),
            (_, folder) => folder.or(Some(home.unwrap_or(Path::new(".")).to_owned())),
        };
        Ok(entrant)
    }

    /// The keys of an entrant, with each option as `option.Name`.
    fn settings<'t>(
        &self,
        table: &'t DeTable<'t>,
    ) -> Result<Vec<(String, &'t Spanned<DeValue<'t>>)>, MatchError> {
        let mut settings = Vec::new();
        for (key, value) in in_order(table) {
            match (key, value.get_ref()) {
                ("option", DeValue::Table(_)) => settings.extend(dotted(key.to_owned(), value)),
                _ if KEYS.contains(&key) => settings.push((key.to_owned(), value)),
                _ => {
                    let known = KEYS.join(", ");
                    let problem = format!("unknown key {key:?}; write {known} or option.Name");
                    return Err(self.refuse(value.span(), problem));
                }
            }
        }
        settings.sort_by_key(|(_, value)| value.span().start);
        Ok(settings)
    }
}

/// TOML reads the dots of `option.LMR.Base` as tables within tables, so the name is joined again.
fn dotted<'t>(
    name: String,
    value: &'t Spanned<DeValue<'t>>,
) -> Vec<(String, &'t Spanned<DeValue<'t>>)> {
    match value.get_ref() {
        DeValue::Table(table) => {
            in_order(table).flat_map(|(key, it)| dotted(format!("{name}.{key}"), it)).collect()
        }
        _ => vec![(name, value)],
    }
}

/// As the file has them, because one option can depend on an earlier one.
fn in_order<'t>(
    table: &'t DeTable<'t>,
) -> impl Iterator<Item = (&'t str, &'t Spanned<DeValue<'t>>)> {
    let mut entries = Vec::from_iter(table);
    entries.sort_by_key(|(key, _)| key.span().start);
    entries.into_iter().map(|(key, value)| (key.get_ref().as_ref(), value))
}
