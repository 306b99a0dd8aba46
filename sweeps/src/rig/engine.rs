//! A first start of the engine: who it is, and whether it takes the options.

use std::path::Path;

use arbiter::{EngineError, Launch, OptionKind, UciEngine};
use processes::Build;
use serde::{Deserialize, Serialize};

use super::option;
use crate::Error;

pub(crate) const DEFAULT_HASH_MIB: i64 = 64;
/// What engines call the option that sets their thread count.
const THREADS_NAMES: [&str; 6] =
    ["Threads", "Number of Threads", "Core Threads", "Cores", "CPUs", "Max CPUs"];

/// The engine under test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EngineInfo {
    /// Its `id name`.
    pub name: String,
    /// The program's file name, then its arguments.
    pub command: Vec<String>,
    /// The options sent besides `Threads`, in order.
    pub options: Vec<(String, String)>,
    /// The SHA-256 of the program file, if it could be read.
    pub sha256: Option<String>,
    /// The option that sets the count, unless it is `Threads`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threads_option: Option<String>,
}

/// Sets `options`, after `hash_mib` unless they have their own, and says who the engine is.
pub(crate) fn set_up(
    engine: &mut UciEngine,
    launch: &Launch,
    options: &[(String, String)],
    hash_mib: i64,
) -> Result<EngineInfo, EngineError> {
    let mut options = options.to_vec();
    if let (None, Some((least, most))) = (option(&options, "Hash"), range(engine, "Hash")) {
        options.insert(0, ("Hash".to_owned(), hash_mib.max(least).min(most).to_string()));
    }
    options.iter().try_for_each(|(name, value)| engine.set_option(name, value))?;

    let program = launch.program()?;
    let file_name = program.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let is_bare_path = Path::new(&launch.command_line).is_file();
    let words = shlex::split(&launch.command_line).filter(|_| !is_bare_path).unwrap_or_default();
    Ok(EngineInfo {
        name: engine.name().unwrap_or(&file_name).to_owned(),
        command: [file_name].into_iter().chain(words.into_iter().skip(1)).collect(),
        options,
        sha256: Build::checksum(&program),
        threads_option: None,
    })
}

/// For `map_err`, in a run that cannot go on without the engine called `name`.
pub(crate) fn blame(name: &str) -> impl Fn(EngineError) -> Error {
    let unmeasurable = |cause| Error::Unmeasurable { name: name.to_owned(), cause };
    move |cause| match cause {
        EngineError::Interrupted => Error::Interrupted,
        EngineError::Rebuilt(_) => Error::Rebuilt(cause),
        EngineError::Hung { .. } => {
            unmeasurable(format!("{cause}; check that it speaks UCI, or raise --timeout"))
        }
        _ => unmeasurable(cause.to_string()),
    }
}

/// The option that sets the engine's thread count, with its range.
pub(crate) fn threads_option<'a>(
    engine: &UciEngine,
    wanted: Option<&'a str>,
) -> Result<(&'a str, (i64, i64)), EngineError> {
    let names = wanted.map_or(THREADS_NAMES.to_vec(), |name| vec![name]);
    let found = names.iter().find_map(|&name| Some((name, range(engine, name)?)));
    found.ok_or_else(|| {
        let numeric = engine.options().iter().filter(|it| range(engine, &it.name).is_some());
        let numeric: Vec<String> = numeric.map(|option| format!("{:?}", option.name)).collect();
        let way_out = match numeric.is_empty() {
            true => ", so there is nothing to sweep".to_owned(),
            false => format!("; name one of {} in --threads-option", numeric.join(", ")),
        };
        EngineError::Unsupported(format!("has no numeric {} option{way_out}", names[0]))
    })
}

fn range(engine: &UciEngine, option: &str) -> Option<(i64, i64)> {
    match engine.option(option)?.kind {
        OptionKind::Spin { min, max } => Some((min, max)),
        _ => None,
    }
}
