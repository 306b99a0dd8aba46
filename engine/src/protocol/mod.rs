//! UCI and XBoard, chosen by the first line read.

mod go;
mod lines;
mod uci;
mod xboard;

use std::io::{BufRead, Write};

use crate::engine::{Engine, MAX_HASH_MEBIBYTES, SettingError};
use crate::{ThreadCount, tuning};
use lines::{Lines, Output};

const NAME: &str = concat!("Slopfish ", env!("CARGO_PKG_VERSION"));

/// How the engine starts. The default is what it does without flags.
#[derive(Clone, Debug, Default)]
pub struct Startup {
    /// Without it, the count that `tune` saved applies.
    pub threads: Option<ThreadCount>,
    /// Whether to leave out the `Threads` option.
    pub fixed_threads: bool,
    /// The default for `Hash`. It is held to that option's range.
    pub hash_mebibytes: Option<usize>,
    /// Passed on to the GUI.
    pub notice: Option<String>,
}

impl Startup {
    /// The largest `Hash`.
    pub const MAX_HASH_MEBIBYTES: usize = MAX_HASH_MEBIBYTES;
}

/// Plays until `quit` or the end of `input`.
pub fn serve(
    input: impl BufRead + Send + 'static,
    output: impl Write + Send + 'static,
    startup: Startup,
) -> Result<(), SettingError> {
    let Startup { threads, fixed_threads, hash_mebibytes, notice } = startup;
    let (threads, tuning_notice) =
        threads.map_or_else(tuning::default_threads, |count| (count, None));
    let mut engine = Engine::new(hash_mebibytes.map(|size| size.clamp(1, MAX_HASH_MEBIBYTES)))?;
    engine.offers_threads = !fixed_threads;
    let spawn_notice = engine.set_threads(threads).err().map(|cause| format!("{cause}; using 1"));
    let notices = [notice, tuning_notice, spawn_notice].into_iter().flatten();

    let output = Output::new(output);
    let mut lines = Lines::new(input).peekable();
    let first_word = lines.peek().and_then(|line| line.as_deref().ok()?.split_whitespace().next());
    if matches!(first_word, Some("xboard" | "protover")) {
        notices.for_each(|notice| output.line(format_args!("# {notice}")));
        xboard::serve(engine, lines, output);
    } else {
        notices.for_each(|notice| output.line(format_args!("info string {notice}")));
        uci::serve(engine, lines, output);
    }
    Ok(())
}

fn spaced(moves: &[crate::Move]) -> String {
    moves.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}
