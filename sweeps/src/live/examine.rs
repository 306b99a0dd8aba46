//! A first start of the engine: who it is, and whether it takes the options.

use std::path::Path;

use arbiter::{EngineError, Launch, OptionKind, UciEngine};
use processes::Build;

use crate::{EngineInfo, Plan};

const DEFAULT_HASH_MIB: i64 = 64;

/// The engine's record, and the lowest and highest thread count that it offers.
pub(super) fn examine(
    launch: &Launch,
    plan: &Plan,
) -> Result<(EngineInfo, (u32, u32)), EngineError> {
    let mut engine = UciEngine::start(launch)?;
    let Some((fewest, most)) = range(&engine, "Threads") else {
        let lack = "has no numeric Threads option, so there is nothing to sweep";
        return Err(EngineError::Unsupported(lack.to_owned()));
    };
    let mut options = plan.options.clone();
    if let (None, Some((least, most))) = (plan.option("Hash"), range(&engine, "Hash")) {
        options.insert(0, ("Hash".to_owned(), DEFAULT_HASH_MIB.max(least).min(most).to_string()));
    }
    for (name, value) in &options {
        engine.set_option(name, value)?;
    }

    let program = launch.program()?;
    let file_name = program.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let is_bare_path = Path::new(&plan.command).is_file();
    let words = shlex::split(&plan.command).filter(|_| !is_bare_path).unwrap_or_default();
    let info = EngineInfo {
        name: engine.name().unwrap_or(&file_name).to_owned(),
        command: [file_name].into_iter().chain(words.into_iter().skip(1)).collect(),
        options,
        sha256: Build::checksum(&program),
    };
    let count = |bound: i64| bound.clamp(1, u32::MAX.into()) as u32;
    Ok((info, (count(fewest), count(most))))
}

fn range(engine: &UciEngine, option: &str) -> Option<(i64, i64)> {
    match engine.option(option)?.kind {
        OptionKind::Spin { min, max } => Some((min, max)),
        _ => None,
    }
}
