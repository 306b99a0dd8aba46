//! A first start of the engine: who it is, and whether it takes the options.

use std::path::Path;

use arbiter::{EngineError, Launch, OptionKind, UciEngine};
use processes::Build;

use crate::plan::option;
use crate::{EngineInfo, Error, Plan};

pub(crate) const DEFAULT_HASH_MIB: i64 = 64;
/// What engines call the option that sets their thread count.
const THREADS_NAMES: [&str; 6] =
    ["Threads", "Number of Threads", "Core Threads", "Cores", "CPUs", "Max CPUs"];

/// The engine's record, and the lowest and highest thread count that it offers.
pub(super) fn examine(
    launch: &Launch,
    plan: &Plan,
) -> Result<(EngineInfo, (u32, u32)), EngineError> {
    let mut engine = UciEngine::start(launch)?;
    let (name, (fewest, most)) = threads_option(&engine, plan.threads_option.as_deref())?;
    if plan.option(name).is_some() {
        let clash = format!("has its count in {name:?}, which the sweep sets; use --threads");
        return Err(EngineError::Unsupported(clash));
    }
    let info = set_up(&mut engine, launch, &plan.options, DEFAULT_HASH_MIB)?;
    let threads_option = Some(name.to_owned()).filter(|name| name != THREADS_NAMES[0]);
    let count = |bound: i64| bound.clamp(1, u32::MAX.into()) as u32;
    Ok((EngineInfo { threads_option, ..info }, (count(fewest), count(most))))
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

/// The error of a first start, with the way out where there is a usual one.
pub(crate) fn explain(cause: &EngineError) -> String {
    match cause {
        EngineError::Hung { .. } => {
            format!("{cause}; check that it speaks UCI, or raise --timeout")
        }
        _ => cause.to_string(),
    }
}

/// For `map_err`, in a run that cannot go on without the engine called `name`.
pub(crate) fn blame(name: &str) -> impl Fn(EngineError) -> Error {
    move |cause| match cause {
        EngineError::Interrupted => Error::Interrupted,
        EngineError::Rebuilt(_) => Error::Rebuilt(cause),
        _ => Error::Unmeasurable { name: name.to_owned(), cause: explain(&cause) },
    }
}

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
