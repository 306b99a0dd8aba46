//! What entrants used and which limits they broke, as text; and the flag that limits their memory.

use anyhow::{Context, ensure};
use arbiter::{EngineSpec, UsageTotals};

use super::table;

const UNAVAILABLE: &str = "unavailable";

#[derive(clap::Args)]
pub struct MemoryLimit {
    /// The most resident memory that an engine's processes may hold together, such as 512M or 2G
    #[arg(long = "max-memory", id = "max_memory", value_name = "SIZE", value_parser = parse_mebibytes)]
    pub mib: Option<u64>,
}

/// Units are powers of 1024 however they are spelled, as they are in engines' `Hash` options.
pub fn parse_mebibytes(text: &str) -> anyhow::Result<u64> {
    const EXPECTED: &str = "write a size from 1M to 1024T, such as 512M or 1.5G";
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = match unit {
        "k" | "kb" | "kib" => -1,
        "" | "m" | "mb" | "mib" => 0,
        "g" | "gb" | "gib" => 1,
        "t" | "tb" | "tib" => 2,
        _ => anyhow::bail!(EXPECTED),
    };
    let mib = number.trim().parse::<f64>().ok().context(EXPECTED)? * 1024_f64.powi(power);
    ensure!((1.0..=1024_f64.powi(3)).contains(&mib), EXPECTED);
    // A count of bytes, read as mebibytes, would be a limit that nothing can break.
    ensure!(!unit.is_empty() || mib < 1e6, "give the unit, such as 512M or 2G");
    Ok(mib.round() as u64)
}

/// A row for each entrant, with no final newline.
pub fn table<'a>(entrants: impl IntoIterator<Item = (&'a str, &'a UsageTotals)>) -> String {
    let headings =
        ["Used by", "Cores", "Threads", "Peak MiB", "CPU s, own turn", "CPU s, opponent's"];
    let seconds = |ms: u64| format!("{:.2}", ms as f64 / 1000.0);
    let row = |(name, used): (&str, &UsageTotals)| match used.peak_memory_mib {
        None => vec![name.to_owned(), UNAVAILABLE.to_owned()],
        Some(memory_mib) => vec![
            name.to_owned(),
            used.cores.to_string(),
            used.most_threads.to_string(),
            format!("{memory_mib:.1}"),
            seconds(used.own_turn_cpu_ms),
            seconds(used.opponent_turn_cpu_ms),
        ],
    };
    table::render(&headings, &[0, 1], entrants.into_iter().map(row).collect())
}

/// A row for each entrant's command, with the start of each file's SHA-256. The summary has it whole.
pub fn builds<'a>(
    entrants: impl IntoIterator<
        Item = (&'a str, &'a EngineSpec, impl Iterator<Item = (&'a str, &'a str)>),
    >,
) -> String {
    let rows = entrants.into_iter().map(|(name, spec, files)| {
        let files = Vec::from_iter(files.map(|(file, checksum)| format!("{file} {checksum:.12}")));
        let files = if files.is_empty() { UNAVAILABLE.to_owned() } else { files.join(", ") };
        vec![name.to_owned(), spec.command.clone(), files]
    });
    table::render(&["Run as", "Command", "SHA-256 begins"], &[0, 1, 2], rows.collect())
}

/// A line for each limit that an entrant broke.
pub fn violations<'a>(
    entrants: impl IntoIterator<Item = (&'a str, &'a UsageTotals)>,
) -> Vec<String> {
    let lines = entrants.into_iter().flat_map(|(name, used)| {
        used.violations.iter().map(move |violation| format!("VIOLATION {name} {violation}"))
    });
    lines.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_type_them() {
        for typed in ["1536", "1536M", "1536 mb", "1.5G", " 1.5GiB", "1572864k"] {
            assert_eq!(parse_mebibytes(typed).unwrap(), 1536, "{typed}");
        }
        for typed in ["", "0", "-1G", "1,5G", "nan", "inf", "12 bytes", "1K", "536870912"] {
            assert!(parse_mebibytes(typed).is_err(), "{typed}");
        }
    }
}
