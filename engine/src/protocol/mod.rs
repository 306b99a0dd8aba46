//! UCI and XBoard, chosen by the first line read.

mod go;
mod lines;
mod uci;
mod xboard;
mod xboard_clock;

use std::io::{BufRead, Write};

use crate::engine::{Engine, SettingError};
use crate::{ThreadCount, tuning};
use lines::{Lines, Output};

const NAME: &str = concat!("Slopfish ", env!("CARGO_PKG_VERSION"));

/// Plays until `quit` or the end of `input`.
///
/// Without `threads`, the count that `tune` saved applies. `notice` is passed on to the GUI.
pub fn serve(
    input: impl BufRead + Send + 'static,
    output: impl Write + Send + 'static,
    threads: Option<ThreadCount>,
    notice: Option<String>,
) -> Result<(), SettingError> {
    let (threads, tuning_notice) =
        threads.map_or_else(tuning::default_threads, |count| (count, None));
    let mut engine = Engine::new()?;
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
