//! A first start of the engine: who it is, and which options it takes.

use std::path::Path;

use arbiter::{EngineError, EngineSpec, Launch, OptionKind, Protocol, Searcher};
use processes::Build;
use serde::{Deserialize, Serialize};

use super::option;
use crate::Error;

pub(crate) const DEFAULT_HASH_MIB: i64 = 64;
/// UCI's and XBoard's names for the size of the table.
const SIZE_NAMES: [&str; 2] = ["Hash", "memory"];
/// What engines call the option that sets their thread count.
const THREADS_NAMES: [&str; 6] =
    ["Threads", "Number of Threads", "Core Threads", "Cores", "CPUs", "Max CPUs"];

/// The engine under test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EngineInfo {
    /// What it calls itself.
    pub name: String,
    /// The program's file name, then its arguments.
    pub command: Vec<String>,
    /// The language that it speaks.
    #[serde(default)]
    pub protocol: Protocol,
    /// The options sent besides `Threads`, in order.
    pub options: Vec<(String, String)>,
    /// The SHA-256 of the program file, if it could be read.
    pub sha256: Option<String>,
    /// The option that sets the count, unless it is `Threads`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threads_option: Option<String>,
}

impl EngineInfo {
    /// Who `engine` is. Its table gets `hash_mib`, unless `spec` gives a size.
    pub(crate) fn of(
        engine: &Searcher,
        spec: &EngineSpec,
        launch: &Launch,
        hash_mib: i64,
    ) -> Result<Self, EngineError> {
        let mut options = spec.options.clone();
        let size = SIZE_NAMES.iter().find_map(|&name| Some((name, range(engine, name)?)));
        if let Some((name, (least, most))) = size.filter(|_| table_size(&options).is_none()) {
            options.insert(0, (name.to_owned(), hash_mib.max(least).min(most).to_string()));
        }
        let program = launch.program()?;
        let file_name = program.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let is_bare_path = Path::new(&spec.command).is_file();
        let words = shlex::split(&spec.command).filter(|_| !is_bare_path).unwrap_or_default();
        Ok(Self {
            name: engine.name().unwrap_or(&file_name).to_owned(),
            command: [file_name].into_iter().chain(words.into_iter().skip(1)).collect(),
            protocol: spec.protocol,
            options,
            sha256: Build::checksum(&program),
            threads_option: None,
        })
    }

    /// The option that sets its thread count.
    pub fn count_option(&self) -> &str {
        self.threads_option.as_deref().unwrap_or("Threads")
    }

    /// `spec`, with the options that were settled for it.
    pub(crate) fn complete(&self, spec: &EngineSpec) -> EngineSpec {
        EngineSpec { options: self.options.clone(), ..spec.clone() }
    }
}

/// The size in MiB that `options` give the engine's table.
pub(crate) fn table_size(options: &[(String, String)]) -> Option<&str> {
    SIZE_NAMES.iter().find_map(|name| option(options, name))
}

/// For `map_err`, in a run that cannot go on without the engine.
pub(crate) fn blame(spec: &EngineSpec) -> impl Fn(EngineError) -> Error {
    let unmeasurable = |cause| Error::Unmeasurable { name: spec.command.clone(), cause };
    let way_out = match spec.protocol {
        Protocol::Uci => "check that it speaks UCI, or give proto=xboard, or raise --timeout",
        Protocol::Xboard => {
            "check that it speaks XBoard and flushes its output, or raise --timeout"
        }
    };
    move |cause| match cause {
        EngineError::Interrupted => Error::Interrupted,
        EngineError::Rebuilt(_) => Error::Rebuilt(cause),
        EngineError::Hung { .. } => unmeasurable(format!("{cause}; {way_out}")),
        _ => unmeasurable(cause.to_string()),
    }
}

/// The option that sets the engine's thread count, with its range.
pub(crate) fn threads_option(
    engine: &Searcher,
    protocol: Protocol,
    wanted: Option<&str>,
) -> Result<(String, (i64, i64)), EngineError> {
    let names = match (wanted, protocol) {
        (Some(name), _) => vec![name],
        (None, Protocol::Uci) => THREADS_NAMES.to_vec(),
        // An engine that has both takes `cores` as a limit, and the option as its count.
        (None, Protocol::Xboard) => vec!["Threads", "cores"],
    };
    let found = names.iter().find_map(|&name| Some((name.to_owned(), range(engine, name)?)));
    found.ok_or_else(|| {
        let may_count =
            |name: &String| range(engine, name).is_some() && !SIZE_NAMES.contains(&&**name);
        let numeric = engine.options().into_iter().map(|option| option.name).filter(may_count);
        let numeric: Vec<String> = numeric.map(|name| format!("{name:?}")).collect();
        let instead = "`slopfish compare` and `slopfish profile` measure it as it is";
        let way_out = match numeric.is_empty() {
            true => format!(", so it has no thread count to set; {instead}"),
            false => format!(
                "; name one of {} in --threads-option, or else {instead}",
                numeric.join(", ")
            ),
        };
        let nor_smp = if names.contains(&"cores") { " and does not declare smp=1" } else { "" };
        EngineError::Unsupported(format!("has no numeric {} option{nor_smp}{way_out}", names[0]))
    })
}

fn range(engine: &Searcher, name: &str) -> Option<(i64, i64)> {
    match engine.options().iter().find(|it| it.name.eq_ignore_ascii_case(name.trim()))?.kind {
        OptionKind::Spin { min, max } => Some((min, max)),
        _ => None,
    }
}
