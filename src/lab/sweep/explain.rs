//! The command that says why a sweep's counts differ in nps.

use std::io::Write;
use std::path::Path;

use arbiter::{EngineSpec, Protocol};
use sweeps::SweepSummary;

use crate::output::Stdout;

/// Many threads are slow to start, and a difference is judged over many starts.
const TIME_TO_EXPLAIN: &str = "60s";

/// Prints it if the sweep of `engine` in `folder` found a real difference.
pub fn offer(sweep: &SweepSummary, engine: &EngineSpec, positions: Option<&Path>, folder: &Path) {
    let counts = sweep.counts_that_differ().filter(|_| sweep.finished);
    if let Some(command) = counts.and_then(|it| command(sweep, &it, engine, positions, folder)) {
        _ = writeln!(Stdout, "\nTo see why nps differs, run:\n  {command}");
    }
}

fn command(
    sweep: &SweepSummary,
    counts: &[u32],
    engine: &EngineSpec,
    positions: Option<&Path>,
    folder: &Path,
) -> Option<String> {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let mut engine_words = vec![format!("cmd={}", engine.command)];
    engine_words.extend((engine.protocol == Protocol::Xboard).then(|| "proto=xboard".to_owned()));
    engine_words.extend(engine.folder.iter().map(|folder| format!("dir={}", folder.display())));
    engine_words.extend(engine.root_filter.then(|| "root-filter=true".to_owned()));
    let options = sweep.engine.options.iter();
    engine_words.extend(options.map(|(name, value)| format!("option.{name}={value}")));

    let (method, counts) = (&sweep.method, counts.iter().map(u32::to_string));
    let flags = [
        (
            "--vary",
            Some(format!("{}={}", sweep.engine.count_option(), Vec::from_iter(counts).join(","))),
        ),
        ("--movetime", Some(method.movetime_ms.to_string())),
        ("--max-time", Some(TIME_TO_EXPLAIN.to_owned())),
        ("--core", Some(if method.pinned { method.cores.to_string() } else { "none".to_owned() })),
        ("--positions", positions.map(text)),
        ("--out", Some(text(&folder.join("profile")))),
    ];
    let program = text(Path::new(&std::env::args_os().next()?));
    let mut words = vec![program, "profile".to_owned(), "--engine".to_owned()];
    words.extend(engine_words);
    words.extend(
        flags.into_iter().flat_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten(),
    );
    Some(words.iter().map(|word| quoted(word)).collect::<Option<Vec<_>>>()?.join(" "))
}

/// shlex would also quote every word that has `=` or a comma, which no shell needs of an argument.
fn quoted(word: &str) -> Option<String> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "=,./_-".contains(letter);
    match word.chars().all(is_plain) {
        true => Some(word.to_owned()),
        false => shlex::try_quote(word).ok().map(String::from),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_repeats_the_sweeps_setting_and_survives_a_shell() {
        let sweep = SweepSummary::load(Path::new("sweeps/tests/fixtures/v1")).unwrap();
        let engine = EngineSpec { protocol: Protocol::Xboard, ..EngineSpec::new("./bot '$x'") };
        let line = command(&sweep, &[1, 22], &engine, Some(Path::new("my list")), Path::new("out"));
        let words = shlex::split(&line.unwrap()).unwrap();
        let (movetime_ms, cores) = (sweep.method.movetime_ms, &sweep.method.cores);
        let expected = format!(
            "profile|--engine|cmd=./bot '$x'|proto=xboard|option.Hash=64|--vary|Threads=1,22|\
             --movetime|{movetime_ms}|--max-time|60s|--core|{cores}|--positions|my list|--out|out/profile"
        );
        assert_eq!(words[1..].join("|"), expected);
        let unpinned =
            words.iter().map(|word| if *word == cores.to_string() { "none" } else { word });
        assert!(<crate::Cli as clap::Parser>::try_parse_from(unpinned).is_ok());
    }
}
