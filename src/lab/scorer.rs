//! The engine that scores positions for a command: this one, unless `--engine` names another.

use anyhow::Context;
use arbiter::{EngineSpec, Launch};
use cores::CoreChoice;

use super::interrupt;

/// The engine that `words` describe, and how to start it: unpinned, and ready for an interrupt.
pub fn from_words(words: &[String]) -> anyhow::Result<(EngineSpec, Launch)> {
    let spec = if words.is_empty() {
        let mut own = EngineSpec::new(std::env::current_exe()?.to_string_lossy());
        // A tuned thread count would make the scores differ from run to run.
        own.options.push(("Threads".to_owned(), "1".to_owned()));
        own
    } else {
        EngineSpec::from_words(words).context("--engine")?
    };
    let mut launch = Launch::new(&spec);
    launch.announce_cores(&CoreChoice::Unpinned);
    launch.interrupt = interrupt::flag()?;
    Ok((spec, launch))
}
