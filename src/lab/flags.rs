//! Values of flags that several commands take.

use std::io::{Write, stderr};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};
use arbiter::{Book, EngineSpec, Opening};

/// The words of `match`'s `--engine` that mean something outside a game.
pub const ENGINE_WORDS: &str = "\
cmd=COMMAND          the program, with any arguments (quote the word); `cmd=` may be left out
name=NAME            in place of the engine's own
proto=uci|xboard     [default: uci]
dir=FOLDER           its working folder
root-filter=true     pass it the captures that are due as searchmoves
option.Name=Value    set in the order given";
const DROPPED_LINES_SHOWN: usize = 10;

/// Reads a list of positions, and reports the lines that it leaves out.
pub fn positions(path: &Path) -> anyhow::Result<Vec<Opening>> {
    let book = Book::load(path)?;
    for dropped in book.dropped.iter().take(DROPPED_LINES_SHOWN) {
        _ = writeln!(stderr(), "warning: left out {}, {dropped}", path.display());
    }
    if let Some(more @ 1..) = book.dropped.len().checked_sub(DROPPED_LINES_SHOWN) {
        _ = writeln!(stderr(), "warning: left out {more} more lines");
    }
    Ok(book.openings().collect())
}

fn this_program() -> anyhow::Result<String> {
    let path = std::env::current_exe().context("cannot find this program's own file")?;
    Ok(shlex::try_quote(&path.to_string_lossy())?.into_owned())
}

/// The engine that the words after `--engine` describe; with none, this program.
pub fn engine(words: &[String]) -> anyhow::Result<EngineSpec> {
    match words {
        [] => Ok(EngineSpec::new(this_program()?)),
        _ => EngineSpec::from_words(words).context("--engine"),
    }
}

/// An option's name, and the values of it to try.
pub type Variation = (String, Vec<String>);

pub fn variation(text: &str) -> Result<Variation, &'static str> {
    const EXPECTED: &str = "write an option and two or more values, such as Hash=16,64,256";
    let (name, values) = text.split_once('=').ok_or(EXPECTED)?;
    let values: Vec<String> = values.split(',').map(|value| value.trim().to_owned()).collect();
    let is_whole = values.len() > 1 && values.iter().all(|value| !value.is_empty());
    let name = name.trim().trim_start_matches("option.");
    is_whole.then(|| (name.to_owned(), values)).ok_or(EXPECTED)
}

/// The `engines`, or else this program; with a `variation`, the one engine at each of its values.
pub fn varied(
    mut engines: Vec<EngineSpec>,
    variation: Option<Variation>,
) -> anyhow::Result<Vec<EngineSpec>> {
    if engines.is_empty() {
        engines.push(engine(&[])?);
    }
    let Some((name, values)) = variation else { return Ok(engines) };
    let [engine] = &engines[..] else { bail!("--vary takes one --engine, not {}", engines.len()) };
    let variant = |value: String| {
        let mut variant = engine.clone();
        variant.name = engine.name.as_ref().map(|own| format!("{own} {name}={value}"));
        variant.name.get_or_insert(format!("{name}={value}"));
        variant.options.push((name.clone(), value));
        variant
    };
    Ok(values.into_iter().map(variant).collect())
}

pub fn option(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, such as Hash=256")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

/// A bare 0.5 could be 50% or half a percent, so the sign is required.
pub fn share(text: &str) -> Result<f64, &'static str> {
    let percent =
        text.trim().strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok());
    percent.map(|percent| percent / 100.0).ok_or("write a percentage with its sign, such as 0.5%")
}

/// A bare number is seconds.
pub fn time(text: &str) -> Result<Duration, String> {
    let seconds = text.trim().parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    let spelled = || humantime::parse_duration(text.trim()).map_err(|cause| cause.to_string());
    seconds.map_or_else(spelled, Ok)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_and_times_are_read_as_people_type_them() {
        assert_eq!(["1%", " 0.5 %"].map(share), [Ok(0.01), Ok(0.005)]);
        assert!(["0.5", "%", "1,5%"].iter().all(|typed| share(typed).is_err()));
        for typed in ["90", "90s", "1m 30s", "1.5m"] {
            assert_eq!(time(typed), Ok(Duration::from_secs(90)), "{typed}");
        }
        assert!(["", "-1", "nan", "soon"].iter().all(|typed| time(typed).is_err()));
    }
}
