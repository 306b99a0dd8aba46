//! The flags that `sweep` and `tune` share.

use std::io::{Write, stderr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use arbiter::{Book, TimeControl};
use cores::CoreChoice;
use sweeps::{PickRule, Plan};

pub const CONFIRM_HEADING: &str = "Confirming the pick";
const DROPPED_LINES_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Flags {
    /// A rough answer in about 20 seconds: six counts from 1 to 1024
    #[arg(long)]
    quick: bool,
    /// Thread counts, such as 1,2,22 or 1-8,16 [default: 15 counts from 1 to 1024]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = counts)]
    threads: Vec<Counts>,
    /// The engine's cores, such as 0 or 0-7 [default: the lowest allowed core]
    #[arg(long, value_name = "LIST|none")]
    core: Option<CoreChoice>,
    /// A UCI option; repeat for more [default: Hash=64]
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = option)]
    options: Vec<(String, String)>,
    /// Milliseconds for each search [default: 250]
    #[arg(long, value_name = "MS")]
    movetime: Option<u32>,
    /// How often each count is started afresh [default: 4]
    #[arg(long, value_name = "N")]
    repeats: Option<u32>,
    /// A FEN or EPD list to search [default: five built-in middlegames]
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    /// Which count to recommend
    #[arg(long, value_enum, default_value_t = Pick::Safe)]
    pick: Pick,
    /// Skip counts that would need more, such as 512M or 4G [default: 80% of what is available]
    #[arg(long, value_name = "SIZE", value_parser = mebibytes)]
    max_memory: Option<u64>,
    /// How long an answer may be overdue before the count is recorded as hung [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    /// Play the pick against 1 thread and the nps peak, this many games each
    #[arg(long, value_name = "GAMES", help_heading = CONFIRM_HEADING)]
    confirm: Option<u32>,
    /// More counts to play it against
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = counts)]
    #[arg(requires = "confirm", help_heading = CONFIRM_HEADING)]
    rivals: Vec<Counts>,
    /// The time control of those games [default: 2+0.02]
    #[arg(long, requires = "confirm", help_heading = CONFIRM_HEADING)]
    tc: Option<TimeControl>,
}

type Counts = std::ops::RangeInclusive<u16>;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Pick {
    /// The smallest count with no veto that is as fast as any such count
    Safe,
    /// The bare peak of the nps curve
    Nps,
}

impl Flags {
    /// With no `engine`, the plan is for this program.
    pub fn plan(self, engine: Option<String>) -> anyhow::Result<Plan> {
        let command = engine.map_or_else(this_program, Ok)?;
        let mut plan = if self.quick { Plan::quick(command) } else { Plan::full(command) };
        let expand = |ranges: Vec<Counts>| ranges.into_iter().flatten().map(u32::from).collect();
        if !self.threads.is_empty() {
            plan.threads = expand(self.threads);
        }
        if let Some(path) = self.positions {
            let book = Book::load(&path)?;
            for dropped in book.dropped.iter().take(DROPPED_LINES_SHOWN) {
                _ = writeln!(stderr(), "warning: left out {}, {dropped}", path.display());
            }
            if let Some(more @ 1..) = book.dropped.len().checked_sub(DROPPED_LINES_SHOWN) {
                _ = writeln!(stderr(), "warning: left out {more} more lines");
            }
            plan.positions = book.positions;
        }
        plan.cores = self.core;
        plan.options = self.options;
        plan.movetime_ms = self.movetime.unwrap_or(plan.movetime_ms);
        plan.repeats = self.repeats.unwrap_or(plan.repeats);
        plan.pick = match self.pick {
            Pick::Safe => PickRule::Safe,
            Pick::Nps => PickRule::Nps,
        };
        plan.max_memory_mib = self.max_memory;
        plan.timeout = self.timeout.unwrap_or(plan.timeout);
        plan.confirm_games = self.confirm.unwrap_or(0);
        plan.rivals = expand(self.rivals);
        plan.confirm_tc = self.tc.unwrap_or(plan.confirm_tc);
        Ok(plan)
    }
}

fn this_program() -> anyhow::Result<String> {
    let path = std::env::current_exe().context("cannot find this program's own file")?;
    Ok(shlex::try_quote(&path.to_string_lossy())?.into_owned())
}

fn counts(text: &str) -> Result<Counts, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err(format!("write counts from 1 to {}, such as 1,2,22 or 1-8", u16::MAX)),
    }
}

fn option(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, such as Hash=256")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

/// A bare number is MiB, as in the `Hash` option.
fn mebibytes(text: &str) -> Result<u64, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let scale = match unit.trim().to_ascii_lowercase().as_str() {
        "" | "m" | "mb" | "mib" => Some(1.0),
        "g" | "gb" | "gib" => Some(1024.0),
        "t" | "tb" | "tib" => Some(1024.0 * 1024.0),
        _ => None,
    };
    let size = number.trim().parse::<f64>().ok().zip(scale).map(|(number, scale)| number * scale);
    let size =
        size.filter(|&mib| mib >= 1.0).ok_or("write a size of 1M or more, such as 512M or 4G")?;
    Ok(size as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_type_them() {
        for (typed, mib) in [("512", 512), ("512M", 512), ("1.5g", 1536), ("4 GiB", 4096)] {
            assert_eq!(mebibytes(typed), Ok(mib));
        }
        for typed in ["", "0", "-1G", "G", "4 pears", "nan"] {
            assert!(mebibytes(typed).is_err(), "{typed}");
        }
    }
}
