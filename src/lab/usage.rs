//! The flag that limits entrants' memory.

use anyhow::{Context, ensure};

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
